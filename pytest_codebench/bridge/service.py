"""Runs at both ends: what an end does for each request of the other's.

Every reach into an object goes through this end's `Rules`, which is where the judge refuses.
"""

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

# Keyword arguments and the like. A dict would become a container that both ends must watch.
Pairs = tuple[tuple[str, Any], ...]
_VERB_CHARS_SHOWN = 40


class Service:
    """The requests that one `Peer` serves. Others add to `verbs`, such as "import"."""

    def __init__(self, peer: Peer) -> None:
        rules = peer.rules
        self._peer = peer
        self._rules = rules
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
            # The judge must never serve these: they look into an object without asking the rules.
            self.verbs["contents"] = contents.contents
            self.verbs["decoys"] = decoys.altered_copies
            self.verbs["restore"] = rules.restore

    def run(self, verb: str, values: Any) -> Any:
        __tracebackhide__ = True
        if verb not in self.verbs:
            shown = verb[:_VERB_CHARS_SHOWN]
            raise Broken("unsupported", f"the candidate may not ask for {shown!r}")
        return self.verbs[verb](*values)

    def _call(self, target: Any, args: tuple[Any, ...], kwargs: Pairs) -> Any:
        __tracebackhide__ = True
        result = self._rules.call(self._rules.reachable(target), target, args, kwargs)
        if type(result) is target:
            return self._rules.made(result)
        return result

    def _method(self, target: Any, owner: str, name: str, args: Any, kwargs: Pairs) -> Any:
        """Find a method and call it, in one request. `owner` names the class that defines it."""
        __tracebackhide__ = True
        method = self._rules.method(target, owner, name)
        return self._rules.call(method, target, args, kwargs)

    def _copy(self, target: Any, deep: bool) -> Any:
        make = deepcopy if deep else copy
        return self._rules.copied(make(self._rules.reachable(target)), deep)

    def _subclass(self, name: str, bases: tuple[type, ...], members: Pairs, options: Pairs) -> type:
        """Make a class that the other end has derived from one of this end's."""
        kept = {}
        for key, member in members:
            if not is_dunder(key) or callable(member) or key == "__doc__":
                kept[key] = member
        self._rules.subclass(bases, kept, options)
        kept["__module__"] = "tests"
        return types.new_class(name, bases, dict(options), lambda namespace: namespace.update(kept))

    def _within(self, loop: Any, task: Any, verb: str, *values: Any) -> Any:
        """Serve a request that was made inside a coroutine."""
        __tracebackhide__ = True
        # asyncio is slow to import, and most checks never use it.
        from pytest_codebench.bridge.objects.loops import running

        with running(loop, task):
            return self.run(verb, values)

    def _schedule(self, loop: Any, when: float | None, run: Callable[[], Any]) -> None:
        from pytest_codebench.bridge.objects.loops import schedule

        schedule(loop, when, run)
