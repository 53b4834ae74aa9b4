"""Runs in the sandbox, shipped with a task as `codebench_replay.py`: try cases on one program."""

import ast
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import pytest

# A proposed test must be cheap for a slower solution too. Lines count alike on every machine.
MAX_LINES = 5000
SECONDS = 0.1
MAX_OVERRUNS = 3


class Overrun(BaseException):
    pass


def _overrun(*_: object) -> None:
    raise Overrun


@contextmanager
def _timed() -> Iterator[None]:
    signal.signal(signal.SIGVTALRM, _overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _counted(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    lines = iter(range(MAX_LINES))

    def count(*_: object) -> Any:
        if next(lines, None) is None:
            raise Overrun
        return count

    sys.settrace(count)
    try:
        return function(*args, **kwargs)
    finally:
        sys.settrace(None)


def outcomes(solution: Any, calls: list[list[str]], literal: Callable[[Any], Any]) -> list[Any]:
    """Each call's result as source text, or null if it raises or is slow."""
    results = []
    for name, args, kwargs in calls:
        given = ast.literal_eval(args), ast.literal_eval(kwargs)
        try:
            with _timed():
                results.append(literal(_counted(getattr(solution, name), *given)))
        except (Exception, Overrun):
            results.append(None)
    return results


def failures(solution: Any, bodies: list[str]) -> list[int]:
    """Which of the tests fail. Those after a few overruns are not tried, and end the list as -1."""
    failed, overruns = [], 0
    for index, body in enumerate(bodies):
        try:
            with _timed():
                exec(_compiled(body), {"solution": solution, "pytest": pytest})
        except BaseException as error:
            failed.append(index)
            overruns += isinstance(error, Overrun)
            if overruns == MAX_OVERRUNS:
                return [*failed, -1]
    return failed


def failures_of_each(programs: list[str], bodies: list[str]) -> list[list[int]]:
    """For mutants, which are many and mean no harm: one process serves them all."""
    found = []
    for program in programs:
        module = sys.modules["solution"] = ModuleType("solution")
        exec(compile(program, "solution.py", "exec"), vars(module))
        found.append(failures(module, bodies))
    return found


@cache
def _compiled(body: str) -> CodeType:
    return compile(body, "proposal", "exec")
