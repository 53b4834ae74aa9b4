"""A sign of contamination: pass@1 on tasks created up to a model's cutoff, and after it."""

from math import hypot
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import Metric, estimate, mean_share, unknown


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `cutoff`, for each model that has one."""
    cutoffs = {model: info.cutoff for model, info in report.models.items() if info.cutoff}
    if not cutoffs:
        return {"cutoff": {}}
    groups = grouping.by_model(report)
    splits = {model: _split_at(report, groups[model], date) for model, date in cutoffs.items()}
    return {"cutoff": splits}


def _split_at(report: Report, by_task: grouping.ByTask, cutoff: str) -> dict[str, Any]:
    """One model's pass@1 on each side of a date, and the drop from one to the other."""
    early = []
    late = []
    undated = 0
    for task, score in grouping.scores(by_task).items():
        created = report.tasks[task].created if task in report.tasks else None
        if created is None:
            undated += 1
        # Dates are compared only as far as the cutoff goes, so 2024-06 takes in the whole month.
        elif created[: len(cutoff)] <= cutoff:
            early.append(score)
        else:
            late.append(score)

    before = _pass_rate(early, "before the cutoff", report.run.seed)
    after = _pass_rate(late, "after the cutoff", report.run.seed)
    return {
        "date": cutoff,
        "before": before,
        "after": after,
        "drop": _drop(before, after),
        "undated": undated,
    }


def _pass_rate(scores: list[tuple[int, int]], when: str, seed: int) -> Metric:
    if not scores:
        return unknown(f"no scored task was created {when}")
    return mean_share(scores, seed)


def _drop(before: Metric, after: Metric) -> Metric:
    """The difference of two independent rates. Newcombe's interval is made from their own."""
    for side in (before, after):
        if side["value"] is None:
            return unknown(side["reason"])
    value = before["value"] - after["value"]
    below = hypot(before["value"] - before["low"], after["high"] - after["value"])
    above = hypot(before["high"] - before["value"], after["value"] - after["low"])
    return estimate(value, low=value - below, high=value + above, n=before["n"] + after["n"])
