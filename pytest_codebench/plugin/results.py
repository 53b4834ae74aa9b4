"""Tell pytest's plugins the attempts' results, and keep its terminal from holding them all."""

import marshal
from functools import lru_cache
from typing import Any, Literal

import pytest

from pytest_codebench.plugin.accounts import Account
from pytest_codebench.plugin.items import AttemptItem
from pytest_codebench.private_interfaces import require
from pytest_codebench.spool import Spool

_NOTHING_TO_SAY = Account()


class Results:
    """Reports each attempt as if its item had just run. The controller makes one for a run.

    pytest's terminal keeps every report for its summary, at some kilobytes an attempt. So once all
    plugins have seen a report, the terminal is left only a `_KeptReport` in its place.
    """

    def __init__(self, config: pytest.Config, terminal: pytest.TerminalReporter | None) -> None:
        self._hook = config.hook
        self._accounts = Spool()
        self._kept: dict[str, list[Any]] = {}
        if terminal:
            require("pytest", terminal, "stats", "_progress_nodeids_reported")
            self._kept = terminal.stats
            terminal._progress_nodeids_reported = _Count()  # type: ignore[assignment]

    def report(self, item: AttemptItem, account: Account) -> None:
        call = _test_report(item, "call", account)
        # `--junitxml` takes the captured output of an item that passes from this one.
        teardown = _test_report(item, "teardown", Account(printed=account.printed))
        self._hook.pytest_runtest_logstart(nodeid=call.nodeid, location=call.location)
        self._hook.pytest_runtest_logreport(report=call)
        self._hook.pytest_runtest_logreport(report=teardown)
        self._hook.pytest_runtest_logfinish(nodeid=call.nodeid, location=call.location)

        # These print nothing, yet the terminal would search them all for each failure.
        teardowns = self._kept.get("")
        if teardowns and teardowns[-1] is teardown:
            teardowns.pop()

        # A plugin may have filed the report under another outcome, and then it stays as it is.
        calls = self._kept.get(call.outcome)
        if calls and calls[-1] is call:
            place = None
            if account != _NOTHING_TO_SAY:
                place = self._accounts.add(marshal.dumps(tuple(account)))
            calls[-1] = _KeptReport(item, self._accounts, place)


def _test_report(
    item: AttemptItem, when: Literal["call", "teardown"], account: Account
) -> pytest.TestReport:
    nodeid = item.nodeid
    outcome: Literal["passed", "failed"] = "failed" if account.failure else "passed"
    location = item.parent.name, None, nodeid
    return pytest.TestReport(
        nodeid,
        location,
        keywords={},
        outcome=outcome,
        longrepr=account.failure,
        when=when,
        sections=account.printed,
        codebench_caveat=account.caveat,
    )


class _KeptReport:
    """Reads as the report of an item's call, which it makes again when that is asked for."""

    __slots__ = ("_accounts", "_item", "_place")
    # All that the terminal asks of most reports.
    count_towards_summary = True

    def __init__(self, item: AttemptItem, accounts: Spool, place: int | None) -> None:
        self._item = item
        self._accounts = accounts
        self._place = place

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            # `copy` and `pickle` ask this of an object that they have not filled yet.
            raise AttributeError(name)
        return getattr(_made_again(self._item, self._accounts, self._place), name)


@lru_cache(maxsize=1)
def _made_again(item: AttemptItem, accounts: Spool, place: int | None) -> pytest.TestReport:
    if place is None:
        return _test_report(item, "call", _NOTHING_TO_SAY)
    return _test_report(item, "call", Account(*marshal.loads(accounts.get(place))))


class _Count:
    """Stands for the terminal's set of the ids that were reported, of which it needs the size."""

    def __init__(self) -> None:
        self._size = 0

    def add(self, nodeid: object) -> None:
        self._size += 1

    def __len__(self) -> int:
        return self._size
