"""An adversary that knows which answers leave too few runs. It shares the reference's search."""

import random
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
        commits |= {a_low + side - 1 if which else b_high - side for side in TRIANGLES}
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


def budget_of(first, second):
    region = Region(*first, *second).tight()
    return next(runs for runs in count() if _next_test(region, runs))


def danger(region, runs):
    """Rank an answer: one that wins comes first, then one that two plain bisections cannot meet."""
    if not _next_test(region, runs):
        return 2
    a_low, a_high, b_low, b_high = region
    return int((a_high - a_low).bit_length() + (b_high - b_low).bit_length() > runs)


def play(locate, first, second, budget, seed):
    region, left, rng = Region(*first, *second).tight(), budget, random.Random(seed)

    def broken(which, commit):
        nonlocal region, left
        left -= 1
        assert left >= 0, f"over {budget} runs for the windows {first} and {second}"
        assert which in (0, 1) and type(commit) is int
        low, high = region[2:] if which else region[:2]
        if not low <= commit < high:
            return commit >= high
        early, late = region.split(which, commit)
        leaning = (danger(early, left), rng.random() * early.pairs())
        answer = leaning > (danger(late, left), rng.random() * late.pairs())
        region = early if answer else late
        return answer

    found = locate(first, second, broken)
    assert left >= 0, f"over {budget} runs for the windows {first} and {second}"
    assert region.pairs() == 1, f"several pairs are still possible: {region}"
    assert tuple(found) == (region.a_low, region.b_low)
