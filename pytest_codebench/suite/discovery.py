"""Find task folders and read them."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite import mistakes, names
from pytest_codebench.suite.cases import CaseFile, RowRules, load_case_file
from pytest_codebench.suite.config import TaskConfig, read_task_toml
from pytest_codebench.suite.files import (
    linked_folders,
    read_file,
    read_tree,
    without_side_files,
    worth_entering,
)
from pytest_codebench.suite.mistakes import Mistake, Warn, ignore
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.repository import Commit, Repository
from pytest_codebench.suite.support import Support
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the core suite inside the package; a checkout holds it beside.
CORE = _PACKAGE / "core" if (_PACKAGE / "core").is_dir() else _PACKAGE.parent / "tasks"
BUNDLED = {"core": CORE, "hard": CORE / "hard"}


def task_folders(root: Path) -> Iterator[Path]:
    """The folders at or below `root` that are tasks. None of them is read."""
    for folder, _ in _walk(root, ignore):
        if is_task(folder):
            yield folder


def holds_tasks(root: Path) -> bool:
    """Whether `root` is meant as a suite, even if every task in it has a misnamed file."""
    for folder, entries in _walk(root, ignore):
        if is_task(folder) or _is_meant_as_task(mistakes.roles(entries)):
            return True
    return False


def load_task(
    folder: str | os.PathLike[str], support: Support | None = None, warn: Warn = ignore
) -> Task:
    """Read one task. Raises `CodebenchError` if the folder is none, or has an error in it."""
    path = Path(os.path.abspath(folder))
    if not os.path.isdir(path):
        raise CodebenchError(f"{folder} is not a task: it needs {names.REQUIRED}")
    if not is_task(path):
        roles = mistakes.roles(os.listdir(path))
        raise CodebenchError(mistakes.why_no_task(Path(folder), roles).message)

    task, found_mistakes = _read_task(path, support or Support())
    mistakes.report(found_mistakes, warn)
    return task


def load_tasks(paths: Iterable[Path], *, bounded: bool = False, warn: Warn = ignore) -> list[Task]:
    """The tasks below `paths`. If `bounded`, each is a whole suite: nothing above it is read."""
    tasks: dict[str, Task] = {}
    found_mistakes: list[Mistake] = []
    for path in paths:
        if bounded and not is_task(path):
            support = Support(suite=Path(os.path.abspath(path)))
        else:
            support = Support()
        folders, near_misses = _survey(path, warn)
        found_mistakes += near_misses
        for folder in folders:
            task, own_mistakes = _read_task(Path(os.path.abspath(folder)), support)
            found_mistakes += own_mistakes
            _add_task(tasks, task)
        logger.debug("loaded %d tasks from %r", len(folders), str(path))

    if not tasks:
        # The warnings are then the reason why there is nothing to run.
        found_mistakes = [mistake._replace(is_error=True) for mistake in found_mistakes]
    # Paths that overlap give the same mistake twice.
    mistakes.report(list(dict.fromkeys(found_mistakes)), warn)
    return list(tasks.values())


def _add_task(tasks: dict[str, Task], task: Task) -> None:
    """Add a task by its id. One folder may be reached twice, but two may not share an id."""
    other = tasks.setdefault(task.id, task)
    if not os.path.samefile(other.folder, task.folder):
        raise CodebenchError(
            f"two tasks have the id {task.id!r}: {other.folder} and {task.folder}; "
            "set `id` in one's task.toml"
        )


def _read_task(path: Path, support: Support) -> tuple[Task, list[Mistake]]:
    config, metadata = read_task_toml(path / "task.toml")
    has_patch = os.path.isfile(path / "reference.patch")
    case_names = {} if has_patch else _case_file_names(path)
    files = without_side_files(read_tree(path, ["repo"] if has_patch else case_names.values()))
    task = Task(
        id=config.id or path.name,
        folder=str(path),
        config=config,
        files=files,
        support=support.of(path, files),
        case_files=_read_case_files(path, case_names, config, names.CHECKER in files),
        metadata=metadata,
    )
    logger.debug("read task %r: %d files, and %d above it", task.id, len(files), len(task.support))
    if not has_patch:
        return task, mistakes.in_task(task)

    task.repository, lost_links = _locate_repository(task)
    return task, mistakes.in_task(task) + lost_links


def _case_file_names(path: Path) -> dict[str, str]:
    """By check, the task's case file. A file of that name that its tests read is their data."""
    present = {check: name for check, name in names.CASE_FILES.items() if (path / name).is_file()}
    if not present or not (path / "test_hidden.py").is_file():
        return present
    sources = b"".join(read_file(path, each.name) for each in path.glob("*.py") if each.is_file())
    if b"cases_" in sources and b".jsonl" in sources:
        return {}
    return present


