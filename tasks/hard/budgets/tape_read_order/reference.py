"""The order of reads with the least total waiting.

The head swings ever further to both sides of where it began. On each way left it makes detours,
which read a run of files at once and may nest. What a set of detours costs is linear in the number
of readers who wait to the right of it, so each run of files keeps the lower envelope of those
lines.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple


class Line(NamedTuple):
    """Detours within a run of files, and the files that they leave to the sweep over the run."""

    ticks: int
    delay: int
    early: tuple[int, ...]
    swept: tuple[int, ...]

    def cost(self, waiting: int) -> int:
        return self.delay + self.ticks * waiting


def _envelope(lines: list[Line], most: int) -> list[Line]:
    """The lines that are least for some number of readers up to `most`, steepest last."""
    hull: list[Line] = []
    for line in sorted(lines):
        if hull and line.delay >= hull[-1].delay:
            continue
        while hull and line.cost(most) <= hull[-1].cost(most):
            hull.pop()
        while len(hull) > 1 and not _turns_sooner(hull[-2], hull[-1], hull[-1], line):
            hull.pop()
        hull.append(line)
    return hull


def _turns_sooner(a: Line, b: Line, c: Line, d: Line) -> bool:
    """Whether `b` overtakes `a` at more readers than `d` overtakes `c`."""
    return (a.delay - b.delay) * (d.ticks - c.ticks) > (c.delay - d.delay) * (b.ticks - a.ticks)


def _pairs(left: list[Line], right: list[Line]) -> Iterator[tuple[Line, Line]]:
    """The pairs of lines that are least at the same number of readers."""
    i = j = 0
    while i < len(left):
        yield left[i], right[j]
        if j + 1 == len(right) or (
            i + 1 < len(left) and _turns_sooner(left[i], left[i + 1], right[j], right[j + 1])
        ):
            i += 1
        else:
            j += 1


def read_order(files: tuple[tuple[int, int, int], ...], head: int, turn: int) -> list[int]:
    count = len(files)
    starts, ends, readers = ([file[field] for file in files] for field in range(3))
    before = [0, *accumulate(readers)]
    moment = [0, *accumulate(end * weight for _, end, weight in files)]
    direct = [0, *accumulate((end - 2 * start) * weight for start, end, weight in files)]
    middle = sum(start < head for start in starts)

    @cache
    def detour(first: int, last: int) -> list[Line]:
        ticks = 2 * (ends[last] - starts[first] + turn)
        return [
            Line(
                line.ticks + ticks, line.delay + ticks * before[first], line.early + line.swept, ()
            )
            for line in run(first, last)
        ]

    @cache
    def run(first: int, last: int) -> list[Line]:
        """The ways left from `last` to `first`. Delay is counted against a direct seek."""
        if first == last:
            return [Line(0, 0, (), (first,))]
        passed = 2 * (starts[last] - starts[first]) * readers[last]
        lines = [
            Line(line.ticks, line.cost(readers[last]) + passed, line.early, (*line.swept, last))
            for line in run(first, last - 1)
        ]
        for split in range(first, last):
            lines += [
                Line(a.ticks + b.ticks, a.delay + b.delay, b.early + a.early, a.swept)
                for a, b in _pairs(run(first, split), detour(split + 1, last))
            ]
        return _envelope(lines, before[count] - before[last + 1])

    def sweeps(left: int, right: int, origin: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Sweep right from the files before `left`. Position 0 is passed at the tick `origin`."""
        for stop in range(right + 1, count + 1):
            cost, order = swing(left, stop, ends[stop - 1])
            cost += origin * (before[left] + before[count] - before[right])
            cost += moment[stop] - moment[right]
            cost += ends[stop - 1] * (before[left] + before[count] - before[stop])
            yield cost, (*range(right, stop), *order)

    @cache
    def sweep(left: int, right: int) -> tuple[int, tuple[int, ...]]:
        return min(sweeps(left, right, 0), default=(0, ()))

    @cache
    def swing(left: int, right: int, position: int) -> tuple[float, tuple[int, ...]]:
        """Turn left at `position`, with the files from `left` up to `right` delivered."""
        waiting = before[count] - before[right]
        options = [(float("inf") if waiting or left else 0, ())]
        for first in range(left if waiting else min(left, 1)):
            line = min(run(first, left - 1), key=lambda line: line.cost(waiting))
            cost, order = sweep(first, right)
            cost += line.cost(waiting) + direct[left] - direct[first]
            cost += (position + 2 * turn) * (before[left] + waiting)
            cost -= 2 * starts[first] * (before[first] + waiting)
            options.append((cost, line.early + line.swept + order))
        return min(options)

    return list(min([swing(middle, middle, head), *sweeps(middle, middle, -head)])[1])
