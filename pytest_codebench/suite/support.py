"""Find the files above a task that its tests use: `conftest.py`, helper modules and their data.

Only these reach the judge, so they are all that a grade can depend on, and a task gets the same
ones however it was selected.
"""

import os
import re
from functools import cache
from pathlib import Path

from pytest_codebench.decoding import decode_leniently, plain_line_ends
from pytest_codebench.suite.files import read_tree, worth_entering
from pytest_codebench.suite.names import is_task

_PROJECT_MARKS = {"pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini", ".git"}
# The judge provides the modules itself, and a project's settings must not reach it.
_NEVER_SUPPORT = {"solution", "reference", "pytest_codebench", *_PROJECT_MARKS}

_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+([\w., \t]+)", re.MULTILINE)
# Signs that a module reaches files or modules through strings, and the parts of such a string.
_USES_STRINGS = re.compile(r"__file__|import_module|pytest_plugins")
_QUOTED_NAME = re.compile(r"""(?<=["'/])([\w.-]+)(?=["'/])""")
_OTHER_TESTS = re.compile(r"(^|/)(test_[^/]*|conftest)\.py$")
_FIXTURE = re.compile(rb"@(?:pytest\.)?fixture\b.*?\bdef\s+(\w+)", re.DOTALL)


class Support:
    """Finds support files for `discovery`. One serves many tasks, and lists each folder once.

    The search goes up from the task as far as `suite`. Without one, it goes as far as the root of
    the project that the task lies in: the working folder, or one with a `pyproject.toml` or such.
    """

    def __init__(self, suite: Path | None = None) -> None:
        self._suite = suite
        self._entries = cache(_entries)

    def of(self, task: Path, files: dict[str, bytes]) -> dict[str, bytes]:
        """The support of the task with these `files`, by path from its folder: `../helper.py`."""
        sources = [body for name, body in files.items() if name.endswith(".py") and "/" not in name]
        found: dict[str, bytes] = {}
        for depth, folder in enumerate(task.parents, 1):
            is_project_root = self._suite is None and self._is_project_root(folder)
            for name, content in self._used_in(folder, sources, is_project_root).items():
                found["../" * depth + name] = content
                # A helper may itself use what lies further up.
                if name.endswith(".py"):
                    sources.append(content)
            if is_project_root or folder == self._suite:
                break
        return found

    def _is_project_root(self, folder: Path) -> bool:
        return folder == Path.cwd() or not _PROJECT_MARKS.isdisjoint(self._entries(folder))

    def _used_in(
        self, folder: Path, sources: list[bytes], is_project_root: bool
    ) -> dict[str, bytes]:
        """The files of one folder that `sources` use, directly or through each other."""
        entries = self._entries(folder)
        if not entries:
            return {}
        wanted: set[str] = set()
        for source in sources:
            wanted |= names_used(source)
        # A project's own `conftest.py` is written for its other tests, and may import anything.
        if "conftest" in entries:
            if not is_project_root or _has_wanted_fixture(entries["conftest"], sources):
                wanted.add("conftest")

        found: dict[str, bytes] = {}
        unread = entries.keys() - _NEVER_SUPPORT
        while names := wanted & unread:
            unread -= names
            for name, content in _read(folder, [entries[name] for name in names]).items():
                found[name] = content
                if name.endswith(".py"):
                    wanted |= names_used(content)
        return found


def names_used(source: bytes) -> set[str]:
    """The words of a module's imports, and the names of the files that it may open beside itself.

    The source is searched and not parsed, which is faster and errs towards too many names.
    """
    text = plain_line_ends(decode_leniently(source))
    names = set()
    for line in _IMPORT.findall(text):
        names.update(re.findall(r"\w+", line))
    if _USES_STRINGS.search(text):
        names.update(_QUOTED_NAME.findall(text))
    return names


def _entries(folder: Path) -> dict[str, Path]:
    """What a test could name in `folder`: a module by its stem, anything else by its name."""
    try:
        paths = [path for path in sorted(folder.iterdir()) if not is_task(path)]
    except OSError:
        return {}
    return {path.name.removesuffix(".py"): path for path in paths}


def _has_wanted_fixture(conftest: Path, sources: list[bytes]) -> bool:
    """Whether a source names one of the file's fixtures, as a parameter or in a string."""
    for fixture in _FIXTURE.findall(conftest.read_bytes()):
        request = re.compile(rb"""[(,"']\s*%b\s*[,):"']""" % fixture)
        if any(request.search(source) for source in sources):
            return True
    return False


def _read(folder: Path, paths: list[Path]) -> dict[str, bytes]:
    """The files at and below these entries of `folder`, without the tests that those hold."""
    files = {}
    for path in paths:
        if path.is_file():
            files[path.name] = path.read_bytes()
        elif _is_support_folder(folder, path):
            for name, content in read_tree(path).items():
                if not _OTHER_TESTS.search(name):
                    files[f"{path.name}/{name}"] = content
    return files


def _is_support_folder(folder: Path, path: Path) -> bool:
    """Whether an entry of `folder` that a test seems to name is a package or a folder of data."""
    # A test that names `/usr` or `/tmp` does not want a copy of it.
    is_system_folder = folder == folder.parent
    if is_system_folder or not path.is_dir() or not worth_entering(str(path)):
        return False
    # A category of tasks may have a module's name, such as `collections`.
    return not any(is_task(below) for below, _, _ in os.walk(path))
