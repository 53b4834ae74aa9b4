"""Report the results of SymPy's own runner, `bin/test`, which must be given `--no-subprocess`."""

import os
import sys
import traceback
from importlib.machinery import PathFinder

from .reporter import Reporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_RUNNERS = ("sympy.testing.runtests", "sympy.utilities.runtests")
# By the method of `PyTestReporter` that announces it.
_OUTCOMES = {
    "test_pass": "passed",
    "test_xpass": "passed",
    "test_xfail": "xfailed",
    "test_skip": "skipped",
    "test_fail": "failed",
    "test_exception": "failed",
    "doctest_fail": "failed",
}


def install(reporter: Reporter) -> None:
    """Wait for the runner's import. The script sets things up that SymPy reads as it loads."""
    sys.meta_path.insert(0, _Finder(reporter))


class _Finder:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def find_spec(self, name: str, path: "Any", target: "Any" = None) -> "Any":
        spec: Any = PathFinder.find_spec(name, path) if name in _RUNNERS else None
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_listen(module: "Any") -> None:
            execute(module)
            kind = vars(module).get("PyTestReporter")
            # The older of the two modules only hands on the newer one's names.
            if kind is not None and kind.__module__ == name:
                _listen(kind, self._reporter)
                self._reporter.integrity.watch_module(name)

        spec.loader.exec_module = execute_and_listen
        return spec


def _listen(kind: "Any", reporter: Reporter) -> None:
    current = {"file": "", "test": ""}

    def precede(name: str, ours: "Callable[..., None]") -> None:
        theirs = getattr(kind, name)

        def both(self: object, *arguments: object, **options: object) -> object:
            ours(*arguments)
            return theirs(self, *arguments, **options)

        setattr(kind, name, both)

    def enter_file(path: str, *rest: object) -> None:
        current["file"] = os.path.relpath(path)

    def enter_test(function: "Any") -> None:
        current["test"] = current["file"] + "::" + function.__name__
        reporter.start(current["test"])

    def settling(outcome: str) -> "Callable[..., None]":
        def settle(detail: "Any" = "", *rest: object) -> None:
            if outcome == "failed" and type(detail) is tuple:
                reporter.raised(detail[1])
            reporter.result(current["test"], outcome, _describe(detail))

        return settle

    precede("entering_filename", enter_file)
    precede("entering_test", enter_test)
    precede("import_error", lambda path, error: reporter.error(path, _describe(error)))
    for name, outcome in _OUTCOMES.items():
        precede(name, settling(outcome))


def _describe(detail: "Any") -> str:
    return "".join(traceback.format_exception(*detail)) if type(detail) is tuple else str(detail)
