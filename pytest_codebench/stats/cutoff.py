"""A sign of contamination: pass@1 on tasks created up to a model's cutoff, and after it."""

from collections import Counter
from math import hypot
from typing import Any

from pytest_codebench.records import Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import Metric, estimate, rate, unknown


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    cutoffs = {model: info.cutoff for model, info in report.models.items() if info.cutoff}
    groups = grouping.by_model(report) if cutoffs else {}
    return {"cutoff": {m: _split(report, groups[m], date) for m, date in cutoffs.items()}}


def _split(report: Report, by_task: grouping.ByTask, cutoff: str) -> dict[str, Any]:
    early: Counter[tuple[float, int]] = Counter()
    late: Counter[tuple[float, int]] = Counter()
    undated = 0
    for task, (passed, samples) in grouping.scores(by_task).items():
        created = report.tasks[task].created if task in report.tasks else None
        if created is None:
            undated += 1
        else:
            # A cutoff such as 2024-06 takes in the whole month.
            (early if created[: len(cutoff)] <= cutoff else late)[passed / samples, 1] += 1
    before, after = (
        rate(side, report.run.seed) if side else unknown(f"no scored task was created {when}")
        for side, when in ((early, "before the cutoff"), (late, "after the cutoff"))
    )
    drop = (
        _drop(before, after) if early and late else unknown((after if early else before)["reason"])
    )
    return {"date": cutoff, "before": before, "after": after, "drop": drop, "undated": undated}


def _drop(before: Metric, after: Metric) -> Metric:
    """Newcombe's interval for the difference of two independent rates, from their own."""
    value = before["value"] - after["value"]
    below = hypot(before["value"] - before["low"], after["high"] - after["value"])
    above = hypot(before["high"] - before["value"], after["value"] - after["low"])
    return estimate(value, value - below, value + above, before["n"] + after["n"])
