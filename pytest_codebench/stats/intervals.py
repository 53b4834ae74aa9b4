"""95% intervals. The task is the unit of sampling, since samples of one task are correlated."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import fsum, sqrt
from typing import Any

Z = 1.959963984540054
RESAMPLES = 4000

Metric = dict[str, Any]
# How many tasks gave each (amount, weight). The estimate is all amounts over all weights.
Clusters = Mapping[tuple[float, int], int]


def unknown(reason: str) -> Metric:
    return {"value": None, "reason": reason}


def estimate(value: float, low: float, high: float, n: int) -> Metric:
    return {"value": value, "low": min(low, value), "high": max(high, value), "n": n}


def wilson(successes: float, n: int) -> tuple[float, float]:
    # SciPy has this, behind a second's import.
    centre = (successes + Z**2 / 2) / (n + Z**2)
    half = Z * sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    return (centre - half if successes else 0.0), (centre + half if successes < n else 1.0)


def rate(clusters: Clusters, seed: int) -> Metric:
    """A share between 0 and 1, from at least one task."""
    n = sum(weight * tasks for (_, weight), tasks in clusters.items())
    amount = fsum(amount * tasks for (amount, _), tasks in clusters.items())
    if clusters.keys() <= {(0, 1), (1, 1)}:
        return estimate(amount / n, *wilson(amount, n), n)
    # Half a task at each extreme keeps the interval open when all tasks agree, and makes it
    # Jeffreys' interval when each task's samples do.
    weight = n / sum(clusters.values())
    rows = [(*cluster, tasks) for cluster, tasks in sorted(clusters.items())]
    return estimate(
        amount / n, *_bootstrap((*rows, (0, weight, 0.5), (weight, weight, 0.5)), seed), n
    )


def mean_share(tasks: Iterable[tuple[int, int]], seed: int) -> Metric:
    """A rate in which each task counts once, given its passes and its samples."""
    return rate(Counter((passed / samples, 1) for passed, samples in tasks), seed)


def mean(values: Iterable[float]) -> Metric:
    """The mean of a measure, given one value a task."""
    tasks = Counter(values)
    n = tasks.total()
    if not n:
        return unknown("not measured")
    value = fsum(x * count for x, count in tasks.items()) / n
    if n == 1:
        return {"value": value, "low": None, "high": None, "n": 1, "reason": "only one task"}
    # Student's interval, since a run of one model should not wait for NumPy.
    error = sqrt(fsum((x - value) ** 2 * count for x, count in tasks.items()) / (n - 1) / n)
    return estimate(value, value - _student(n - 1) * error, value + _student(n - 1) * error, n)


def _student(df: int) -> float:
    """The 97.5th percentile of Student's t, to 0.1%: Abramowitz and Stegun 26.7.5."""
    if df < 4:
        return (12.7062, 4.3027, 3.1824)[df - 1]
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return fsum(term / df**power for power, term in enumerate(terms))


def paired_difference(differences: list[float], single: bool, seed: int) -> Metric:
    """The mean of per-task differences between two rates; `single` if each had one sample."""
    n = len(differences)
    value = fsum(differences) / n
    if single:
        # Agresti and Min (2005): Wald's interval after adding a half to each cell.
        net, discordant = fsum(differences), fsum(map(abs, differences)) + 1
        half = Z * sqrt(discordant - net**2 / (n + 2))
        return estimate(value, max((net - half) / (n + 2), -1), min((net + half) / (n + 2), 1), n)
    rows = [(d, 1, tasks) for d, tasks in sorted(Counter(differences).items())]
    return estimate(value, *_bootstrap((*rows, (-1, 1, 0.5), (1, 1, 0.5)), seed), n)


def _bootstrap(rows: tuple[tuple[float, float, float], ...], seed: int) -> tuple[float, float]:
    """Rubin's bootstrap of rows (amount, weight, tasks).

    Tasks with equal results share one gamma draw, so the cost does not grow with the suite.
    """
    amounts: Any = 0
    weights: Any = 0
    for place, (amount, weight, tasks) in enumerate(rows):
        draws = _gamma(place, tasks, seed)
        amounts += amount * draws
        weights += weight * draws
    ratios = amounts / weights
    ratios.sort()
    tail = RESAMPLES // 40
    return float(ratios[tail - 1]), float(ratios[-tail])


@lru_cache(maxsize=512)
def _gamma(place: int, tasks: float, seed: int) -> Any:
    """The total weight of this many tasks in each resample. Every interval reuses these."""
    import numpy as np

    random = np.random.default_rng([abs(seed), place, int(2 * tasks)])
    return random.standard_gamma(tasks, RESAMPLES)
