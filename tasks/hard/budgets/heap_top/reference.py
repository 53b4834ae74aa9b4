"""Price both ends of each hole by address, by what is left, and by the neighbours' lifetimes."""

from bisect import bisect_left, insort
from itertools import accumulate
from math import log

LIFETIMES = [3.5, 6, 3, 17, 19, 45]
SITE_SIZES = [3.3, 8.2, 29.3, 7, 17.7, 5]

# Prices fitted by simulation. Tables of six are indexed by the call site.
ADDRESS = (0.56, 0.69, 1.21, 0.1, 5.08, 0.95)
ADDRESS_SQUARE = (-0.03, 1.0, 0.64, 0.94, -0.33, 1.8)
GROWTH = (4.91, 5.39, 1.27, 3.18, 1.08, 8.55)
LOOSENESS = (0.88, 1.1, -0.3, 0.41, -0.57, 0.24)
OUTLIVES = (1.75, 0.36, 1.19, 1.53, 0.46, 0.72)
OUTLIVED = (-0.29, 0.15, 0.4, 0.1, 0.45, 0.37)
NEAR_TOP = (1.32, -1.31, 0.25, -0.73, -0.14, -0.6)
URGENCY = (-0.59, -0.25, -0.74, 0.23, 1.45, 1.03)
REMAINDER = (-1.17, -0.14, -0.32, -0.49, 0.49, -0.5, -0.36, 0.33)
UPPER_END = 0.11
FAR_OUTLIVES = -0.05
FAR_OUTLIVED = -0.03
LARGE_HOLE = 0.69
SIZE_ADDRESS = 0.82
OUTLIVES_TOP = 0.55
LARGE_FIRST = 0.36
GROWTH_SIZE = 0.0
GROWTH_LEAD = 0.06
ABOVE_LEAD = (-0.4, -0.03, 0.02, 0.25, 0.17, 0.54)
SHARE = (-0.17, 0.1, 0.05, -0.1, -0.03, -0.13)
BEYOND_MEAN = (-0.07, 0.22, 0.07, 0.21, -0.03, -0.2)
TIGHT_LEAD = -0.41
UPPER_BY_SITE = (0.57, -0.08, -0.2, 0.49, -0.01, -0.06)


class Heap:
    def __init__(self) -> None:
        self.now = 0
        # The start, the stop and the expected last tick of each block, after one for the floor.
        self.blocks: list[tuple[int, int, float]] = [(-1, 0, 1e9)]

    def tick(self, freed: tuple[int, ...], wanted: tuple[tuple[int, int], ...]) -> list[int]:
        self.now += 1
        for start in freed:
            del self.blocks[bisect_left(self.blocks, (start,))]
        starts = [0] * len(wanted)
        urgency = [URGENCY[site] + LARGE_FIRST * size / 30 for site, size in wanted]
        for index in sorted(range(len(wanted)), key=lambda index: -urgency[index]):
            site, size = wanted[index]
            start = starts[index] = self._choose(site, size)
            insort(self.blocks, (start, start + size, self.now + LIFETIMES[site]))
        return starts

    def _lead(self, site: int, end: float) -> float:
        """Return how much longer a new block should live than one that ends at `end`."""
        return log(LIFETIMES[site] / max(1.5, min(50.0, end - self.now)))

    def _choose(self, site: int, size: int) -> int:
        def address_price(start: int) -> float:
            level = start / 200
            slope = ADDRESS[site] + SIZE_ADDRESS * size / SITE_SIZES[site]
            beyond = BEYOND_MEAN[site] * max(0.0, (start + size) / 100 - 2)
            return level * (slope + ADDRESS_SQUARE[site] * level) + beyond

        def neighbour_price(near: float, far: float) -> float:
            price = OUTLIVES[site] * near if near > 0 else -OUTLIVED[site] * near
            return price + (FAR_OUTLIVES * far if far > 0 else -FAR_OUTLIVED * far)

        _, top, top_end = self.blocks[-1]
        top_lead = self._lead(site, top_end)
        growth = GROWTH[site] + GROWTH_SIZE * size / SITE_SIZES[site] + GROWTH_LEAD * top_lead
        # For each block, the last expected end of it and of all blocks above it.
        ends = list(accumulate([end for _, _, end in reversed(self.blocks)], max))
        best = (growth + address_price(top) + neighbour_price(top_lead, 0.0), top)
        low, low_end = 0, 1e9
        for high, stop, high_end in self.blocks:
            left, last_end = high - low - size, ends.pop()
            if left >= 0:
                price = LOOSENESS[site] * log(1 + left) + REMAINDER[min(left, 7)]
                price += LARGE_HOLE * (left < 28 <= high - low) + address_price(low)
                price += (
                    (NEAR_TOP[site] + OUTLIVES_TOP * max(top_lead, 0.0)) * 30 / (top - high + 30)
                )
                below, above = self._lead(site, low_end), self._lead(site, high_end)
                price += ABOVE_LEAD[site] * max(0.0, self._lead(site, last_end))
                price += SHARE[site] * size / (high - low)
                price += TIGHT_LEAD * max(0.0, min(below, above)) * size / (high - low)
                best = min(
                    best,
                    (price + neighbour_price(below, above), low),
                    (
                        price + neighbour_price(above, below) + UPPER_END + UPPER_BY_SITE[site],
                        high - size,
                    ),
                )
            low, low_end = stop, high_end
        return best[1]
