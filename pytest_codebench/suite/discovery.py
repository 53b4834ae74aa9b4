"""Find task folders and read them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.config import read_config
from pytest_codebench.suite.files import is_task, read_tree, worth_entering
from pytest_codebench.suite.repository import with_repository
from pytest_codebench.suite.support import Support
from pytest_codebench.suite.task import Task

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the core suite inside the package; a checkout holds it beside.
CORE = _PACKAGE / "core" if (_PACKAGE / "core").is_dir() else _PACKAGE.parent / "tasks"


def task_folders(root: Path) -> Iterator[Path]:
    seen = set()
    for folder, children, _ in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            children.clear()
        elif is_task(folder):
            children.clear()
            yield Path(folder)
        else:
            children[:] = sorted(c for c in children if worth_entering(os.path.join(folder, c)))
        seen.add(real)


def load_task(folder: str | os.PathLike[str], support: Support | None = None) -> Task:
    path = Path(os.path.abspath(folder))
    if not is_task(path):
        raise CodebenchError(f"{folder} is not a task: it needs spec.md and test_hidden.py")
    config = read_config(path / "task.toml")
    files = read_tree(path)
    shared = (support or Support()).of(path, files)
    return with_repository(Task(config.id or path.name, str(path), config, files, shared))


def load_tasks(paths: Iterable[Path], *, bounded: bool = False) -> list[Task]:
    """The tasks below `paths`. If `bounded`, each is a whole suite: nothing above it is read."""
    tasks: dict[str, Task] = {}
    for path in paths:
        support = Support(Path(os.path.abspath(path)) if bounded and not is_task(path) else None)
        for folder in task_folders(path):
            task = load_task(folder, support)
            other = tasks.setdefault(task.id, task)
            if not os.path.samefile(other.folder, task.folder):
                raise CodebenchError(
                    f"two tasks have the id {task.id!r}: {other.folder} and {task.folder}; "
                    "set `id` in one's task.toml"
                )
    return list(tasks.values())
