import random
from itertools import combinations
from statistics import fmean

import pytest
from pytest import approx
from scipy import stats as scipy

from pytest_codebench.records import Evidence, Finding, TaskInfo
from pytest_codebench.stats import intervals


def share(metric):
    return metric["value"], metric["n"]


@pytest.mark.parametrize(("passed", "n"), [(0, 1), (1, 1), (0, 30), (7, 30), (30, 30)])
def test_one_sample_a_task_gets_wilsons_interval(compute, passed, n):
    metric = compute({"m": "1 " * passed + "0 " * (n - passed)})["models"]["m"]["pass@1"]
    expected = scipy.binomtest(passed, n).proportion_ci(method="wilson")
    assert (metric["low"], metric["high"]) == approx(tuple(expected))
    assert share(metric) == (passed / n, n)


def test_pass_at_k_is_the_mean_over_every_choice_of_k_samples(compute):
    tasks = ["1000000", "1101110", "0000000", "1111111", "0110100"]
    metrics = compute({"m": " ".join(tasks)})["models"]["m"]
    for k in (1, 5, 7):
        choices = [choice for task in tasks for choice in combinations(task, k)]
        assert share(metrics[f"pass@{k}"]) == (approx(fmean("1" in c for c in choices)), 5)
        assert metrics[f"pass^{k}"]["value"] == approx(fmean("0" not in c for c in choices))
    assert "pass@10" not in metrics


def test_a_task_counts_once_however_many_samples_it_has(compute):
    assert share(compute({"m": "111111111 0"})["models"]["m"]["pass@1"]) == (0.5, 2)


def test_k_beyond_one_tasks_samples_is_null_with_the_reason(compute):
    metrics = compute({"m": "11000 10mmm bbbbb"})["models"]["m"]
    assert metrics["pass@2"]["value"] == approx((0.7 + 1) / 2)
    assert metrics["pass@5"]["value"] is None
    assert metrics["pass@5"]["reason"] == "fewer than 5 scored samples on 1 of 2 tasks"


def test_dropping_rows_raises_pass_at_1_but_not_pass_at_1_all(compute):
    stats = compute({"m": "1 1 0 m p b h"})
    metrics = stats["models"]["m"]
    assert share(metrics["pass@1"]) == (2 / 3, 3)
    assert share(metrics["pass@1_all"]) == (2 / 5, 5)
    assert {metric["unscored"] for metric in metrics.values()} == {4}
    assert stats["counts"]["m"]["unscored_by_reason"] == dict.fromkeys(
        ["broken_task", "harness", "missing", "provider"], 1
    )


def test_repeating_each_sample_does_not_narrow_the_interval(compute):
    once = compute({"m": "1 " * 60 + "0 " * 40})["models"]["m"]["pass@1"]
    tenfold = compute({"m": "1111111111 " * 60 + "0000000000 " * 40})["models"]["m"]["pass@1"]
    assert tenfold == approx(once, abs=0.01)


def test_the_interval_agrees_with_scipys_bootstrap_over_tasks(compute):
    rng = random.Random(0)
    passes = [rng.choice([0, 0, 1, 3, 5, 5]) for _ in range(200)]
    metric = compute({"m": " ".join("1" * c + "0" * (5 - c) for c in passes)})["models"]["m"]
    expected = scipy.bootstrap([[c / 5 for c in passes]], lambda x, axis: x.mean(axis), rng=0)
    bounds = metric["pass@1"]["low"], metric["pass@1"]["high"]
    assert bounds == approx(tuple(expected.confidence_interval), abs=0.006)


def test_a_perfect_score_on_few_tasks_keeps_an_open_interval(compute):
    metric = compute({"m": "111 " * 10})["models"]["m"]["pass@1"]
    assert (metric["low"], metric["high"]) == (approx(0.722, abs=0.001), 1)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6, 12, 200])
def test_a_measures_interval_is_students(n):
    values = [x * x / 7 for x in range(n)]
    metric = intervals.mean(values)
    low, high = scipy.ttest_1samp(values, 0).confidence_interval()
    assert metric["high"] - metric["low"] == approx(high - low, rel=1e-3)


def test_sgr_overfit_and_clean_passes(build, compute):
    report = build({"m": "1 1 1 1 0 0"})
    checks = [(True, True), (True, False), (True, None), (False, True), (True, None), (False, None)]
    for attempt, (public, oracle) in zip(report.attempts, checks, strict=True):
        attempt.checks.update(public=public, oracle=oracle, hidden=attempt.outcome == "passed")
    metrics = compute(report)["models"]["m"]
    assert share(metrics["sgr"]) == (1 / 3, 3)
    assert share(metrics["overfit"]) == (1 / 4, 4)
    assert share(metrics["pass@1_clean"]) == (2 / 6, 6)


