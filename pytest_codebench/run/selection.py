"""Which tasks a run is of, and which attempts at them."""

import hashlib
from pathlib import Path

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.model import Model
from pytest_codebench.records import SuiteInfo
from pytest_codebench.suite.discovery import holds_tasks, load_tasks
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task


def find_tasks(
    config: pytest.Config, project: Path, warn: Warn
) -> tuple[list[Task], dict[str, SuiteInfo]]:
    start = config.invocation_params.dir
    given = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
    paths = [start / argument for argument in given]
    for argument, path in zip(given, paths, strict=True):
        if not path.is_dir():
            raise CodebenchError(
                f"{argument} is not a folder of tasks; to choose among attempts use -k"
            )
    names = config.getoption("codebench_suite") or []
    if not paths and not names:
        if holds_tasks(project / "tasks"):
            paths = [project / "tasks"]
        else:
            names = ["core"]
    tasks = load_tasks(paths, warn=warn)
    if paths and not tasks:
        raise CodebenchError(f"no task in {', '.join(given)}: one needs spec.md and test_hidden.py")
    if not names:
        return tasks, {}
    from pytest_codebench.run.suites import load_suites

    offered, suites = load_suites(names, warn)
    if twice := {task.id for task in tasks} & {task.id for task in offered}:
        raise CodebenchError(f"two tasks have the id {min(twice)!r}; give both folders as suites")
    return tasks + offered, suites


def pick(tasks: list[Task], count: int | None, seed: int) -> list[Task]:
    """A larger sample with the same seed holds the smaller one."""

    def lot(task: Task) -> bytes:
        return hashlib.sha256(f"{seed} {task.id}".encode(errors="replace")).digest()

    chosen = {task.id for task in sorted(tasks, key=lot)[:count]}
    return [task for task in tasks if task.id in chosen]


def plan(
    tasks: list[Task], models: list[Model], shard: tuple[int, int] | None
) -> list[tuple[Task, list[tuple[Model, int]]]]:
    """A task's attempts stay in one shard, unless there are more shards than tasks."""
    index, count = shard or (1, 1)
    ranks = {name: rank for rank, name in enumerate(sorted(task.id for task in tasks))}
    step = count > len(tasks)
    planned = []
    for task in tasks:
        attempts = [
            (model, sample)
            for model in models
            for sample in range(model.samples(task))
            if (ranks[task.id] + step * sample) % count == index - 1
        ]
        planned.append((task, attempts))
    return planned
