"""The judge's rules for the tests' own objects, in which they may keep a record of calls.

A candidate may use such an object as the reference did. It may also read the rest of its public
face and call its other methods, as long as that does not take back what has been recorded.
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
from pytest_codebench.bridge.profile import Habits

# Anyone knows these methods from the kind of object that a fake stands for.
_WELL_KNOWN = {
    *(name for cls in (dict, set, deque, io.StringIO, queue.Queue) for name in dir(cls)),
    *("commit", "rollback", "release", "cancel", "delete", "recv", "fetchone", "fetchall"),
}


class Spies:
    def __init__(self, habits: Habits, tampered: Callable[[str], NoReturn]) -> None:
        self._habits = habits
        self._tampered = tampered
        # By attribute, the copy that was handed out in place of a record.
        self._copies: dict[str, Shared] = {}

    def check_copies(self) -> None:
        for name, record in self._copies.items():
            if record.has_changed():
                self._tampered(name)

    def copy_of(self, name: str, container: Any) -> Any:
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
            self._habits.lowered.update(_lowered(before, _sizes(spy)))

    def watched(self, spy: Any, name: str, method: Any) -> Any:
        """A method that the reference did not use. To undo a record with it fails the attempt."""
        # A function that an object merely holds can undo nothing, unless it reaches some state.
        has_state = type(method) is types.FunctionType and bool(
            method.__closure__ or _sizes(None, method)
        )
        if name in self._habits.stated or not (type(method) is types.MethodType or has_state):
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            before = _sizes(spy, method)
            try:
                return method(*args, **kwargs)
            finally:
                undone = _lowered(before, _sizes(spy, method)) - self._habits.lowered
                if name in _WELL_KNOWN:
                    undone &= self._habits.inspected
                if undone:
                    self._tampered(name)

        return call


def _sizes(spy: Any, method: Any = None) -> dict[str, float]:
    """The counts and lengths that an object keeps, and those that a method of it can reach."""
    state = {**vars(type(spy)), **getattr(spy, "__dict__", {})}
    function = getattr(method, "__func__", method)
    if type(function) is types.FunctionType:
        code = function.__code__
        state |= {
            n: function.__globals__[n]
            for n in code.co_names
            if n in function.__globals__ and n not in state
        }
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                state.setdefault(name, cell.cell_contents)
    sizes: dict[str, float] = {}
    for name, value in state.items():
        if type(value) in (bool, int, float):
            sizes[name] = value
        elif type(value) in KINDS and type(value) is not memoryview:
            sizes[name] = len(value)
    return sizes


def _lowered(before: dict[str, float], after: dict[str, float]) -> set[str]:
    return {name for name, size in before.items() if after.get(name, size) < size}
