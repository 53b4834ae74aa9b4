"""How the models rank, and whether they differ: all at once, then pair by pair."""

from itertools import combinations
from math import fsum
from statistics import median, median_low
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import grouping, paired
from pytest_codebench.stats.basis import Basis
from pytest_codebench.stats.grouping import ByTask, Scores
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import Metric, mean_share, unknown


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    groups = grouping.by_model(report)
    suites = {
        suite: _compare(report, {m: grouping.within(groups[m], tasks) for m in groups})
        for suite, tasks in grouping.suites(report).items()
    }
    return _compare(report, groups) | {"suites": suites}


def _compare(report: Report, groups: dict[str, ByTask]) -> dict[str, Any]:
    basis, seed = Basis(report, groups), report.run.seed
    scores = {model: grouping.scores(by_task) for model, by_task in basis.groups.items()}
    rivals = grouping.rivals(report, groups)
    pairs = [
        {"a": a, "b": b} | paired.outcomes(scores[a], scores[b], seed)
        for a, b in combinations(rivals, 2)
    ]
    paired.holm(pairs)
    return {
        "leaderboard": _leaderboard(basis, scores, seed),
        # A model with no result would leave the others no task in common.
        "cochran_q": cochran([scores[model] for model in rivals if scores[model]]),
        "pairs": pairs,
        "detectable": _detectable(pairs),
    }


def _leaderboard(basis: Basis, scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    models = {}
    for model, by_task in scores.items():
        if not by_task:
            models[model] = unknown("no result on these tasks")
        elif basis.tasks is None:
            models[model] = unknown("fewer than two tasks are shared by all models")
        else:
            models[model] = mean_share(by_task.values(), seed)
    return {"tasks": len(basis.tasks or ()), "uneven_tasks": basis.uneven, "models": models}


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
    known = [pair for pair in pairs if pair.get("detectable")]
    if not known:
        return unknown("no two models share enough tasks on which they differ")
    return {
        "value": median(pair["detectable"] for pair in known),
        "n": median_low(pair["n"] for pair in known),
    }
