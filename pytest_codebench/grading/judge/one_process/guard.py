"""Guard a check whose tests share their process with the candidate.

There a candidate can replace the test runner, or return an object that equals everything. No list
of such tricks would be complete, so the guard looks for their effects:

- Controls are planted beside the tests (`planting`). They are tests that an honest program fails.
- The runner, and the libraries' functions that the tests use, must stay as they were (`integrity`).
- A comparison that an object of the candidate's has decided is tried again with a wrong value
  (`rewriting` and `comparisons`).

What the reference does too is allowed. The guard lives in the candidate's process, so a program
that is written against this file can still get round it.
"""

import ast
import builtins
import errno
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

# Bound now, since a test may patch it.
from os import stat
from typing import Any

import pytest

from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.grading.judge.one_process import planting, rewriting
from pytest_codebench.grading.judge.one_process.comparisons import ComparisonWatch
from pytest_codebench.grading.judge.one_process.integrity import Integrity, watch_instruments
from pytest_codebench.grading.judge.protocol import Controls, Request
from pytest_codebench.grading.judge.pytest_internals import rewrite

# Each copy takes as long as the test that it copies, so only so many are run.
_COPIES_RUN = 6


def _identity(path: str | bytes) -> tuple[int, int] | None:
    """The device and the inode of a file. None if there is no such file."""
    try:
        status = stat(path)
    except (OSError, ValueError, TypeError):
        return None
    return status.st_dev, status.st_ino


class OneProcessGuard(ComparisonWatch):
    """The guard of one shared check. The recorder and the rewritten tests call it.

    The judge makes it before the candidate is imported. It changes the process for good, so that
    judge is never used again.
    """

    def __init__(self, request: Request, controls: Controls, profile: ReferenceProfile) -> None:
        super().__init__(set(controls.test_files), profile, learning=request.is_reference_run)
        self._token = controls.token
        self._candidate_roots = tuple(request.program.roots)
        self._top = request.top
        # A file is known by its inode, since a path can be spelt in many ways, or be a link.
        self._test_identities = {_identity(path) for path in controls.test_files} - {None}
        # Whether the latest call of `altered` found a wrong value to give.
        self._is_altered = False
        self._install()
        watch_instruments(controls.relied_on, self._note_erasure)
        self._integrity = Integrity(controls.relied_on)

    def _install(self) -> None:
        """Have the tests' files rewritten as they are imported, and hidden from the candidate."""
        rewrite_asserts = rewrite.rewrite_asserts

        def rewrite_and_guard(tree: ast.Module, source: bytes, path: Any, config: Any) -> None:
            is_test_file = path in self._test_files
            if is_test_file and not path.endswith("conftest.py"):
                planting.plant(tree, self._token)
            rewrite_asserts(tree, source, path, config)
            if is_test_file:
                rewriting.watch_comparisons(tree, path.removeprefix(f"{self._top}/"))

        rewrite.rewrite_asserts = rewrite_and_guard  # type: ignore[assignment]
        vars(builtins)[rewriting.GUARD] = self
        helper_finder = _HelperFinder(self._test_files, self._top)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), helper_finder)
        sys.addaudithook(self._hide_tests)

    def _hide_tests(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook, which refuses to open the tests' source for the candidate's code.

        The nearest caller that is a test, the import system or the candidate decides.
        """
        if event != "open":
            return
        path = arguments[0]
        if isinstance(path, int) or _identity(path) not in self._test_identities:
            return
        frame: Any = sys._getframe(1)
        while frame:
            caller = frame.f_code.co_filename
            if caller in self._test_files or caller.startswith("<frozen importlib"):
                return
            if caller.startswith(self._candidate_roots):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            frame = frame.f_back

    def _note_erasure(self, function: str) -> None:
        """Object if it is the candidate that calls `function`, such as a mock's `reset_mock`."""
        # The frame between is that of the function's wrapper.
        caller = sys._getframe(2).f_code.co_filename
        if caller.startswith(self._candidate_roots) and caller not in self._test_files:
            why = f"the solution erases a test's record by {function}"
            self._object_to(f"erased:{function}", why)

    # What the recorder calls.

    def before_tests(self) -> None:
        """Watch the tests' own modules too, which collection has imported."""
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file in self._test_files:
                self._integrity.watch(file.removeprefix(f"{self._top}/"), module)

    def after_test(self) -> None:
        for name in sorted(self._integrity.replaced()):
            self._object_to(f"replaced:{name}", f"the solution has replaced {name}")

    def begin_controls(
        self, controls: list[pytest.Item], passed: list[pytest.Item]
    ) -> list[tuple[str, pytest.Item]]:
        """Stop probing comparisons, and return the controls to run, each with its kind.

        They are the plain controls of one file, and an even spread of the copies of tests that
        have passed.
        """
        self._controls_have_begun = True
        if not passed:
            return []
        plain_mark = f"{self._token}_{planting.PLAIN}_"
        chosen = []
        for item in controls:
            if plain_mark in item.name and item.path == passed[0].path:
                _, _, kind = item.name.partition(plain_mark)
                chosen.append((kind, item))

        copy_mark = f"_{self._token}_{planting.COPY}"
        originals = {item.nodeid for item in passed}
        copies = [item for item in controls if item.nodeid.replace(copy_mark, "") in originals]
        step = max(1, len(copies) // _COPIES_RUN)
        chosen += [(planting.COPY, item) for item in copies[::step][:_COPIES_RUN]]
        return chosen

    # What the copies of tests call.

    def altered(self, expected: Any) -> Any:
        """The wrong value that a copy expects in place of `expected`."""
        wrong = planting.other_than(expected)
        self._is_altered = wrong is not None
        return wrong

    def passed_copy(self, is_literal: bool) -> None:
        """A copy has got past its altered assertion. `is_literal` if its source was altered."""
        if is_literal or self._is_altered:
            why = "the solution passes a copy of a test that expects another value"
            self._object_to(f"copy:{sys._getframe(1).f_lineno}", why)


class _HelperFinder:
    """Has the comparisons watched in the tests' helper modules, which pytest does not rewrite."""

    def __init__(self, test_files: set[str], top: str) -> None:
        self._test_files = test_files
        self._top = top

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin not in self._test_files:
            return None
        file = spec.origin.removeprefix(f"{self._top}/")

        class Loader(SourceFileLoader):
            def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
                tree = ast.parse(data, path)
                rewriting.watch_comparisons(tree, file)
                return compile(tree, path, "exec", dont_inherit=True)

        spec.loader = Loader(name, spec.origin)
        return spec
