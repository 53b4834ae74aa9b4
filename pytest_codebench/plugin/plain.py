"""With no model named, a task's tests are ordinary items, run in this process on its reference."""

import logging
import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.judge.awaiting import run_if_async
from pytest_codebench.plugin import time_limits
from pytest_codebench.plugin.plain_cases import CaseFileCollector, CaseItem
from pytest_codebench.private_interfaces import require
from pytest_codebench.suite.config import read_config
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import write_tree
from pytest_codebench.text import printable

logger = logging.getLogger(__name__)

# A task's tests import its reference under both names.
_REFERENCE_NAMES = ("solution", "reference")


class _TaskScope:
    """What one task's tests import, where they run, and their limits.

    Every task has a `solution`, and many have helpers of the same name, but all share pytest's
    process. So a task's modules are in `sys.modules` only inside a `with` block of its scope. The
    scope is then also the import finder that gives the reference.
    """

    def __init__(self, folder: Path, warn: Warn) -> None:
        task = load_task(folder, warn=warn)
        self.task = task
        self.limits = task.config.limits
        # For a repository task, a temporary copy of the code base with the reference applied.
        self.checkout: tempfile.TemporaryDirectory[str] | None = None
        self._search_path = _search_path(task, folder)
        self._own_names = _module_names(task)
        # Outside the block these are the task's modules. Inside, those that they displace.
        self._set_aside: dict[str, ModuleType] = {}

        # From its text: cached bytecode would miss an edit of the same length in the same second.
        code = task.text("reference.py")
        self._loader = None if code is None else TextLoader(code, str(folder / "reference.py"))

        reference = kind_of(task).lay_down(task.reference or "")
        if reference.tree is not None:
            self.checkout = tempfile.TemporaryDirectory(prefix="codebench-")
            root = self.checkout.name
            logger.debug("writing the patched repository of %r to %s", task.id, root)
            write_tree(root, reference.tree.overlaid(task.under("overlay")))
            sources = [os.path.join(root, name) for name in reference.source_folders]
            self._search_path = sources + self._search_path
            self._own_names |= {*reference.packages, "tests"}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if self._loader is None or name not in _REFERENCE_NAMES:
            return None
        return self._loader.spec(name)

    def __enter__(self) -> None:
        self._swap_modules()
        sys.path[:0] = self._search_path
        sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        sys.meta_path.remove(self)
        for folder in set(self._search_path) & set(sys.path):
            sys.path.remove(folder)
        self._swap_modules()

    def _swap_modules(self) -> None:
        """Exchange the loaded modules that have the task's names with those that were set aside."""
        outgoing = {}
        for name in list(sys.modules):
            top_level, _, _ = name.partition(".")
            if top_level in self._own_names:
                outgoing[name] = sys.modules.pop(name)
        sys.modules.update(self._set_aside)
        self._set_aside = outgoing

    def close(self) -> None:
        if self.checkout:
            self.checkout.cleanup()


def _search_path(task: Task, folder: Path) -> list[str]:
    """The task's folder, and those above it as far up as its helper modules lie."""
    levels_up = task.support_depth
    return [str(path) for path in (folder, *folder.parents[:levels_up])]


def _module_names(task: Task) -> set[str]:
    """The top-level names under which the task's Python files and its helpers are imported."""
    names = set(_REFERENCE_NAMES)
    for path in (*task.files, *task.support):
        if path.endswith(".py"):
            first_part, _, _ = path.replace("../", "").partition("/")
            names.add(first_part.removesuffix(".py"))
    # pytest imports these itself.
    names.discard("conftest")
    return names


@contextmanager
def _hypothesis_as_in_a_judge(path: Path) -> Iterator[None]:
    """Turn off Hypothesis's deadline and health checks, as grading does, if the file uses it.

    A property takes the settings of the moment at which it is defined. That may be while its file
    is imported or while a test runs, so both need this.
    """
    if path.suffix != ".py" or b"hypothesis" not in path.read_bytes():
        yield
        return
    from hypothesis import HealthCheck, settings

    before = settings.get_current_profile_name()
    lenient = settings(deadline=None, suppress_health_check=list(HealthCheck))
    settings.register_profile("codebench", lenient)
    settings.load_profile("codebench")
    try:
        yield
    finally:
        settings.load_profile(before)


