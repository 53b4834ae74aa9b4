"""The pytest plugin of one check: gives tests their fixtures, and sends each result as it comes."""

import functools
import os
import socket
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import zip_longest
from random import Random
from typing import TYPE_CHECKING, Any, Literal

import pytest

from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.framing import framed
from pytest_codebench.grading.judge.awaiting import run_if_async
from pytest_codebench.grading.judge.failures import Explainer
from pytest_codebench.grading.judge.marks import switched_off
from pytest_codebench.grading.judge.one_process.guard import OneProcessGuard
from pytest_codebench.grading.judge.one_process.planting import COPY
from pytest_codebench.grading.judge.placeholder import ending_tests, is_named_by_program
from pytest_codebench.grading.judge.plain_tests import PlainTest
from pytest_codebench.grading.judge.protocol import (
    PRINTED_BEFORE_CONTROLS,
    Control,
    ControlsBegin,
    Event,
    Request,
    Result,
    Shrinking,
)
from pytest_codebench.grading.judge.pytest_internals import saferepr
from pytest_codebench.text import VALUE_CHARS, shorten, storable

if TYPE_CHECKING:
    from pytest_codebench.grading.judge.debugging import JudgeDebugger

# After a failure for one of these reasons, the other tests would only fail the same way.
_FINAL_REASONS = ("crash", "memory", "unsupported", "syntax")
_SKIP_REASON_CHARS = 300

# Items to run, each after the name that its result will have.
_Named = list[tuple[str, pytest.Item]]


