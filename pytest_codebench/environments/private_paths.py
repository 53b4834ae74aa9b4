"""Decide which of the user's paths the sandbox hides, for a run, a command or a `Grader` alike.

The sandbox grants little: the system's folders and the interpreter's. These paths matter where they
lie inside such a folder, as a project in `/usr/src/app` does.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from pytest_codebench.project import find_project
from pytest_codebench.suite.task import Task


def private_paths(
    tasks: Iterable[Task] = (),
    named: Iterable[str | os.PathLike[str] | None] = (),
    start: Path | None = None,
) -> tuple[str, ...]:
    """The value for `Settings.secrets`.

    `named` are the files and folders that the user gave, such as samples, a store and reports.
    The project is looked for from `start`, by default the working folder.
    """
    project = find_project(start or Path.cwd())
    # The store and the reports may be links that lead out of the project.
    paths = [project, project / ".codebench", project / "reports", Path(os.path.expanduser("~"))]
    paths += [Path(task.folder).parent for task in tasks]
    paths += [Path(path) for path in named if path]
    return tuple(sorted({os.path.abspath(path) for path in paths}))
