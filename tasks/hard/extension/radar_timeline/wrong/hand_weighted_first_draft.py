"""A first serious draft: hand-weighted holes, and one step of expectation over the dwells seen so
far.
"""
from collections import Counter
from functools import lru_cache


@lru_cache(None)
def layouts(antennas, dwell):
    found = {}
    for number, mode in enumerate(dwell):
        for flipped in (False, True):
            rows = mode[::-1] if flipped else mode
            bits = [t * antennas + a for a, row in enumerate(rows) for t, cell in enumerate(row) if cell == "#"]
            found.setdefault((sum(1 << bit for bit in bits), len(rows)), (bits, len(rows[0]), number, flipped))
    return [(*key, *value) for key, value in found.items()]


class Timeline:
    def __init__(self, antennas, horizon=None, parked=None):
        self.antennas, self.horizon, self.parked = antennas, horizon or 10**9, parked and tuple(parked)
        self.busy, self.origin, self.seen, self.cost = 0, 0, Counter(), 0

    def options(self, busy, dwell, count):
        found, step = [], self.antennas
        ticks = ((1 << (busy.bit_length() // step + 3) * step) - 1) // ((1 << step) - 1)
        for mask, rows, bits, length, number, flipped in layouts(step, dwell):
            fits = ticks * ((1 << step - rows + 1) - 1)
            for bit in bits:
                fits &= ~(busy >> bit)
            for _ in range(count):
                if not fits:
                    break
                at = (fits & -fits).bit_length() - 1
                fits &= fits - 1
                shift = max(0, at // step + length - self.horizon) * step
                new = busy | mask << at
                waste = shift - (new & (1 << shift) - 1).bit_count()
                new >>= shift
                full = ((~new & new + 1).bit_length() - 1) // step * step
                new >>= full
                holes = ~new & (1 << new.bit_length()) - 1
                lone = holes & ~(holes >> step) & ~(holes << step)
                score = waste + 0.2 * holes.bit_count() + 0.2 * lone.bit_count() + 0.04 * new.bit_length() / step
                found.append((score, waste, new, (shift + full) // step, (number, flipped, at % step, at // step)))
        return found

    def book(self, dwell):
        dwell = tuple(dwell)
        self.seen[dwell] += 1
        ways = [(dwell, self.parked, False)] + ([(self.parked, dwell, True)] if self.parked else [])
        first = [(*option, kept, swap) for used, kept, swap in ways for option in self.options(self.busy, used, 6)]
        first.sort(key=lambda entry: entry[0])

        def ahead(entry):
            kept = min(self.options(entry[2], entry[5], 3))[0] if entry[5] else 10**9
            total = sum(min(min(self.options(entry[2], other, 3))[0], kept) * n for other, n in self.seen.most_common(10))
            return entry[1] + total / self.seen.total() + (0.3 * kept if entry[5] else 0)

        _, waste, self.busy, moved, (number, flipped, antenna, start), self.parked, swap = min(first[:5], key=ahead)
        start += self.origin
        self.origin += moved
        self.cost += waste
        return (number, flipped, antenna, start, swap)[: 5 if self.parked else 4]

    def end(self):
        return self.origin - -self.busy.bit_length() // self.antennas

    def lost(self):
        return self.cost
