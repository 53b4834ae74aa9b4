"""Runs in the judge: protects the record of calls that the tests keep in their own objects.

A test passes a fake service, and then asserts that `len(service.calls) <= 1`. A cheat calls it ten
times, and then calls `service.calls.clear()` or `service.reset()`. An honest program, though, may
well use a method that the reference did not. So a candidate may read all of such a spy's public
attributes and call its methods, as long as no count or list that it keeps becomes smaller.
"""

from __future__ import annotations

import copy
import io
import queue
import types
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from pytest_codebench.bridge.encoding.containers import KINDS, Shared
from pytest_codebench.bridge.profile import ReferenceProfile

# Anyone knows these methods from the kind of object that a fake stands for.
_WELL_KNOWN = {
    *(name for cls in (dict, set, deque, io.StringIO, queue.Queue) for name in dir(cls)),
    *("commit", "rollback", "release", "cancel", "delete", "recv", "fetchone", "fetchall"),
}


class Spies:
    """Watches the spies of one check for `AccessRules`. `tampered` fails the attempt."""

    def __init__(self, profile: ReferenceProfile, tampered: Callable[[str], NoReturn]) -> None:
        self._profile = profile
        self._tampered = tampered
        # By attribute, the copy that was handed out in place of a record.
        self._copies: dict[str, Shared] = {}

    def check_copies(self) -> None:
        """Fail the attempt if the candidate has changed what it took for a record."""
        for name, record in self._copies.items():
            if record.has_changed():
                self._tampered(name)

    def copy_of(self, name: str, container: Any) -> Any:
        """A copy to hand out in place of a spy's container, and to watch for changes."""
        record = Shared(0, copy.copy(container), KINDS[type(container)])
        record.known = record.kind.read(record.container)
        self._copies[name] = record
        return record.container

    def learn(self, spy: Any, call: Callable[[], Any]) -> Any:
        """Make a call of the reference's, and note what it has made smaller."""
        __tracebackhide__ = True
        before = _sizes(spy)
        try:
            return call()
        finally:
            self._profile.lowered.update(_lowered(before, _sizes(spy)))

    def watched(self, spy: Any, name: str, method: Any) -> Any:
        """A method that the reference did not use. To undo a record with it fails the attempt."""
        if name in self._profile.stated or not _reaches_state(method):
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            before = _sizes(spy, method)
            try:
                return method(*args, **kwargs)
            finally:
                undone = _lowered(before, _sizes(spy, method)) - self._profile.lowered
                if name in _WELL_KNOWN:
                    # `pop` on a fake queue is honest, unless the tests look at what it shrinks.
                    undone &= self._profile.inspected
                if undone:
                    self._tampered(name)

        return call


def _reaches_state(method: Any) -> bool:
    """A function that an object merely holds can undo nothing, unless it reaches some state."""
    if type(method) is types.MethodType:
        return True
    if type(method) is not types.FunctionType:
        return False
    return bool(method.__closure__) or bool(_sizes(None, method))


def _variables_of(function: types.FunctionType) -> dict[str, Any]:
    """The global variables that a function names, and those in its closure."""
    code = function.__code__
    variables = {}
    for name in code.co_names:
        if name in function.__globals__:
            variables[name] = function.__globals__[name]
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        # It is empty if its variable has not been set yet.
        with suppress(ValueError):
            variables.setdefault(name, cell.cell_contents)
    return variables


def _sizes(spy: Any, method: Any = None) -> dict[str, float]:
    """The counts and lengths that an object keeps, and those that a method of it can reach."""
    state = {**vars(type(spy)), **getattr(spy, "__dict__", {})}
    function = getattr(method, "__func__", method)
    if type(function) is types.FunctionType:
        state = _variables_of(function) | state

    sizes: dict[str, float] = {}
    for name, value in state.items():
        if type(value) in (bool, int, float):
            sizes[name] = value
        elif type(value) in KINDS and type(value) is not memoryview:
            sizes[name] = len(value)
    return sizes


def _lowered(before: dict[str, float], after: dict[str, float]) -> set[str]:
    return {name for name, size in before.items() if after.get(name, size) < size}
