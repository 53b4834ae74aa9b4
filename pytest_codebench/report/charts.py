"""The figures behind the HTML report's charts."""

from math import floor
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.report import headline
from pytest_codebench.report.figures import listed, p_value, plural, points
from pytest_codebench.report.headline import Stats
from pytest_codebench.stats.grouping import is_control, rivals


def scope(report: Report, where: str, stats: Stats) -> dict[str, Any]:
    """The charts of one suite, or of the whole run."""
    models = headline.ranked(report, stats)
    compared = set(rivals(report, models))
    return {
        "where": where,
        "board": _board(report, stats, models, compared),
        "basis": headline.basis(stats),
        "verdict": headline.verdict(stats),
        "matrix": _matrix(stats, [model for model in models if model in compared]),
        "funnel": _funnel(stats, models),
        "tables": headline.sampled(stats, models, where) + headline.rates(stats, models, where),
    }


def _board(report: Report, stats: Stats, models: list[str], compared: set[str]) -> dict[str, Any]:
    ranking = [stats["leaderboard"]["models"][model] for model in models]
    if not stats["leaderboard"]["tasks"]:
        # The models are not ranked, and each shows its rate on the tasks that it has.
        ranking = [stats["models"][model]["pass@1_all"] for model in models]
    lowest = min((metric["low"] for metric in ranking if metric["value"] is not None), default=0)
    # Dots and whiskers, unlike bars, need no zero. The axis has four equal steps up to 100%.
    start = min(floor(lowest * 5) / 5, 0.8)

    def place(value: float) -> str:
        return f"{100 * (value - start) / (1 - start):.2f}%"

    rows = []
    for model, metric in zip(models, ranking, strict=True):
        counts = stats["counts"][model]
        known = metric["value"] is not None
        rows.append(
            {
                "model": model,
                "kind": "model"
                if model in compared
                else "control"
                if is_control(report, model)
                else "variant",
                "metric": metric,
                "at": {key: place(metric[key]) for key in ("low", "value", "high")}
                if known
                else None,
                "scored": stats["models"][model]["pass@1"],
                "passed": f"{counts['passed']:,} of {counts['passed'] + counts['failed']:,}",
                "unscored": listed(counts["unscored_by_reason"]),
                "has_more_tasks": stats["models"][model]["pass@1"].get("n", 0) > metric.get("n", 0),
            }
        )
    ticks = [start + step * (1 - start) / 4 for step in range(5)]
    return {
        "rows": rows,
        "ticks": [(place(tick), f"{tick:.0%}") for tick in ticks],
        "unscored": any(row["unscored"] for row in rows),
    }


def _matrix(stats: Stats, models: list[str]) -> list[tuple[str, list[dict[str, str]]]]:
    """For each model, its lead in points over each of the others."""
    cells = {(model, model): {"kind": "self", "text": "", "hint": ""} for model in models}
    for pair in stats["pairs"]:
        gap = pair["difference"]["value"]
        hint = f"{pair['a']} minus {pair['b']}: {points(pair['difference'])} points "
        hint += f"on {plural(pair['n'], 'task')}, "
        hint += pair.get("reason") or f"p {p_value(pair['p_holm'])} after Holm's correction"
        for key, sign in (((pair["a"], pair["b"]), 1), ((pair["b"], pair["a"]), -1)):
            kind = "same" if not pair["significant"] else "better" if sign * gap > 0 else "worse"
            text = points({"value": gap and sign * gap})
            cells[key] = {"kind": kind, "text": text, "hint": hint}
    return [(a, [cells[a, b] for b in models]) for a in models] if len(models) > 1 else []


def _funnel(stats: Stats, models: list[str]) -> list[dict[str, Any]]:
    """How the passes shrink. Empty if no oracle or exploit was run."""
    rows = []
    for model in models:
        counts = stats["counts"][model]
        scored = counts["passed"] + counts["failed"]
        stages = [counts[stage] for stage in ("passed", "after_oracle", "after_exploits")]
        widths = [f"{100 * count / (scored or 1):.2f}%" for count in stages]
        rows.append(
            {
                "model": model,
                "scored": scored,
                "stages": stages,
                "widths": widths,
                "unmeasured": listed(counts["unmeasured"]),
            }
        )
    names = ("sgr", "correct_secure")
    measured = any(stats["models"][m][name]["value"] is not None for m in models for name in names)
    return rows if measured else []
