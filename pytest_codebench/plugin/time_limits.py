"""With no model named, pytest-timeout holds a task's tests to the task's `[limits]`.

The tests then run in pytest's own process, with no sandbox to count their CPU time and idle time.
So both limits become one bound on the wall clock, which each test has to itself.
"""

import os
import signal
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import pytest
from _pytest.outcomes import OutcomeException

from pytest_codebench.suite.config import Limits

# On a busy machine, or under `--cov`, a second of CPU time takes many on the clock.
_SLOWDOWN = 10
_LIMITS = pytest.StashKey[Limits]()

Node = pytest.Item | pytest.Collector


class TimeLimitExceeded(OutcomeException):
    """Ends a task's test that has run out of time.

    pytest-timeout raises an ordinary failure. Hypothesis would catch that and call the endless loop
    again, to shrink the example, with no timer left to stop it. It lets this exception through.
    The base class is what pytest expects of a fixture that fails: with any other `BaseException` it
    would leave the teardown half done, and fail the next test.
    """


def hold_test(item: pytest.Item, limits: Limits) -> None:
    """Bound a test, with its fixtures, unless the user has chosen its timeout."""
    if not _is_ours_to_bound(item):
        return
    item.stash[_LIMITS] = limits
    item.add_marker(pytest.mark.timeout(_seconds(limits), method=_method(), func_only=False))


@contextmanager
def hold_import(module: pytest.Module, limits: Limits) -> Iterator[None]:
    """Bound the import of a test file, which may run the reference. pytest-timeout does not."""
    if not _is_ours_to_bound(module):
        yield
        return
    module.stash[_LIMITS] = limits
    _start_timer(module)
    try:
        yield
    finally:
        module.config.hook.pytest_timeout_cancel_timer(item=module)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_timeout_set_timer(item: Node, settings: Any) -> Generator[None, object, object]:
    """Where the bound is a task's, have pytest-timeout's alarm raise `TimeLimitExceeded`."""
    result = yield
    if _LIMITS not in item.stash or settings.method != "signal":
        return result
    their_handler = signal.getsignal(signal.SIGALRM)
    if not callable(their_handler):
        # Outside the main thread, pytest-timeout uses no signal.
        return result

    def handler(number: int, frame: FrameType | None) -> None:
        __tracebackhide__ = True
        try:
            # It returns if a debugger is in use.
            their_handler(number, frame)
        except pytest.fail.Exception:
            raise TimeLimitExceeded(_message(item.stash[_LIMITS])) from None

    signal.signal(signal.SIGALRM, handler)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_exception_interact(node: Node) -> Generator[None, object, object]:
    """pytest-timeout stops the clock at a failure, but further subtests and teardown may follow."""
    result = yield
    if isinstance(node, pytest.Item) and _LIMITS in node.stash:
        _start_timer(node)
    return result


def _start_timer(node: Node) -> None:
    from pytest_timeout import Settings

    settings = Settings(
        timeout=_seconds(node.stash[_LIMITS]),
        method=_method(),
        func_only=False,
        disable_debugger_detection=False,
    )
    node.config.hook.pytest_timeout_set_timer(item=node, settings=settings)


def _is_ours_to_bound(node: Node) -> bool:
    """Whether pytest-timeout is loaded, and the user has given it no timeout for this node.

    The `timeout` of a project's settings does not count. It is a default for the project's own
    tests, and the task's limits are the more specific.
    """
    if not hasattr(node.config.hook, "pytest_timeout_cancel_timer"):
        return False
    if node.config.getoption("timeout", default=None) is not None:
        return False
    return "PYTEST_TIMEOUT" not in os.environ and node.get_closest_marker("timeout") is None


def _seconds(limits: Limits) -> float:
    return _SLOWDOWN * limits.cpu_seconds + limits.idle_seconds


def _method() -> str:
    """Only a signal lets the run go on. pytest-timeout's other method ends the process."""
    return "signal" if hasattr(signal, "SIGALRM") else "thread"


def _message(limits: Limits) -> str:
    return (
        f"stopped after {_seconds(limits):g} s, which is {_SLOWDOWN} times the task's cpu_seconds "
        f"({limits.cpu_seconds:g}) plus its idle_seconds ({limits.idle_seconds:g}). If it is only "
        "slow, raise them under [limits] in task.toml, or give pytest a --timeout."
    )
