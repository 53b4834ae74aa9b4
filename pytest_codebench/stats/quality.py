"""Size, complexity and style, on the tasks that every configuration solved.

On any other set, a model that solves harder tasks would seem to write longer code.
"""

from collections.abc import Callable
from typing import Any

from pytest_codebench.records import Quality, Report
from pytest_codebench.stats import grouping, intervals
from pytest_codebench.stats.hook import builtin


def _per_100_lines(count: int | None, quality: Quality) -> float | None:
    return None if count is None or not quality.lloc else 100 * count / quality.lloc


def _not_whitespace(quality: Quality) -> int | None:
    if quality.style is None or quality.style_whitespace is None:
        return None
    return quality.style - quality.style_whitespace


def _of_passes(read: Callable[[Quality], float | None]) -> grouping.Measure:
    return lambda a: read(a.quality) if a.quality and a.outcome == "passed" else None


MEASURES = {
    "lloc": _of_passes(lambda q: q.lloc),
    "cc_mean": _of_passes(lambda q: q.cc_mean),
    "cc_max": _of_passes(lambda q: q.cc_max),
    "style_per_100": _of_passes(lambda q: _per_100_lines(q.style, q)),
    "style_no_whitespace_per_100": _of_passes(lambda q: _per_100_lines(_not_whitespace(q), q)),
}


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    groups = grouping.by_model(report)
    models = {model: groups[model] for model in groups if not grouping.is_control(report, model)}
    solved = [
        {task for task, attempts in by_task.items() if any(map(grouping.passed, attempts))}
        for by_task in models.values()
    ]
    joint = set.intersection(*solved) if solved else set()
    table: dict[str, dict[str, intervals.Metric]] = {model: {} for model in models}
    on_joint = {model: grouping.within(by_task, joint) for model, by_task in models.items()}
    for name, measure in MEASURES.items():
        values = {model: grouping.means(by_task, measure) for model, by_task in on_joint.items()}
        measured = joint.intersection(*values.values())
        for model in models:
            table[model][name] = (
                intervals.mean(values[model][task] for task in measured)
                if joint
                else intervals.unknown("no task was solved by every configuration")
            )
    return {"quality": {"tasks": len(joint), "models": table}}
