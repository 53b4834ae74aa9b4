"""Choose a part of a report: models and tasks to keep, metrics to show, and groups of tasks."""

import dataclasses
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.attempts import SpooledAttempts, outlines
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Attempt, Report, TaskInfo, blank_checks
from pytest_codebench.report import metrics
from pytest_codebench.report.figures import with_numbers_padded
from pytest_codebench.report.view import Group, View
from pytest_codebench.stats import grouping

_MOST_LISTED = 60
# The label of the tasks that have no value for the key that is grouped by.
_NO_VALUE = "(none)"
# The fields of a task's record that can be grouped by, beside `suite` and its metadata.
_FIELDS = ("category", "tags", "cwe", "risk")
_METADATA = "metadata."


def filtered(report: Report, models: Sequence[str], tasks: Sequence[str]) -> Report:
    """The part of a report with these models and tasks, each a name or a glob pattern.

    The part has no statistics, since none of the saved ones is true of it. If nothing is left
    out, the report itself is returned.
    """
    kept_models = set(_matching(models, report.models, "model") if models else report.models)
    kept_tasks = set(_matching(tasks, report.tasks, "task") if tasks else report.tasks)
    if (len(kept_models), len(kept_tasks)) == (len(report.models), len(report.tasks)):
        return report

    indexes = []
    attempted = set()
    for index, attempt in enumerate(outlines(report)):
        if attempt.model in kept_models and attempt.task in kept_tasks:
            indexes.append(index)
            attempted.add(attempt.task)

    options = [f"--model {shlex.quote(pattern)}" for pattern in models]
    options += [f"--task {shlex.quote(pattern)}" for pattern in tasks]
    if not indexes:
        raise CodebenchError(
            f"{' '.join(options)}: those models have no attempt on those tasks; widen a filter"
        )
    infos = _with_known_checks(report)
    return Report(
        run=replace(report.run, filters=[*report.run.filters, " ".join(options)]),
        models={name: info for name, info in report.models.items() if name in kept_models},
        tasks={name: info for name, info in infos.items() if name in attempted},
        attempts=_attempts_at(report, indexes),
    )


def _with_known_checks(report: Report) -> dict[str, TaskInfo]:
    """The tasks' records, each with the checks that any model's attempt shows it to have.

    A rate such as `correct_secure` counts failures on the tasks that have its check. Where only
    another model's attempt shows that, leaving the model out must not change the rate.
    """
    infos = dict(report.tasks)
    measuring = {check: grouping.tasks_measuring(report, check) for check in blank_checks()}
    for task in measuring["security"] | measuring["repo"]:
        known = infos[task].checks or []
        shown = [check for check in measuring if task in measuring[check] and check not in known]
        infos[task] = replace(infos[task], checks=known + shown)
    return infos


def _attempts_at(report: Report, indexes: list[int]) -> Sequence[Attempt]:
    if isinstance(report.attempts, SpooledAttempts):
        return report.attempts.in_order(indexes)
    return [report.attempts[index] for index in indexes]


def view_of(report: Report, patterns: Sequence[str], by: str | None, hook: Any = None) -> View:
    """The view that `--metric` and `--by` ask for. `hook` is as for `stats.compute`."""
    available = metrics.columns(report.stats) if patterns else {}
    of_run = metrics.of_whole_run(report.stats) if patterns else {}
    chosen = _matching(patterns, [*available, *of_run], "metric")
    names = [name for name in chosen if name in available]
    if chosen and not names and available:
        # A figure of the whole run is shown beside the models' scores.
        names = ["pass@1"]
    view = View(tuple(names), of_run=tuple(name for name in chosen if name in of_run))
    if by is None:
        return view

    by, _, order = by.partition("=")
    groups = _groups(report, by, hook)
    if order:
        first = _matching([order], groups, "group", option=f"--by {by}=")
        groups = {label: groups[label] for label in [*first, *groups]}
    in_groups = {name for group in groups.values() for name in metrics.columns(group.stats)}
    for name in names:
        if available[name].kind == "hook" and name not in in_groups:
            raise CodebenchError(
                f"--metric {name}: a hook computed it on the whole run, and must run again "
                f"on each {by}; name the hook's file with --plugin"
            )
    return dataclasses.replace(view, by=by.removeprefix(_METADATA), groups=groups)


