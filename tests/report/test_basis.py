"""Ranks and pairs rest on the same attempts, and every rate says how many."""

import copy
import html
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench import stats
from pytest_codebench.records import Attempt, ModelInfo, Report, TaskInfo
from pytest_codebench.report import headline

LETTERS = {
    "1": ("passed", None),
    "0": ("failed", "assertion"),
    "m": ("unscored", "missing"),
    "p": ("unscored", "provider"),
    "h": ("unscored", "harness"),
}
# It fails eight of the first ten tasks, and solves 22 of 30.
STEADY = "0" * 8 + "1" * 22


def report_of(**results):
    """A letter a task, and `-` where the model was not given it."""
    report = Report()
    for model, letters in results.items():
        report.models[model] = ModelInfo(f"{model}.jsonl")
        for index, letter in enumerate(letters):
            if letter != "-":
                report.tasks[f"t{index}"] = TaskInfo("text")
                report.attempts.append(Attempt(model, f"t{index}", 0, *LETTERS[letter]))
    return report


def rows_under(title, output):
    block = next(block for block in output.split("\n\n") if block.startswith(title))
    return [" ".join(line.split()) for line in block.splitlines()[2:]]


@pytest.mark.parametrize("absent", "mp")
def test_a_model_is_not_better_for_the_rows_that_it_lacks(codebench, absent):
    report = report_of(picky="1" * 10 + absent * 20, steady=STEADY)
    output = codebench("report r.json", r=report).output
    assert rows_under("Models", output)[0].startswith("steady")
    assert re.match(r"steady picky \+40.0 \[.*\] 30 ", rows_under("Which pairs", output)[0])
    assert "count a missing sample or a provider's error as a failure" in output


def test_a_variant_is_not_better_for_the_rows_that_it_lacks():
    report = report_of(**{"m": STEADY, "m+picky": "1" * 10 + "m" * 20})
    outcomes = stats.compute(report)["variants"]["m+picky"]["outcomes"]
    assert outcomes["passed"]["difference"]["value"] == pytest.approx(-0.4)
    assert outcomes["refused"]["n"] == 10


@pytest.mark.parametrize("rest", "-h")
def test_merged_runs_of_unlike_tasks_are_ranked_on_those_in_common(codebench, rest):
    few, many = report_of(few="1" * 7 + "000" + rest * 20), report_of(many="0" * 8 + "1" * 22)
    output = codebench("merge out.json a.json b.json", a=few, b=many).output
    assert rows_under("Models", output)[0].startswith("few 70.0%")
    assert rows_under("Which pairs", output)[0].startswith("few many +50.0")
    assert "the 10 tasks common to all models, and leave out 20" in output
    codebench("report out.json out.html")
    board = Path("out.html").read_text().partition('<table class="board">')[2]
    assert re.findall(r'"figure">([\d.]+)%', board)[:2] == ["70.0", "20.0"]


def test_models_with_no_task_in_common_are_not_ranked(codebench):
    report = report_of(a="0000----", b="1111----", c="----1110")
    output = codebench("report r.json", r=report).output
    assert [row[0] for row in rows_under("Models", output)[:3]] == ["a", "b", "c"]
    assert "not ranked" in output
    assert rows_under("Which pairs", output)[0].startswith("b a +100.0")


@given(st.lists(st.text("1110000mph-", min_size=12, max_size=12), min_size=2, max_size=4))
def test_no_pair_runs_against_the_ranks(results):
    report = report_of(**dict(zip("abcd", results, strict=False)))
    found = stats.compute(report)
    order = headline.ranked(report, found)
    if not found["leaderboard"]["tasks"]:
        return
    for pair in found["pairs"]:
        lead = pair["difference"]["value"]
        if lead:
            assert (lead > 0) == (order.index(pair["a"]) < order.index(pair["b"]))


def test_the_metrics_rankings_use_the_leaderboards_order():
    report = report_of(a="1111", b="1110", c="11mm")
    for attempt in report.attempts:
        attempt.checks["oracle"] = attempt.task >= {"a": "t0", "b": "t1", "c": "t2"}[attempt.model]
    taus = {(t["a"], t["b"]): t["value"] for t in stats.compute(report)["rankings"]["kendall"]}
    assert taus["pass@1", "sgr"] == pytest.approx(1)


def test_diff_counts_rows_that_went_missing_as_a_drop(codebench):
    old, new = report_of(m="1" * 30), report_of(m="1" * 10 + "m" * 20)
    result = codebench("diff old.json new.json --fail-on=significant", old=old, new=new)
    assert result.exit_code == 1
    assert re.match(r"m 100.0% .* n=30 33.3% .* n=30 ", rows_under("pass@1", result.output)[0])


def test_diff_takes_the_spread_on_the_tasks_in_common(codebench):
    report = report_of(few="1" * 10, steady=STEADY)
    output = codebench("diff r.json r.json", r=report).output
    assert "from 80.0 to 80.0 points, on the 10 tasks" in output


def test_every_rate_has_its_n_in_every_format(run, codebench):
    run.models["alpha"].cutoff, run.tasks["task0"].created = "2024-06", "2024-01-01"
    run.attempts.append(copy.deepcopy(run.attempts[2]))
    run.attempts[-1].sample = 1
    printed = codebench("report r.json new.json r.md r.html", r=run).output
    page = html.unescape(re.sub("<[^>]*>", "", Path("r.html").read_text()))
    for text in printed, Path("r.md").read_text(), page, codebench("diff r.json r.json").output:
        sizes = re.findall(r"\d% \[[\d.]+, [\d.]+\]( n=\d+)?", text)
        assert sizes and all(sizes)

    def check(value):
        assert value.get("value") is None or value["n"] > 0
        return value

    json.loads(Path("new.json").read_text(), object_hook=check)
