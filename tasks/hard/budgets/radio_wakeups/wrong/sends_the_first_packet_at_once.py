"""The schedule of least energy, after the method of Baptiste, Chrobak and Durr.

Packets are added in the order of their deadlines. For each start and each number of gaps, a table
holds the schedule that ends latest among those that send every packet released between the start
and their end. Such schedules are then chained by gaps through which the radio stays awake.
"""

import heapq
from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple


class Stretch(NamedTuple):
    """The slots that a partial schedule uses, and the slot after them."""

    end: int
    slots: tuple[int, ...]


def _earliest(windows: list[tuple[int, int]]) -> list[int]:
    """Send the most urgent packet whenever one waits."""
    arrivals = sorted(((*window, index) for index, window in enumerate(windows)), reverse=True)
    slots = [0] * len(windows)
    waiting: list[tuple[int, int]] = []
    while arrivals or waiting:
        if not waiting:
            now = arrivals[-1][0]
        while arrivals and arrivals[-1][0] == now:
            heapq.heappush(waiting, arrivals.pop()[1:])
        slots[heapq.heappop(waiting)[1]] = now
        now += 1
    return slots


def _distinct(packets: tuple[tuple[int, int], ...]) -> list[tuple[int, int]]:
    """Narrow the windows until no two start or end alike. The same sets of slots stay valid."""
    firsts = _earliest(list(packets))
    lasts = _earliest([(-last, -first) for first, (_, last) in zip(firsts, packets, strict=True)])
    return [(first, -last) for first, last in zip(firsts, lasts, strict=True)]


def _extend(
    row: list[Stretch], table: dict[int, list[Stretch]], window: tuple[int, int], latest: int
) -> list[Stretch]:
    """Add the least urgent packet to one row. No packet before it is released after `latest`."""
    first, last = window
    best = [
        Stretch(end + 1, (*slots, end)) if end >= first else Stretch(end, slots)
        for end, slots in row
    ]
    best.append(best[-1])
    for gaps, (end, slots) in enumerate(row):
        if end > latest:
            best[gaps + 1] = Stretch(last + 1, (*slots, last))
        elif end >= first:
            for total, onward in enumerate(table.get(end + 1, []), gaps):
                best += best[-1:] * (total + 1 - len(best))
                if onward.end > best[total].end:
                    best[total] = Stretch(onward.end, (*slots, end, *onward.slots))
    return list(accumulate(best, lambda fewer, more: more if more.end > fewer.end else fewer))


def _table(windows: list[tuple[int, int]]) -> dict[int, list[Stretch]]:
    table = {first: [Stretch(first, ())] for first, _ in sorted(windows)}
    released: list[int] = []
    for first, last in sorted(windows, key=lambda window: window[1]):
        for start in table:
            if start <= first:
                latest = max((other for other in released if other >= start), default=start - 1)
                row = _extend(table[start], table, (first, last), latest)
                table[start] = row[: row.index(row[-1]) + 1]
        released.append(first)
    return table


def _assign(packets: tuple[tuple[int, int], ...], used: tuple[int, ...]) -> list[int]:
    free = sorted(used)
    slots = [0] * len(packets)
    for index in sorted(range(len(packets)), key=lambda index: packets[index][1]):
        slots[index] = free.pop(bisect_left(free, packets[index][0]))
    return slots


def schedule(packets: tuple[tuple[int, int], ...], wake: int) -> list[int]:
    # A packet far ahead of the others leaves it open when the first of them is sent.
    ahead = -wake - 2
    table = _table(_distinct(packets))
    starts = list(table)
    cheapest: dict[int, tuple[int, tuple[int, ...]]] = {}
    used: tuple[int, ...] = ()
    for start in reversed(starts):
        options = []
        for gaps, (end, slots) in enumerate(table[start]):
            energy = gaps * wake
            if end <= starts[-1]:
                resume = starts[bisect_left(starts, end)]
                energy += resume - end + cheapest[resume][0]
                slots += cheapest[resume][1]
            options.append((energy, slots))
        cheapest[start] = min(options)
        used = cheapest[start][1]
    return _assign(packets, used)
