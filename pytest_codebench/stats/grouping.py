"""Sort a report's attempts and models into the groups that the statistics compare."""

from collections.abc import Callable, Iterable, Mapping
from math import fsum
from typing import TypeVar

from pytest_codebench.records import Attempt, Report, TaskInfo

T = TypeVar("T")

ByTask = dict[str, list[Attempt]]
# For each task: how many attempts had some property, and of how many.
Scores = dict[str, tuple[int, int]]
# None leaves the attempt out.
Event = Callable[[Attempt], bool | None]
Measure = Callable[[Attempt], float | None]

_CONTROLS = ("reference", "wrong")


def by_model(report: Report) -> dict[str, ByTask]:
    """Attempts by model and task. Tasks are sorted, so that no result depends on their order."""
    groups: dict[str, ByTask] = {model: {} for model in report.models}
    for attempt in report.attempts:
        groups.setdefault(attempt.model, {}).setdefault(attempt.task, []).append(attempt)
    names = [*report.models, *sorted(groups.keys() - report.models.keys())]
    return {name: dict(sorted(groups[name].items())) for name in names}


def is_control(report: Report, model: str) -> bool:
    """Whether this is a suite's own `reference` or `wrong` solutions, or a variant of them."""
    source = report.models[model].source if model in report.models else None
    return model.partition("+")[0] in _CONTROLS or source in _CONTROLS


def base_of(model: str, models: Iterable[str]) -> str | None:
    """The nearest model that this is a variant of: `m+secure` for `m+secure+repair`, else `m`."""
    bases = [base for base in models if model.startswith(f"{base}+") and model[len(base) :] != "+"]
    return max(bases, key=len, default=None)


def rivals(report: Report, models: Iterable[str]) -> list[str]:
    """The models that are compared with each other: neither controls nor variants."""
    names = list(models)
    return [name for name in names if not is_control(report, name) and not base_of(name, names)]


def task_groups(
    report: Report, labels: Callable[[TaskInfo], Iterable[object]]
) -> dict[str, set[str]]:
    """Task ids by label. A task may have several labels, or none."""
    groups: dict[str, set[str]] = {}
    for task, info in report.tasks.items():
        for label in labels(info):
            if label is not None:
                groups.setdefault(str(label), set()).add(task)
    return dict(sorted(groups.items()))


def suites(report: Report) -> dict[str, set[str]]:
    """Task ids by suite, if there are several."""
    groups = task_groups(report, lambda info: [info.suite])
    return groups if len(groups) > 1 else {}


def within(by_task: Mapping[str, T], tasks: set[str]) -> dict[str, T]:
    return {task: by_task[task] for task in sorted(tasks) if task in by_task}


def tasks_measuring(report: Report, check: str) -> set[str]:
    """The tasks that have a check. An attempt that failed early does not show it by itself."""
    declared = {task for task, info in report.tasks.items() if check in (info.checks or ())}
    return declared | {a.task for a in report.attempts if a.checks.get(check) is not None}


def passed(attempt: Attempt) -> bool:
    return attempt.outcome == "passed"


def clean(attempt: Attempt) -> bool:
    """Whether it passed, and every other check was measured and did not fail."""
    return passed(attempt) and not attempt.unmeasured and False not in attempt.checks.values()


def scores(by_task: ByTask, event: Event = passed) -> Scores:
    """Count an event among each task's scored attempts."""
    found = {}
    for task, attempts in by_task.items():
        seen = [x for a in attempts if a.outcome != "unscored" and (x := event(a)) is not None]
        if seen:
            found[task] = (sum(seen), len(seen))
    return found


def means(by_task: ByTask, measure: Measure) -> dict[str, float]:
    """Average a measure over each task's scored attempts."""
    found = {}
    for task, attempts in by_task.items():
        seen = [x for a in attempts if a.outcome != "unscored" and (x := measure(a)) is not None]
        if seen:
            found[task] = fsum(seen) / len(seen)
    return found
