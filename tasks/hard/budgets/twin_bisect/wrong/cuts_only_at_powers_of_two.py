"""A worst-case optimal search for two ordered commits.

The possible pairs form a rectangle less a corner, and a test cuts it in two. Halving the pairs is
not optimal, since thin slanted pieces waste runs. The search tries only those cuts that give a
piece a side that is a power of two, or the side of the largest triangle that some number of runs
can settle (which is known from the problem of merging two items into a list).
"""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

POWERS = [2**power for power in range(15)]
TRIANGLES = [side for power in POWERS for side in (12 * power // 7, 17 * power // 14)]


class Region(NamedTuple):
    a_low: int
    a_high: int
    b_low: int
    b_high: int

    def tight(self) -> "Region":
        a_low, a_high, b_low, b_high = self
        return Region(a_low, min(a_high, b_high), max(a_low, b_low), b_high)

    def pairs(self) -> int:
        a_low, a_high, b_low, b_high = self
        corner = max(0, a_high - b_low)
        return (a_high - a_low + 1) * (b_high - b_low + 1) - corner * (corner + 1) // 2

    def split(self, which: int, commit: int) -> tuple["Region", "Region"]:
        """What is left if the test is broken at the commit, and if it is not."""
        a_low, a_high, b_low, b_high = self
        if which:
            return Region(a_low, a_high, b_low, commit).tight(), Region(
                *self[:2], commit + 1, b_high
            )
        return Region(a_low, commit, b_low, b_high), Region(commit + 1, *self[1:]).tight()

    def cuts(self, which: int) -> list[int]:
        a_low, a_high, b_low, b_high = self
        commits = {low + side - 1 for low in (a_low, b_low) for side in POWERS}
        commits |= {high - side for high in (a_high, b_high) for side in POWERS}
        commits |= {a_low + side - 1 if which else b_high - side for side in POWERS}
        low, high = (b_low, b_high) if which else (a_low, a_high)
        return sorted(commit for commit in commits if low <= commit < high)


def _next_test(region: Region, runs: int) -> tuple[int, int] | None:
    """A test after which the other runs are enough, if there is one."""
    origin = region.a_low
    test = _search(Region(*(commit - origin for commit in region)), runs)
    return test and (test[0], test[1] + origin)


@cache
def _search(region: Region, runs: int) -> tuple[int, int] | None:
    a_low, a_high, b_low, b_high = region
    if (a_high - a_low).bit_length() + (b_high - b_low).bit_length() <= runs:
        return (0, (a_low + a_high) // 2) if a_low < a_high else (1, (b_low + b_high) // 2)
    if a_high <= b_low:
        return None
    most = 2 ** (runs - 1)
    for which in (0, 1):
        commits = region.cuts(which)
        while commits:
            middle = len(commits) // 2
            early, late = region.split(which, commits[middle])
            if late.pairs() > most:
                del commits[: middle + 1]
            elif early.pairs() > most or not _next_test(early, runs - 1):
                del commits[middle:]
            elif not _next_test(late, runs - 1):
                del commits[: middle + 1]
            else:
                return which, commits[middle]
    return None


def locate(
    first: tuple[int, int], second: tuple[int, int], broken: Callable[[int, int], bool]
) -> tuple[int, int]:
    region = Region(*first, *second).tight()
    runs = next(runs for runs in count() if _next_test(region, runs))
    while region.pairs() > 1:
        test = _next_test(region, runs)
        early, late = region.split(*test)
        region = early if broken(*test) else late
        runs -= 1
    return region.a_low, region.b_low
