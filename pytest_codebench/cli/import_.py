"""`codebench import`."""

import sys
import tempfile
from collections import defaultdict
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import click
import pytest

from pytest_codebench import hookspecs
from pytest_codebench.cli import _suites
from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers import FORMATS, import_suite, published
from pytest_codebench.importers.draft import Options, add_files
from pytest_codebench.records import TEST_CHECKS
from pytest_codebench.suite import names
from pytest_codebench.suite.config import read_config
from pytest_codebench.suite.discovery import load_tasks, task_folders
from pytest_codebench.suite.files import read_tree
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten

_LONGEST_LINE = 300
# How many of the tasks that are broken for one cause are named.
_IDS_SHOWN = 10


@click.command("import", epilog=f"FORMAT is {', '.join(FORMATS)}, or one that a plugin adds.")
@click.argument("format")
@click.argument("source", type=Path)
@click.argument("dest", type=Path)
@click.option("--split-tests", is_flag=True, help="Make every other test public.")
@click.option("--instruct", is_flag=True, help="Use BigCodeBench's instruct prompts.")
@click.option("--no-check", is_flag=True, help="Do not run the references.")
@_suites.workers_option
def command(
    format: str,
    source: Path,
    dest: Path,
    split_tests: bool,
    instruct: bool,
    no_check: bool,
    workers: int,
) -> None:
    """Turn a published benchmark into task folders under DEST.

    SOURCE is the benchmark's data file or clone; for swe-bench it may be `verified` or `lite`.
    Nothing in DEST is replaced. Any references are then run in the sandbox, and the tasks
    that are broken on this machine are listed.
    """
    built_in = format.lower()
    if instruct and built_in != "bigcodebench":
        raise CodebenchError("--instruct is for the format bigcodebench only")
    if built_in in FORMATS:
        if not source.exists() and (name := published.named_set(built_in, str(source))):
            source = published.download(name)
        options = Options(split_tests=split_tests, instruct=instruct)
        folders = import_suite(built_in, source, dest, options)
    elif split_tests:
        raise CodebenchError(f"--split-tests is for these formats only: {', '.join(FORMATS)}")
    else:
        folders = _by_plugin(format, source, dest)
    noun = "task" if len(folders) == 1 else "tasks"
    click.echo(printable(f"Imported {len(folders)} {noun} into {dest}"))

    to_check = set()
    if built_in == "swe-bench":
        # Its references need clones and builds, which take far longer than an import should.
        click.echo(printable(f"`codebench prepare {dest}` builds their environments."))
    elif not no_check:
        to_check = {folder.resolve() for folder in folders if _has_reference(folder)}
        if len(to_check) < len(folders):
            lacking = len(folders) - len(to_check)
            click.echo(f"{lacking} of {len(folders)} have no reference to check")
    _list_marked_broken([folder for folder in folders if folder.resolve() not in to_check])

    # Loading reads every case, and a suite with no references may hold gigabytes of them.
    if to_check:
        # Loaded as a suite, so that the tasks get the files that a run will give them.
        tasks = load_tasks([dest], bounded=True)
        _check([task for task in tasks if Path(task.folder).resolve() in to_check], source, workers)


def _has_reference(folder: Path) -> bool:
    return any((folder / name).is_file() for name in names.REFERENCES)


def _list_marked_broken(folders: list[Path]) -> None:
    """Name the tasks that their importer has marked as `broken`, in one line for each cause."""
    ids_by_cause = defaultdict(list)
    for folder in folders:
        config = read_config(folder / "task.toml")
        if config.broken:
            ids_by_cause[config.broken].append(config.id or folder.name)
    for cause, ids in ids_by_cause.items():
        shown = ", ".join(ids[:_IDS_SHOWN])
        if len(ids) > _IDS_SHOWN:
            shown += f" and {len(ids) - _IDS_SHOWN} more"
        click.echo(_line(f"Broken: {shown}: {cause}"))


def _by_plugin(format: str, source: Path, dest: Path) -> list[Path]:
    """Import a format through the hook `pytest_codebench_import`, and return the new folders."""
    plugins = pytest.PytestPluginManager()
    plugins.add_hookspecs(hookspecs)
    plugins.load_setuptools_entrypoints("pytest11")
    if Path("conftest.py").is_file():
        plugins.register(_conftest())
    # The plugin writes to a folder of its own, so that it cannot replace anything either.
    with tempfile.TemporaryDirectory() as scratch:
        staging = Path(scratch, "tasks")
        staging.mkdir()
        if not plugins.hook.pytest_codebench_import(format=format, source=source, dest=staging):
            raise CodebenchError(f"the format {format!r} is not one of: {', '.join(FORMATS)}")
        folders = [dest / folder.relative_to(staging) for folder in task_folders(staging)]
        if not folders:
            raise CodebenchError(f"the importer of {format!r} made no task of {source}")
        add_files(read_tree(staging), dest)
    return folders


def _conftest() -> object:
    """The working folder's `conftest.py` as a module. No pytest session is there to load it."""
    spec = spec_from_file_location("conftest", Path("conftest.py").absolute())
    assert spec and spec.loader
    module = module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path.cwd())
        patch.setitem(sys.modules, "conftest", module)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            raise CodebenchError(f"conftest.py cannot be loaded: {error!r}") from None
    return module


def _check(tasks: list[Task], source: Path, workers: int) -> None:
    from pytest_codebench.grading.jobs import Job
    from pytest_codebench.run.engine import Engine

    with Engine(workers=min(workers, len(tasks)), tasks=tasks, private=[source]) as engine:
        jobs = (Job(task, task.reference or "", checks=TEST_CHECKS) for task in tasks)
        futures = [engine.submit(job) for job in jobs]
        results = _suites.with_progress((future.result() for future in futures), len(futures))
    broken = [graded for graded in results if graded.attempt.outcome != "passed"]
    working = [graded for graded in results if graded.attempt.outcome == "passed"]
    split = sum(graded.calibration.isolation == "split" for graded in working)
    click.echo(f"{len(working)} of {len(tasks)} references pass here; {split} of those run split")
    for graded in broken:
        why = graded.attempt.output.get("hidden") or graded.attempt.reason or ""
        click.echo(_line(f"Broken: {graded.attempt.task}: {why}"))
    for graded in working:
        for warning in graded.warnings:
            click.echo(_line(f"Warning: {graded.attempt.task}: {warning}"))


def _line(text: str) -> str:
    return printable(shorten(" ".join(text.split()), _LONGEST_LINE))
