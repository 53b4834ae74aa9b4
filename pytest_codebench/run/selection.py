"""Which tasks a run is of, and which attempts at them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.model import Model
from pytest_codebench.records import SuiteInfo
from pytest_codebench.suite.discovery import holds_tasks, load_tasks
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.names import REQUIRED
from pytest_codebench.suite.task import Task


class PlannedAttempt(Struct, frozen=True, gc=False):
    """An attempt to be made. A run may hold a million, so the garbage collector leaves them be."""

    task: Task
    model: Model
    sample: int


def find_tasks(
    folders: Sequence[str], suites: Sequence[str], start: Path, project: Path, warn: Warn
) -> tuple[list[Task], dict[str, SuiteInfo]]:
    """The tasks below `folders`, which are relative to `start`, and in the named `suites`.

    With neither, they are the project's `tasks/`, or else the core suite.
    """
    paths = [start / folder for folder in folders]
    if not paths and not suites:
        if holds_tasks(project / "tasks"):
            paths = [project / "tasks"]
        else:
            suites = ["core"]

    tasks = load_tasks(paths, warn=warn)
    if paths and not tasks:
        raise CodebenchError(f"no task in {', '.join(folders)}: one needs {REQUIRED}")
    if not suites:
        return tasks, {}
    from pytest_codebench.run.suites import load_suites

    offered, origins = load_suites(suites, warn)
    twice = {task.id for task in tasks} & {task.id for task in offered}
    if twice:
        raise CodebenchError(f"two tasks have the id {min(twice)!r}; give both folders as suites")
    return tasks + offered, origins


def pick(tasks: list[Task], count: int | None, seed: int) -> list[Task]:
    """A sample of `count` tasks, in their order. A larger one with the same seed holds it.

    Where the user's own tasks stand beside a suite, the sample is of the suite, and they all stay.
    """

    def lot(task: Task) -> bytes:
        return hashlib.sha256(f"{seed} {task.id}".encode(errors="replace")).digest()

    drawn_from = [task for task in tasks if task.suite is not None] or tasks
    dropped = {task.id for task in sorted(drawn_from, key=lot)[count or len(tasks) :]}
    return [task for task in tasks if task.id not in dropped]


def plan(
    tasks: list[Task], models: list[Model], shard: tuple[int, int] | None
) -> list[list[PlannedAttempt]]:
    """The attempts of this shard, a list for each task that has any.

    Tasks are dealt to shards in the order of their ids. A task's attempts stay together, so that
    it is calibrated once, unless there are more shards than tasks.
    """
    own_number, shards = shard or (1, 1)
    ranks = {name: rank for rank, name in enumerate(sorted(task.id for task in tasks))}
    splits_tasks = shards > len(tasks)
    planned = []
    # One object for each number, which all the tasks share.
    numbers: dict[int, int] = {}
    for task in tasks:
        attempts = []
        for model in models:
            for sample in range(model.samples(task)):
                place = ranks[task.id] + sample if splits_tasks else ranks[task.id]
                if place % shards == own_number - 1:
                    attempts.append(PlannedAttempt(task, model, numbers.setdefault(sample, sample)))
        if attempts:
            planned.append(attempts)
    return planned
