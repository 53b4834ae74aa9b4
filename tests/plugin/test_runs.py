import json
import xml.etree.ElementTree as ET

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main


def ids(result):
    return [(a["task"], a["sample"]) for a in result.report["attempts"]]


def test_attempts_are_items(run, project):
    project.makepyfile(test_other="def test_not_run(): assert 0")
    project.makeconftest(
        "def pytest_codebench_stats(report): return {'mine': len(report.attempts)}"
    )
    result = run("--junitxml=junit.xml")
    result.assert_outcomes(passed=5, failed=1)
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["*assert 'four' == 'three'*", "FAILED three::samples[[]1[]]*", "*83.3%*"]
    )
    assert (result.report["stats"]["mine"], result.report["run"]["complete"]) == (6, True)
    assert result.report["tasks"]["one"]["isolation"] == "split"
    suite = ET.parse(project.path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("6", "1")
    assert ids(run("--lf")) == [("three", 1)]


def test_workers_do_not_matter(run):
    alone = run("-n0", "--codebench-store=a").report
    assert alone["attempts"] == run("-n2", "--codebench-store=b").report["attempts"]


def test_selection(run, project):
    listed = run("--collect-only", "-q", "-k", "two")
    assert listed.outlines[:2] == ["two::samples[0]", "two::samples[1]"]
    assert listed.report is None
    assert ids(run("-n0", "--strict-markers", "-m", "web and not cwe_5")) == [
        ("two", 0),
        ("two", 1),
    ]
    assert len(ids(run("-n0", "--codebench-pick=2"))) == 4


def test_shards_merge_into_the_whole_run(run, project):
    for index in 1, 2:
        run("-n0", f"--codebench-shard={index}/2", f"--codebench-report={index}.json")
    assert CliRunner().invoke(main, ["merge", "all.json", "1.json", "2.json"]).exit_code == 0
    merged, whole = json.loads((project.path / "all.json").read_text()), run("-n0").report
    assert (merged["attempts"], merged["stats"]) == (whole["attempts"], whole["stats"])


def test_fail_under_counts_unscored_attempts_as_failed(run, project):
    assert run("-n0", "--codebench-fail-under=83").ret == 0
    (project.path / "tasks/one/reference.py").write_text("f = None")
    result = run("-n0", "--codebench-fail-under=51")
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["warning: one is unscored (broken_task)*", "*passes 50.00%, under 51%"]
    )


def test_require(run, cases):
    task = cases / "merge_ranges"
    assert run(task, "-n0", model="wrong").ret == 0
    result = run(task, "-n0", "--codebench-require=oracle", model="wrong")
    assert (result.ret, result.report["attempts"][0]["outcome"]) == (1, "passed")


def test_grades_are_kept_until_what_they_depend_on_changes(run, project):
    first, again = run("-n0"), run("-n0")
    again.stdout.fnmatch_lines(["6 grades came from the store"])
    assert again.report["attempts"] == first.report["attempts"]
    assert again.report["run"]["sandbox"] == first.report["run"]["sandbox"] != []
    with open(project.path / "tasks/one/test_hidden.py", "a") as file:
        file.write("\ndef test_new(solution): solution.f\n")
    run("-n0").stdout.fnmatch_lines(["4 grades came from the store"])


def test_stopping_early_leaves_a_report(run):
    result = run("-n0", "-x", "--codebench-samples=3")
    assert (result.ret, result.report["run"]["complete"]) == (1, False)


def test_the_projects_settings_do_not_reach_the_judge(run, project):
    project.makeini("[pytest]\npython_functions = nothing\nfilterwarnings = error")
    project.makeconftest("import pytest\n@pytest.fixture(autouse=True)\ndef spoil(): assert 0")
    run("-n0").assert_outcomes(passed=5, failed=1)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--codebench-model=smaples.jsonl", "*smaples.jsonl*"),
        ("--codebench-checks=orcale", "*no check is named 'orcale'*"),
        ("--codebench-shard=0/2", "*I from 1*"),
        ("--codebench-report=out.txt", "*unknown report format*"),
        ("nowhere", "*nowhere is not a folder of tasks*"),
    ],
)
def test_bad_input_is_one_line(run, option, message):
    result = run(option)
    assert (result.ret, result.report) == (pytest.ExitCode.USAGE_ERROR, None)
    result.stderr.fnmatch_lines([message])
    assert "Traceback" not in result.stderr.str() + result.stdout.str()


def test_bad_tasks_are_one_line(run, project):
    (project.path / "tasks/one/task.toml").write_text("id = 'two'")
    run().stderr.fnmatch_lines(["ERROR: two tasks have the id 'two'*"])
    (project.path / "tasks/one/task.toml").write_text("catgory = 'text'")
    run().stderr.fnmatch_lines(["ERROR: *task.toml*catgory*"])


def test_a_models_text_does_nothing_to_the_terminal(run, project):
    row = {"task_id": "one", "solution": "raise ValueError('\\ud800 \\x1b[2J')"}
    (project.path / "samples.jsonl").write_text(json.dumps(row))
    result = run("--junitxml=junit.xml")
    assert "\x1b" not in result.stdout.str()
    assert [a["reason"] for a in result.report["attempts"]] == ["exception", "missing", "missing"]


def test_a_plugins_scanner_sees_programs_and_what_patches_added(run, project, write_task):
    project.makeconftest("""
        from pytest_codebench.records import Finding

        def pytest_codebench_scan(programs):
            return {
                key: [
                    Finding("mine", "four", "high", line=number)
                    for number, line in enumerate(code.splitlines(), 1)
                    if "four" in line
                ]
                for key, code in programs.items()
            }
    """)
    patch = "--- a/lib.py\n+++ b/lib.py\n@@ -1 +1,2 @@\n old = 'four'\n+new = 'four'\n"
    files = {"repo/lib.py": "old = 'four'\n", "reference.patch": patch}
    write_task(None, "import lib\ndef test_it(): assert lib.new", files, project.path / "tasks/lib")
    with open(project.path / "samples.jsonl", "a") as samples:
        print(json.dumps({"task_id": "lib", "patch": patch}), file=samples)
    attempts = run("--codebench-checks=scan").report["attempts"]
    found = [(a["task"], f["file"], f["line"]) for a in attempts for f in a["findings"] or ()]
    assert found == [("lib", "lib.py", 2), ("three", None, 1)]
