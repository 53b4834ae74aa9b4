"""A first serious draft: hand-weighted features, and one step of expectation over the jobs seen so
far.
"""
from collections import Counter
from functools import lru_cache
from operator import itemgetter


@lru_cache(None)
def bookings(rows, columns, job):
    found = {}
    for a, b, ticks in job:
        for high, wide in ((a, b), (b, a)):
            for row in range(rows - high + 1):
                for column in range(columns - wide + 1):
                    nodes = tuple((row + i) * columns + column + j for i in range(high) for j in range(wide))
                    found[nodes, ticks] = (itemgetter(nodes[0], *nodes), nodes, ticks, (row, column, high, wide, ticks))
    return list(found.values())


class Scheduler:
    def __init__(self, rows, columns, horizon=None, parked=None):
        self.size, self.horizon, self.parked = (rows, columns), horizon or 10**9, parked and tuple(parked)
        self.free, self.seen, self.cost = [0] * (rows * columns), Counter(), 0
        self.pairs = [(n, n + 1) for n in range(rows * columns) if (n + 1) % columns]
        self.pairs += [(n, n + columns) for n in range((rows - 1) * columns)]

    def options(self, free, job, count):
        found = []
        for get, nodes, ticks, answer in bookings(*self.size, job):
            times = get(free)
            start = max(times)
            waste = start * len(nodes) - sum(times) + times[0]
            found.append((waste + 0.8 * start, waste, start + ticks, nodes, answer))
        settled = []
        for _, waste, end, nodes, answer in sorted(found)[:count]:
            new = free[:]
            for node in nodes:
                new[node] = end
            floor = max(min(new), max(new) - self.horizon)
            waste += sum([floor - time for time in new if time < floor])
            new = [time - floor if time > floor else 0 for time in new]
            rough = sum([min(3, abs(new[a] - new[b])) for a, b in self.pairs])
            settled.append((waste + 0.3 * rough + 0.06 * (max(new) * len(new) - sum(new)), waste, new, answer))
        return settled

    def submit(self, job):
        job = tuple(job)
        self.seen[job] += 1
        ways = [(job, self.parked, False)] + ([(self.parked, job, True)] if self.parked else [])
        first = [(*option, kept, swap) for used, kept, swap in ways for option in self.options(self.free, used, 14)]
        first.sort(key=lambda entry: entry[0])

        def ahead(entry):
            kept = min(self.options(entry[2], entry[4], 3))[0] if entry[4] else 10**9
            total = sum(min(min(self.options(entry[2], other, 3))[0], kept) * n for other, n in self.seen.most_common(10))
            return entry[1] + total / self.seen.total() + (0.3 * kept if entry[4] else 0)

        _, waste, self.free, answer, self.parked, swap = min(first[:4], key=ahead)
        self.cost += waste
        return (*answer, swap) if self.parked else answer

    def idle(self):
        return self.cost
