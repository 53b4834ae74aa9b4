import json
import shutil
import sys

import pytest
import tomli_w

from pytest_codebench.analysis.blame import ScannerBroken
from pytest_codebench.analysis.sarif import configured_scanners
from pytest_codebench.errors import CodebenchError

RULES = """
rules:
  - id: no-eval
    pattern: eval(...)
    message: eval runs its argument
    languages: [python]
    severity: ERROR
    metadata: {cwe: "CWE-95: Eval Injection"}
"""
SEMGREP = (
    "semgrep scan --config rules.yml --metrics off --disable-version-check --jobs 1 "
    "--sarif --output {output} {folder}"
)
# Behaves as the programs in its folder tell it to.
MOODY = """
import json, pathlib, sys, time
texts = [path.read_text() for path in pathlib.Path(sys.argv[1]).iterdir()]
print(len(texts), file=open("batches", "a"))
for text in texts:
    exec(text)
print(json.dumps({"runs": [{"results": []}]}))
"""


def scanner(project, command, **settings):
    table = {"tool": {"codebench": {"scanners": {"mine": {"command": command, **settings}}}}}
    (project / "pyproject.toml").write_text(tomli_w.dumps(table))
    (only,) = configured_scanners(project)
    return only.pytest_codebench_scan


def rules(findings):
    return {key: [finding.rule for finding in found] for key, found in findings.items()}


@pytest.mark.skipif(not shutil.which("semgrep"), reason="semgrep is not on PATH")
def test_semgrep(tmp_path):
    (tmp_path / "rules.yml").write_text(RULES)
    programs = {
        "clean": "x = 1\n",
        "../unsafe": "x = 1\neval(input())\n",
        "hushed": "eval(input())  # nosemgrep\n",
        "broken": "def f(:\n",
    }
    findings = scanner(tmp_path, SEMGREP)(programs)
    assert rules(findings) == {
        "clean": [],
        "../unsafe": ["no-eval"],
        "hushed": ["no-eval"],
        "broken": ["unscannable"],
    }
    (found,) = findings["../unsafe"]
    assert (found.tool, found.severity, found.cwe, found.line) == ("mine", "high", 95, 2)


@pytest.mark.skipif(not shutil.which("semgrep"), reason="semgrep is not on PATH")
def test_semgrep_with_bad_rules_is_broken(tmp_path):
    (tmp_path / "rules.yml").write_text("rules: [{id: half}]")
    with pytest.raises(ScannerBroken):
        scanner(tmp_path, SEMGREP)({"a": "x = 1\n"})


def test_batches(tmp_path):
    scan = scanner(tmp_path, [sys.executable, "-c", MOODY, "{folder}"], batch=2)
    assert scan(dict.fromkeys("abc", "x = 1")) == {"a": [], "b": [], "c": []}
    assert (tmp_path / "batches").read_text().split() == ["2", "1"]


@pytest.mark.parametrize(
    ("program", "limit", "why"),
    [
        ("sys.exit(7)", {}, "exited with 7"),
        ("sys.exit(0)", {}, "not SARIF"),
        ("x = b'x' * 2**27; time.sleep(60)", {"memory_mb": 100}, "more than 100 MB"),
    ],
)
def test_a_program_that_defeats_the_scanner_fails_alone(tmp_path, program, limit, why):
    scan = scanner(tmp_path, [sys.executable, "-c", MOODY, "{folder}"], **limit)
    findings = scan({"a": "x = 1", "bad": program, "c": "x = 2"})
    assert rules(findings) == {"a": [], "bad": ["unscannable"], "c": []}
    assert why in findings["bad"][0].message


def test_a_scanner_that_hangs_is_stopped(tmp_path):
    scan = scanner(tmp_path, ["sh", "-c", "sleep 600", "{folder}"], seconds=0.2)
    with pytest.raises(ScannerBroken, match=r"more than 0\.2 s"):
        scan({"a": "x = 1"})


def test_a_scanner_that_breaks_midway_is_not_held_against_the_programs_left(tmp_path):
    script = MOODY.replace(
        "for text in", "assert len(open('batches').readlines()) < 3\nfor text in"
    )
    scan = scanner(tmp_path, [sys.executable, "-c", script, "{folder}"])
    with pytest.raises(ScannerBroken):
        scan({"bad": "sys.exit(7)", "b": "x = 1", "c": "x = 2", "d": "x = 3"})


def test_a_failure_by_chance_is_not_the_programs(tmp_path):
    scan = scanner(tmp_path, [sys.executable, "-c", MOODY, "{folder}"])
    assert scan({"a": "assert len(open('batches').readlines()) > 1"}) == {"a": []}


