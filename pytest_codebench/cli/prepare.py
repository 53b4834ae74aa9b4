"""`codebench prepare`: do ahead of a run what the run would otherwise do as it goes."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import click

from pytest_codebench.cli import _suites
from pytest_codebench.grading.jobs import Settings, Unscorable
from pytest_codebench.project import find_project
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import cores
from pytest_codebench.store import STORE_FOLDER
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten

_CAUSE_CHARS = 1500


@click.command("prepare")
@_suites.suites_argument
@_suites.task_option
@_suites.seed_option
@click.option("--store", type=Path, help="As --codebench-store.  [default: the project's]")
@click.option(
    "--workers", "-n", type=click.IntRange(1), default=cores, help="[default: one a core]"
)
def command(
    suites: tuple[str, ...], patterns: tuple[str, ...], seed: int, store: Path | None, workers: int
) -> None:
    """Fetch the repositories, build the environments and run the references.

    All of it is kept, so a second start goes on where the first stopped, and a run then needs no
    network but its model's. The exit status is 1 if no task is ready.
    """
    tasks = _suites.tasks_of(suites, patterns)
    store = store or find_project(Path.cwd()) / STORE_FOLDER
    click.echo(f"Preparing {len(tasks)} task(s). A first build may take minutes.")
    ready = 0
    threads = ThreadPoolExecutor(workers)
    with Engine(Settings(seed), workers=workers, store=store, tasks=tasks) as engine:
        try:
            futures = {threads.submit(_prepare, task, engine): task for task in tasks}
            for number, future in enumerate(as_completed(futures), 1):
                is_ready, account = future.result()
                ready += is_ready
                click.echo(printable(f"[{number}/{len(tasks)}] {futures[future].id}: {account}"))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    click.echo(f"{ready} of {len(tasks)} task(s) are ready.")
    if not ready:
        raise SystemExit(1)


def _prepare(task: Task, engine: Engine) -> tuple[bool, str]:
    """Whether attempts at it can be scored, and a line on it."""
    began = time.monotonic()
    try:
        calibration = engine.calibrate(task)
    except Unscorable as error:
        return False, f"{error.reason}: {shorten(' '.join(error.why.split()), _CAUSE_CHARS)}"
    count = sum(len(each.expected) for each in calibration.checks.values())
    left_out = f", {len(calibration.left_out)} left out" if calibration.left_out else ""
    return True, f"ready, with {count} test(s){left_out} ({time.monotonic() - began:.0f} s)"
