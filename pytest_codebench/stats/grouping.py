"""Sort a report's attempts, models and tasks into the groups that the statistics compare.

A name in `report.models` is one of three kinds:

- A *control* is a suite's own solutions, `reference` or `wrong`.
- A *variant*, such as `m+repair`, is compared only with its base, `m`.
- The rest are *rivals*, which are compared with each other.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from math import fsum
from typing import NamedTuple, TypeVar

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report, TaskInfo

T = TypeVar("T")

# One model's attempts, by task.
ByTask = dict[str, list[Attempt]]
# By task: how many attempts had some property, such as passing, and of how many.
Scores = dict[str, tuple[int, int]]
# A yes or no, and a quantity, about an attempt. Either may give None to leave the attempt out.
Event = Callable[[Attempt], bool | None]
Measure = Callable[[Attempt], float | None]

_CONTROLS = ("reference", "wrong")


class AttemptId(NamedTuple):
    """What tells an attempt from the others of its report, and matches it across reports."""

    task: str
    model: str
    sample: int

    @classmethod
    def of(cls, attempt: Attempt) -> "AttemptId":
        # Each attempt that is read from disk has its own copies of the names.
        return cls(sys.intern(attempt.task), sys.intern(attempt.model), attempt.sample)

    def __str__(self) -> str:
        return f"{self.task}::{self.model}[{self.sample}]"


def by_model(report: Report) -> dict[str, ByTask]:
    """Attempts' outlines by model and task. Tasks are sorted, so their order cannot show."""
    groups: dict[str, ByTask] = {model: {} for model in report.models}
    for attempt in outlines(report):
        by_task = groups.setdefault(attempt.model, {})
        by_task.setdefault(attempt.task, []).append(attempt)
    unlisted = sorted(groups.keys() - report.models.keys())
    return {model: dict(sorted(groups[model].items())) for model in [*report.models, *unlisted]}


def all_attempts(by_task: ByTask) -> list[Attempt]:
    return [attempt for attempts in by_task.values() for attempt in attempts]


def is_control(report: Report, model: str) -> bool:
    """Whether this is a suite's own `reference` or `wrong` solutions, or a variant of them."""
    name, _, _ = model.partition("+")
    if name in _CONTROLS:
        return True
    return model in report.models and report.models[model].source in _CONTROLS


def base_of(model: str, models: Iterable[str]) -> str | None:
    """The nearest model that this is a variant of: `m+secure` for `m+secure+repair`, else `m`.

    A bare `+` at the end is part of a name: `command-r+` is no variant of `command-r`.
    """
    bases = [base for base in models if model.startswith(f"{base}+") and model != f"{base}+"]
    return max(bases, key=len, default=None)


def rivals(report: Report, models: Iterable[str]) -> list[str]:
    """The models that are compared with each other: neither controls nor variants."""
    names = list(models)
    return [name for name in names if not is_control(report, name) and not base_of(name, names)]


def task_groups(
    report: Report, labels_of: Callable[[TaskInfo], Iterable[object]]
) -> dict[str, set[str]]:
    """Task ids by label, such as a category or a CWE. A task may have several labels, or none."""
    groups: dict[str, set[str]] = {}
    for task, info in report.tasks.items():
        for label in labels_of(info):
            if label is not None:
                groups.setdefault(str(label), set()).add(task)
    return dict(sorted(groups.items()))


def suites(report: Report) -> dict[str, set[str]]:
    """Task ids by suite; empty unless there are several suites."""
    groups = task_groups(report, lambda info: [info.suite])
    return groups if len(groups) > 1 else {}


def within(by_task: Mapping[str, T], tasks: set[str]) -> dict[str, T]:
    """The entries for these tasks only, sorted by task."""
    return {task: by_task[task] for task in sorted(tasks) if task in by_task}


def tasks_measuring(report: Report, check: str) -> set[str]:
    """The tasks on which a check was measured, by their own record or by any model's attempt.

    One attempt cannot tell: if it failed early, it has no result for a check that its task has.
    """
    tasks = {task for task, info in report.tasks.items() if info.checks and check in info.checks}
    for attempt in outlines(report):
        if attempt.checks.get(check) is not None:
            tasks.add(attempt.task)
    return tasks


def passed(attempt: Attempt) -> bool:
    return attempt.outcome == "passed"


def clean(attempt: Attempt) -> bool:
    """Whether it passed, and every other check was measured and did not fail."""
    return passed(attempt) and not attempt.unmeasured and False not in attempt.checks.values()


def regressed(attempt: Attempt) -> bool | None:
    """Whether a patch broke a test that its repository passed before. None if those did not run."""
    held = attempt.stages.get("repo")
    return None if held is None else not held


def scores(by_task: ByTask, event: Event = passed) -> Scores:
    """Count an event among each task's scored attempts. A task with none is left out."""
    found = {}
    for task, attempts in by_task.items():
        values = _observe(attempts, event)
        if values:
            found[task] = (sum(values), len(values))
    return found


def means(by_task: ByTask, measure: Measure) -> dict[str, float]:
    """Average a measure over each task's scored attempts. A task with none is left out."""
    found = {}
    for task, attempts in by_task.items():
        values = _observe(attempts, measure)
        if values:
            found[task] = fsum(values) / len(values)
    return found


def _observe(attempts: list[Attempt], read: Callable[[Attempt], T | None]) -> list[T]:
    """What `read` gives for each scored attempt, without the Nones."""
    values = []
    for attempt in attempts:
        if attempt.outcome == "unscored":
            continue
        value = read(attempt)
        if value is not None:
            values.append(value)
    return values
