import random

import numpy as np
import pytest
from pytest import approx
from scipy import stats as scipy

from pytest_codebench.records import Finding, Quality, Round, Usage
from pytest_codebench.stats import paired


def test_pairs_leave_out_the_tasks_that_the_harness_or_the_task_spoiled(compute):
    (pair,) = compute({"a": "1 " * 9 + "0 1 1 b", "b": "0 " * 9 + "1 1 h 1"})["pairs"]
    assert (pair["test"], pair["n"], pair["wins"], pair["losses"]) == ("mcnemar", 11, 9, 1)
    assert pair["p"] == pair["p_holm"] == approx(scipy.binomtest(1, 10).pvalue)
    assert pair["difference"]["value"] == approx(8 / 11)


@pytest.mark.parametrize("sizes", [[5], [3, 4, 7], [97, 101, 103, 107]])
def test_several_samples_get_the_exact_permutation_test(sizes):
    rng = random.Random(1)

    def random_scores(fewest_passes):
        scores = {}
        for task in range(11):
            samples = rng.choice(sizes)
            scores[str(task)] = (rng.randint(fewest_passes, samples), samples)
        return scores

    a, b = random_scores(fewest_passes=2), random_scores(fewest_passes=0)
    rates = [np.array([c / n for c, n in side.values()]) for side in (a, b)]
    expected = scipy.permutation_test(
        rates, lambda x, y, axis: (x - y).mean(axis), permutation_type="samples"
    )
    assert paired.outcomes(a, b, 0)["p"] == approx(expected.pvalue, abs=1e-3)


@pytest.mark.parametrize("n", [11, 90])
def test_measures_get_wilcoxons_test_with_pratts_zeros(n):
    rng = random.Random(2)
    differences = [rng.choice([0, 0, -1, 1, 2, 3, 5]) for _ in range(n)]
    test = paired.measures(dict(enumerate(differences)), dict.fromkeys(range(n), 0))
    assert test["p"] == approx(scipy.wilcoxon(differences, zero_method="pratt").pvalue)


def test_four_tasks_that_differ_among_many_ties_are_not_significant():
    changed = dict(enumerate([1] * 4 + [0] * 100))
    assert paired.measures(changed, dict.fromkeys(changed, 0))["p"] == 2 / 2**4


def test_holm_never_lets_a_larger_p_overtake_a_smaller():
    family = [{"p": p, "n": 9} for p in (0.04, 0.01, 0.011, 0.6)] + [{"p": None, "n": 0}]
    paired.holm(family)
    assert [test["p_holm"] for test in family] == approx([0.08, 0.04, 0.04, 0.6, None])
    assert [test["significant"] for test in family] == [False, True, True, False, False]


def test_variants_and_the_suites_own_solutions_are_not_rivals(build, compute):
    names = ["a", "a+x", "a+x+y", "a+z+y", "command-r+", "wrong", "gold", "lone+x"]
    report = build(dict.fromkeys(names, "1 0"))
    report.models["gold"].source = "reference"
    stats = compute(report)
    assert {p[side] for p in stats["pairs"] for side in "ab"} == {"a", "command-r+", "lone+x"}
    bases = {model: variant["base"] for model, variant in stats["variants"].items()}
    assert bases == {"a+x": "a", "a+x+y": "a+x", "a+z+y": "a"}


@pytest.mark.parametrize(
    ("results", "reason"),
    [
        ({"a": "1", "b": "0"}, "only one shared task"),
        ({"a": "0 0 0", "b": "0 0 0"}, "the same result"),
        ({"a": "110 011", "b": "011 101"}, "the same result"),
        ({"a": "1 1 - -", "b": "- - 1 0"}, "no shared task"),
        ({"a": "1 0", "b": "m b"}, "no shared task"),
        ({"a": "", "b": ""}, "no shared task"),
    ],
)
def test_degenerate_cases_give_null_and_a_reason(compute, results, reason):
    stats = compute(results | {"a+v": results["b"]})
    for test in (stats["pairs"][0], stats["variants"]["a+v"]["outcomes"]["passed"]):
        assert (test["p"], test["p_holm"], test["significant"]) == (None, None, False)
        assert reason in test["reason"]
    assert stats["cochran_q"]["q"] is None and stats["cochran_q"]["reason"]


