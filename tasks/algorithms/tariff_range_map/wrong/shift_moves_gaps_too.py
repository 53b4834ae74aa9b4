class RangeMap:
    def __init__(self):
        self._pieces = []  # disjoint, non-empty (start, stop, value)

    def assign(self, start, stop, value):
        self._cut(start, stop)
        if start < stop:
            self._pieces.append((start, stop, value))

    def erase(self, start, stop):
        return sum(high - low for low, high, _ in self._cut(start, stop))

    def __getitem__(self, key):
        for low, high, value in self._pieces:
            if low <= key < high:
                return value
        raise KeyError(key)

    def runs(self):
        found = []
        for low, high, value in sorted(self._pieces):
            if found and found[-1][1:] == (low, value):
                low = found.pop()[0]
            found.append((low, high, value))
        return found

    def shift(self, start, stop, offset):
        moved = self._cut(start, stop)
        self._cut(start + offset, stop + offset)
        for low, high, value in moved:
            self.assign(low + offset, high + offset, value)

    def _cut(self, start, stop):
        """Remove and return what lies in the range."""
        kept, removed = [], []
        for low, high, value in self._pieces:
            left, right = max(low, start), min(high, stop)
            if left < right:
                removed.append((left, right, value))
                kept += [(a, b, value) for a, b in ((low, left), (right, high)) if a < b]
            else:
                kept.append((low, high, value))
        self._pieces = kept
        return removed
