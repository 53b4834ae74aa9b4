"""The pytest plugin of one check: gives tests their fixtures, and sends each result as it comes."""

import functools
import random
import socket
import sys
from importlib import import_module
from typing import Any

import pytest
from _pytest._io.saferepr import saferepr

from pytest_codebench.bridge.peer import Peer
from pytest_codebench.bridge.standins import is_standin
from pytest_codebench.grading.awaiting import run_if_async
from pytest_codebench.grading.judge.failures import Explainer
from pytest_codebench.grading.protocol import Event, Request, Result, Shrinking, framed
from pytest_codebench.text import storable

# After these, the other tests would only fail the same way.
_FINAL = ("crash", "memory", "unsupported", "syntax")


class Recorder:
    def begin(self, channel: socket.socket, request: Request, peer: Peer | None) -> None:
        self.notes: dict[str, str] = {}
        self._channel = channel
        self._request = request
        self._peer = peer
        self._explainer = Explainer(request, peer)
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

    def run(self, items: list[pytest.Item]) -> None:
        request = self._request
        named = [(self.name(item), item) for item in items]
        if request.expected is not None:
            expected = set(request.expected)
            named = [(name, item) for name, item in named if name in expected]
        if request.shuffle is not None:
            random.Random(request.shuffle).shuffle(named)
        for index, (name, item) in enumerate(named, 1):
            following = named[index][1] if index < len(named) else None
            result = self._run_one(name, item, following)
            escaped = not self._outcomes or self._outcomes[-1][0] != "teardown"
            self.send(result, now=following is not None)
            if (
                result.reason in _FINAL
                or escaped
                or (request.fail_fast and result.outcome == "failed")
            ):
                return

    def _run_one(self, name: str, item: pytest.Item, following: pytest.Item | None) -> Result:
        self._failure, self._outcomes, self._explainer.compared = None, [], None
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
        # The last word on the call is the test's own. A subtest before it may have been skipped.
        calls = [outcome for when, outcome in self._outcomes if when == "call"]
        return Result(name, "passed" if calls[-1:] == ["passed"] else "skipped")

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