def test_a_model_that_never_answered_does_not_hide_the_others_difference(compute):
    q = compute({"a": "1 1 1 1 0", "b": "0 0 0 0 0", "c": "p p p p p"})["cochran_q"]
    assert (q["q"], q["df"]) == (approx(4), 1)


def test_a_variant_is_paired_with_its_base_in_outcome_time_and_cost(build, compute):
    report = build({"m": "0 " * 8 + "1", "m+agent": "1 " * 9, "m+same": "0 " * 7 + "1 1"})
    for attempt in report.attempts:
        slow = attempt.model == "m+agent"
        attempt.usage = Usage(100, 50, seconds=30 if slow else 2, cost=0.5 if slow else 0.1)
    stats = compute(report)
    variant = stats["variants"]["m+agent"]
    assert variant["outcomes"]["passed"]["p_holm"] == approx(2 * 2 / 2**8)
    assert variant["measures"]["seconds"]["difference"]["value"] == 28
    assert variant["measures"]["cost"]["p"] == approx(2 / 2**9)
    assert variant["measures"]["tokens"]["p"] is None
    assert stats["usage"]["m"]["input_tokens"] == {"total": 900, "mean": 100, "n": 9}
    assert stats["usage"]["m"]["cost_per_solved"] == approx(0.9)


def test_repairs_are_judged_from_the_last_turn_before_them(build, compute):
    report = build({"m+editing+repair": "1 0 0 1"})
    histories = [
        ["passed", "failed", "failed", "passed"],
        ["failed", "passed", "failed"],
        ["passed", "failed", "failed"],
        ["failed", "passed"],
    ]
    for attempt, history in zip(report.attempts, histories, strict=True):
        attempt.rounds = [Round(outcome, repair=i >= 2) for i, outcome in enumerate(history)]
    stats = compute(report)
    assert stats["repair"]["m+editing+repair"] == {"tried": 3, "helped": 1, "harmed": 1}
    rounds = stats["rounds"]["m+editing+repair"]
    assert [(r["passed"], r["attempts"]) for r in rounds] == [(2, 4), (2, 4), (0, 3), (1, 1)]


def test_quality_is_compared_only_on_passes_of_jointly_solved_tasks(build, compute):
    report = build({"a": "10 11 11", "b": "11 00 11", "wrong": "0 0 0"})
    for attempt in report.attempts:
        size = 20 if attempt.outcome == "passed" and attempt.task != "t1" else 999
        attempt.quality = Quality(lloc=size, style=5, style_whitespace=4)
    quality = compute(report)["quality"]
    assert quality["tasks"] == 2
    values = [metric["value"] for metric in quality["models"]["a"].values()]
    assert values == [20, None, None, 25, 5]


def test_rankings_that_run_against_each_other_correlate_negatively(build, compute):
    report = build({"a": "1 1 1 1", "b": "1 1 1 0", "c": "1 1 0 0"})
    for attempt in report.attempts:
        is_unsafe = attempt.task > "t1"
        attempt.findings = [Finding("bandit", "B602", "high")] if is_unsafe else []
    rankings = compute(report)["rankings"]
    taus = {(tau["a"], tau["b"]): tau["value"] for tau in rankings["kendall"]}
    assert (taus["pass@1", "ssr"], taus["ssr", "ssr_medium"]) == approx((-1, 1))
    assert rankings["correctness_and_security"]["ssr"]["value"] == approx(-1)


def test_nothing_depends_on_the_order_of_attempts_or_tasks(build, compute):
    rng = random.Random(3)

    def words():
        return " ".join("".join(rng.choices("1110rm", k=6)) for _ in range(30))

    report = build({model: words() for model in ("a", "b", "c", "a+v")})
    for attempt in report.attempts:
        attempt.checks.update(public=rng.random() < 0.8, oracle=rng.random() < 0.8)
        attempt.quality = Quality(rng.randint(1, 50), rng.random(), 3, 7, 2)
        attempt.usage = Usage(1, 2, rng.random(), rng.random())
    expected = compute(report)
    rng.shuffle(report.attempts)
    report.tasks = dict(reversed(report.tasks.items()))
    assert compute(report) == expected
    report.run.seed = 1
    assert compute(report)["models"]["a"]["pass@1"] != expected["models"]["a"]["pass@1"]
