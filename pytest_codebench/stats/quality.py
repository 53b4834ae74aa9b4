"""Size, complexity and style, on the tasks that every configuration solved.

On any other set, a model that solves harder tasks would seem to write longer code.
"""

from collections.abc import Callable
from typing import Any

from pytest_codebench.records import Attempt, Quality, Report
from pytest_codebench.stats import grouping, intervals
from pytest_codebench.stats.grouping import ByTask
from pytest_codebench.stats.hook import builtin


def _style_per_100(quality: Quality) -> float | None:
    """Style violations per 100 logical lines."""
    if quality.style is None or not quality.lloc:
        return None
    return 100 * quality.style / quality.lloc


def _style_no_whitespace_per_100(quality: Quality) -> float | None:
    """Style violations per 100 logical lines, without those that are about white space."""
    if quality.style is None or quality.style_whitespace is None or not quality.lloc:
        return None
    return 100 * (quality.style - quality.style_whitespace) / quality.lloc


def _of_passes(read: Callable[[Quality], float | None]) -> grouping.Measure:
    """A measure that reads the quality of an attempt that passed, and leaves out any other."""

    def measure(attempt: Attempt) -> float | None:
        if attempt.outcome != "passed" or attempt.quality is None:
            return None
        return read(attempt.quality)

    return measure


MEASURES = {
    "lloc": _of_passes(lambda quality: quality.lloc),
    "cc_mean": _of_passes(lambda quality: quality.cc_mean),
    "cc_max": _of_passes(lambda quality: quality.cc_max),
    "style_per_100": _of_passes(_style_per_100),
    "style_no_whitespace_per_100": _of_passes(_style_no_whitespace_per_100),
}


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `quality`: the mean of each measure, for each model and variant."""
    groups = {}
    for model, by_task in grouping.by_model(report).items():
        if not grouping.is_baseline(report, model):
            groups[model] = by_task
    solved = _solved_by_all(groups)
    groups = {model: grouping.within(by_task, solved) for model, by_task in groups.items()}

    models: dict[str, dict[str, intervals.Metric]] = {model: {} for model in groups}
    for name, measure in MEASURES.items():
        means = {model: grouping.means(by_task, measure) for model, by_task in groups.items()}
        # If one model lacks this measure on a task, the task is left out for all of them.
        measured = solved.intersection(*means.values())
        for model in groups:
            if solved:
                models[model][name] = intervals.mean(means[model][task] for task in measured)
            else:
                models[model][name] = intervals.unknown("no task was solved by every configuration")
    return {"quality": {"tasks": len(solved), "models": models}}


def _solved_by_all(groups: dict[str, ByTask]) -> set[str]:
    """The tasks on which each of these models has a pass."""
    if not groups:
        return set()
    solved_by_each = []
    for by_task in groups.values():
        attempts = grouping.all_attempts(by_task)
        solved_by_each.append({attempt.task for attempt in attempts if attempt.outcome == "passed"})
    return set.intersection(*solved_by_each)
