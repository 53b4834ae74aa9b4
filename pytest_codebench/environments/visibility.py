"""Which of the installed packages a task's candidates and tests may see.

A label must not depend on what else is installed, and a package may hold a benchmark's answers.
So a candidate sees NumPy, pytest, the task's `requires` and what the reference imports. Tests see
what they import too.
"""

import ast
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement

from pytest_codebench import syntax
from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.answers.patch.applying import Tree
from pytest_codebench.environments.installed import Installed, listed_folders, top_name
from pytest_codebench.grading.testfiles import is_test_path
from pytest_codebench.sandbox.policy import PACKAGE, Link, Packages, is_below, package_folders
from pytest_codebench.suite.task import Task

# Real programs often end in tests of their own, and our code in the sandbox needs msgspec.
_ALWAYS = ("numpy", "pytest", "msgspec")
_OWN = Link("pytest_codebench", PACKAGE)
# Calls that import the module which their first argument names.
_IMPORTING = {"__import__", "import_module", "importorskip", "patch", "setattr"}
_WORD = re.compile(rb"[A-Za-z_]\w*")


def installed_folders() -> list[str]:
    """Where this interpreter finds packages, and the folders that `.pth` files and PYTHONPATH add.

    They come in the order of import. Those that pytest or a script put on the path are left out.
    """
    sites = package_folders()
    folders = list(sites)
    for site in sites:
        for pth in sorted(Path(site).glob("*.pth")):
            folders += listed_folders(pth)
    stdlib = os.path.realpath(sysconfig.get_path("stdlib"))
    for entry in filter(os.path.isdir, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        # Some editors list the standard library's folders there.
        if not is_below(f"{os.path.realpath(entry)}/", stdlib):
            folders.append(os.path.realpath(entry))
    imported_from = [folder for folder in map(os.path.realpath, sys.path) if folder in folders]
    return list(dict.fromkeys([*imported_from, *folders]))


class Visibility:
    """Chooses among the packages of `libraries` and of this interpreter. A worker keeps it."""

    def __init__(self, libraries: tuple[str, ...]) -> None:
        folders = installed_folders()
        self.installed = Installed([*libraries, *folders])
        projects = [each.project for each in self.installed.distributions.values() if each.project]
        self._folders = tuple(dict.fromkeys([*folders, *projects]))
        self._always = self.installed.links_for(map(Requirement, _ALWAYS), []) | {_OWN}
        self._hypothesis = self.installed.links_for([Requirement("hypothesis")], [])
        provided = {*sys.stdlib_module_names, *map(top_name, self._always), "solution", "reference"}
        self._others = self.installed.top_names - provided

    def of_task(self, task: Task, requires: list[Requirement]) -> Packages:
        """Tests always get Hypothesis, so that tasks with and without an oracle share a cell."""
        program, tests, local = _sources(task)
        names = self._others - local
        modules = _imports(program, names)
        common = self._always | self.installed.links_for(requires, modules)
        modules = _imports(tests, names - {"hypothesis"})
        for_tests = self._hypothesis | self.installed.links_for([], modules)
        return Packages(tuple(sorted(common)), tuple(sorted(for_tests - common)), self._folders)

    def in_one_process(self, packages: Packages, files: Tree, uses_hypothesis: bool) -> Packages:
        """For a candidate that shares the tests' process: no more than this check's files need."""
        sources = [body for name, body in files.items() if name.endswith(".py")]
        needed = self.installed.links_for([], _imports(sources, self._others))
        if uses_hypothesis:
            needed |= self._hypothesis
        kept = tuple(link for link in packages.for_tests if link in needed)
        return replace(packages, for_tests=kept)


def _sources(task: Task) -> tuple[list[bytes], list[bytes], set[str]]:
    """The code of the task's right answer, that of its tests, and the names of its own modules."""
    program, tests = [task.config.prelude.encode()], []
    local = {alias.partition(".")[0] for alias in task.config.aliases}
    for name, body in (task.files | task.support).items():
        if name in ("reference.py", "starter.py"):
            program.append(body)
        elif name.endswith(".py") and not name.startswith(("wrong/", "repo/", "solution.py")):
            tests.append(body)
            local.add(name.lstrip("./").partition("/")[0].removesuffix(".py"))
    if task.is_repository:
        tree, _ = patching.apply(task.under("repo"), task.reference or "")
        # An installed release of the repository may hold the very change that is asked for.
        local.update(patching.packages(tree))
        for name, body in tree.items():
            if name.endswith(".py") and is_test_path(name):
                tests.append(body)
            elif name.endswith(".py"):
                program.append(body)
    return program, tests, local


def _imports(sources: Iterable[bytes], names: Collection[str]) -> set[str]:
    """The dotted names that `sources` import, of those that start with one of `names`."""
    found: set[str] = set()
    for source in sources:
        # Parsing costs as much as grading a small program, and most sources name no package.
        if not any(word.decode() in names for word in set(_WORD.findall(source))):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = syntax.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            continue
        for node in ast.walk(tree):
            found.update(_named_by(node))
    return {module for module in found if module.partition(".")[0] in names}


def _named_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(str(module), aliases, 0):
            yield from (f"{module}.{alias.name}".removesuffix(".*") for alias in aliases)
        case ast.Call(ast.Name(called) | ast.Attribute(_, called), [ast.Constant(str(module)), *_]):
            if called in _IMPORTING:
                yield module
        case ast.Call(
            ast.Attribute(ast.Name("subprocess")), [ast.List([ast.Constant(str(command)), *_]), *_]
        ):
            # A command that has its package's name, as `pip` has.
            yield command
        case ast.Assign([ast.Name("pytest_plugins")], value):
            for item in ast.walk(value):
                if isinstance(item, ast.Constant) and isinstance(item.value, str):
                    yield item.value
