"""What one end does when the other asks. Every reach into an object goes through the rules."""

from __future__ import annotations

import copy
import numbers
import os
import random
import types
from collections import UserString, abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.names import is_dunder
from pytest_codebench.bridge.values import VALUES, type_name
from pytest_codebench.bridge.wire import Broken

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

Pairs = tuple[tuple[str, Any], ...]


class Service:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._rules = peer.rules
        self.verbs: dict[str, Callable[..., Any]] = {
            "call": self._call,
            "method": self._method,
            "getattr": self._rules.read,
            "setattr": self._rules.write,
            "delattr": self._rules.delete,
            "vars": self._rules.variables,
            "dir": lambda target: dir(self._rules.reachable(target)),
            "hash": lambda target: hash(self._rules.reachable(target)),
            "copy": self._copy,
            "flags": self._flags,
            "within": self._within,
            "schedule": self._schedule,
        }

    def trust_the_other_end(self) -> None:
        self.verbs |= {"plain": _plain, "subclass": _subclass}
        self.verbs |= {"surrounded": self._surrounded, "seeded": self._seeded}

    def run(self, verb: str, values: Any) -> Any:
        __tracebackhide__ = True
        if verb not in self.verbs:
            raise Broken("unsupported", f"the candidate may not ask for {verb[:40]!r}")
        return self.verbs[verb](*values)

    def _call(self, target: Any, args: tuple[Any, ...], kwargs: Pairs) -> Any:
        __tracebackhide__ = True
        result = self._rules.reachable(target)(*args, **dict(kwargs))
        return self._rules.made(result) if type(result) is target else result

    def _method(self, target: Any, owner: str, name: str, args: Any, kwargs: Pairs) -> Any:
        __tracebackhide__ = True
        return self._rules.method(target, owner, name)(*args, **dict(kwargs))

    def _copy(self, target: Any, deep: bool) -> Any:
        make = copy.deepcopy if deep else copy.copy
        return self._rules.made(make(self._rules.reachable(target)))

    def _flags(self, target: Any) -> int:
        code = getattr(self._rules.reachable(target), "__code__", None)
        return code.co_flags if code else 0

    def _within(self, loop: Any, task: Any, verb: str, *values: Any) -> Any:
        __tracebackhide__ = True
        from pytest_codebench.bridge.loops import running

        with running(loop, task):
            return self.run(verb, values)

    def _schedule(self, loop: Any, when: float | None, run: Callable[[], Any]) -> None:
        from pytest_codebench.bridge.loops import schedule

        schedule(loop, when, run)

    def _seeded(self, state: Any, verb: str, *values: Any) -> Any:
        random.setstate(state)
        return self.run(verb, values)

    def _surrounded(self, folder: str | None, changes: Pairs, verb: str, *values: Any) -> Any:
        """Follow the tests' changes of working folder and environment."""
        if folder is not None:
            os.chdir(folder)
        for name, value in changes:
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})
        return self.run(verb, values)


def _plain(value: Any) -> Any:
    """The data in a home-made container or number, for the judge to compare."""
    for base in type(value).__mro__:
        if parts := VALUES.get(type_name(base)):
            return parts[1](*parts[0](value))
    copies: list[tuple[Any, Callable[[Any], Any]]] = [
        (abc.Mapping, dict),
        (abc.Set, set),
        (UserString, str),
        (abc.Sequence, list),
        (numbers.Integral, int),
        (numbers.Real, float),
    ]
    return next((make(value) for kind, make in copies if isinstance(value, kind)), NotImplemented)


def _subclass(name: str, bases: tuple[type, ...], members: Pairs, options: Pairs) -> type:
    kept = {k: v for k, v in members if not is_dunder(k) or callable(v) or k == "__doc__"}
    kept["__module__"] = "tests"
    return types.new_class(name, bases, dict(options), lambda namespace: namespace.update(kept))
