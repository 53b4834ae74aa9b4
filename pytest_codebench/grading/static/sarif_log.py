"""Read the parts of a SARIF 2.1 log that a finding needs."""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from pytest_codebench.grading.static import unscannable
from pytest_codebench.records import Finding, Severity
from pytest_codebench.text import shorten

_BY_LEVEL: dict[str, Severity] = {"error": "high", "warning": "medium"}
_CWE = re.compile(r"(?i)\bcwe-?([0-9]{1,6})\b")


class ScanFailed(Exception):
    """A whole batch has no result."""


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
    """A result, or a notification, which has the same parts."""

    rule_id: str = ""
    rule_index: int = -1
    rule: _Rule = field(default_factory=_Rule)
    kind: str = "fail"
    level: str | None = None
    message: _Text = field(default_factory=_Text)
    locations: list[_Location] = []


class _Component(_Part):
    rules: list[_Rule] = []


class _Tool(_Part):
    driver: _Component = field(default_factory=_Component)
    extensions: list[_Component] = []


class _Invocation(_Part):
    execution_successful: bool = True
    tool_execution_notifications: list[_Result] = []


class _Listed(_Part):
    location: _Artifact = field(default_factory=_Artifact)


class _Run(_Part):
    # SARIF leaves it out, or null, if the tool failed to start its analysis.
    results: list[_Result]
    tool: _Tool = field(default_factory=_Tool)
    invocations: list[_Invocation] = []
    artifacts: list[_Listed] = []


class _Log(_Part):
    runs: list[_Run]


def read_log(log: bytes, tool: str, names: list[str]) -> dict[str, list[Finding]]:
    """Findings by file name. Suppressed results count, and so does trouble with a file."""
    try:
        runs = msgspec.json.decode(log.decode("utf-8-sig"), type=_Log).runs
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ScanFailed(f"its log is not SARIF: {error}") from None
    if not runs:
        raise ScanFailed("its log holds no run")
    findings: dict[str, list[Finding]] = {name: [] for name in names}
    for run in runs:
        rules = {r.id: r for part in (run.tool.driver, *run.tool.extensions) for r in part.rules}
        for result in run.results:
            if result.kind not in ("pass", "notApplicable", "informational"):
                name = _file(result, run)
                if name not in findings:
                    raise ScanFailed(f"it reported on {name!r}, which is not one of the programs")
                findings[name].append(_finding(result, _rule(result, run, rules), tool))
        for name, why in _troubles(run, names).items():
            findings[name].append(unscannable(tool, why))
    return {
        name: sorted(found, key=lambda f: (f.line or 0, f.rule)) for name, found in findings.items()
    }


def _troubles(run: _Run, names: list[str]) -> dict[str, str]:
    troubles, known = {}, set(names)
    for invocation in run.invocations:
        if not invocation.execution_successful:
            raise ScanFailed("its log says that the scan failed")
        for note in invocation.tool_execution_notifications:
            if note.level not in ("note", "none"):
                # Semgrep names the file only in the message.
                named = known & {_file(note, run), *re.findall(r"\w+\.py", note.message.text)}
                why = shorten(re.sub(r"\S*/(?=\w+\.py)", "", note.message.text), 300)
                if note.level == "error" and not named:
                    raise ScanFailed(why)
                troubles.update(dict.fromkeys(named, why))
    return troubles


def _file(result: _Result, run: _Run) -> str:
    if not result.locations:
        return ""
    artifact = result.locations[0].physical_location.artifact_location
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