def _groups(report: Report, by: str, hook: Any) -> dict[str, Group]:
    """The statistics on each group of tasks, by its label."""
    tasks_by_label = _tasks_by_label(report, by)
    indexes_by_task: dict[str, list[int]] = {}
    for index, attempt in enumerate(outlines(report)):
        indexes_by_task.setdefault(attempt.task, []).append(index)

    groups = {}
    for label, tasks in tasks_by_label.items():
        indexes = sorted(index for task in tasks for index in indexes_by_task.get(task, ()))
        infos = {task: report.tasks[task] for task in sorted(tasks)}
        part = Report(
            report.format, report.run, report.models, infos, _attempts_at(report, indexes)
        )
        groups[label] = Group(tasks, stats.compute(part, hook))
    return groups


def _tasks_by_label(report: Report, by: str) -> dict[str, set[str]]:
    """Task ids by their value of a key. The tasks with no value come last."""
    if by == "suite" and grouping.suites(report):
        return grouping.suites(report)

    found: dict[str, set[str]] = {}
    if by in ("suite", *_FIELDS):
        found = grouping.task_groups(report, lambda info: _labels(info[by]))
    if not found:
        key = by.removeprefix(_METADATA)
        found = grouping.task_groups(report, lambda info: _labels(info.metadata.get(key)))
    if not found:
        raise CodebenchError(
            f"--by {by}: no task had a value for it at the time of the run; "
            f"{_keys_there_are(report)}. After an edit to [metadata], run pytest again, "
            "which reuses the stored replies and grades."
        )

    found = {label: found[label] for label in sorted(found, key=_label_order)}
    unlabelled = report.tasks.keys() - set().union(*found.values())
    if unlabelled:
        no_value = _NO_VALUE
        while no_value in found:
            no_value = f"({no_value})"
        found[no_value] = unlabelled
    return found


def _labels(value: object) -> list[str]:
    """The groups that a task is in, given its value: one, one for each item of a list, or none."""
    items = value if isinstance(value, list) else [value]
    return [metrics.as_text(item) for item in items if item not in (None, "")]


def _label_order(label: str) -> tuple[int, float, str]:
    """A sort key that puts numbers in their order, and `level 2` before `level 10`."""
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return 0, float(label), label
    return 1, 0, with_numbers_padded(label)


def _keys_there_are(report: Report) -> str:
    infos = report.tasks.values()
    keys = [key for key in ("suite", *_FIELDS) if any(_labels(info[key]) for info in infos)]
    keys += sorted({key for info in infos for key in info.metadata if _labels(info.metadata[key])})
    if not keys:
        return "give the tasks a `category` or a table [metadata] in task.toml"
    return f"the report has {_listed(keys)}"


def _matching(
    patterns: Iterable[str], names: Collection[str], what: str, option: str | None = None
) -> list[str]:
    """The names that the patterns match, in the patterns' order. Each must match some name.

    `option` is what was typed before a pattern, if that is not `--WHAT`.
    """
    option = option or f"--{what} "
    found: list[str] = []
    for pattern in patterns:
        # A name may itself hold a comma, so the whole is tried first.
        parts = [pattern] if _matches(pattern, names) else pattern.split(",")
        for part in parts:
            matches = _matches(part, names) or _matches(part.strip(), names)
            if not matches and what == "metric":
                # A hook's statistic with parts, such as `time.mean` and `time.max`.
                matches = [name for name in names if name.startswith(f"{part}.")]
            if not matches:
                raise CodebenchError(
                    f"{option}{shlex.quote(part)} matches no {what}; "
                    f"the report has {_listed(names) or 'none'}"
                )
            found += matches
    return list(dict.fromkeys(found))


def _matches(pattern: str, names: Collection[str]) -> list[str]:
    """A name stands for itself alone, even if it holds `*` or brackets."""
    if pattern in names:
        return [pattern]
    return [name for name in names if fnmatchcase(name, pattern)]


def _listed(names: Collection[str]) -> str:
    text = ", ".join(list(names)[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        text += f" and {len(names) - _MOST_LISTED:,} more"
    return text
