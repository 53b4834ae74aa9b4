"""With no model named, a task's tests are ordinary items, run in this process on its reference."""

import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.judge.awaiting import run_if_async
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.text import printable


class _Imports:
    """One task's modules. Every task has a `solution`, so they take turns in `sys.modules`."""

    def __init__(self, folder: Path, warn: Warn) -> None:
        task = load_task(folder, warn=warn)
        self.working_folder: str | None = None
        # From its text: cached bytecode would miss an edit of the same length in the same second.
        code = task.text("reference.py")
        self._reference = None if code is None else TextLoader(code, str(folder / "reference.py"))
        depth = max((name.count("../") for name in task.support), default=0)
        self._path = [str(folder), *map(str, folder.parents[:depth])]
        files = [name.replace("../", "") for name in (*task.files, *task.support)]
        tops = {
            name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")
        }
        self._names = {"solution", "reference", *tops} - {"conftest"}
        if task.is_repository:
            tree = patching.apply(task.under("repo"), task.reference or "").tree
            self._copy = tempfile.TemporaryDirectory(prefix="codebench-")
            self.working_folder = self._copy.name
            patching.write_tree(self._copy.name, tree | task.under("overlay"))
            self._path[:0] = [
                os.path.join(self._copy.name, f) for f in patching.source_folders(tree)
            ]
            self._names |= {*patching.packages(tree), "tests"}
        self._other: dict[str, ModuleType] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name in ("solution", "reference")
        return self._reference.spec(name) if is_ours and self._reference else None

    def _swap(self) -> None:
        names = [name for name in sys.modules if name.partition(".")[0] in self._names]
        self._other, incoming = {name: sys.modules.pop(name) for name in names}, self._other
        sys.modules.update(incoming)

    def __enter__(self) -> None:
        self._swap()
        sys.path[:0] = self._path
        sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        sys.meta_path.remove(self)
        for folder in set(self._path) & set(sys.path):
            sys.path.remove(folder)
        self._swap()

    def close(self) -> None:
        if self.working_folder:
            self._copy.cleanup()


@contextmanager
def _hypothesis_as_in_a_judge(path: Path) -> Iterator[None]:
    """A property takes the settings of the moment at which it is defined."""
    if b"hypothesis" not in path.read_bytes():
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
    plain: "Plain"

    def _getobj(self) -> ModuleType:
        try:
            imports = self.plain.imports(self.path.parent)
        except (CodebenchError, patching.PatchFailed) as error:
            raise self.CollectError(printable(str(error))) from None
        hook = self.config.pluginmanager.rewrite_hook
        name = f"{self.path.stem}_{len(sys.modules)}_{id(self):x}"
        loader: Any = hook if hasattr(hook, "exec_module") else None
        spec = util.spec_from_file_location(name, self.path, loader=loader)
        assert spec and spec.loader
        module = sys.modules[name] = util.module_from_spec(spec)
        with imports, _hypothesis_as_in_a_judge(self.path):
            spec.loader.exec_module(module)
        # As the module's own, so that they hide no fixture of the project's other tests.
        vars(module).update(_solution_fixture=_solution, _reference_fixture=_reference)
        return module


@pytest.fixture(name="solution", scope="session")
def _solution() -> ModuleType:
    return import_module("solution")


@pytest.fixture(name="reference", scope="session")
def _reference() -> ModuleType:
    return import_module("reference")


class Plain:
    """Registered once a task has been found."""

    def __init__(self) -> None:
        self._imports: dict[Path, _Imports] = {}
        self._warnings: list[str] = []

    def module(self, path: Path, parent: pytest.Collector) -> pytest.Module:
        # Outside the root folder, pytest would give every task's file the same id.
        inside = path.is_relative_to(parent.config.rootpath)
        nodeid = None if inside else os.path.relpath(path, parent.config.rootpath)
        module = TaskModule.from_parent(parent, path=path, nodeid=nodeid)
        module.plain = self
        return module

    def imports(self, folder: Path) -> _Imports:
        if folder not in self._imports:
            self._imports[folder] = _Imports(folder, self._warnings.append)
        return self._imports[folder]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if not item.getparent(TaskModule):
            return (yield)
        imports = self.imports(item.path.parent)
        with imports, _hypothesis_as_in_a_judge(item.path), pytest.MonkeyPatch.context() as patch:
            if imports.working_folder:
                patch.chdir(imports.working_folder)
            return (yield)

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        return run_if_async(pyfuncitem) if pyfuncitem.getparent(TaskModule) else None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for warning in dict.fromkeys(self._warnings):
            terminalreporter.line(f"warning: {printable(warning)}", yellow=True)

    def pytest_unconfigure(self) -> None:
        for imports in self._imports.values():
            imports.close()
