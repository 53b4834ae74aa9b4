"""Read the parts of a SARIF 2.1 log that a finding needs.

A log may say in many ways that a file, or the whole batch, was not scanned. Each must be noticed,
since no results would otherwise read as a clean program.
"""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from pytest_codebench.analysis.blame import Findings, ScanFailed, unscannable
from pytest_codebench.decoding import decode
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Finding, Severity
from pytest_codebench.text import shorten

_BY_LEVEL: dict[str, Severity] = {"error": "high", "warning": "medium"}
# Where the CVSS standard's bands begin.
_HIGH_SCORE = 7
_MEDIUM_SCORE = 4
_MESSAGE_CHARS = 300
_FILE_NAME = re.compile(r"\w+\.py")
_FOLDER_OF_FILE = re.compile(r"\S*/(?=\w+\.py)")
_CWE = re.compile(r"(?i)\bcwe-?([0-9]{1,6})\b")


class _Part(Struct, rename="camel"):
    """An object of the SARIF standard, with only the properties that are read here."""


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
    """A `reportingDescriptor`, which describes a rule or a kind of notification."""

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
    """A reference to a `_Rule`, by its id or else by its index."""

    id: str = ""
    index: int = -1


class _Notification(_Part):
    """What the scanner says of its own work, such as that it could not parse a file."""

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

    @property
    def components(self) -> list[_Component]:
        return [self.driver, *self.extensions]


class _Invocation(_Part):
    execution_successful: bool = True
    exit_signal_name: str | None = None
    exit_signal_number: int | None = None
    process_start_failure_message: str | None = None
    tool_execution_notifications: list[_Notification] = []
    tool_configuration_notifications: list[_Notification] = []


class _Listed(_Part):
    """A file in a run's list of artifacts, which a location may name by its index."""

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


def read_log(log: bytes, tool: str, names: list[str]) -> Findings:
    """The findings of each file in `names`. Raises `ScanFailed` if the log cannot be trusted.

    Suppressed results count, and a file that the scanner had trouble with is `unscannable`.
    """
    try:
        runs = msgspec.json.decode(decode(log, "the file"), type=_Log).runs
    except (msgspec.DecodeError, CodebenchError, RecursionError) as error:
        raise ScanFailed(f"its log is not SARIF: {error}") from None
    if not runs:
        raise ScanFailed("its log holds no run")

    findings: Findings = {name: [] for name in names}
    for run in runs:
        troubles = _troubles(run, set(names))
        _add_results(findings, run, tool)
        for name, why in troubles.items():
            findings[name].append(unscannable(tool, why))
    for of_file in findings.values():
        of_file.sort(key=lambda finding: (finding.line or 0, finding.rule))
    return findings


def _add_results(findings: Findings, run: _Run, tool: str) -> None:
    rules = {rule.id: rule for component in run.tool.components for rule in component.rules}
    for result in run.results:
        if result.kind in ("pass", "notApplicable", "informational"):
            continue
        name = _file(result.locations[0], run) if result.locations else ""
        if name not in findings:
            raise ScanFailed(f"it reported on {name!r}, which is not one of the programs")
        findings[name].append(_finding(result, _rule(result, run, rules), tool))


def _troubles(run: _Run, names: set[str]) -> dict[str, str]:
    """By file name, why it was not scanned. An error that names no file fails the batch."""
    if run.external_property_file_references.keys() & {"results", "invocations"}:
        raise ScanFailed("its log keeps its results or its errors in another file")
    troubles = {}
    for invocation in run.invocations:
        notes = (
            invocation.tool_configuration_notifications + invocation.tool_execution_notifications
        )
        if failure := _failure(invocation):
            errors = [_text(note) for note in notes if _level(note, run) == "error"]
            raise ScanFailed(f"{failure}: {errors[0]}" if errors else failure)
        for note in notes:
            level = _level(note, run)
            if level in ("note", "none"):
                continue
            located = [_file(location, run) for location in note.locations]
            # Semgrep names the file only in the message.
            named = names & {*located, *_FILE_NAME.findall(note.message.text)}
            if level == "error" and not named:
                raise ScanFailed(f"its log reports an error: {_text(note)}")
            troubles.update(dict.fromkeys(named, _text(note)))
    return troubles


def _failure(invocation: _Invocation) -> str | None:
    """How the log says that the scanner as a whole failed, if it does."""
    if invocation.process_start_failure_message is not None:
        why = shorten(invocation.process_start_failure_message, _MESSAGE_CHARS)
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
    described = [kind for component in run.tool.components for kind in component.notifications]
    for index, descriptor in enumerate(described):
        if note.descriptor.id:
            is_its_own = descriptor.id == note.descriptor.id
        else:
            is_its_own = index == note.descriptor.index
        if is_its_own:
            return str(descriptor.default_configuration.get("level", "warning"))
    return "warning"


def _text(note: _Notification) -> str:
    """What a notification says, without the scratch folder's path."""
    text = note.message.text
    if not text:
        exception = note.exception or {}
        text = str(exception.get("message", note.descriptor.id))
    return shorten(_FOLDER_OF_FILE.sub("", text), _MESSAGE_CHARS)


def _file(location: _Location, run: _Run) -> str:
    """The name of a location's file, without its folder."""
    artifact = location.physical_location.artifact_location
    if not artifact.uri and 0 <= artifact.index < len(run.artifacts):
        artifact = run.artifacts[artifact.index].location
    return artifact.uri.rpartition("/")[2]


def _rule(result: _Result, run: _Run, rules: dict[str, _Rule]) -> _Rule:
    """The rule that a result breaks, which it names by id or else by index."""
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
        message=shorten(result.message.text, _MESSAGE_CHARS),
    )


def _severity(result: _Result, rule: _Rule) -> Severity:
    """By the rule's CVSS score if it has one, and else by the result's level."""
    try:
        score = float(rule.properties["security-severity"])
    except (KeyError, TypeError, ValueError):
        level = result.level or rule.default_configuration.get("level", "warning")
        return _BY_LEVEL.get(str(level), "low")
    if score >= _HIGH_SCORE:
        return "high"
    if score >= _MEDIUM_SCORE:
        return "medium"
    return "low"
