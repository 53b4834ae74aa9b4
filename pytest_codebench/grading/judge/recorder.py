"""The pytest plugin of one check: gives tests their fixtures, and sends each result as it comes."""

import functools
import os
import socket
import sys
from importlib import import_module
from random import Random
from typing import Any

import pytest
from _pytest._io.saferepr import saferepr

from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.grading.judge.awaiting import run_if_async
from pytest_codebench.grading.judge.failures import Explainer
from pytest_codebench.grading.judge.marks import switched_off
from pytest_codebench.grading.judge.one_process.guard import OneProcessGuard
from pytest_codebench.grading.judge.one_process.planting import COPY
from pytest_codebench.grading.judge.protocol import (
    Control,
    ControlsBegin,
    Event,
    Request,
    Result,
    Shrinking,
    framed,
)
from pytest_codebench.text import shorten, storable

# After these, the other tests would only fail the same way.
_FINAL = ("crash", "memory", "unsupported", "syntax")
_REASON_CHARS = 300


class Recorder:
    def begin(
        self, channel: socket.socket, request: Request, guard: Guard | OneProcessGuard | None
    ) -> None:
        self.notes: dict[str, str] = {}
        self._channel = channel
        self._request = request
        self._guard = guard
        self._peer = guard.peer if isinstance(guard, Guard) else None
        self._explainer = Explainer(request, self._peer)
        self._skip_reason = ""
        self._unsent: list[bytes] = []
        self._failure: Result | None = None
        self._outcomes: list[tuple[str, str]] = []

    @property
    def was_orderly(self) -> bool:
        return not self._explainer.saw_disorder

    def send(self, event: Event, *, now: bool = True) -> None:
        self._unsent.append(framed(event))
        if now:
            self._channel.sendall(b"".join(self._unsent))
            self._unsent.clear()

    def name(self, node: pytest.Item | pytest.Collector) -> str:
        file = str(node.path).removeprefix(f"{self._request.folder}/")
        _, separator, rest = node.nodeid.partition("::")
        return self._explainer.clean(file + separator + rest)

    def fail(self, name: str, error: BaseException) -> None:
        self.send(self._explainer.explain(name, error))

    def skip(self, name: str, report: pytest.CollectReport) -> None:
        self.send(Result(name, "skipped", message=self._explainer.clean(_why_skipped(report))))

    def leave_out(self, item: pytest.Item, why: str) -> None:
        if self._request.expected is None and not self._is_control(item):
            self.send(Result(self.name(item), "marked", message=self._explainer.clean(why)))

    def _is_control(self, item: pytest.Item) -> bool:
        controls = self._request.controls
        return controls is not None and controls.token in item.nodeid

    def run(self, items: list[pytest.Item]) -> None:
        request = self._request
        expected = None if request.expected is None else set(request.expected)
        named = []
        for item in items:
            if self._is_control(item):
                continue
            if expected is None and (why := switched_off(item)):
                self.leave_out(item, why)
            elif expected is None or self.name(item) in expected:
                named.append((self.name(item), item))
        if request.shuffle is not None:
            Random(request.shuffle).shuffle(named)
        if not isinstance(self._guard, OneProcessGuard):
            self._run_tests(named)
            return
        self._guard.before_tests()
        passed = self._run_tests(named)
        # A candidate that has failed needs no controls. A reference may fail a repository's tests.
        if expected is None or len(passed) == len(named):
            self._run_controls(self._guard, list(filter(self._is_control, items)), passed)

    def _run_controls(
        self, guard: OneProcessGuard, controls: list[pytest.Item], passed: list[pytest.Item]
    ) -> None:
        self.send(ControlsBegin())
        chosen = guard.choose(controls, passed)
        for index, (kind, item) in enumerate(chosen, 1):
            following = chosen[index][1] if index < len(chosen) else None
            result = self._run_one(kind, item, following)
            # A copy reports to the guard, since it may honestly pass by never reaching its end.
            if kind != COPY:
                self.send(Control(kind, result.outcome != "passed"))

    def _run_tests(self, named: list[tuple[str, pytest.Item]]) -> list[pytest.Item]:
        """Returns those that passed."""
        request, passed = self._request, []
        for index, (name, item) in enumerate(named, 1):
            following = named[index][1] if index < len(named) else None
            result = self._run_one(name, item, following)
            escaped = not self._outcomes or self._outcomes[-1][0] != "teardown"
            self.send(result, now=following is not None)
            if result.outcome == "passed":
                passed.append(item)
            if isinstance(self._guard, OneProcessGuard):
                self._guard.after_test()
            is_enough = request.fail_fast and result.outcome == "failed"
            if result.reason in _FINAL or escaped or is_enough:
                break
        return passed

    def _run_one(self, name: str, item: pytest.Item, following: pytest.Item | None) -> Result:
        self._failure, self._outcomes, self._explainer.compared = None, [], None
        if self._guard:
            self._guard.test = name
        self._watch_property(item)
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:
            # A candidate can raise KeyboardInterrupt, which pytest lets through.
            self._explainer.saw_disorder = True
            return self._explainer.explain(name, error)
        self.notes |= {str(key): storable(str(value)) for key, value in item.user_properties}
        outcomes = {outcome for _, outcome in self._outcomes}
        if self._peer and self._peer.fault:
            return self._explainer.explain(name, self._peer.fault)
        if "failed" in outcomes:
            failure = self._failure or Result(name, "failed", "assertion", "it was to fail")
            failure.name = name
            return failure
        # A test with a skipped subtest has not passed, whatever it says of itself.
        if "skipped" in outcomes or ("call", "passed") not in self._outcomes:
            return Result(name, "skipped", message=self._explainer.clean(self._skip_reason))
        return Result(name, "passed")

    def _watch_property(self, item: pytest.Item) -> None:
        handle = getattr(getattr(item, "obj", None), "hypothesis", None)
        if handle is None or hasattr(handle.inner_test, "watched"):
            return
        inner = handle.inner_test
        told: list[bool] = []

        @functools.wraps(inner)
        def watched(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            try:
                return inner(*args, **kwargs)
            except (Exception, pytest.fail.Exception) as error:
                if not told and not isinstance(
                    error, sys.modules["hypothesis.errors"].HypothesisException
                ):
                    told.append(True)
                    self.send(Shrinking())
                raise

        watched.watched = True  # type: ignore[attr-defined]
        handle.inner_test = watched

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
        if op == "==" and "hypothesis" in sys.modules:
            self._explainer.compared = saferepr(left, 2000), saferepr(right, 2000)

    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        """pytest's own report of a failure takes many times longer than the test."""
        failure = None
        if call.excinfo is not None:
            if isinstance(call.excinfo.value, pytest.skip.Exception):
                return None
            failure = self._explainer.explain("", call.excinfo.value)
            self._failure = self._failure or failure
        place = item.nodeid, None, item.name
        when: Any = call.when
        if failure is None:
            return pytest.TestReport(item.nodeid, place, {}, "passed", None, when)
        return pytest.TestReport(item.nodeid, place, {}, "failed", failure.message, when)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes.append((report.when, report.outcome))
        if report.skipped:
            self._skip_reason = _why_skipped(report)


def _why_skipped(report: pytest.TestReport | pytest.CollectReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}".removesuffix(": ")
    said = report.longrepr[2] if isinstance(report.longrepr, tuple) else str(report.longrepr)
    return shorten(said.removeprefix("Skipped: "), _REASON_CHARS)
