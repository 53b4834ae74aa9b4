"""A first serious draft: hand-weighted features, and one step of expectation over the shapes seen
so far.
"""
from collections import Counter
from functools import lru_cache


@lru_cache(None)
def poses(shape):
    found = {}
    for turns in range(4):
        columns = ["".join(column) for column in zip(*shape, strict=True)]
        inner = sum(column.strip(".").count(".") for column in columns)
        found.setdefault((tuple(c.index("#") for c in columns), tuple(c.rindex("#") + 1 for c in columns), inner), turns)
        shape = tuple(column[::-1] for column in columns)
    return [(turns, *pose) for pose, turns in found.items()]


class Deck:
    def __init__(self, lanes, reach=None, parked=None):
        self.ends, self.reach, self.parked = (0,) * lanes, reach or 10**9, parked and tuple(parked)
        self.seen, self.cost, self.windows = Counter(), 0, {}

    def options(self, ends, shape):
        found = []
        for turns, noses, tails, inner in poses(shape):
            for lane in range(len(ends) - len(noses) + 1):
                key = (noses, ends[lane : lane + len(noses)])
                if key not in self.windows:
                    gaps = [end - nose for nose, end in zip(*key, strict=True)]
                    self.windows[key] = max(gaps), max(gaps) * len(gaps) - sum(gaps)
                row, waste = self.windows[key]
                found.append((waste + inner, row, turns, lane, tails))
        return sorted(found)

    def settle(self, ends, option):
        waste, row, _, lane, tails = option
        new = (*ends[:lane], *[row + tail for tail in tails], *ends[lane + len(tails) :])
        floor = max(min(new), max(new) - self.reach)
        waste += sum(floor - end for end in new if end < floor)
        new = tuple([end - floor if end > floor else 0 for end in new])
        rough = sum([abs(a - b) for a, b in zip(new, new[1:], strict=False)])
        return waste + 0.25 * rough + 0.06 * (max(new) * len(new) - sum(new)), waste, new

    def load(self, shape):
        shape = tuple(shape)
        self.seen[shape] += 1
        ways = [(shape, self.parked, False)] + ([(self.parked, shape, True)] if self.parked else [])
        first = [(*self.settle(self.ends, o), o, kept, swap) for used, kept, swap in ways for o in self.options(self.ends, used)[:10]]
        first.sort(key=lambda entry: entry[0])

        def ahead(entry):
            def best(piece):
                return min(self.settle(entry[2], o)[0] for o in self.options(entry[2], piece)[:4])

            kept = best(entry[4]) if entry[4] else 10**9
            mean = sum(min(best(piece), kept) * count for piece, count in self.seen.most_common(12)) / self.seen.total()
            return entry[1] + mean + (0.3 * kept if entry[4] else 0)

        _, waste, self.ends, option, self.parked, swap = min(first[:4], key=ahead)
        self.cost += waste
        return (option[3], option[2], swap)[: 3 if self.parked else 2]

    def waste(self):
        return self.cost
