"""Tests of two configurations on the tasks that both have results for."""

from collections.abc import Mapping
from math import copysign, fsum, lcm, sqrt
from typing import Any

from pytest_codebench.stats import intervals
from pytest_codebench.stats.grouping import Scores
from pytest_codebench.stats.intervals import Z, unknown

ALPHA = 0.05
# The 80th percentile of the normal distribution, for a power of 80%.
_Z_POWER = 0.8416212335729143
# With fewer tasks, no exact test reaches 5%: five wins of five give p = 0.0625.
FEWEST_TASKS_FOR_SIGNIFICANCE = 6
# If more tasks than this differ, Wilcoxon's test uses the normal approximation.
_MOST_TASKS_FOR_EXACT_WILCOXON = 50
# The exact permutation test keeps one probability for each possible sum.
_MOST_SUMS = 100_000

# A test's result as the report holds it. It always has `n`, `p` and `difference`.
Test = dict[str, Any]


def outcomes(a: Scores, b: Scores, seed: int) -> Test:
    """Test whether an event, such as a pass, is as likely for `a` as for `b`.

    The test is McNemar's if each task has one sample, and a permutation test otherwise. The
    difference is `a` minus `b`.
    """
    differences = []
    sample_counts: set[int] = set()
    for task, (a_events, a_samples) in a.items():
        if task not in b:
            continue
        b_events, b_samples = b[task]
        # One division, so that equal differences are equal floats.
        numerator = a_events * b_samples - b_events * a_samples
        differences.append(numerator / (a_samples * b_samples))
        sample_counts.update((a_samples, b_samples))
    if not differences:
        return _untestable(0)

    one_sample_each = sample_counts == {1}
    wins = sum(difference > 0 for difference in differences)
    losses = sum(difference < 0 for difference in differences)
    description = {
        "test": "mcnemar" if one_sample_each else "permutation",
        "wins": wins,
        "losses": losses,
        "difference": intervals.paired_difference(differences, one_sample_each, seed),
        "detectable": _detectable_gap(differences, one_sample_each),
    }
    if len(differences) == 1 or not any(differences):
        return _untestable(len(differences)) | description

    if one_sample_each:
        p = _mcnemar(wins, losses)
    else:
        p = _permutation_test(differences, denominator=lcm(*sample_counts))
    return {"n": len(differences), "p": p} | description


def measures(a: Mapping[str, float], b: Mapping[str, float]) -> Test:
    """Test whether a quantity, given by task, is as large for `a` as for `b`.

    The test is Wilcoxon's, with Pratt's treatment of zeros. The difference is `a` minus `b`.
    """
    differences = [_without_noise(a[task] - b[task]) for task in a if task in b]
    if not differences:
        return _untestable(0)
    description = {"test": "wilcoxon", "difference": intervals.mean(differences)}
    if len(differences) == 1 or not any(differences):
        return _untestable(len(differences)) | description
    return {"n": len(differences), "p": _wilcoxon(differences)} | description


def holm(family: list[Test]) -> None:
    """Correct for multiple comparisons: add `p_holm` and `significant` to each test.

    A perfect tie has no p-value, but it was a comparison, so it counts in the family's size.
    """
    for test in family:
        test.update(p_holm=None, significant=False)

    family_size = sum(test["n"] > 1 for test in family)
    tested = [test for test in family if test["p"] is not None]
    tested.sort(key=lambda test: test["p"])
    adjusted = 0.0
    for rank, test in enumerate(tested):
        scaled = min(1.0, (family_size - rank) * test["p"])
        # A larger p-value may not come out below a smaller one.
        adjusted = max(adjusted, scaled)
        test.update(p_holm=adjusted, significant=adjusted < ALPHA)


def _untestable(shared_tasks: int) -> Test:
    """The result where no test is possible: the tasks are too few, or none of them differs."""
    if shared_tasks == 0:
        reason = "no shared task"
    elif shared_tasks == 1:
        reason = "only one shared task"
    else:
        reason = "the same result on every shared task"
    return {"n": shared_tasks, "p": None, "reason": reason, "difference": unknown(reason)}


def _without_noise(difference: float) -> float:
    """Round to 12 places and 10 digits, since ranks would take rounding errors for differences."""
    return float(f"{round(difference, 12):.10g}")


def _mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value: a fair coin is tossed for each task on which the two differ."""
    if abs(wins - losses) < 2:
        # The split is as even as it can be, so the two tails cover every outcome.
        return 1.0

    from scipy.special import bdtr as binomial_cdf

    return 2 * float(binomial_cdf(min(wins, losses), wins + losses, 0.5))


def _wilcoxon(differences: list[float]) -> float:
    """The two-sided p-value of the signed-rank test. Zeros take ranks, but have no sign."""
    from scipy.stats import rankdata, wilcoxon

    differing = sum(difference != 0 for difference in differences)
    if differing > _MOST_TASKS_FOR_EXACT_WILCOXON:
        return float(wilcoxon(differences, zero_method="pratt", method="asymptotic").pvalue)

    # Where there are zeros, SciPy uses the normal approximation even if only two tasks differ.
    ranks = rankdata([abs(difference) for difference in differences])
    signed_ranks = []
    for rank, difference in zip(ranks, differences, strict=True):
        if difference != 0:
            signed_ranks.append(copysign(rank, difference))
    # Tied values share their mean rank, which may end in a half.
    return _permutation_test(signed_ranks, denominator=2)


def _permutation_test(differences: list[float], denominator: int) -> float:
    """The exact two-sided p-value, if each difference were as likely to have the other sign.

    There are 2**n ways to choose the signs, which are too many to list. But each difference is a
    multiple of 1/`denominator`, so they can be scaled to integers, which have few possible sums.
    The chance of each sum is built up one difference at a time.

    If even the sums are too many, the differences are rounded to a coarser scale. That treats both
    signs alike, so the test keeps its level.
    """
    import numpy as np

    # Scaled by `denominator` the test is exact. A smaller scale rounds.
    largest_affordable_scale = _MOST_SUMS / fsum(map(abs, differences))
    scale = min(denominator, largest_affordable_scale)
    steps = [round(difference * scale) for difference in differences]
    gains = sum(step for step in steps if step > 0)
    losses = -sum(step for step in steps if step < 0)

    # chances[s] is the chance that the steps that fall on one side add up to s. Only the tail is
    # needed: the sums up to the smaller of the two that were seen.
    chances = np.zeros(min(gains, losses) + 1)
    chances[0] = 1
    for size in sorted(abs(step) for step in steps if step != 0):
        # The slices overlap, and NumPy reads all of the right one before it writes to the left.
        chances[size:] += chances[:-size]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _detectable_gap(differences: list[float], one_sample_each: bool) -> float | None:
    """The true difference that this many tasks would show four times in five, at the 5% level.

    None if there is no such difference, or if no task differs.
    """
    n = len(differences)
    if n < FEWEST_TASKS_FOR_SIGNIFICANCE:
        return None
    sum_of_squares = fsum(difference * difference for difference in differences)
    # The minimum detectable effect: the standard error under no difference, times the sum of the
    # normal quantiles for the level and for the power.
    gap = (Z + _Z_POWER) * sqrt(sum_of_squares) / n
    if one_sample_each:
        # A gap cannot exceed the share of tasks on which the two disagree. This is the gap at
        # which it just equals that share: with every difference 0 or 1, `sum_of_squares` is then
        # n * gap, and the line above solves to this.
        gap = max(gap, (Z + _Z_POWER) ** 2 / n)
    return gap if 0 < gap <= 1 else None
