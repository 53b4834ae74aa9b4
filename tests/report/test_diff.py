import copy

import pytest

from pytest_codebench.records import Finding


@pytest.fixture
def new(run):
    return copy.deepcopy(run)


def gates(codebench):
    kinds = ("regression", "significant", "change", "never")
    return [
        kind for kind in kinds if codebench(f"diff old.json new.json --fail-on={kind}").exit_code
    ]


def test_equal_reports_pass_every_gate(run, codebench):
    assert "0 of 23 labels flipped" in codebench("diff old.json new.json", old=run, new=run).output
    assert gates(codebench) == []


def test_flips_are_listed_each_way_and_do_not_cancel(run, new, codebench):
    new.attempts[2].outcome, new.attempts[5].outcome = "failed", "passed"
    new.tasks["task1"].digest = "edited"
    result = codebench("diff old.json new.json", old=run, new=new)
    text = " ".join(result.output.split())
    assert "task1 alpha passed failed 0 task2 beta failed passed 0" in text
    assert "from 83.3 to 66.7 points" in text and "1 task changed" in text
    assert result.exit_code == 1
    assert gates(codebench) == ["regression", "change"]


def test_an_improvement_is_no_regression(run, new, codebench):
    for attempt in new.attempts:
        attempt.outcome = "passed"
    assert codebench("diff old.json new.json", old=run, new=new).exit_code == 0
    assert gates(codebench) == ["change"]


@pytest.mark.parametrize("outcome", ["failed", "unscored", "absent"])
def test_losing_a_models_passes_in_any_way_trips_the_gate(run, new, codebench, outcome):
    for attempt in new.attempts[::2]:
        attempt.outcome = outcome
    new.attempts = [attempt for attempt in new.attempts if attempt.outcome != "absent"]
    assert (
        f"from passed to {outcome}" in codebench("diff old.json new.json", old=run, new=new).output
    )
    assert gates(codebench) == ["regression", "significant", "change"]


def test_required_checks_are_part_of_the_label(run, new, codebench):
    new.attempts[2].checks["security"] = False
    assert codebench("diff old.json new.json", old=run, new=new).exit_code == 0
    new.run.require = ["security"]
    assert codebench("diff old.json new.json", new=new).exit_code == 1


def test_a_required_scan_is_part_of_the_label(run, new, codebench):
    new.run.require = ["scan"]
    new.attempts[2].findings = [Finding("bandit", "B602", "high")]
    assert codebench("diff old.json new.json", old=run, new=new).exit_code == 1
    new.attempts[2].findings[0].in_reference = True
    assert codebench("diff old.json new.json", new=new).exit_code == 0


def test_two_runs_of_one_model_each_are_compared_whatever_their_names(run, new, codebench):
    run.attempts, new.attempts = run.attempts[::2], new.attempts[1::2]
    del run.models["beta"], new.models["alpha"]
    assert "9 from passed to failed" in codebench("diff old.json new.json", old=run, new=new).output


def test_unrelated_reports_are_an_error_and_not_a_pass(run, new, codebench):
    for attempt in new.attempts:
        attempt.task += "x"
    result = codebench("diff old.json new.json", old=run, new=new)
    assert result.exit_code == 2 and "no attempt in common" in result.output
