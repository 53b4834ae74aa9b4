"""Least replay for a reverse walk.

A snapshot need not stay until its own state is shown: it may give way to a later one, and leave the
states between to an earlier snapshot. So a subproblem has three ends. From the live state `live`,
it shows `high` down to `low`, where `live <= low`.
"""

from collections.abc import Iterator
from functools import cache
from math import inf
from operator import add


def rewind(costs: tuple[int, ...], sizes: tuple[int, ...], capacity: int) -> list[tuple]:
    pages = (0, *sizes)
    rooms = capacity + 1

    def splits(low: int, high: int) -> range:
        return range(low + 1, high + 1)

    @cache
    def onward(live: int, low: int, high: int) -> list[float]:
        """The least cost if the first action is a step, for each number of free pages."""
        if live == low:
            return [0 if low == high else inf] * rooms
        return [costs[live] + cost for cost in least(live + 1, low, high)]

    @cache
    def beside(live: int, low: int, high: int) -> list[float]:
        """The same, if a snapshot of the live state takes some of those pages."""
        return ([inf] * pages[live] + onward(live, low, high))[:rooms]

    @cache
    def least(live: int, low: int, high: int) -> list[float]:
        saving = [
            map(add, beside(live, split, high), least(live, low, split - 1))
            for split in splits(low, high)
        ]
        return list(map(min, zip(onward(live, low, high), *saving, strict=True)))

    def actions(live: int, low: int, high: int, room: int) -> Iterator[tuple]:
        if live == high:
            yield "show", live
            return
        best = least(live, low, high)[room]
        if best == onward(live, low, high)[room]:
            yield "run", live + 1
            yield from actions(live + 1, low, high, room)
            return
        split = next(
            split
            for split in splits(low, high)
            if beside(live, split, high)[room] + least(live, low, split - 1)[room] == best
        )
        if live:
            yield "save", live
        yield "run", live + 1
        yield from actions(live + 1, split, high, room - pages[live])
        yield "load", live
        if live:
            yield "drop", live
        yield from actions(live, low, split - 1, room)

    return list(actions(0, 1, len(costs), capacity)) if costs else []