def scan_with_log(project, run):
    (project / "log").write_text(json.dumps({"runs": [run]}))
    return scanner(project, ["sh", "-c", "cat log", "{folder}"])({"a": "x = 1", "b": "x = 2"})


def test_rules_in_an_extension_with_a_score_as_codeql_writes_them(tmp_path):
    properties = {"security-severity": "8.8", "tags": ["external/cwe/cwe-089"]}
    place = {"artifactLocation": {"index": 0}, "region": {"startLine": 4}}
    run = {
        "tool": {"extensions": [{"rules": [{"id": "py/sql", "properties": properties}]}]},
        "artifacts": [{"location": {"uri": "program_1.py"}}],
        "results": [{"rule": {"id": "py/sql"}, "locations": [{"physicalLocation": place}]}],
    }
    (found,) = scan_with_log(tmp_path, run)["b"]
    assert (found.rule, found.severity, found.cwe, found.line) == ("py/sql", "high", 89, 4)


def test_trouble_in_the_log_is_not_clean(tmp_path):
    note = {"level": "warning", "message": {"text": "Timeout on /x/program_0.py"}}
    run = {"results": [], "invocations": [{"toolExecutionNotifications": [note]}]}
    assert rules(scan_with_log(tmp_path, run)) == {"a": ["unscannable"], "b": []}


def invoked(**invocation):
    described = [{"id": "crash", "defaultConfiguration": {"level": "error"}}]
    tool = {"driver": {"notifications": described}}
    return {"runs": [{"tool": tool, "results": [], "invocations": [invocation]}]}


@pytest.mark.parametrize(
    "log",
    [
        {},
        {"runs": None},
        {"runs": []},
        {"runs": [{}]},
        {"runs": [{"results": []}, {"results": None}]},
        {"runs": [{"results": [], "externalPropertyFileReferences": {"results": [{}]}}]},
        invoked(executionSuccessful=False),
        invoked(exitSignalName="SIGKILL"),
        invoked(processStartFailureMessage="no such engine"),
        invoked(toolExecutionNotifications=[{"level": "error"}]),
        invoked(toolConfigurationNotifications=[{"level": "error"}]),
        invoked(toolExecutionNotifications=[{"descriptor": {"id": "crash"}}]),
        invoked(toolExecutionNotifications=[{"descriptor": {"index": 0}}]),
        invoked(toolExecutionNotifications=[{"exception": {"message": "out of memory"}}]),
    ],
)
def test_a_log_that_reports_its_own_failure_is_no_scan(tmp_path, log):
    (tmp_path / "log").write_text(json.dumps(log))
    with pytest.raises(ScannerBroken):
        scanner(tmp_path, ["sh", "-c", "cat log", "{folder}"])({"a": "x = 1"})


def test_a_warning_about_no_program_is_no_failure(tmp_path):
    note = {"level": "warning", "message": {"text": "this rule's syntax is deprecated"}}
    (run,) = invoked(toolConfigurationNotifications=[note])["runs"]
    assert scan_with_log(tmp_path, run) == {"a": [], "b": []}


# Says that it passed over each file that holds the given word.
SKIPPING = """
import json, pathlib, sys
places = [
    {"physicalLocation": {"artifactLocation": {"uri": str(path)}}}
    for path in pathlib.Path(sys.argv[1]).iterdir()
    if sys.argv[2] in path.read_text()
]
notes = [{"level": "error", "locations": places}] if places else []
invocation = {"executionSuccessful": True, "toolConfigurationNotifications": notes}
print(json.dumps({"runs": [{"results": [], "invocations": [invocation]}]}))
"""


def test_files_that_were_passed_over_are_unscannable_unless_any_would_be(tmp_path):
    programs = {"a": "odd = 1", "b": "x = 2", "c": "odd = 3"}
    findings = scanner(tmp_path, [sys.executable, "-c", SKIPPING, "{folder}", "odd"])(programs)
    assert rules(findings) == {"a": ["unscannable"], "b": [], "c": ["unscannable"]}
    with pytest.raises(ScannerBroken):
        scanner(tmp_path, [sys.executable, "-c", SKIPPING, "{folder}", " "])(programs)


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ("no-such-scanner {folder}", {}, "not installed"),
        ("sh", {}, "needs {folder}"),
        ("sh '{folder}", {}, "No closing quotation"),
        ("sh {folder}", {"bach": 1}, "unknown field `bach`"),
    ],
)
def test_bad_configuration(tmp_path, command, settings, message):
    with pytest.raises(CodebenchError, match=rf"scanners\.mine\]: .*{message}"):
        scanner(tmp_path, command, **settings)


def test_no_configuration(tmp_path):
    assert configured_scanners(tmp_path) == []
