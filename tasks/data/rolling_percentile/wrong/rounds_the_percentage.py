import heapq
from collections import Counter
from fractions import Fraction


class LatencyWindow:
    def __init__(self, span):
        self._span = span
        self._clock = None
        self._samples = []
        self._counts = Counter()

    def add(self, timestamp, value, count=1):
        if count < 1:
            raise ValueError(count)
        self._clock = timestamp if self._clock is None else max(self._clock, timestamp)
        horizon = self._clock - self._span
        heapq.heappush(self._samples, (timestamp, value, count))
        self._counts[value] += count
        while self._samples[0][0] <= horizon:
            _, old, number = heapq.heappop(self._samples)
            self._counts[old] -= number
            if not self._counts[old]:
                del self._counts[old]
        return timestamp > horizon

    def __len__(self):
        return self._counts.total()

    def percentile(self, p):
        if not 0 <= p <= 100:
            raise ValueError(p)
        # Not len(self), which overflows at 2**63.
        wanted = Fraction(f"{p:.10f}") / 100 * self._counts.total()
        for value in sorted(self._counts):
            wanted -= self._counts[value]
            if wanted <= 0:
                return value
        return None
