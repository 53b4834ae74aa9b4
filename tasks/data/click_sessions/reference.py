class Sessionizer:
    def __init__(self, gap, lateness):
        self._gap = gap
        self._lateness = lateness
        self._watermark = None
        self._open = []
        self.dropped = 0

    def add(self, user, time):
        if self._watermark is None or time - self._lateness > self._watermark:
            self._watermark = time - self._lateness
        if time < self._watermark:
            self.dropped += 1
            return []
        joined = self._take(
            lambda name, first, last: name == user and first - self._gap <= time <= last + self._gap
        )
        _, firsts, lasts, counts = zip((user, time, time, 1), *joined, strict=True)
        self._open.append((user, min(firsts), max(lasts), sum(counts)))
        return self._take(lambda name, first, last: last + self._gap < self._watermark)

    def flush(self):
        return self._take(lambda name, first, last: True)

    def _take(self, wanted):
        taken, kept = [], []
        for session in self._open:
            (taken if wanted(*session[:3]) else kept).append(session)
        self._open = kept
        return sorted(taken, key=lambda session: (session[2], session[0]))
