import json

import msgspec
import pytest

from pytest_codebench.records import Attempt, Report

SPECS = {
    "known": (
        "Write a function that takes a list of invoices and a date, and returns the ones that are "
        "overdue on that day, oldest first, leaving out any that a credit note has settled in full."
    ),
    "fresh": (
        "Write a class for a ring of buffers that readers share with one writer, where a slow "
        "reader loses the oldest items and is told how many it missed when it next asks for one."
    ),
    "short": "Add two numbers.",
}


@pytest.fixture
def suite(tmp_path, make_task):
    for name, spec in SPECS.items():
        make_task(tmp_path / "suite" / name, {"spec.md": spec, "test_hidden.py": ""})
    return tmp_path / "suite"


def test_lists_memorised_tasks_and_scores_without_them(codebench, suite, serve, tmp_path):
    def model(messages):
        start = messages[-1]["content"].rpartition("\n")[2]
        return SPECS["known"].removeprefix(start) if start in SPECS["known"] else "I cannot say."

    attempts = [Attempt("m", t, 0, "passed" if t == "known" else "failed") for t in SPECS]
    run, out = tmp_path / "run.json", tmp_path / "probe.json"
    run.write_bytes(msgspec.json.encode(Report(attempts=attempts)))
    result = codebench("probe", suite, *serve(model), f"--run={run}", f"--report={out}")
    assert "1 of 2 tasks look memorised.\nToo short to probe: 1." in result.output
    found = json.loads(out.read_text())
    scores = {name: task["score"] for name, task in found["tasks"].items()}
    assert scores == {"known": 1, "fresh": 0, "short": None}
    assert found["scores"]["m"]["all"]["pass@1"]["value"] == pytest.approx(1 / 3)
    assert found["scores"]["m"]["without"]["pass@1"]["value"] == 0


def test_text_that_the_model_gives_for_any_task_is_not_memory(codebench, suite, serve):
    result = codebench("probe", suite, *serve(lambda messages: SPECS["known"]))
    assert "0 of 2 tasks look memorised." in result.output


def test_says_when_the_model_is_silent(codebench, suite, serve):
    assert "gave no text for 2" in codebench("probe", suite, *serve(lambda messages: "")).output


def test_one_task_has_no_control(codebench, suite, serve):
    result = codebench("probe", suite / "known", *serve(lambda messages: ""))
    assert result.exit_code == 2 and "two tasks or more" in result.output
