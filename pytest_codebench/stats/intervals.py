"""95% intervals. The task is the unit of sampling, since samples of one task are correlated."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import fsum, sqrt
from typing import Any, NamedTuple

# The 97.5th percentile of the normal distribution.
Z = 1.959963984540054

_RESAMPLES = 4000
_RESAMPLES_IN_A_TAIL = _RESAMPLES // 40  # 2.5%
# The 97.5th percentile of Student's t, by degrees of freedom, where the series is too rough.
_STUDENT_FOR_FEW = {1: 12.7062, 2: 4.3027, 3: 3.1824}

# A figure as the report holds it: see `estimate` and `unknown`.
Metric = dict[str, Any]

# The data of a rate: how many tasks gave each (amount, weight). The rate is the sum of all amounts
# over the sum of all weights. A task that passed 3 of 4 samples gives (0.75, 1) to a rate in which
# each task counts once, and (3, 4) to one in which each attempt does.
Clusters = Mapping[tuple[float, int], int]


class _Group(NamedTuple):
    """Tasks with the same amount and weight, which the bootstrap resamples together."""

    amount: float
    weight: float
    tasks: float


def negated(difference: Metric) -> Metric:
    """A known difference with its interval, as seen from the other side."""
    # Subtracting from zero, unlike negating, leaves no negative zero.
    value, low, high = (0 - difference[key] for key in ("value", "high", "low"))
    return difference | {"value": value, "low": low, "high": high}


def unknown(reason: str) -> Metric:
    """A figure that cannot be computed, and why."""
    return {"value": None, "reason": reason}


def estimate(value: float, low: float, high: float, n: int) -> Metric:
    """A figure with its interval, which is widened if need be to hold the figure."""
    return {"value": value, "low": min(low, value), "high": max(high, value), "n": n}


def rate(clusters: Clusters, seed: int) -> Metric:
    """A share between 0 and 1, from at least one task.

    The interval is Wilson's if each task gave one 0 or 1, and a bootstrap over tasks otherwise.
    """
    total_weight = sum(weight * tasks for (_, weight), tasks in clusters.items())
    total_amount = fsum(amount * tasks for (amount, _), tasks in clusters.items())
    value = total_amount / total_weight

    if clusters.keys() <= {(0, 1), (1, 1)}:
        low, high = _wilson(total_amount, total_weight)
        return estimate(value, low, high, total_weight)

    groups = [_Group(amount, weight, tasks) for (amount, weight), tasks in sorted(clusters.items())]
    # If all tasks agree, so does every resample, and the interval would be a point. Half a task at
    # each extreme keeps it open, and makes it Jeffreys' interval when each task's samples agree.
    mean_weight = total_weight / sum(clusters.values())
    groups.append(_Group(amount=0, weight=mean_weight, tasks=0.5))
    groups.append(_Group(amount=mean_weight, weight=mean_weight, tasks=0.5))
    low, high = _bootstrap(groups, seed)
    return estimate(value, low, high, total_weight)


def mean_share(tasks: Iterable[tuple[int, int]], seed: int) -> Metric:
    """A rate in which each task counts once, given its passes and its samples."""
    clusters = Counter((passed / samples, 1) for passed, samples in tasks)
    return rate(clusters, seed)


def _wilson(successes: float, n: int) -> tuple[float, float]:
    """Wilson's score interval. SciPy has it too, but takes a second to import."""
    centre = (successes + Z**2 / 2) / (n + Z**2)
    half_width = Z * sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    # At the extremes, rounding would miss 0 or 1 by a little.
    low = centre - half_width if successes > 0 else 0.0
    high = centre + half_width if successes < n else 1.0
    return low, high


def mean(values: Iterable[float]) -> Metric:
    """The mean of a measure, given one value a task.

    The interval is Student's and not a bootstrap, so that a run of one model needs no NumPy.
    """
    tasks_by_value = Counter(values)
    n = tasks_by_value.total()
    if n == 0:
        return unknown("not measured")

    average = fsum(value * tasks for value, tasks in tasks_by_value.items()) / n
    if n == 1:
        return {"value": average, "low": None, "high": None, "n": 1, "reason": "only one task"}

    squares = fsum((value - average) ** 2 * tasks for value, tasks in tasks_by_value.items())
    standard_error = sqrt(squares / (n - 1) / n)
    half_width = _student(n - 1) * standard_error
    return estimate(average, average - half_width, average + half_width, n)


def _student(df: int) -> float:
    """The 97.5th percentile of Student's t, to 0.1%: Abramowitz and Stegun 26.7.5."""
    if df in _STUDENT_FOR_FEW:
        return _STUDENT_FOR_FEW[df]
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return fsum(term / df**power for power, term in enumerate(terms))


def paired_difference(differences: list[float], one_sample_each: bool, seed: int) -> Metric:
    """The difference of two rates on the same tasks, given the difference on each task."""
    n = len(differences)
    if one_sample_each:
        low, high = _agresti_min(differences)
    else:
        tasks_by_difference = sorted(Counter(differences).items())
        groups = [_Group(difference, 1, tasks) for difference, tasks in tasks_by_difference]
        # As in `rate`, half a task at each extreme keeps the interval open.
        groups.append(_Group(amount=-1, weight=1, tasks=0.5))
        groups.append(_Group(amount=1, weight=1, tasks=0.5))
        low, high = _bootstrap(groups, seed)
    return estimate(fsum(differences) / n, low, high, n)


def _agresti_min(differences: list[float]) -> tuple[float, float]:
    """The interval of Agresti and Min (2005), for differences that are -1, 0 or 1.

    It is Wald's, after half a task is added to each cell of the two-by-two table: two tasks in
    all, and one on which the models disagree.
    """
    tasks = len(differences) + 2
    disagreements = fsum(map(abs, differences)) + 1
    net_wins = fsum(differences)
    half_width = Z * sqrt(disagreements - net_wins**2 / tasks)
    low = (net_wins - half_width) / tasks
    high = (net_wins + half_width) / tasks
    return max(low, -1), min(high, 1)


def _bootstrap(groups: list[_Group], seed: int) -> tuple[float, float]:
    """Rubin's Bayesian bootstrap of the sum of amounts over the sum of weights.

    In each resample every task is multiplied by an exponential random number. The sum of k of
    those is gamma-distributed, so a group needs one draw, and the cost does not grow with the
    suite.
    """
    # Each becomes an array with one sum for each resample.
    amounts: Any = 0
    weights: Any = 0
    for position, group in enumerate(groups):
        draws = _gamma_draws(position, group.tasks, seed)
        amounts += group.amount * draws
        weights += group.weight * draws
    ratios = amounts / weights
    ratios.sort()
    return float(ratios[_RESAMPLES_IN_A_TAIL - 1]), float(ratios[-_RESAMPLES_IN_A_TAIL])


@lru_cache(maxsize=512)
def _gamma_draws(position: int, tasks: float, seed: int) -> Any:
    """A group's multiplier in each resample.

    `position` makes the groups of one interval independent. Different intervals share their draws,
    which saves most of the time.
    """
    import numpy as np

    # A seed must be made of integers that are not negative, and `tasks` may be a half.
    generator = np.random.default_rng([abs(seed), position, int(2 * tasks)])
    return generator.standard_gamma(tasks, _RESAMPLES)
