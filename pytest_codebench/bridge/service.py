"""What one end does when the other asks. Every reach into an object goes through the rules."""

from __future__ import annotations

import types
from collections.abc import Callable
from copy import copy, deepcopy
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge import contents, decoys, forks
from pytest_codebench.bridge.names import is_dunder
from pytest_codebench.bridge.objects import functions, readahead
from pytest_codebench.bridge.wire import Broken

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

Pairs = tuple[tuple[str, Any], ...]


class Service:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._rules = rules = peer.rules
        self.verbs: dict[str, Callable[..., Any]] = {
            "call": self._call,
            "method": self._method,
            "getattr": rules.read,
            "setattr": rules.write,
            "force": rules.force,
            "delattr": rules.delete,
            "vars": rules.variables,
            "dir": lambda target: dir(rules.reachable(target)),
            "hash": lambda target: hash(rules.reachable(target)),
            "advance": lambda target, count: readahead.advance(rules.reachable(target), count),
            "outline": lambda target: functions.outline(rules.reachable(target), rules.code_folder),
            "copy": self._copy,
            "pickle": lambda target: peer.pickles.dump(rules.reachable(target)),
            "unpickle": lambda number: rules.copied(peer.pickles.load(number), deep=True),
            "subclass": self._subclass,
            "within": self._within,
            "schedule": self._schedule,
        }
        if peer.is_judge:
            self.verbs["fork"] = lambda: forks.open_bridge(peer)
        else:
            self.verbs["contents"] = contents.contents
            self.verbs["decoys"] = decoys.kin_decoys
            self.verbs["restore"] = rules.restore

    def run(self, verb: str, values: Any) -> Any:
        __tracebackhide__ = True
        if verb not in self.verbs:
            raise Broken("unsupported", f"the candidate may not ask for {verb[:40]!r}")
        return self.verbs[verb](*values)

    def _call(self, target: Any, args: tuple[Any, ...], kwargs: Pairs) -> Any:
        __tracebackhide__ = True
        result = self._rules.call(self._rules.reachable(target), target, args, kwargs)
        return self._rules.made(result) if type(result) is target else result

    def _method(self, target: Any, owner: str, name: str, args: Any, kwargs: Pairs) -> Any:
        __tracebackhide__ = True
        return self._rules.call(self._rules.method(target, owner, name), target, args, kwargs)

    def _copy(self, target: Any, deep: bool) -> Any:
        make = deepcopy if deep else copy
        return self._rules.copied(make(self._rules.reachable(target)), deep)

    def _subclass(self, name: str, bases: tuple[type, ...], members: Pairs, options: Pairs) -> type:
        kept = {k: v for k, v in members if not is_dunder(k) or callable(v) or k == "__doc__"}
        self._rules.subclass(bases, kept, options)
        kept["__module__"] = "tests"
        return types.new_class(name, bases, dict(options), lambda namespace: namespace.update(kept))

    def _within(self, loop: Any, task: Any, verb: str, *values: Any) -> Any:
        __tracebackhide__ = True
        from pytest_codebench.bridge.objects.loops import running

        with running(loop, task):
            return self.run(verb, values)

    def _schedule(self, loop: Any, when: float | None, run: Callable[[], Any]) -> None:
        from pytest_codebench.bridge.objects.loops import schedule

        schedule(loop, when, run)
