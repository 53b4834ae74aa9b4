"""How the models rank, and whether they differ: all at once, then pair by pair."""

from functools import partial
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

_TOO_FEW_TASKS = "fewer than two tasks are shared by all models"


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `leaderboard`, `cochran_q`, `pairs`, `detectable` and `conditions`, also by suite."""
    return grouping.with_suites(report, grouping.by_model(report), partial(_compare, report))


def _compare(report: Report, groups: dict[str, ByTask]) -> dict[str, Any]:
    """Rank the models on these attempts, and test them: the rivals, then under each condition."""
    seed = report.run.seed
    basis = Basis(report, groups)
    scores = {model: grouping.scores(by_task) for model, by_task in basis.groups.items()}

    conditions = {}
    for condition, models in grouping.conditions(report, groups).items():
        conditions[condition] = {"models": models} | _test(models, scores, seed)
    return {
        "leaderboard": _leaderboard(basis, scores, seed),
        **_test(grouping.rivals(report, groups), scores, seed),
        "conditions": conditions,
    }


def _test(models: list[str], scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    """Whether these models differ. Their pairs are one family for Holm's correction."""
    pairs = []
    for a, b in combinations(models, 2):
        pairs.append({"a": a, "b": b} | paired.outcomes(scores[a], scores[b], seed))
    paired.holm(pairs)

    # A model with no result would leave the others no task in common.
    with_results = [scores[model] for model in models if scores[model]]
    return {
        "cochran_q": cochran(with_results),
        "pairs": pairs,
        "detectable": _typical_detectable_gap(pairs),
    }


def _leaderboard(basis: Basis, scores: dict[str, Scores], seed: int) -> dict[str, Any]:
    """The rate that each model is ranked by, and how many tasks it rests on."""
    models = {}
    for model, by_task in scores.items():
        if not by_task:
            models[model] = unknown("no result on these tasks")
        elif basis.tasks is None:
            models[model] = unknown(_TOO_FEW_TASKS)
        else:
            models[model] = mean_share(by_task.values(), seed)
    task_count = 0 if basis.tasks is None else len(basis.tasks)
    return {"tasks": task_count, "uneven_tasks": basis.uneven, "models": models}


def cochran(models: list[Scores]) -> dict[str, Any]:
    """Test whether the models differ at all, on the tasks that they all have.

    This is Cochran's Q, in the form that also takes a task's pass rate in place of 0 or 1: the
    spread of the models' totals, over the spread between the models within each task.
    """
    if len(models) < 2:
        return _no_q("fewer than two models to compare")
    shared = set.intersection(*map(set, models))
    if len(shared) < 2:
        return _no_q(_TOO_FEW_TASKS)

    # One row a task, and one column a model.
    rows = []
    for task in shared:
        results = [model[task] for model in models]
        rows.append([passed / samples for passed, samples in results])

    # Where all models agree, the spread is 0, which rounding would make slightly more.
    within_tasks = fsum(_sum_of_squares(row) for row in rows if len(set(row)) > 1)
    if not within_tasks:
        return _no_q("the same result on every shared task")

    from scipy.special import chdtrc as chi_squared_tail

    totals = [fsum(column) for column in zip(*rows, strict=True)]
    df = len(models) - 1
    q = df * _sum_of_squares(totals) / within_tasks
    return {"q": q, "df": df, "p": float(chi_squared_tail(df, q)), "n": len(rows)}


def _no_q(reason: str) -> dict[str, Any]:
    return {"q": None, "df": None, "p": None, "reason": reason}


def _sum_of_squares(values: list[float]) -> float:
    """The sum of squared deviations from the mean."""
    mean = fsum(values) / len(values)
    return fsum((value - mean) ** 2 for value in values)


def _typical_detectable_gap(pairs: list[paired.Test]) -> Metric:
    """The median of the gaps that each pair's test could detect."""
    known = [pair for pair in pairs if pair.get("detectable")]
    if not known:
        return unknown("no two models share enough tasks on which they differ")
    return {
        "value": median(pair["detectable"] for pair in known),
        "n": median_low(pair["n"] for pair in known),
    }
