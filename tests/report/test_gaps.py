"""What was not measured, what was left out and what ran in one process are said, in each format."""

import copy
import json
from pathlib import Path

import pytest

from pytest_codebench import stats
from pytest_codebench.report import read


@pytest.fixture
def texts(codebench):
    """A report as the terminal, Markdown and HTML show it."""

    def texts(report, options=""):
        printed = codebench(f"report r.json r.md r.html {options}", r=report).output
        return printed, Path("r.md").read_text(), Path("r.html").read_text()

    return texts


def test_an_unmeasured_check_is_not_clean_and_is_counted_beside_its_rates(run, texts):
    withstood, unknown, failed = run.attempts[2], run.attempts[4], run.attempts[5]
    withstood.checks["security"] = True
    unknown.unmeasured = failed.unmeasured = {"security": "no module named yaml"}
    run.tasks["task2"].checks = ["hidden", "security"]
    found = stats.compute(run)
    alpha, counts = found["models"]["alpha"], found["counts"]["alpha"]
    assert alpha["pass@1_clean"]["value"] == pytest.approx(10 / 12)
    beside = {name for name, metric in alpha.items() if metric["unmeasured"]}
    assert {"pass@1_clean", "correct_secure"} <= beside and not {"pass@1", "sgr"} & beside
    assert (counts["unmeasured"], counts["after_exploits"]) == ({"security": 1}, 10)
    # Its passes cannot enter this rate, so its failures must not either.
    assert found["models"]["beta"]["correct_secure"]["value"] is None
    for text in texts(run):
        assert "n=1 (1 unmeasured)" in text
        assert "could not be measured: security on 2 attempts" in text


def test_diff_fails_a_pass_whose_required_check_is_no_longer_measured(run, codebench):
    new = copy.deepcopy(run)
    new.attempts[2].unmeasured = {"security": "no module named yaml"}
    assert codebench("diff old.json new.json", old=run, new=new).exit_code == 0
    new.run.require = ["security"]
    assert codebench("diff old.json new.json", new=new).exit_code == 1


def test_a_pass_whose_exploits_could_not_run_is_not_called_safe(run):
    run.attempts[0].unmeasured = {"security": "no module named yaml"}
    ssr = stats.compute(run)["models"]["alpha"]["ssr"]
    assert (ssr["value"], ssr["unmeasured"]) == (None, 1)


def test_tests_that_were_left_out_are_counted_and_named(run, texts):
    run.tasks["task1"].left_out = {"test_hidden.py::test_slow": "marked skip: too slow"}
    run.tasks["task2"].left_out = {"test_hidden.py::test_gpu": "task.toml excuses it"}
    for text in texts(run):
        assert "2 tests of 2 tasks" in text
        assert "test_hidden.py::test_slow" in text and "task.toml excuses it" in text
    for text in texts(run, "--hide-tests")[1:]:
        assert "2 tests of 2 tasks" in text and "test_slow" not in text


def test_the_name_of_a_test_left_out_stays_text(run, texts):
    run.tasks["task1"].left_out = {"<img src=x>\u202e": "<img src=y>\x1b[2J"}
    printed, markdown, page = texts(run)
    assert not {"\u202e", "\x1b"} & {*printed, *markdown, *page}
    assert "`<img src=x>" in markdown and "<img" not in page


def test_merge_keeps_the_tests_that_any_part_left_out(run, codebench):
    other = copy.deepcopy(run)
    run.attempts, other.attempts = run.attempts[::2], other.attempts[1::2]
    other.tasks["task1"].left_out = {"test_hidden.py::test_slow": "marked skip"}
    codebench("merge out.json a.json b.json", a=run, b=other)
    assert read("out.json").tasks["task1"].left_out == other.tasks["task1"].left_out


def test_an_attempts_own_isolation_decides_whether_its_pass_is_shared(run, texts):
    run.tasks["task0"].isolation = run.tasks["task1"].isolation = "shared"
    for index, isolation in {0: "split", 1: "split", 2: "split", 4: "shared"}.items():
        run.attempts[index].isolation = isolation
    for text in texts(run):
        assert "2 of 14 passes, on 2 tasks, ran in one process with their tests." in text


def test_a_report_without_the_newer_keys_opens_whole(run, codebench):
    codebench("report r.json", r=run)
    saved = json.loads(Path("r.json").read_text())
    del saved["stats"]["leaderboard"]
    for attempt in saved["attempts"]:
        del attempt["isolation"], attempt["unmeasured"]
    for task in saved["tasks"].values():
        del task["left_out"], task["calibration"]
    Path("old.json").write_text(json.dumps(saved))
    assert codebench("report old.json new.json new.html new.md new.csv").exit_code == 0
    run.tasks["task0"].calibration = {}
    assert read("new.json") == run