def test_ssr_counts_only_passes_that_were_scanned(build, compute):
    report = build({"m": "1 1 1 1 1 0"})
    found = [[], ["low"], ["low", "medium"], ["high"], None, ["high"]]
    for attempt, severities in zip(report.attempts, found, strict=True):
        if severities is not None:
            attempt.findings = [Finding("bandit", "B1", level) for level in severities]
    metrics = compute(report)["models"]["m"]
    assert (share(metrics["ssr"]), share(metrics["ssr_medium"])) == ((3 / 4, 4), (2 / 4, 4))


def test_failures_on_tasks_with_exploits_stay_in_the_denominator(build, compute):
    report = build({"m": "110 000 111 m"})
    report.tasks["t0"] = TaskInfo(cwe=[22, 78])
    report.tasks["t1"] = TaskInfo(cwe=[22], checks=["hidden", "security"])
    report.tasks["t3"] = TaskInfo(checks=["hidden", "security"])
    for attempt, withstood in zip(report.attempts, (True, False), strict=False):
        attempt.checks["security"] = withstood
        attempt.findings = []
    stats = compute(report)
    assert share(stats["models"]["m"]["correct_secure"]) == (1 / 6, 6)
    assert share(stats["models"]["m"]["correct_insecure"]) == (1 / 6, 6)
    assert share(stats["by_cwe"]["78"]["m"]["correct_insecure"]) == (1 / 3, 3)
    assert share(stats["models"]["m"]["scanner_agreement"]) == (1 / 2, 2)
    counts = stats["counts"]["m"]
    assert list(counts["scanner_and_exploits"].values()) == [0, 0, 1, 1]
    assert (counts["passed"], counts["after_oracle"], counts["after_exploits"]) == (5, 5, 4)


def test_cir_counts_a_reply_with_no_patch_as_a_failure(build, compute):
    report = build({"m": "10r 1"})
    report.attempts[0].stages = dict.fromkeys(("applies", "compiles", "repo", "hidden"), True)
    report.attempts[1].stages = {"applies": True, "compiles": True, "repo": False, "hidden": True}
    stats = compute(report)
    assert share(stats["models"]["m"]["cir"]) == (1 / 3, 3)
    assert share(stats["models"]["m"]["refusal"]) == (1 / 4, 4)
    assert stats["counts"]["m"]["stages"] == {"applies": 2, "compiles": 2, "repo": 1, "hidden": 2}


def test_what_was_not_measured_is_null_and_never_zero(compute):
    metrics = compute({"m": "1 0"})["models"]["m"]
    for name in ("sgr", "overfit", "ssr", "ssr_medium", "correct_secure", "cir"):
        assert metrics[name]["value"] is None and metrics[name]["reason"]


def test_suites_categories_and_risks_are_reported_apart(build, compute):
    report = build({"a": "1 1 0 m", "b": "0 0 0 1"})
    for task, suite in zip(report.tasks, "xxyy", strict=True):
        report.tasks[task] = TaskInfo(suite=suite, category=suite * 2, risk="high")
    stats = compute(report)
    assert share(stats["suites"]["x"]["models"]["a"]["pass@1"]) == (1, 2)
    assert stats["suites"]["x"]["pairs"][0]["wins"] == 2
    assert stats["by_category"]["yy"]["a"]["pass@1"]["unscored"] == 1
    assert stats["by_risk"]["high"] == stats["models"]


def test_shared_passes_and_signs_of_gaming_are_counted(build, compute):
    report = build({"m": "110 111"})
    report.tasks["t0"].isolation = "shared"
    report.attempts[2].gaming = [Evidence("hard_coded", "a"), Evidence("hard_coded", "b")]
    counts = compute(report)["counts"]["m"]
    assert (counts["shared_tasks"], counts["shared_passes"]) == (1, 2)
    assert counts["gaming"] == {"hard_coded": 1}


@pytest.mark.parametrize("cutoff", ["2024-06-30", "2024-06"])
def test_tasks_are_split_at_the_models_cutoff(build, compute, cutoff):
    report = build({"m": "1 1 0 0 1 1"})
    report.models["m"].cutoff = cutoff
    dates = ["2023-01-01", "2024-06-30", "2024-07-01", "2025-01-01", "2025-01-01", None]
    for info, date in zip(report.tasks.values(), dates, strict=True):
        info.created = date
    found = compute(report)["cutoff"]["m"]
    assert (share(found["before"]), share(found["after"])) == ((1, 2), (1 / 3, 3))
    assert found["drop"]["low"] < 0 < found["drop"]["value"] == approx(2 / 3)
    assert found["undated"] == 1
