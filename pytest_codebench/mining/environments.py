"""Guess how a commit is built and tested. Only a run shows which of the guesses is right."""

import datetime
import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from pytest_codebench.environments import interpreters
from pytest_codebench.mining.declarations import FOR_DEVELOPERS, FOR_TESTS, PACKAGING_FILES, Project
from pytest_codebench.mining.history import Change
from pytest_codebench.suite.config import Environment
from pytest_codebench.suite.layouts import is_test_path

_OLDEST_MINOR = 6
# Python 3.N came out in October of this year plus N, from 3.8 on.
_YEAR_OF_MINOR_0 = 2011
# Packages have wheels for a new Python after about this long.
_MATURING = datetime.timedelta(days=180)
# A date of commit is in its author's time zone, and `as_of` is in UTC.
_SLACK = datetime.timedelta(days=1)


def to_try(change: Change, test_files: list[str]) -> Iterator[Environment]:
    """The likeliest first. Each installs more than the one before, or asks less of the project."""
    layout = _Layout(change, test_files)
    first = Environment(
        python=_python(layout.pythons, change.date),
        as_of=change.date + _SLACK,
        folder=layout.folder,
        test=layout.command(),
    )
    declares_tests = layout.install([FOR_TESTS]) != layout.install([])
    purposes = [FOR_TESTS] if declares_tests else [FOR_DEVELOPERS]
    installs = [
        layout.install(purposes),
        layout.install([FOR_TESTS, FOR_DEVELOPERS], all_extras=True),
        layout.install([]),
        layout.install(purposes, builds=False),
    ]
    for install in dict.fromkeys(map(tuple, installs)):
        yield replace(first, install=list(install))
    # A lock file may have held the project at older versions than those of its day.
    yield replace(first, install=installs[0], as_of=change.date - _MATURING)
    # The index may not say when its files were published, or that Python may not be at hand.
    yield replace(first, install=installs[0], python=interpreters.own().release, as_of=None)


class _Layout:
    """The projects of a repository that one commit concerns. There are several in a monorepo."""

    def __init__(self, change: Change, test_files: list[str]) -> None:
        tree = self._tree = change.after
        packaged = [name for name in tree if posixpath.basename(name) in PACKAGING_FILES]
        folders = {posixpath.dirname(name) or "." for name in packaged if not is_test_path(name)}
        self._all = {folder: Project(tree, folder) for folder in sorted(folders)}

        of_tests = {self._around(name) for name in test_files}
        # pytest starts from the project that holds the tests, and reads its settings.
        self.folder = of_tests.pop() if len(of_tests) == 1 else "."
        changed = [name for name in change.code if name.endswith(".py")]
        concerned = dict.fromkeys([self.folder, *map(self._around, [*test_files, *changed])])
        self._projects = [self._all.get(folder) or Project(tree, folder) for folder in concerned]

    def _around(self, name: str) -> str:
        """The folder of the innermost project that holds this file."""
        around = [
            folder
            for folder, project in self._all.items()
            if name.startswith(f"{folder}/") and project.is_installable
        ]
        return max(around, key=len, default=".")

    @property
    def pythons(self) -> SpecifierSet:
        return SpecifierSet(",".join(str(project.pythons) for project in self._projects))

    def command(self) -> str:
        prefix = "" if self.folder == "." else f"{self.folder}/"
        if (
            f"{prefix}tests/runtests.py" in self._tree
            and f"{prefix}django/__init__.py" in self._tree
        ):
            return "tests/runtests.py --parallel=1 {modules}"
        declared = " ".join(self.install([FOR_TESTS, FOR_DEVELOPERS], builds=False))
        settings = b"".join(self._tree.get(prefix + name, b"") for name in _SETTINGS_OF_PYTEST)
        uses_pytest = "pytest-django" in declared or b"DJANGO_SETTINGS_MODULE" in settings
        if f"{prefix}manage.py" in self._tree and not uses_pytest:
            return "manage.py test {modules}"
        return "python -m pytest"

    def install(
        self, purposes: list[re.Pattern[str]], *, all_extras: bool = False, builds: bool = True
    ) -> list[str]:
        """The entries of `install`, with what the projects list for these purposes."""
        entries, requirements = [], []
        for project in self._projects:
            files = [name for each in purposes for name in project.requirements_files(each)]
            if project.is_installable and builds:
                extras = [name for each in purposes for name in project.extras(each)]
                entries.append(self._entry(project, project.extras() if all_extras else extras))
            else:
                requirements += project.dependencies
            if not project.is_installable or not project.dependencies:
                files += project.requirements_files(None)
            entries += [f"-r {posixpath.relpath(name, self.folder)}" for name in files]
            requirements += [each for purpose in purposes for each in project.requirements(purpose)]

        # What a project needs of the same repository must come from there, and not from an index.
        by_name = {
            project.name: project for project in self._all.values() if project.is_installable
        }
        needed = [each for project in self._projects for each in project.dependencies]
        pending = [*requirements, *needed]
        for text in pending:
            requirement = Requirement(text)
            sibling = by_name.get(canonicalize_name(requirement.name))
            if sibling is None:
                continue
            if text in requirements:
                requirements.remove(text)
            entry = self._entry(sibling, sorted(requirement.extras))
            is_new = requirement.extras or sibling not in self._projects
            if builds and is_new and entry not in entries:
                entries.append(entry)
                pending += sibling.dependencies
        return list(dict.fromkeys([*entries, *requirements, "pytest"]))

    def _entry(self, project: Project, extras: list[str]) -> str:
        path = posixpath.relpath(project.folder, self.folder)
        path = path if path.startswith(".") else f"./{path}"
        return f"{path}[{','.join(dict.fromkeys(extras))}]" if extras else path


_SETTINGS_OF_PYTEST = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")


def _python(allowed: SpecifierSet, date: datetime.date) -> str:
    """One that the project allows and that was in use on that date: ours, or one at hand."""
    minors = range(_OLDEST_MINOR, max(date.year, 2020) - _YEAR_OF_MINOR_0 + 2)
    # Any release of a version will do, as for `>=3.6.2`.
    fitting = [n for n in minors if allowed.contains(f"3.{n}.99") or allowed.contains(f"3.{n}")]
    mature = [n for n in fitting if datetime.date(_YEAR_OF_MINOR_0 + n, 10, 1) + _MATURING <= date]
    choices = [f"3.{n}" for n in mature[::-1] or fitting[:1]]
    own = interpreters.own().release
    if own in choices or not choices:
        return own
    return next((each for each in choices if interpreters.installed(each)), choices[0])
