"""Whether different metrics put the models in the same order."""

from itertools import combinations
from typing import Any, Literal

from pytest_codebench.stats.intervals import Metric, unknown

_COMPARED = (
    "pass@1",
    "pass@1_clean",
    "sgr",
    "overfit",
    "ssr",
    "ssr_medium",
    "correct_secure",
    "cir",
)
_LOWER_IS_BETTER = ("sgr", "overfit")
# Values are rounded to this many places, so that a rounding error does not break a tie.
_PLACES = 12

# One metric's value for each model that has it, signed so that higher is better.
Values = dict[str, float]


def rankings(models: dict[str, dict[str, Metric]]) -> dict[str, Any]:
    """The report's `stats.rankings`, from the rates of each model."""
    values = {name: _values(models, name) for name in _COMPARED}

    measured = [name for name in _COMPARED if len(values[name]) > 1]
    kendall = []
    for a, b in combinations(measured, 2):
        kendall.append({"a": a, "b": b} | _correlation("kendalltau", values[a], values[b]))

    security = {
        "ssr": values["ssr"],
        "ssr_medium": values["ssr_medium"],
        "exploits": _share_that_withstood(models),
    }
    spearman = {}
    for name, other in security.items():
        spearman[name] = _correlation("spearmanr", values["pass@1"], other)

    return {"kendall": kendall, "correctness_and_security": spearman}


def _values(models: dict[str, dict[str, Metric]], name: str) -> Values:
    values = {}
    for model, metrics in models.items():
        value = metrics[name]["value"]
        if value is not None:
            values[model] = -value if name in _LOWER_IS_BETTER else value
    return values


def _share_that_withstood(models: dict[str, dict[str, Metric]]) -> Values:
    """For each model, the share of its passes that withstand the exploits.

    `correct_secure` is a share of all attempts, so it would follow pass@1 by its definition.
    """
    shares = {}
    for model, metrics in models.items():
        secure = metrics["correct_secure"]["value"]
        insecure = metrics["correct_insecure"]["value"]
        if secure or insecure:
            shares[model] = round(secure / (secure + insecure), _PLACES)
    return shares


def _correlation(
    method: Literal["kendalltau", "spearmanr"], first: Values, second: Values
) -> Metric:
    """A rank correlation over the models that have both values. `method` is SciPy's function."""
    points = []
    for model in first.keys() & second.keys():
        points.append((round(first[model], _PLACES), round(second[model], _PLACES)))
    if len(points) < 3:
        return unknown("fewer than three models have both metrics")

    xs, ys = zip(*sorted(points), strict=True)
    if len(set(xs)) == 1 or len(set(ys)) == 1:
        return unknown("all models tie on one of the metrics")

    from scipy import stats

    correlate = getattr(stats, method)
    return {"value": float(correlate(xs, ys).statistic), "n": len(points)}
