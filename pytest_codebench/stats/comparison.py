"""Whether the models differ: all at once, then pair by pair."""

from itertools import combinations
from math import fsum
from statistics import median
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import grouping, paired
from pytest_codebench.stats.grouping import Scores
from pytest_codebench.stats.intervals import Metric, unknown
from pytest_codebench.stats.merging import builtin


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    groups = grouping.by_model(report)
    scores = {model: grouping.scores(groups[model]) for model in grouping.rivals(report, groups)}
    suites = {
        suite: _compare({m: grouping.within(s, tasks) for m, s in scores.items()}, report.run.seed)
        for suite, tasks in grouping.suites(report).items()
    }
    return _compare(scores, report.run.seed) | {"suites": suites}


def _compare(scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    pairs = [
        {"a": a, "b": b} | paired.outcomes(scores[a], scores[b], seed)
        for a, b in combinations(scores, 2)
    ]
    paired.holm(pairs)
    # A model with no scored attempt would leave the others no task in common.
    scored = [each for each in scores.values() if each]
    return {"cochran_q": cochran(scored), "pairs": pairs, "detectable": _detectable(pairs)}


def cochran(models: list[Scores]) -> dict[str, Any]:
    """Cochran's Q, in the form that also takes a task's pass rate in place of 0 or 1."""
    if len(models) < 2:
        return _no_q("fewer than two models to compare")
    shared = set(models[0]).intersection(*models)
    rows = [[model[task][0] / model[task][1] for model in models] for task in shared]
    if len(rows) < 2:
        return _no_q("fewer than two tasks are shared by all models")
    df = len(models) - 1
    noise = fsum(_squares(row) for row in rows if len(set(row)) > 1)
    if not noise:
        return _no_q("the same result on every shared task")
    from scipy.special import chdtrc

    q = df * _squares([fsum(column) for column in zip(*rows, strict=True)]) / noise
    return {"q": q, "df": df, "p": float(chdtrc(df, q)), "n": len(rows)}


def _no_q(reason: str) -> dict[str, Any]:
    return {"q": None, "df": None, "p": None, "reason": reason}


def _squares(values: list[float]) -> float:
    centre = fsum(values) / len(values)
    return fsum((value - centre) ** 2 for value in values)


def _detectable(pairs: list[paired.Test]) -> Metric:
    known = [pair["detectable"] for pair in pairs if pair.get("detectable")]
    if not known:
        return unknown("no two models share enough tasks on which they differ")
    return {"value": median(known)}
