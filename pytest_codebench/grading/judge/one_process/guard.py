"""Guard a check whose tests share their process with the candidate.

There a candidate can replace the test runner, or return an object that equals everything. No list
of such tricks would be complete, so the guard looks for their effects:

- Controls are planted beside the tests (`planting`). An honest program fails each.
- The runner, and the libraries' functions that the tests use, must stay as they were (`integrity`).
- A comparison that an object of the candidate's has decided is tried again with a decoy
  (`comparisons`).

What the reference does too is allowed. The guard lives in the candidate's process, so a program
that is written against this file can still get round it.
"""

import ast
import builtins
import errno
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any

import pytest
from _pytest.assertion import rewrite

from pytest_codebench.bridge.profile import Habits
from pytest_codebench.grading.judge.one_process import planting
from pytest_codebench.grading.judge.one_process.comparisons import ComparisonWatch
from pytest_codebench.grading.judge.one_process.integrity import Integrity, watch_instruments
from pytest_codebench.grading.judge.protocol import Controls, Request

_COPIES_RUN = 6


class OneProcessGuard(ComparisonWatch):
    """Made before the candidate is imported. It changes the process for good."""

    def __init__(self, request: Request, controls: Controls, habits: Habits) -> None:
        super().__init__(set(controls.test_files), habits, learning=request.expected is None)
        self._token = controls.token
        self._roots = tuple(request.program.roots)
        self._top = request.top
        self._is_altered = False
        self._install()
        watch_instruments(controls.relied_on, self._note_erasure)
        self._integrity = Integrity(controls.relied_on)

    def _install(self) -> None:
        rewrite_asserts = rewrite.rewrite_asserts

        def rewrite_and_guard(tree: ast.Module, source: bytes, path: Any, config: Any) -> None:
            is_ours = path in self._files
            if is_ours and not path.endswith("conftest.py"):
                planting.plant(tree, self._token)
            rewrite_asserts(tree, source, path, config)
            if is_ours:
                planting.watch(tree, path.removeprefix(f"{self._top}/"))

        rewrite.rewrite_asserts = rewrite_and_guard  # type: ignore[assignment]
        vars(builtins)[planting.GUARD] = self
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _HelperFinder(self._files, self._top))
        sys.addaudithook(self._hide_tests)

    def _hide_tests(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The tests' source cannot be opened from the candidate's code."""
        if event != "open" or not str(arguments[0]).endswith(".py"):
            return
        if str(arguments[0]) not in self._files:
            return
        frame: Any = sys._getframe(1)
        while frame and frame.f_code.co_filename not in self._files:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            if frame.f_code.co_filename.startswith(self._roots):
                raise PermissionError(errno.EACCES, "Permission denied", arguments[0])
            frame = frame.f_back

    def _note_erasure(self, function: str) -> None:
        file = sys._getframe(2).f_code.co_filename
        if file.startswith(self._roots) and file not in self._files:
            self._object(f"erased:{function}", f"the solution erases a test's record by {function}")

    # What the recorder calls.

    def before_tests(self) -> None:
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file in self._files:
                self._integrity.watch(file.removeprefix(f"{self._top}/"), module)

    def after_test(self) -> None:
        for name in sorted(self._integrity.replaced()):
            self._object(f"replaced:{name}", f"the solution has replaced {name}")

    def choose(
        self, controls: list[pytest.Item], passed: list[pytest.Item]
    ) -> list[tuple[str, pytest.Item]]:
        """The controls to run, each with its kind: one file's plain ones, and some copies."""
        self._is_controlling = True
        plain_mark = f"{self._token}_{planting.PLAIN}_"
        copy_mark = f"_{self._token}_{planting.COPY}"
        plain = [item for item in controls if plain_mark in item.name and passed]
        chosen = [(i.name.partition(plain_mark)[2], i) for i in plain if i.path == passed[0].path]
        originals = {item.nodeid for item in passed}
        copies = [item for item in controls if item.nodeid.replace(copy_mark, "") in originals]
        step = max(1, len(copies) // _COPIES_RUN)
        return chosen + [(planting.COPY, item) for item in copies[::step][:_COPIES_RUN]]

    # What the copies of tests call.

    def altered(self, expected: Any) -> Any:
        wrong = planting.other_than(expected)
        self._is_altered = wrong is not None
        return wrong

    def passed_copy(self, is_literal: bool) -> None:
        if is_literal or self._is_altered:
            why = "the solution passes a copy of a test that expects another value"
            self._object(f"copy:{sys._getframe(1).f_lineno}", why)


class _HelperFinder:
    """Has the comparisons watched in the tests' helper modules, which pytest does not rewrite."""

    def __init__(self, files: set[str], top: str) -> None:
        self._files = files
        self._top = top

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin not in self._files:
            return None
        file = spec.origin.removeprefix(f"{self._top}/")

        class Loader(SourceFileLoader):
            def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
                tree = ast.parse(data, path)
                planting.watch(tree, file)
                return compile(tree, path, "exec", dont_inherit=True)

        spec.loader = Loader(name, spec.origin)
        return spec
