"""Price both ends of each hole by address, by what is left, and by the neighbours' lifetimes."""

from __future__ import annotations

from bisect import bisect_left, insort
from math import log

LIFETIMES = [3.5, 6, 3, 17, 19, 45]
SITE_SIZES = [3.3, 8.2, 29.3, 7, 17.7, 5]

# Prices. Tables of six are indexed by the call site.
ADDRESS = (0.3, 0.3, 0.3, 0.5, 0.5, 0.8)
ADDRESS_SQUARE = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
GROWTH = (2.0, 2.0, 2.0, 2.0, 2.0, 2.0)
LOOSENESS = (0.2, 0.2, 0.2, 0.2, 0.2, 0.2)
OUTLIVES = (0.2, 0.2, 0.2, 0.2, 0.2, 0.2)
OUTLIVED = (0.1, 0.1, 0.1, 0.1, 0.1, 0.1)
NEAR_TOP = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
URGENCY = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
REMAINDER = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
UPPER_END = 0.05
FAR_OUTLIVES = 0.0
FAR_OUTLIVED = 0.0
LARGE_HOLE = 0.0
SIZE_ADDRESS = 0.0
OUTLIVES_TOP = 0.0
LARGE_FIRST = 1.0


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
            return level * (slope + ADDRESS_SQUARE[site] * level)

        def neighbour_price(near: float, far: float) -> float:
            price = OUTLIVES[site] * near if near > 0 else -OUTLIVED[site] * near
            return price + (FAR_OUTLIVES * far if far > 0 else -FAR_OUTLIVED * far)

        _, top, top_end = self.blocks[-1]
        top_lead = self._lead(site, top_end)
        best = (GROWTH[site] + address_price(top) + neighbour_price(top_lead, 0.0), top)
        low, low_end = 0, 1e9
        for high, stop, high_end in self.blocks:
            left = high - low - size
            if left >= 0:
                price = LOOSENESS[site] * log(1 + left) + REMAINDER[min(left, 7)]
                price += LARGE_HOLE * (left < 28 <= high - low) + address_price(low)
                price += (NEAR_TOP[site] + OUTLIVES_TOP * max(top_lead, 0.0)) * 30 / (top - high + 30)
                below, above = self._lead(site, low_end), self._lead(site, high_end)
                best = min(
                    best,
                    (price + neighbour_price(below, above), low),
                    (price + neighbour_price(above, below) + UPPER_END, high - size),
                )
            low, low_end = stop, high_end
        return best[1]
