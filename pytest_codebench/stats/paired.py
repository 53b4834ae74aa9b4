"""Tests of two configurations on the tasks that both have results for."""

from collections.abc import Mapping
from math import fsum, lcm, sqrt
from typing import Any

from pytest_codebench.stats import intervals
from pytest_codebench.stats.grouping import Scores
from pytest_codebench.stats.intervals import Z, unknown

ALPHA = 0.05
_Z_POWER = 0.8416212335729143  # 80%
# The exact permutation test keeps one probability for each possible sum.
_MOST_SUMS = 100_000

Test = dict[str, Any]


def outcomes(a: Scores, b: Scores, seed: int) -> Test:
    """Whether an event is as likely for `a` as for `b`. The difference is `a` minus `b`."""
    shared = [(*a[task], *b[task]) for task in a if task in b]
    if not shared:
        return _untestable(0)
    # One division, so that equal differences are equal floats.
    differences = [(x * m - y * n) / (n * m) for x, n, y, m in shared]
    lattice = lcm(*{size for _, n, _, m in shared for size in (n, m)})
    wins, losses = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
    test = {
        "test": "mcnemar" if lattice == 1 else "permutation",
        "wins": wins,
        "losses": losses,
        "difference": intervals.paired_difference(differences, lattice == 1, seed),
        "detectable": _detectable(differences, lattice == 1),
    }
    if len(shared) == 1 or not wins + losses:
        return _untestable(len(shared)) | test
    p = _mcnemar(wins, losses) if lattice == 1 else _sign_flips(differences, lattice)
    return {"n": len(shared), "p": p} | test


def measures(a: Mapping[str, float], b: Mapping[str, float]) -> Test:
    """Wilcoxon's signed-rank test with Pratt's zeros. The difference is `a` minus `b`."""
    # Rounded, because ranks would take floating-point noise for a difference.
    differences = [float(f"{round(a[task] - b[task], 12):.10g}") for task in a if task in b]
    if not differences:
        return _untestable(0)
    test = {"test": "wilcoxon", "difference": intervals.mean(differences)}
    if len(differences) == 1 or not any(differences):
        return _untestable(len(differences)) | test
    return {"n": len(differences), "p": _wilcoxon(differences)} | test


def holm(family: list[Test]) -> None:
    """Add `p_holm` and `significant` to each test. A perfect tie counts as a test with p = 1."""
    size = sum(test["n"] > 1 for test in family)
    for test in family:
        test.update(p_holm=None, significant=False)
    adjusted = 0.0
    tested = sorted((test for test in family if test["p"] is not None), key=lambda test: test["p"])
    for rank, test in enumerate(tested):
        adjusted = max(adjusted, min(1.0, (size - rank) * test["p"]))
        test.update(p_holm=adjusted, significant=adjusted < ALPHA)


def _untestable(n: int) -> Test:
    reasons = {0: "no shared task", 1: "only one shared task"}
    reason = reasons.get(n, "the same result on every shared task")
    return {"n": n, "p": None, "reason": reason, "difference": unknown(reason)}


def _mcnemar(wins: int, losses: int) -> float:
    from scipy.special import bdtr

    return 1.0 if abs(wins - losses) < 2 else 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))


def _wilcoxon(differences: list[float]) -> float:
    from scipy.stats import rankdata, wilcoxon

    if sum(d != 0 for d in differences) > 50:
        return float(wilcoxon(differences, zero_method="pratt", method="asymptotic").pvalue)
    # SciPy's default is the normal curve wherever there are zeros, though only two tasks differ.
    ranks = rankdata([abs(d) for d in differences])
    return _sign_flips(
        [r * ((d > 0) - (d < 0)) for r, d in zip(ranks, differences, strict=True)], 2
    )


def _sign_flips(differences: list[float], lattice: int) -> float:
    """The exact two-sided permutation test of differences that are multiples of 1/`lattice`.

    A lattice too fine to enumerate is coarsened. That treats both signs alike, so the test keeps
    its level.
    """
    import numpy as np

    scale = min(lattice, _MOST_SUMS / fsum(map(abs, differences)))
    steps = [round(d * scale) for d in differences]
    smaller = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0))
    chances = np.zeros(smaller + 1)
    chances[0] = 1
    for step in sorted(abs(s) for s in steps if s):
        chances[step:] += chances[:-step]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _detectable(differences: list[float], single: bool) -> float | None:
    """The true difference that this many tasks would show four times in five, at the 5% level."""
    n = len(differences)
    smallest = (Z + _Z_POWER) * sqrt(fsum(d * d for d in differences)) / n
    if single:
        # A difference cannot exceed the share of tasks on which the two disagree.
        smallest = max(smallest, (Z + _Z_POWER) ** 2 / n)
    # With fewer than six tasks no exact test reaches 5%.
    return smallest if n >= 6 and 0 < smallest <= 1 else None
