"""Seeded simulations of benchmarks whose truth is known.

With 1,000 runs, a true 95% is seen as over 93%, and a true 5% as under 7%.
"""

from collections import Counter

import numpy as np
import pytest

from pytest_codebench.stats import intervals, paired
from pytest_codebench.stats.comparison import cochran

RUNS = 1000


def covers(metric, truth):
    return metric["low"] <= truth <= metric["high"]


def scores(rng, chances, samples):
    return {task: (int(c), samples) for task, c in enumerate(rng.binomial(samples, chances))}


# A task's chance of a pass is Beta(a, b). Small a and b make its samples strongly correlated.
@pytest.mark.parametrize(
    ("tasks", "samples", "a", "b"),
    [(100, 1, 3, 1), (15, 10, 0.2, 0.2), (100, 10, 0.3, 0.2), (40, 5, 0.95, 0.05), (60, 5, 5, 5)],
)
def test_intervals_cover_the_pass_rate(tasks, samples, a, b):
    rng = np.random.default_rng(0)
    hits = 0
    for _ in range(RUNS):
        passes = rng.binomial(samples, rng.beta(a, b, tasks))
        hits += covers(intervals.rate(Counter((c / samples, 1) for c in passes), 0), a / (a + b))
    assert 0.93 <= hits / RUNS <= 0.99


def test_intervals_cover_a_pooled_rate_with_unequal_clusters():
    rng = np.random.default_rng(0)
    hits = 0
    for _ in range(RUNS):
        sizes = rng.integers(1, 9, 40)
        gamed = rng.binomial(sizes, rng.beta(0.2, 0.8, 40))
        hits += covers(intervals.rate(Counter(zip(gamed, sizes, strict=True)), 0), 0.2)
    assert 0.93 <= hits / RUNS <= 0.99


@pytest.mark.parametrize("samples", [1, 10])
def test_equal_models_are_called_different_at_most_one_time_in_twenty(samples):
    rng = np.random.default_rng(0)
    alarms = Counter()
    for _ in range(RUNS):
        # Each model has tasks of its own that it always or never solves.
        hardness = rng.beta(1, 1, 80)
        models = [scores(rng, rng.beta(hardness / 2, (1 - hardness) / 2), samples) for _ in "abc"]
        test = paired.outcomes(*models[:2], 0)
        alarms["pair"] += test["p"] < 0.05
        alarms["interval"] += not covers(test["difference"], 0)
        alarms["q"] += cochran(models)["p"] < 0.05
    assert all(0.01 <= count / RUNS <= 0.07 for count in alarms.values()), alarms


def test_wilcoxon_keeps_its_level_with_many_ties():
    rng = np.random.default_rng(0)
    sizes = rng.poisson(0.4, (RUNS, 2, 60)).tolist()
    alarms = sum(
        paired.measures(dict(enumerate(a)), dict(enumerate(b)))["p"] < 0.05 for a, b in sizes
    )
    assert 0.01 <= alarms / RUNS <= 0.07


def test_the_detectable_difference_is_found_about_four_times_in_five():
    rng = np.random.default_rng(0)

    def compare(differences):
        a, b = ({t: (int(d == sign), 1) for t, d in enumerate(differences)} for sign in (1, -1))
        return paired.outcomes(a, b, 0)

    gap = compare([1, -1] * 20 + [0] * 160)["detectable"]
    runs = [
        compare(rng.choice([1, -1, 0], 200, p=[0.1 + gap / 2, 0.1 - gap / 2, 0.8]))
        for _ in range(RUNS)
    ]
    assert 0.75 <= sum(test["p"] < 0.05 for test in runs) / RUNS <= 0.87
    assert sum(covers(test["difference"], gap) for test in runs) / RUNS >= 0.93
