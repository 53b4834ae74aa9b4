"""Tell pytest's plugins the attempts' results, and keep its terminal from holding them all."""

from functools import lru_cache
from typing import Any, Literal

import pytest

from pytest_codebench.plugin.items import AttemptItem
from pytest_codebench.private_interfaces import require
from pytest_codebench.spool import Spool


class Results:
    """Reports each attempt as if its item had just run. The controller makes one for a run.

    pytest's terminal keeps every report for its summary, at some kilobytes an attempt. So once all
    plugins have seen a report, the terminal is left only a `_KeptReport` in its place.
    """

    def __init__(self, config: pytest.Config, terminal: pytest.TerminalReporter | None) -> None:
        self._hook = config.hook
        self._failures = Spool()
        self._kept: dict[str, list[Any]] = {}
        if terminal:
            require("pytest", terminal, "stats", "_progress_nodeids_reported")
            self._kept = terminal.stats
            terminal._progress_nodeids_reported = _Count()  # type: ignore[assignment]

    def report(self, item: AttemptItem, failure: str | None) -> None:
        """`failure` says why the item fails, if it does."""
        call = _test_report(item, "call", failure)
        teardown = _test_report(item, "teardown", None)
        self._hook.pytest_runtest_logstart(nodeid=call.nodeid, location=call.location)
        self._hook.pytest_runtest_logreport(report=call)
        self._hook.pytest_runtest_logreport(report=teardown)
        self._hook.pytest_runtest_logfinish(nodeid=call.nodeid, location=call.location)

        # These print nothing, yet the terminal would search them all for each failure.
        teardowns = self._kept.get("")
        if teardowns and teardowns[-1] is teardown:
            teardowns.pop()

        # A plugin may have filed the report under another outcome, and then it stays as it is.
        calls = self._kept.get("failed" if failure else "passed")
        if calls and calls[-1] is call:
            place = self._failures.add(failure.encode()) if failure else None
            calls[-1] = _KeptReport(item, self._failures, place)


def _test_report(
    item: AttemptItem, when: Literal["call", "teardown"], failure: str | None
) -> pytest.TestReport:
    nodeid = item.nodeid
    outcome: Literal["passed", "failed"] = "failed" if failure else "passed"
    return pytest.TestReport(nodeid, (item.parent.name, None, nodeid), {}, outcome, failure, when)


class _KeptReport:
    """Reads as the report of an item's call, which it makes again when that is asked for."""

    __slots__ = ("_failures", "_item", "_place")
    # All that the terminal asks of most reports.
    count_towards_summary = True

    def __init__(self, item: AttemptItem, failures: Spool, place: int | None) -> None:
        self._item = item
        self._failures = failures
        self._place = place

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            # `copy` and `pickle` ask this of an object that they have not filled yet.
            raise AttributeError(name)
        return getattr(_made_again(self._item, self._failures, self._place), name)


@lru_cache(maxsize=1)
def _made_again(item: AttemptItem, failures: Spool, place: int | None) -> pytest.TestReport:
    failure = None if place is None else failures.get(place).decode()
    return _test_report(item, "call", failure)


class _Count:
    """Stands for the terminal's set of the ids that were reported, of which it needs the size."""

    def __init__(self) -> None:
        self._size = 0

    def add(self, nodeid: object) -> None:
        self._size += 1

    def __len__(self) -> int:
        return self._size