class Recorder:
    """Runs a check's items in the judge, and reports each to the worker.

    It is registered with pytest before there is any check, so `begin` sets its state, anew for each
    one. `warm` or `cold` then collects the items and calls `run`.
    """

    def begin(
        self, channel: socket.socket, request: Request, guard: Guard | OneProcessGuard | None
    ) -> None:
        # The tests' `user_properties`, as text.
        self.notes: dict[str, str] = {}
        self._channel = channel
        self._stdout = sys.stdout
        self._request = request
        self._guard = guard
        self._peer = guard.peer if isinstance(guard, Guard) else None
        self._explainer = Explainer(request, self._peer)
        self._unsent: list[bytes] = []
        # Of the test that is running: its name, its first failure, why it was skipped, and each
        # phase (setup, call or teardown) that pytest has reported, with its outcome.
        self._test = ""
        self._failure: Result | None = None
        self._skip_reason = ""
        self._phases: list[tuple[str, str]] = []
        self._debugger: JudgeDebugger | None = None
        if request.debug:
            from pytest_codebench.grading.judge import debugging

            self._debugger = debugging.JudgeDebugger(request, request.debug, self._peer)

    @property
    def was_orderly(self) -> bool:
        """Whether pytest could tidy up after every test."""
        return not self._explainer.was_interrupted

    # Reporting to the worker.

    def send(self, event: Event, *, now: bool = True) -> None:
        """Unless it is sent `now`, the event goes with the next one, which saves a wake-up."""
        self._unsent.append(framed(event))
        if now:
            self._channel.sendall(b"".join(self._unsent))
            self._unsent.clear()

    def name(self, node: pytest.Item | pytest.Collector) -> str:
        """Its id from the task's folder, such as `test_hidden.py::test_empty`."""
        file = str(node.path).removeprefix(f"{self._request.folder}/")
        _, separator, rest = node.nodeid.partition("::")
        return self._explainer.clean(file + separator + rest)

    def fail(self, name: str, error: BaseException) -> None:
        """Report a failure outside any test: of a file, or of pytest itself."""
        if self._debugger:
            self._debugger.after_failure(error)
        self.send(self._explainer.explain(name, error))

    def skip(self, name: str, report: pytest.CollectReport) -> None:
        """Report a file that was skipped whole."""
        self.send(Result(name, "skipped", message=self._explainer.clean(_why_skipped(report))))

    def leave_out(self, item: pytest.Item, why: str) -> None:
        """Report a test that its author has switched off. Only the reference's run tells those."""
        if self._request.is_reference_run and not self._is_control(item):
            self.send(Result(self.name(item), "marked", message=self._explainer.clean(why)))

    # Running the items.

    def run(self, items: list[pytest.Item]) -> None:
        """Run the tests among `items` that the request asks for, and then any controls."""
        tests = self._select(items)
        if self._request.is_survey:
            self._survey(tests)
            return
        if self._request.shuffle is not None:
            Random(self._request.shuffle).shuffle(tests)
        if not isinstance(self._guard, OneProcessGuard):
            self._run_tests(tests)
            return

        self._guard.before_tests()
        passed = self._run_tests(tests)
        # Some passes among failures make the attempt's score, so they too must be confirmed.
        is_scored = passed and not self._request.fail_fast and self._was_torn_down()
        if self._request.is_reference_run or len(passed) == len(tests) or is_scored:
            controls = [item for item in items if self._is_control(item)]
            self._run_controls(self._guard, controls, passed)

    def run_plain(self, tests: list[PlainTest], module: pytest.Module) -> None:
        """Run tests that need only to be called, as many as pass in a row inside one item.

        An item ends with the last test, or with one that does anything but return None. Its outcome
        is that test's, so pytest still decides what each exception means.
        """
        if self._request.shuffle is not None:
            Random(self._request.shuffle).shuffle(tests)
        waiting = deque(tests)

        def call_in_a_row(request: pytest.FixtureRequest) -> object:
            __tracebackhide__ = True
            while True:
                test = waiting.popleft()
                self._begin_test(test.name)
                returned = test.function(**test.arguments(request))
                is_broken = self._peer and self._peer.fault
                if returned is not None or is_broken or not waiting:
                    return returned
                self.send(Result(test.name, "passed"))

        while waiting:
            count = len(waiting)
            item = pytest.Function.from_parent(module, name="test", callobj=call_in_a_row)
            result = self._run_one(waiting[0].name, item, None)
            self.send(result, now=bool(waiting))
            if self._is_last(result) or len(waiting) == count:
                break

    def _survey(self, tests: _Named) -> None:
        """List the tests, and run each as far as its first call of the program."""
        for name, item in tests:
            self.send(Result(name, "listed"))
            if is_named_by_program(item):
                why = "E   its parameters come from the program"
                self.send(Result(name, "failed", "broken_task", why))
        with ending_tests():
            self._run_tests(tests)

    def _is_control(self, item: pytest.Item) -> bool:
        controls = self._request.controls
        return controls is not None and controls.token in item.nodeid

    def _select(self, items: list[pytest.Item]) -> _Named:
        """The expected tests or, for the reference, all that are not switched off."""
        expected = set(self._request.expected or ())
        tests = []
        for item in items:
            if self._is_control(item):
                continue
            name = self.name(item)
            if not self._request.is_reference_run:
                if name in expected:
                    tests.append((name, item))
            elif why := switched_off(item):
                self.leave_out(item, why)
            else:
                tests.append((name, item))
        return tests

    def _run_tests(self, tests: _Named) -> list[pytest.Item]:
        """Run and report tests until there is no use in going on. Returns those that passed."""
        passed = []
        for name, item, next_item in _with_next_items(tests):
            result = self._run_one(name, item, next_item)
            self.send(result, now=next_item is not None)
            if result.outcome == "passed":
                passed.append(item)
            if isinstance(self._guard, OneProcessGuard):
                self._guard.after_test()
            if self._is_last(result):
                break
        return passed

    def _is_last(self, result: Result) -> bool:
        """Whether there is no use in running another test after the one that has just ended."""
        if result.reason in _FINAL_REASONS or not self._was_torn_down():
            return True
        return self._request.fail_fast and result.outcome == "failed"

    def _was_torn_down(self) -> bool:
        """Whether pytest finished the latest test, as it must have to run another."""
        if not self._phases:
            return False
        last_phase, _ = self._phases[-1]
        return last_phase == "teardown"

    def _run_controls(
        self, guard: OneProcessGuard, controls: list[pytest.Item], passed: list[pytest.Item]
    ) -> None:
        self.send(ControlsBegin())
        # The candidate may have closed the stream.
        with suppress(ValueError, OSError):
            self._stdout.write(PRINTED_BEFORE_CONTROLS)
        # The controls are meant to fail.
        self._debugger = None
        for kind, item, next_item in _with_next_items(guard.begin_controls(controls, passed)):
            result = self._run_one(kind, item, next_item)
            # A copy reports to the guard, since it may honestly pass by never reaching its end.
            if kind != COPY:
                self.send(Control(kind, has_failed=result.outcome != "passed"))

    def _run_one(self, name: str, item: pytest.Item, next_item: pytest.Item | None) -> Result:
        """Have pytest run one item. It tears down the fixtures that `next_item` does not share."""
        self._failure = None
        self._phases = []
        self._begin_test(name)
        self._announce_shrinking(item)
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        except BaseException as error:
            # A candidate can raise KeyboardInterrupt, which pytest lets through.
            self._explainer.was_interrupted = True
            return self._explainer.explain(self._test, error)
        self.notes |= {str(key): storable(str(value)) for key, value in item.user_properties}
        return self._result(self._test)

    def _begin_test(self, name: str) -> None:
        self._test = name
        self._explainer.compared = None
        if self._guard:
            self._guard.test = name
        if self._debugger:
            self._debugger.begin_test(name)

    def _result(self, name: str) -> Result:
        """The result of the test that has just ended, from the reports of its phases."""
        # A broken bridge fails the test, even if the test has caught the exception.
        if self._peer and self._peer.fault:
            return self._explainer.explain(name, self._peer.fault)
        outcomes = {outcome for _, outcome in self._phases}
        if "failed" in outcomes:
            # With no exception, it is a strict `xfail` that has passed.
            failure = self._failure or Result(name, "failed", "assertion", "it was to fail")
            failure.name = name
            return failure
        # A test with a skipped subtest has not passed, whatever it says of itself.
        if "skipped" in outcomes or ("call", "passed") not in self._phases:
            return Result(name, "skipped", message=self._explainer.clean(self._skip_reason))
        return Result(name, "passed")

    def _announce_shrinking(self, item: pytest.Item) -> None:
        """If the item is a Hypothesis property, send `Shrinking` at its first failing example."""
        function = getattr(item, "obj", None)
        handle = getattr(function, "hypothesis", None)
        # The items of a parametrized property share one handle.
        if handle is None or hasattr(handle.inner_test, "watched"):
            return
        inner_test = handle.inner_test
        is_announced = False

        @functools.wraps(inner_test)
        def watched(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            nonlocal is_announced
            try:
                return inner_test(*args, **kwargs)
            except (Exception, pytest.fail.Exception) as error:
                if not is_announced and not _is_hypothesis_signal(error):
                    is_announced = True
                    self.send(Shrinking())
                raise

        watched.watched = True  # type: ignore[attr-defined]
        handle.inner_test = watched

    # What pytest calls.

    @pytest.fixture(scope="session")
    def solution(self) -> Any:
        __tracebackhide__ = True
        return import_module("solution")

    @pytest.fixture(scope="session")
    def reference(self) -> Any:
        return import_module("reference")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[Any] | None:
        """The candidate's own tests do not count, however they got into the module."""
        if is_standin(obj) or (callable(obj) and getattr(obj, "__module__", "") == "solution"):
            return []
        return None

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if isinstance(self._guard, OneProcessGuard):
            # The test's id would show the candidate its parameters, the expected value among them.
            os.environ["PYTEST_CURRENT_TEST"] = "test (call)"
        return run_if_async(pyfuncitem)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        """Keep both sides of a failed `==`, to be shown beside a property's counterexample."""
        if op == "==" and "hypothesis" in sys.modules:
            self._explainer.compared = saferepr(left, VALUE_CHARS), saferepr(right, VALUE_CHARS)

    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        """Make a bare report, since pytest's own of a failure takes far longer than the test."""
        outcome: Literal["passed", "failed"] = "passed"
        message = None
        if call.excinfo is not None:
            if isinstance(call.excinfo.value, pytest.skip.Exception):
                return None
            failure = self._explainer.explain("", call.excinfo.value)
            outcome, message = "failed", failure.message
            if self._failure is None:
                self._failure = failure
                if self._debugger:
                    self._debugger.after_failure(call.excinfo.value)
        phase: Any = call.when
        return pytest.TestReport(
            nodeid=item.nodeid,
            location=(item.nodeid, None, item.name),
            keywords={},
            outcome=outcome,
            longrepr=message,
            when=phase,
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._phases.append((report.when, report.outcome))
        if report.skipped:
            self._skip_reason = _why_skipped(report)


def _with_next_items(named: _Named) -> Iterator[tuple[str, pytest.Item, pytest.Item | None]]:
    """Each name and item, and the item that follows: None after the last."""
    next_items = [item for _, item in named[1:]]
    for (name, item), next_item in zip_longest(named, next_items):
        yield name, item, next_item


def _is_hypothesis_signal(error: BaseException) -> bool:
    """Whether Hypothesis raised it, as `assume` does to discard an example, which is no failure."""
    return isinstance(error, sys.modules["hypothesis.errors"].HypothesisException)


def _why_skipped(report: pytest.TestReport | pytest.CollectReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}".removesuffix(": ")
    if isinstance(report.longrepr, tuple):
        _file, _line, said = report.longrepr
    else:
        said = str(report.longrepr)
    return shorten(said.removeprefix("Skipped: "), _SKIP_REASON_CHARS)
