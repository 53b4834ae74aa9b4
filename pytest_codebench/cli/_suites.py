"""The options that the commands on suites share, and how their values are read."""

import sys
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

import click

from pytest_codebench import report
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Report
from pytest_codebench.run.hosts import cores
from pytest_codebench.run.suites import load_suites
from pytest_codebench.store import STORE_FOLDER
from pytest_codebench.suite.discovery import holds_tasks, load_tasks
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

T = TypeVar("T")

FILE = click.Path(dir_okay=False, path_type=Path)

suites_argument = click.argument("suites", metavar="SUITE...", nargs=-1, required=True)
task_option = click.option(
    "--task", "patterns", multiple=True, metavar="ID", help="Only these tasks; * and ? match."
)
seed_option = click.option("--seed", default=0, show_default=True, help="Fixes every draw.")
workers_option = click.option(
    "--workers",
    "-n",
    type=click.IntRange(1),
    # Many mutants wait for a lock or a message until their time is up, and use no core meanwhile.
    default=lambda: 2 * cores(),
    help="Programs graded at once.  [default: two a core]",
)
base_url_option = click.option("--base-url", metavar="URL", help="The endpoint of an API model.")
store_option = click.option(
    "--store",
    type=click.Path(file_okay=False, path_type=Path),
    default=STORE_FOLDER,
    show_default=True,
    help="Where the model's replies are kept.",
)


def warn(warning: str) -> None:
    click.echo(f"warning: {printable(warning)}", err=True)


def tasks_of(suites: Sequence[str], patterns: Sequence[str] = ()) -> list[Task]:
    """The tasks that SUITE... and `--task` name.

    Folders together make one suite, as the paths of a run do. If there is a name or a URL among
    them, each is a suite of its own.
    """
    if all(text and holds_tasks(Path(text)) for text in suites):
        tasks = load_tasks(map(Path, suites), warn=warn)
    else:
        tasks, _ = load_suites(suites, warn)
    if not patterns:
        return tasks

    for pattern in patterns:
        if not any(_matches(task, pattern) for task in tasks):
            raise CodebenchError(f"no task matches --task={pattern}; `codebench list` names them")
    return [task for task in tasks if any(_matches(task, pattern) for pattern in patterns)]


def _matches(task: Task, pattern: str) -> bool:
    # An id may itself hold brackets, which a pattern would read as a set.
    return task.id == pattern or fnmatchcase(task.id, pattern)


def run_of(path: Path | None, tasks: Sequence[Task]) -> Report | None:
    """The report that `--run` names, which must hold at least one of the tasks."""
    if path is None:
        return None
    run = report.read(path)
    if not any(task.id in run.tasks for task in tasks):
        raise CodebenchError(f"{path} is a run of other tasks than these")
    return run


def with_progress(results: Iterable[T], count: int) -> list[T]:
    """List the results as they come, with a progress bar if there is a terminal."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(results, count, show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        return list(bar)
