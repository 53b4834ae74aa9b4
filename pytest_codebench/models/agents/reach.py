"""Which files an agent may read, and which it must never."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from pytest_codebench.models.agents.command import search_path
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.discovery import CORE
from pytest_codebench.suite.task import Task


def hidden_paths(tasks: list[Task], project: Path, store: Path) -> list[str]:
    """The tasks, and where copies of their files lie: git's history, reports and caches."""
    folders = {Path(task.folder) for task in tasks}
    histories = {parent / ".git" for folder in folders for parent in folder.parents}
    support = {Path(task.folder, name) for task in tasks for name in task.support}
    others = {CORE, store, cache_folder(), project / "reports", project / ".git"}
    # A task's file may be a link to somewhere else.
    files = (Path(task.folder, name) for task in tasks for name in task.files if "/" not in name)
    paths = folders | histories | support | others | {file for file in files if file.is_symlink()}
    return sorted({os.path.realpath(path) for path in paths if path.exists()})


def installations(files: list[str]) -> list[str]:
    """The files, and what the programs among them need to run: their environments."""
    found: set[str] = set()
    pending = [sys.executable, *files]
    while pending:
        path = pending.pop()
        if path not in found and os.path.exists(path):
            found.add(path)
            pending += _needs(Path(path))
    return sorted(found)


def _needs(path: Path) -> Iterator[str]:
    if not path.is_file():
        return
    if path.name == "pyvenv.cfg":
        homes = re.findall(r"(?m)^home *= *(.+)", path.read_text(errors="replace"))
        yield from (f"{home.strip()}/python3" for home in homes)
    yield os.path.realpath(path)
    if "node_modules" in path.parts:
        yield str(Path(*path.parts[: path.parts.index("node_modules") + 1]))
    if path.parent.name == "bin":
        yield from (str(path.parents[1] / name) for name in ("bin", "lib", "lib64", "pyvenv.cfg"))
    with path.open("rb") as file:
        head = os.fsdecode(file.read(1024))
    # The second form is what pip writes where the interpreter's path is long.
    if script := re.match(
        r"#!.*\n'''exec' [\"']?([^\"'\s]+)|#! *(?:\S*/env +(?:-S +)?)?(\S+)", head
    ):
        yield shutil.which(script[1] or script[2], path=search_path()) or ""
