"""Decide which of the user's paths are hidden from candidates, and which from agents.

Neither may read a reference, a hidden test or an earlier answer. They differ in how much else can
be taken from them. A candidate needs nothing of the user's, so whole folders are hidden. An agent's
own program may lie in the project or the home folder, so there only the files that matter are.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from pytest_codebench.project import find_project
from pytest_codebench.store import STORE_FOLDER
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.discovery import CORE
from pytest_codebench.suite.task import Task

# Environment variables that a package's build script, or a worker, must not see. Git's settings
# come in variables such as GIT_CONFIG_KEY_0, which hold a setting's name.
SECRET_NAME = re.compile(r"(?<!^GIT_CONFIG_)KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


def hidden_from_candidates(
    tasks: Iterable[Task] = (),
    named: Iterable[str | os.PathLike[str] | None] = (),
    project: str | os.PathLike[str] | None = None,
) -> tuple[str, ...]:
    """The value for `Settings.secrets`.

    The sandbox grants little: the system's folders and the interpreter's. These paths matter where
    they lie inside such a folder, as a project in `/usr/src/app` does.

    `named` are the files and folders that the user gave, such as samples, a store and reports.
    Unless it is given, the project is looked for from the working folder.
    """
    root = find_project(Path(project or Path.cwd()))
    paths = [root, Path(os.path.expanduser("~")), *_results_of_runs(root, named)]
    paths += [Path(task.folder).parent for task in tasks]
    return tuple(sorted({os.path.abspath(path) for path in paths}))


def hidden_from_agents(tasks: Iterable[Task], project: Path, store: Path) -> list[str]:
    """The real paths that an agent may not read, even inside a folder that it is granted."""
    # The core suite and the cache hold tasks, and git's history holds copies of their files.
    paths = {CORE, cache_folder(), project / ".git", *_results_of_runs(project, [store])}
    for task in tasks:
        paths.update(_places_of(task))
    return sorted({os.path.realpath(path) for path in paths if path.exists()})


def _results_of_runs(project: Path, named: Iterable[str | os.PathLike[str] | None]) -> list[Path]:
    """Where answers and the output of tests are kept. Each may be a link out of the project."""
    return [project / STORE_FOLDER, project / "reports", *(Path(path) for path in named if path)]


def _places_of(task: Task) -> list[Path]:
    """A task's folder, and wherever else its files or copies of them may lie."""
    folder = Path(task.folder)
    places = [folder]
    places += [parent / ".git" for parent in folder.parents]
    places += [folder / name for name in task.support]
    # A file such as `reference.py` may be a link to somewhere else.
    for name in (*task.files, *map(task.file_of, task.case_files)):
        if "/" not in name and (folder / name).is_symlink():
            places.append(folder / name)
    return places