class TaskModule(pytest.Module):
    """One of a task's test files, as pytest collects it when no model is named."""

    plain: "Plain"

    def _getobj(self) -> ModuleType:
        """Import the file within its task's scope. pytest calls this in place of its own import."""
        scope = self.plain.scope(self.path.parent)
        spec = self._spec()
        assert spec.loader
        module = util.module_from_spec(spec)
        sys.modules[spec.name] = module
        time_limit = time_limits.hold_import(self, scope.limits)
        with scope, _hypothesis_as_in_a_judge(self.path), time_limit:
            spec.loader.exec_module(module)

        # As the module's own, so that they hide no fixture of the project's other tests.
        vars(module).update(_solution_fixture=_solution, _reference_fixture=_reference)
        return module

    def _spec(self) -> ModuleSpec:
        # Every task has a `test_hidden.py`, so the file's own name would clash.
        name = f"{self.path.stem}_{len(sys.modules)}_{id(self):x}"
        # pytest's loader rewrites assertions. Under `--assert=plain` there is none.
        hook = self.config.pluginmanager.rewrite_hook
        loader: Any = hook if hasattr(hook, "exec_module") else None
        spec = util.spec_from_file_location(name, self.path, loader=loader)
        assert spec
        return spec


@pytest.fixture(name="solution", scope="session")
def _solution() -> ModuleType:
    return import_module("solution")


@pytest.fixture(name="reference", scope="session")
def _reference() -> ModuleType:
    return import_module("reference")


def _is_of_a_task(item: pytest.Item) -> bool:
    return isinstance(item, CaseItem) or item.getparent(TaskModule) is not None


def _node_id(path: Path, parent: pytest.Collector) -> str | None:
    """None leaves it to pytest, which outside the root folder would give tasks' files one id."""
    if path.is_relative_to(parent.config.rootpath):
        return None
    return os.path.relpath(path, parent.config.rootpath)


class Plain:
    """The pytest hooks that run each of a task's tests within the task's scope.

    It is registered once a task has been found, and leaves the project's other tests alone.
    """

    def __init__(self) -> None:
        self._scopes: dict[Path, _TaskScope] = {}
        self._warnings: list[str] = []

    def module(self, path: Path, parent: pytest.Collector) -> pytest.File:
        """The collector of a task's test file."""
        # A fault in `task.toml` is reported when the file is collected.
        with suppress(CodebenchError):
            if read_config(path.with_name("task.toml")).environment:
                return self.in_environment(path, parent)
        require("pytest", pytest.Module, "_getobj")
        require("pytest", parent.config.pluginmanager, "rewrite_hook")
        module = TaskModule.from_parent(parent, path=path, nodeid=_node_id(path, parent))
        module.plain = self
        return module

    def case_file(self, path: Path, parent: pytest.Collector) -> pytest.File:
        """The collector of a task's case file."""
        file = CaseFileCollector.from_parent(parent, path=path, nodeid=_node_id(path, parent))
        file.load_task = lambda: self.scope(path.parent).task
        return file

    def in_environment(self, path: Path, parent: pytest.Collector) -> pytest.File:
        """The collector of a test file of a task that has its own environment."""
        # Imported late, since only these tasks need the sandbox.
        from pytest_codebench.plugin.plain_environments import EnvironmentFile

        file = EnvironmentFile.from_parent(parent, path=path, nodeid=_node_id(path, parent))
        file.warn_at_end = self._warnings.append
        return file

    def scope(self, folder: Path) -> _TaskScope:
        """The scope of the task in this folder, which is loaded on first use.

        A fault in the task, such as a bad row, is a collection error.
        """
        if folder not in self._scopes:
            try:
                self._scopes[folder] = _TaskScope(folder, self._warnings.append)
            except (CodebenchError, PatchFailed) as error:
                raise pytest.Collector.CollectError(printable(str(error))) from None
        return self._scopes[folder]

    # Last, so as to see the `timeout` markers that a `conftest.py` adds.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            if _is_of_a_task(item):
                time_limits.hold_test(item, self.scope(item.path.parent).limits)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not _is_of_a_task(item):
            return (yield)
        scope = self.scope(item.path.parent)
        with scope, _hypothesis_as_in_a_judge(item.path), pytest.MonkeyPatch.context() as patch:
            if scope.checkout:
                patch.chdir(scope.checkout.name)
            return (yield)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if not pyfuncitem.getparent(TaskModule):
            return None
        return run_if_async(pyfuncitem)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for warning in dict.fromkeys(self._warnings):
            terminalreporter.line(f"warning: {printable(warning)}", yellow=True)

    def pytest_unconfigure(self) -> None:
        for scope in self._scopes.values():
            scope.close()
