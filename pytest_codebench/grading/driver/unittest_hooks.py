"""Report the results of any runner that is built on `unittest`, as Django's is."""

import traceback
import unittest

from .reporter import Reporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_EVENTS = """
    startTest stopTest addSuccess addError addFailure addSkip addExpectedFailure
    addUnexpectedSuccess addSubTest
""".split()


def install(reporter: Reporter) -> None:
    """Listen to each outermost run. A run within a test, as of a runner's own tests, is not one."""
    reporter.integrity.watch_unittest()
    start_run = unittest.TestResult.startTestRun
    listener = _Listener(reporter)

    def start_listening(result: unittest.TestResult) -> None:
        if listener.test is None:
            for name in _EVENTS:
                setattr(result, name, _both(getattr(listener, name), getattr(result, name)))
        start_run(result)

    unittest.TestResult.startTestRun = start_listening  # type: ignore[method-assign, assignment]


def _both(ours: "Callable[..., None]", theirs: "Callable[..., None]") -> "Callable[..., None]":
    def call(*arguments: object) -> None:
        ours(*arguments)
        theirs(*arguments)

    return call


class _Listener:
    """Has the methods of a `TestResult`, and reports each test once, when it stops."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.test: unittest.TestCase | None = None
        self._outcome = ""
        self._message = ""

    def startTest(self, test: unittest.TestCase) -> None:
        self.test, self._outcome, self._message = test, "", ""
        self._reporter.start(test.id())

    def stopTest(self, test: unittest.TestCase) -> None:
        self.test = None
        description = (test.shortDescription() or "").strip()
        self._reporter.result(test.id(), self._outcome or "failed", self._message, description)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._settle("passed")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.test is None:
            self._reporter.result(test.id(), "skipped", str(reason))
        else:
            # A test of which one subtest is skipped gets no `addSuccess`.
            self._settle("skipped" if test is self.test else "passed", str(reason))

    def addExpectedFailure(self, test: unittest.TestCase, error: "Any") -> None:
        self._settle("xfailed")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._settle("failed", "it was expected to fail, and passed")

    def addError(self, test: unittest.TestCase, error: "Any") -> None:
        self._reporter.raised(error[1])
        message = "".join(traceback.format_exception(*error))
        if self.test is None or type(test).__name__ == "_FailedTest":
            # A class or a module could not be set up, or imported.
            self._reporter.error(test.id(), message)
        if self.test is not None:
            self._settle("failed", message)

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: object, error: "Any") -> None:
        if error is not None:
            self.addError(test, error)

    def _settle(self, outcome: str, message: str = "") -> None:
        """The first failure stands, whatever follows it."""
        if self._outcome != "failed":
            self._outcome, self._message = outcome, message
