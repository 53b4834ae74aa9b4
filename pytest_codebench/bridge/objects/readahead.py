"""Runs at both ends: fetches many items of a long iterator in one message.

A message for each item makes a generator of a million items take minutes. But to fetch early can
be seen by a test of laziness. So items are fetched early only once thousands have been taken in a
row, with no other call and no change to a shared container between them.
"""

from __future__ import annotations

import sys
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

_IN_A_ROW = 5000
# One item is fetched early for each so many that have been taken in a row.
_TAKEN_PER_EARLY_ITEM = 8
_MOST_AT_ONCE = 8192
_IMMUTABLE = {type(None), bool, int, float, str, bytes}


@dataclass
class _Progress:
    """How far one iterator has been read."""

    in_a_row: int = 0
    # What else had happened on the bridge when the last item was taken.
    other_events: int = -1
    # Fetched early, and not yet taken.
    items: deque[Any] = field(default_factory=deque)
    # What the iterator raised after those items.
    error: BaseException | None = None


class ReadAhead:
    """Serves `next` for one `Peer`'s stand-ins of generators and built-in iterators."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        # By the address of a stand-in.
        self._iterators: dict[int, _Progress] = {}
        # How many of this end's messages were requests for items.
        self._requests = 0

    def next(self, iterator: Any) -> Any:
        __tracebackhide__ = True
        progress = self._iterators.get(id(iterator))
        if progress is None:
            progress = _Progress()
            self._iterators[id(iterator)] = progress
        if progress.items:
            return progress.items.popleft()
        if progress.error is not None:
            error = progress.error
            progress.error = None
            self._peer.rules.raising(error)
            raise error

        codec = self._peer.codec
        other_events = codec.sent - self._requests + codec.changes
        if other_events == progress.other_events:
            progress.in_a_row += 1
        else:
            progress.in_a_row = 0
        progress.other_events = other_events
        self._requests += 1

        if progress.in_a_row < _IN_A_ROW:
            return self._peer.request("method", iterator, "", "__next__", (), ())
        self._fetch_early(iterator, progress)
        return self.next(iterator)

    def _fetch_early(self, iterator: Any, progress: _Progress) -> None:
        __tracebackhide__ = True
        count = min(progress.in_a_row // _TAKEN_PER_EARLY_ITEM, _MOST_AT_ONCE)
        items, error = self._peer.request("advance", iterator, count)
        if not isinstance(error, BaseException | None) or (not items and not error):
            self._peer.fail("unsupported", "the candidate broke the protocol")
        progress.items.extend(items)
        progress.error = error
        progress.in_a_row += len(items)


def advance(iterator: Any, count: int) -> tuple[tuple[Any, ...], Exception | None]:
    """At its owner, up to `count` items, and what the iterator raised after them.

    It stops after an item that the iterator could still change, such as a list that it reuses.
    """
    items = []
    # Measured, since what `getrefcount` counts for a local variable depends on the interpreter.
    item: Any = []
    held_by_nothing_else = sys.getrefcount(item)
    try:
        for _ in range(min(count, _MOST_AT_ONCE)):
            item = next(iterator)
            is_fresh = sys.getrefcount(item) <= held_by_nothing_else
            items.append(item)
            if not (type(item) in _IMMUTABLE or is_fresh or _is_flat_tuple(item)):
                break
    except Exception as error:
        return tuple(items), error
    return tuple(items), None


def _is_flat_tuple(item: Any) -> bool:
    return type(item) is tuple and _IMMUTABLE.issuperset(map(type, item))