def _read_case_files(
    path: Path, case_names: dict[str, str], config: TaskConfig, has_checker: bool
) -> dict[str, CaseFile]:
    rules = RowRules(has_checker, config.expected_from_reference)
    return {check: load_case_file(path, name, rules) for check, name in case_names.items()}


def _locate_repository(task: Task) -> tuple[Repository | Commit, list[Mistake]]:
    """The code base in `repo/`, or else the one that `task.toml` names.

    A commit is checked out, unless the task has an environment. The mistakes are the links to
    folders, which a code base leaves out.
    """
    local = Repository.at(Path(task.folder, "repo"), task.files["reference.patch"])
    remote = task.config.repository
    if remote is None or not local.is_empty:
        return local, []
    if remote.path:
        return _shared_repository(task, remote.path)
    # Imported late, since most suites need no git.
    from pytest_codebench.suite.git import FULL_COMMIT_ID, checkout, locate

    if task.config.environment:
        beside_task = os.path.normpath(os.path.join(task.folder, remote.url))
        url = beside_task if remote.url.startswith(".") else remote.url
        is_pinned = FULL_COMMIT_ID.fullmatch(remote.commit)
        return Commit(url, remote.commit if is_pinned else locate(url, remote.commit)[1]), []
    folder, _ = checkout(remote.url, remote.commit)
    return Repository.at(folder), _lost_links(task, folder)


def _shared_repository(task: Task, path: str) -> tuple[Repository, list[Mistake]]:
    """The code base in the folder that `task.toml` names as its `path`."""
    folder = Path(os.path.realpath(os.path.join(task.folder, path)))
    where = f"{task.folder}/task.toml: the repository's `path`, {path!r},"
    if not folder.is_dir():
        raise CodebenchError(f"{where} is not a folder")
    # Models are shown the code base, so a task inside it would give its answer away.
    if inner := next(task_folders(folder), None):
        raise CodebenchError(f"{where} holds the task {inner}, whose answer models would see")
    return Repository.at(folder, task.files["reference.patch"]), _lost_links(task, folder)


def _lost_links(task: Task, repository: Path) -> list[Mistake]:
    return [
        Mistake(f"{task.folder}: in its repository, {mistakes.link_left_out(link)}")
        for link in linked_folders(repository)
    ]


def _survey(root: Path, warn: Warn) -> tuple[list[Path], list[Mistake]]:
    """The task folders below `root`, and why each folder that looks like one is not."""
    folders = []
    roles_in_others = {}
    for folder, entries in _walk(root, warn):
        if is_task(folder):
            folders.append(folder)
        else:
            roles_in_others[folder] = mistakes.roles(entries)

    parents = {folder.parent for folder in folders}
    above_tasks = set(parents)
    for parent in parents:
        above_tasks.update(parent.parents)

    near_misses = []
    for folder, roles in roles_in_others.items():
        if folder in above_tasks:
            continue
        # Beside other tasks, one of the two required files is sign enough of an unfinished one.
        is_unfinished = folder.parent in parents and _has_required_file(roles)
        if is_unfinished or _is_meant_as_task(roles):
            near_misses.append(mistakes.why_no_task(folder, roles))
    return folders, near_misses


def _is_meant_as_task(roles: dict[str, str]) -> bool:
    """Whether a folder has too many of a task's files for that to be chance.

    Any project may have a `spec.md` alone, or a `reference.py` and a `starter.py`. So it takes a
    required file and one more, or three of the others.
    """
    if _has_required_file(roles):
        return len(roles) >= 2
    return len(roles) >= 3


def _has_required_file(roles: dict[str, str]) -> bool:
    return any(role in roles for role in (names.SPEC, *names.HIDDEN))


def _walk(root: Path, warn: Warn) -> Iterator[tuple[Path, list[str]]]:
    """Each folder that could be a task, with the names of its files. A task is not entered."""

    def warn_of_unreadable(error: OSError) -> None:
        warn(f"{error.filename} is left out: {error.strerror}")

    seen = set()
    for folder, children, files in os.walk(root, onerror=warn_of_unreadable, followlinks=True):
        # Links may lead to one folder twice, or in a circle.
        real = os.path.realpath(folder)
        if real in seen:
            children.clear()
            continue
        seen.add(real)

        yield Path(folder), files
        if is_task(folder):
            children.clear()
        else:
            children[:] = sorted(c for c in children if _is_searched(os.path.join(folder, c)))


def _is_searched(folder: str) -> bool:
    return worth_entering(folder) and not names.is_separate(folder)
