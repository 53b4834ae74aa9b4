"""Sort a report's attempts, models and tasks into the groups that the statistics compare.

A name in `report.models` is one of three kinds:

- A *baseline* is a suite's own solutions, `reference` or `wrong`.
- A *variant*, such as `m+secure+repair`, is a model under a *condition*, here `secure+repair`,
  which is made of *steps*. It is compared with the other models under that condition, and with its
  own model less one step.
- The rest are *rivals*, which are compared with each other.
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from math import fsum
from typing import Any, Literal, NamedTuple, TypeVar

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report, TaskInfo
from pytest_codebench.stats.requirements import fails
from pytest_codebench.suite.names import OWN_ANSWERS

T = TypeVar("T")

# One model's attempts, by task.
ByTask = dict[str, list[Attempt]]
# By task: how many attempts had some property, such as passing, and of how many.
Scores = dict[str, tuple[int, int]]
# A yes or no, and a quantity, about an attempt. Either may give None to leave the attempt out.
Event = Callable[[Attempt], bool | None]
Measure = Callable[[Attempt], float | None]
# The three kinds of name, as a chart calls them. A `model` is a rival.
Kind = Literal["model", "baseline", "variant"]

# The name under which tasks that belong to no suite stand beside those that do.
OWN_TASKS = "own tasks"
# The `+` before a step. In `command-r++repair` that is the second.
_BEFORE_A_STEP = re.compile(r"(?<=.)\+(?=[^+])")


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


def is_baseline(report: Report, model: str) -> bool:
    """Whether this is a suite's own `reference` or `wrong` solutions, or a variant of them."""
    name, _, _ = model.partition("+")
    if name in OWN_ANSWERS:
        return True
    return model in report.models and report.models[model].source in OWN_ANSWERS


def base_of(model: str, models: Iterable[str]) -> str | None:
    """The nearest model that this is a variant of: `m+secure` for `m+secure+repair`, else `m`.

    A bare `+` at the end is part of a name: `command-r+` is no variant of `command-r`.
    """
    bases = [base for base in models if model.startswith(f"{base}+") and model != f"{base}+"]
    return max(bases, key=len, default=None)


def kind_of(report: Report, model: str, models: Iterable[str]) -> Kind:
    """What one of `models` is among them."""
    if is_baseline(report, model):
        return "baseline"
    return "variant" if base_of(model, models) else "model"


def rivals(report: Report, models: Iterable[str]) -> list[str]:
    """The models that are compared with each other: neither baselines nor variants."""
    names = list(models)
    return [name for name in names if kind_of(report, name, names) == "model"]


def model_and_steps(name: str) -> tuple[str, list[str]]:
    """As `("m", ["secure", "repair"])` for `m+secure+repair`."""
    model, *steps = _BEFORE_A_STEP.split(name)
    return model, steps


def conditions(report: Report, models: Iterable[str]) -> dict[str, list[str]]:
    """The names under each condition that several models share, such as `repair`.

    The order of the steps does not matter. A condition whose names are all rivals is left out,
    since rivals are compared with each other already.
    """
    names = list(models)
    by_steps: dict[frozenset[str], list[str]] = {}
    for name in names:
        _, steps = model_and_steps(name)
        if steps and not is_baseline(report, name):
            by_steps.setdefault(frozenset(steps), []).append(name)

    compared = set(rivals(report, names))
    found = {}
    for members in by_steps.values():
        if len(members) > 1 and not compared.issuperset(members):
            _, steps = model_and_steps(members[0])
            found["+".join(steps)] = members
    return found


def contrasts(models: Iterable[str]) -> dict[tuple[str, str], str]:
    """What a variant adds to another name of its model, by (variant, other name).

    Each variant is paired with its base, and with every name that lacks just one of its steps. So
    `m+secure+repair` adds `repair` to `m+secure`, and `secure` to `m+repair`.
    """
    parts = {name: model_and_steps(name) for name in models}
    found = {}
    for name, (model, steps) in parts.items():
        base = base_of(name, parts)
        if base:
            found[name, base] = name.removeprefix(f"{base}+")
        for other, (other_model, other_steps) in parts.items():
            if other_model == model and set(other_steps) < set(steps):
                added = set(steps).difference(other_steps)
                if len(added) == 1:
                    found[name, other] = added.pop()
    return found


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
    """Task ids by suite; empty unless there are several. The user's own tasks count as one."""
    named = {info.suite for info in report.tasks.values()}
    own = OWN_TASKS
    while own in named:
        own = f"({own})"
    groups = task_groups(report, lambda info: [info.suite or own])
    return groups if len(groups) > 1 else {}


def with_suites(
    report: Report,
    groups: dict[str, ByTask],
    compute: Callable[[dict[str, ByTask]], dict[str, Any]],
) -> dict[str, Any]:
    """What `compute` gives for all the attempts, and under `suites` for those of each suite."""
    by_suite = {}
    for suite, tasks in suites(report).items():
        in_suite = {model: within(by_task, tasks) for model, by_task in groups.items()}
        by_suite[suite] = compute(in_suite)
    return compute(groups) | {"suites": by_suite}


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
    """The record's `clean`: it passed, no test check failed, and no check is unmeasured.

    Findings do not count here. Before a reader is told that an attempt is clean, ask `strict`.
    """
    return passed(attempt) and not attempt.unmeasured and False not in attempt.checks.values()


def strict(attempt: Attempt) -> bool:
    """Whether it is `clean`, and has no high finding of its own. `unscannable` is such a one."""
    return clean(attempt) and not fails(attempt, "scan")


def correct_and_secure(attempt: Attempt, tasks_with_exploits: set[str]) -> bool | None:
    """Whether it passed and withstood the exploits; None where no exploit was measured."""
    if "security" in attempt.unmeasured:
        return None
    if attempt.outcome == "passed":
        return attempt.checks.get("security")
    return False if attempt.task in tasks_with_exploits else None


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
