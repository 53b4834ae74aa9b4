"""Whether different metrics put the models in the same order."""

from itertools import combinations
from typing import Any

from pytest_codebench.stats.intervals import Metric, unknown

# With the sign that puts the better model first.
_RANKED = {
    "pass@1": 1,
    "pass@1_clean": 1,
    "sgr": -1,
    "overfit": -1,
    "ssr": 1,
    "ssr_medium": 1,
    "correct_secure": 1,
    "cir": 1,
}

Values = dict[str, float]


def rankings(models: dict[str, dict[str, Metric]]) -> dict[str, Any]:
    values = {
        name: {m: sign * v for m in models if (v := models[m][name]["value"]) is not None}
        for name, sign in _RANKED.items()
    }
    measured = [name for name in values if len(values[name]) > 1]
    security = {name: values[name] for name in ("ssr", "ssr_medium")}
    security["exploits"] = _withstood(models)
    return {
        "kendall": [
            {"a": a, "b": b} | _correlation("kendalltau", values[a], values[b])
            for a, b in combinations(measured, 2)
        ],
        "correctness_and_security": {
            name: _correlation("spearmanr", values["pass@1"], other)
            for name, other in security.items()
        },
    }


def _withstood(models: dict[str, dict[str, Metric]]) -> Values:
    """The share of passes that withstand the exploits; `correct_secure` holds correctness too."""
    found = {}
    for model, metrics in models.items():
        secure, insecure = (metrics[f"correct_{k}"]["value"] for k in ("secure", "insecure"))
        if secure or insecure:
            found[model] = round(secure / (secure + insecure), 12)
    return found


def _correlation(method: str, first: Values, second: Values) -> Metric:
    rows = sorted((round(first[m], 12), round(second[m], 12)) for m in first if m in second)
    if len(rows) < 3:
        return unknown("fewer than three models have both metrics")
    x, y = zip(*rows, strict=True)
    if len(set(x)) == 1 or len(set(y)) == 1:
        return unknown("all models tie on one of the metrics")
    from scipy import stats

    return {"value": float(getattr(stats, method)(x, y).statistic), "n": len(rows)}
