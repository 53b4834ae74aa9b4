import json
import shutil
import sys

import pytest
import tomli_w

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.static.sarif import configured_scanners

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
def test_semgrep_with_bad_rules_is_not_clean(tmp_path):
    (tmp_path / "rules.yml").write_text("rules: [{id: half}]")
    assert rules(scanner(tmp_path, SEMGREP)({"a": "x = 1\n"})) == {"a": ["unscannable"]}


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
    scan = scanner(tmp_path, [sys.executable, "-c", MOODY, "{folder}"], seconds=0.2)
    assert "more than 0.2 s" in scan({"a": "time.sleep(600)"})["a"][0].message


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
    for run in {"results": None}, {"results": [], "invocations": [{"executionSuccessful": False}]}:
        assert rules(scan_with_log(tmp_path, run)) == {"a": ["unscannable"], "b": ["unscannable"]}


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
