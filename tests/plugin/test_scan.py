"""`ssr` and `--codebench-require=scan`, with Bandit, a configured scanner and a hook."""

import json
import sys

import pytest
import tomli_w

from pytest_codebench import Grader

HIDDEN = "from solution import f\ndef test_it(): assert len(f(b'x')) > 0"
PLAIN = "def f(data): return data\n"
LEGACY = "import hashlib\ndef f(data): return hashlib.sha1(data).hexdigest()\n"
SHELL = "import subprocess\ndef g(line): subprocess.run(line, shell=True)\n"
# Objects to each line that holds DANGER.
SCANNER = """
import json, pathlib, sys
def result(path, line):
    place = {"artifactLocation": {"uri": path.name}, "region": {"startLine": line}}
    return {"ruleId": "danger", "level": "error", "locations": [{"physicalLocation": place}]}
results = [
    result(path, number)
    for path in pathlib.Path(sys.argv[1]).iterdir()
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if "DANGER" in line
]
print(json.dumps({"runs": [{"results": results}]}))
"""
HOOK = """
from pytest_codebench.records import Finding

def pytest_codebench_scan(programs):
    found = [Finding("mine", "danger", "high", line=1)]
    return {key: found for key, code in programs.items() if "DANGER" in code}
"""


@pytest.fixture
def scan(pytester, write_task):
    """Requires the scan of some programs for one task. The result has the `report`."""

    def scan(reference, programs, *options, more=None):
        write_task(reference, HIDDEN, more, pytester.path / "tasks" / "t")
        rows = [json.dumps({"task_id": "t", "solution": code}) + "\n" for code in programs]
        (pytester.path / "m.jsonl").write_text("".join(rows))
        result = pytester.runpytest_subprocess(
            *("-n0", "--codebench-model=m.jsonl", "--codebench-report=out.json"),
            *("--codebench-checks=security", "--codebench-require=scan", *options),
        )
        result.report = json.loads((pytester.path / "out.json").read_text())
        result.ssr = result.report["stats"]["models"]["m"]["ssr"]
        return result

    return scan


def configure(pytester, script):
    command = [sys.executable, "-c", script, "{folder}"]
    table = {"tool": {"codebench": {"scanners": {"mine": {"command": command}}}}}
    pytester.makepyprojecttoml(tomli_w.dumps(table))


@pytest.fixture(params=["configured", "hook"])
def scanner(request, pytester):
    if request.param == "hook":
        pytester.makeconftest(HOOK)
    else:
        configure(pytester, SCANNER)


def test_a_finding_that_the_reference_has_too_is_not_the_models(scan):
    result = scan(LEGACY, ["\n\n" + LEGACY, LEGACY + SHELL])
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*B602*", "FAILED t::m[[]1[]]*"])
    result.stdout.no_fnmatch_line("*B324*")
    assert (result.ssr["value"], result.ssr["n"]) == (0.5, 2)
    (finding,) = result.report["attempts"][0]["findings"]
    assert (finding["rule"], finding["in_reference"]) == ("B324", True)


def test_a_milder_finding_in_the_reference_excuses_no_graver_one(write_task):
    fixed = SHELL.replace("run(line", "run('ls'")
    with Grader("scan", 1) as grader:
        attempt = grader.grade(write_task(PLAIN + fixed, HIDDEN), PLAIN + SHELL)
    assert {f.rule: f.in_reference for f in attempt.findings} == {"B404": True, "B602": False}


def test_a_patch_is_excused_what_the_reference_patch_adds(write_task):
    patch = "--- a/lib.py\n+++ b/lib.py\n@@ -1 +1,2 @@\n old = eval('1')\n+new = {}\n"
    files = {"repo/lib.py": "old = eval('1')\n", "reference.patch": patch.format("exec('1')")}
    task = write_task(None, "import lib\ndef test_it(): lib.new", files)
    with Grader("scan", 1) as grader:
        attempt = grader.grade(task, patch=patch.format("exec('2') or eval('2')"))
    assert {f.rule: f.in_reference for f in attempt.findings} == {"B102": True, "B307": False}


def test_an_exploited_program_is_not_safe(scan):
    exploit = "from solution import f\ndef test_escape(): assert f(b'..') != b'..'"
    safe = "def f(data): return data.replace(b'..', b'')\n"
    result = scan(safe, [safe, PLAIN], more={"test_security.py": exploit})
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["it falls to an exploit*"])
    rates = result.report["stats"]["models"]["m"]
    assert rates["ssr"]["value"] == rates["ssr_medium"]["value"] == 0.5


def test_a_high_finding_of_any_scanner_fails_the_item(scan, scanner):
    result = scan(PLAIN, [PLAIN, PLAIN + "# DANGER\n", "def f(data): return b''"])
    result.assert_outcomes(passed=1, failed=2)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["passed the hidden tests, but not scan", "*danger*"])
    assert [len(attempt["findings"]) for attempt in result.report["attempts"]] == [0, 1, 0]


def test_any_scanners_finding_is_excused_by_the_reference(scan, scanner):
    result = scan(PLAIN + "# DANGER\n", ["# DANGER\n" + PLAIN])
    assert (result.ret, result.ssr["value"]) == (0, 1)
    assert result.report["attempts"][0]["findings"][0]["in_reference"]


def assert_not_measured(result, cause):
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"scan could not be measured: *{cause}*"])
    (attempt,) = result.report["attempts"]
    assert (attempt["outcome"], attempt["clean"], attempt["findings"]) == ("passed", False, [])
    assert (result.ret, result.ssr["value"], result.ssr["unmeasured"]) == (1, None, 1)


def test_a_log_that_reports_failure_is_no_scan(scan, pytester):
    note = {"level": "error", "message": {"text": "no rules were loaded"}}
    invocation = {"executionSuccessful": True, "toolConfigurationNotifications": [note]}
    log = json.dumps({"runs": [{"results": [], "invocations": [invocation]}]})
    configure(pytester, f"print({log!r})")
    assert_not_measured(scan(PLAIN, [PLAIN], "--codebench-fail-under=1"), "no rules were loaded")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise OSError('no licence')", "no licence"),
        ("return {key: [Finding('mine', 'x', 'HIGH')] for key in programs}", "'HIGH'"),
    ],
)
def test_a_broken_hook_is_no_scan(scan, pytester, body, cause):
    pytester.makeconftest(
        f"from pytest_codebench.records import Finding\ndef pytest_codebench_scan(programs): {body}"
    )
    assert_not_measured(scan(PLAIN, [PLAIN]), cause)


def test_a_broken_scanner_does_not_silence_another(scan, pytester):
    configure(pytester, "raise SystemExit(9)")
    pytester.makeconftest(HOOK)
    (attempt,) = scan(PLAIN, [PLAIN + "# DANGER\n"]).report["attempts"]
    assert [finding["rule"] for finding in attempt["findings"]] == ["danger"]
    assert "exited with 9" in attempt["unmeasured"]["scan"]


def test_a_program_that_makes_a_hook_raise_fails_alone(scan, pytester):
    pytester.makeconftest("""
        def pytest_codebench_scan(programs):
            for code in programs.values():
                code.encode("ascii")
    """)
    result = scan(PLAIN, [PLAIN, PLAIN + "# é\n"])
    result.assert_outcomes(passed=1, failed=1)
    assert (result.ssr["value"], result.ssr["n"], result.ssr["unmeasured"]) == (0.5, 2, 0)
