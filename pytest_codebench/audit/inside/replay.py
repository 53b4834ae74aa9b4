"""Try many calls or tests on a program, for `harden`. Shipped as `codebench_replay.py`."""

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
_MAX_LINES = 5000
_MAX_CPU_SECONDS = 0.1
# After this many tests that ran out of time, a program is taken to hang, and is tried no further.
_MAX_OVERRUNS = 3


class _Overrun(BaseException):
    """A call has run too long. A program's own `except Exception` does not catch it."""


def _raise_overrun(*_: object) -> None:
    raise _Overrun


@contextmanager
def _time_limit() -> Iterator[None]:
    signal.signal(signal.SIGVTALRM, _raise_overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _call_with_line_limit(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    lines_left = _MAX_LINES

    def count(*_: object) -> Any:
        nonlocal lines_left
        if lines_left == 0:
            raise _Overrun
        lines_left -= 1
        return count

    sys.settrace(count)
    try:
        return function(*args, **kwargs)
    finally:
        sys.settrace(None)


def results(solution: Any, calls: list[list[str]], literal: Callable[[Any], Any]) -> list[Any]:
    """Each call's result as `literal` writes it, or None if the call raises or is slow."""
    found = []
    for name, args_text, kwargs_text in calls:
        args, kwargs = ast.literal_eval(args_text), ast.literal_eval(kwargs_text)
        try:
            with _time_limit():
                result = literal(_call_with_line_limit(getattr(solution, name), args, kwargs))
        except (Exception, _Overrun):
            result = None
        found.append(result)
    return found


def failures(solution: Any, bodies: list[str]) -> dict[str, Any]:
    """Run the bodies of tests. Gives the positions of those that `failed`, and how many `ran`."""
    failed = []
    overruns = 0
    for position, body in enumerate(bodies):
        try:
            with _time_limit():
                exec(_compiled(body), {"solution": solution, "pytest": pytest})
        except BaseException as error:
            failed.append(position)
            if isinstance(error, _Overrun):
                overruns += 1
            if overruns == _MAX_OVERRUNS:
                return {"failed": failed, "ran": position + 1}
    return {"failed": failed, "ran": len(bodies)}


def failures_of_each(programs: list[str], bodies: list[str]) -> list[dict[str, Any]]:
    """`failures` for each program. Mutants are many and mean no harm, so one process serves all."""
    found = []
    for program in programs:
        module = ModuleType("solution")
        sys.modules["solution"] = module
        exec(compile(program, "solution.py", "exec"), vars(module))
        found.append(failures(module, bodies))
    return found


@cache
def _compiled(body: str) -> CodeType:
    return compile(body, "proposal", "exec")
