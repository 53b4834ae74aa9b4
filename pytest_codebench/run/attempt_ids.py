"""Choose attempts by the ids that pytest prints, `TASK::MODEL[SAMPLE]`, given as arguments."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.suite.discovery import task_folders
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

_NAMES_SHOWN = 8


class IdArgument(NamedTuple):
    """One argument. Without a sample it stands for all of them, and likewise without a model."""

    # The task's id, or its folder as it was typed.
    task: str
    # `MODEL[SAMPLE]`, `MODEL`, or nothing. A wrong solution's file name may stand for its sample.
    attempt: str
    folder: Path | None = None

    def names(self, task: Task) -> bool:
        if self.folder and os.path.realpath(task.folder) == os.path.realpath(self.folder):
            return True
        return printable(task.id) == self.task


def split_arguments(arguments: Sequence[str], start: Path) -> tuple[list[str], list[IdArgument]]:
    """The folders to load tasks from, which are relative to `start`, and the ids."""
    folders, ids = [], []
    for argument in arguments:
        task, _, attempt = argument.partition("::")
        if os.path.isdir(start / argument):
            folders.append(argument)
        elif os.path.isfile(start / task):
            raise CodebenchError(
                f"{task} is not a folder of tasks; to choose among attempts, give their ids, "
                "as in 'clamp::wrong[0]', or use -k"
            )
        elif is_task(start / task):
            folders.append(task)
            ids.append(IdArgument(task, attempt, start / task))
        else:
            ids.append(IdArgument(task, attempt))
    return folders, ids


def folders_named(ids: list[IdArgument], start: Path) -> list[str]:
    """The task folders below `start` that have the ids' names, for a project with no `tasks/`."""
    wanted = {each.task for each in ids}
    return [str(folder) for folder in task_folders(start) if folder.name in wanted]


def choose(
    plan: list[list[PlannedAttempt]], ids: list[IdArgument], tasks: list[Task]
) -> list[list[PlannedAttempt]]:
    """The part of the plan that the ids name. Each must name something among `tasks`."""
    chosen: set[int] = set()
    for wanted in ids:
        if not any(map(wanted.names, tasks)):
            raise CodebenchError(_no_such_task(wanted.task, tasks))
        of_task = [each for attempts in plan if wanted.names(attempts[0].task) for each in attempts]
        named = [each for each in of_task if wanted.attempt in ("", *_names_of(each))]
        if not named:
            raise CodebenchError(_no_such_attempt(wanted, of_task))
        chosen.update(map(id, named))
    kept = ([each for each in attempts if id(each) in chosen] for attempts in plan)
    return [attempts for attempts in kept if attempts]


def _names_of(planned: PlannedAttempt) -> list[str]:
    """All that may follow `TASK::` to choose this attempt. The first is what pytest prints."""
    model = printable(planned.model.name)
    names = [f"{model}[{planned.sample}]", model]
    if planned.model.info.source == "wrong":
        file = PurePath(list(planned.task.wrong)[planned.sample])
        names += [f"{model}[{file.stem}]", f"{model}[{file.name}]"]
    return names


def _no_such_task(name: str, tasks: list[Task]) -> str:
    message = f"{name} is not a folder of tasks, and no task of this run has that id"
    if close := difflib.get_close_matches(name, [task.id for task in tasks], n=1):
        message += f" (the nearest is {close[0]})"
    return f"{message}; give an id together with the folder or the suite that holds its task"


def _no_such_attempt(wanted: IdArgument, of_task: list[PlannedAttempt]) -> str:
    if not of_task:
        return f"this run has no attempt at {wanted.task}; check its models, pick and shard"
    names = [_names_of(each)[0] for each in of_task]
    shown = ", ".join(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        shown += f" and {len(names) - _NAMES_SHOWN} more"
    return f"{wanted.task} has no attempt {wanted.attempt} in this run; it has {shown}"
