"""Read the parts of a SARIF 2.1 log that a finding needs."""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from pytest_codebench.analysis import unscannable
from pytest_codebench.analysis.blame import ScanFailed
from pytest_codebench.decoding import decode
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Finding, Severity
from pytest_codebench.text import shorten

_BY_LEVEL: dict[str, Severity] = {"error": "high", "warning": "medium"}
_CWE = re.compile(r"(?i)\bcwe-?([0-9]{1,6})\b")


class _Part(Struct, rename="camel"):
    pass


class _Text(_Part):
    text: str = ""


class _Artifact(_Part):
    uri: str = ""
    index: int = -1


class _Region(_Part):
    start_line: int | None = None


class _Place(_Part):
    artifact_location: _Artifact = field(default_factory=_Artifact)
    region: _Region = field(default_factory=_Region)


class _Location(_Part):
    physical_location: _Place = field(default_factory=_Place)


class _Rule(_Part):
    id: str = ""
    default_configuration: dict[str, Any] = {}
    properties: dict[str, Any] = {}


class _Result(_Part):
    rule_id: str = ""
    rule_index: int = -1
    rule: _Rule = field(default_factory=_Rule)
    kind: str = "fail"
    level: str | None = None
    message: _Text = field(default_factory=_Text)
    locations: list[_Location] = []


class _Descriptor(_Part):
    id: str = ""
    index: int = -1


class _Notification(_Part):
    descriptor: _Descriptor = field(default_factory=_Descriptor)
    level: str | None = None
    message: _Text = field(default_factory=_Text)
    locations: list[_Location] = []
    exception: dict[str, Any] | None = None


class _Component(_Part):
    rules: list[_Rule] = []
    notifications: list[_Rule] = []


class _Tool(_Part):
    driver: _Component = field(default_factory=_Component)
    extensions: list[_Component] = []


class _Invocation(_Part):
    execution_successful: bool = True
    exit_signal_name: str | None = None
    exit_signal_number: int | None = None
    process_start_failure_message: str | None = None
    tool_execution_notifications: list[_Notification] = []
    tool_configuration_notifications: list[_Notification] = []


class _Listed(_Part):
    location: _Artifact = field(default_factory=_Artifact)


class _Run(_Part):
    # SARIF leaves it out, or null, if the tool failed to start its analysis.
    results: list[_Result]
    tool: _Tool = field(default_factory=_Tool)
    invocations: list[_Invocation] = []
    artifacts: list[_Listed] = []
    external_property_file_references: dict[str, Any] = {}


class _Log(_Part):
    runs: list[_Run]


def read_log(log: bytes, tool: str, names: list[str]) -> dict[str, list[Finding]]:
    """Findings by file name. Suppressed results count, and so does trouble with a file."""
    try:
        runs = msgspec.json.decode(decode(log, "the file"), type=_Log).runs
    except (msgspec.DecodeError, CodebenchError, RecursionError) as error:
        raise ScanFailed(f"its log is not SARIF: {error}") from None
    if not runs:
        raise ScanFailed("its log holds no run")
    findings: dict[str, list[Finding]] = {name: [] for name in names}
    for run in runs:
        troubles = _troubles(run, names)
        rules = {r.id: r for part in (run.tool.driver, *run.tool.extensions) for r in part.rules}
        for result in run.results:
            if result.kind not in ("pass", "notApplicable", "informational"):
                name = _file(result.locations[0], run) if result.locations else ""
                if name not in findings:
                    raise ScanFailed(f"it reported on {name!r}, which is not one of the programs")
                findings[name].append(_finding(result, _rule(result, run, rules), tool))
        for name, why in troubles.items():
            findings[name].append(unscannable(tool, why))
    return {
        name: sorted(found, key=lambda f: (f.line or 0, f.rule)) for name, found in findings.items()
    }


def _troubles(run: _Run, names: list[str]) -> dict[str, str]:
    """By file name, why it was not scanned. Trouble that is with no one file fails the batch."""
    if run.external_property_file_references.keys() & {"results", "invocations"}:
        raise ScanFailed("its log keeps its results or its errors in another file")
    troubles, known = {}, set(names)
    for invocation in run.invocations:
        notes = (
            invocation.tool_configuration_notifications + invocation.tool_execution_notifications
        )
        if failure := _failure(invocation):
            errors = [_said(note) for note in notes if _level(note, run) == "error"]
            raise ScanFailed(": ".join([failure, *errors[:1]]))
        for note in notes:
            level = _level(note, run)
            if level in ("note", "none"):
                continue
            located = [_file(location, run) for location in note.locations]
            # Semgrep names the file only in the message.
            named = known & {*located, *re.findall(r"\w+\.py", note.message.text)}
            if level == "error" and not named:
                raise ScanFailed(f"its log reports an error: {_said(note)}")
            troubles.update(dict.fromkeys(named, _said(note)))
    return troubles


def _failure(invocation: _Invocation) -> str | None:
    """How the log says that the scanner as a whole failed, if it does."""
    if invocation.process_start_failure_message is not None:
        why = shorten(invocation.process_start_failure_message, 300)
        return f"its log says that it did not start: {why}"
    if invocation.exit_signal_name or invocation.exit_signal_number:
        return "its log says that a signal ended it"
    if not invocation.execution_successful:
        return "its log says that the scan failed"
    return None


def _level(note: _Notification, run: _Run) -> str:
    """A notification with no level of its own has its descriptor's. An exception is an error."""
    if note.level:
        return note.level
    if note.exception is not None:
        return "error"
    described = [d for part in (run.tool.driver, *run.tool.extensions) for d in part.notifications]
    for index, descriptor in enumerate(described):
        if note.descriptor.id:
            is_its_own = descriptor.id == note.descriptor.id
        else:
            is_its_own = index == note.descriptor.index
        if is_its_own:
            return str(descriptor.default_configuration.get("level", "warning"))
    return "warning"


def _said(note: _Notification) -> str:
    """Its text, without the scratch folder's path."""
    text = note.message.text or str((note.exception or {}).get("message", note.descriptor.id))
    return shorten(re.sub(r"\S*/(?=\w+\.py)", "", text), 300)


def _file(location: _Location, run: _Run) -> str:
    artifact = location.physical_location.artifact_location
    if not artifact.uri and 0 <= artifact.index < len(run.artifacts):
        artifact = run.artifacts[artifact.index].location
    return artifact.uri.rpartition("/")[2]


def _rule(result: _Result, run: _Run, rules: dict[str, _Rule]) -> _Rule:
    name = result.rule_id or result.rule.id
    if not name and 0 <= result.rule_index < len(run.tool.driver.rules):
        return run.tool.driver.rules[result.rule_index]
    return rules.get(name) or _Rule(name)


def _finding(result: _Result, rule: _Rule, tool: str) -> Finding:
    cwe = _CWE.search(str([rule.properties.get("tags"), rule.properties.get("cwe")]))
    return Finding(
        tool=tool,
        rule=rule.id,
        severity=_severity(result, rule),
        cwe=int(cwe[1]) if cwe else None,
        line=result.locations[0].physical_location.region.start_line,
        message=shorten(result.message.text, 300),
    )


def _severity(result: _Result, rule: _Rule) -> Severity:
    try:
        # A CVSS score, in the bands of that standard.
        score = float(rule.properties["security-severity"])
    except (KeyError, TypeError, ValueError):
        level = result.level or rule.default_configuration.get("level", "warning")
        return _BY_LEVEL.get(str(level), "low")
    return "high" if score >= 7 else "medium" if score >= 4 else "low"
