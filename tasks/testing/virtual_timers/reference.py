import heapq
import itertools


class Clock:
    def __init__(self):
        self._now = 0
        self._ids = itertools.count()
        self._live = {}
        self._queue = []

    def now(self):
        return self._now

    def pending(self):
        return len(self._live)

    def call_later(self, delay, callback):
        if delay < 0:
            raise ValueError
        return self._add(delay, callback, None)

    def call_every(self, interval, callback):
        if interval < 1:
            raise ValueError
        return self._add(interval, callback, interval)

    def cancel(self, timer_id):
        return self._live.pop(timer_id, None) is not None

    def advance(self, amount):
        if amount < 0:
            raise ValueError
        end = self._now + amount
        while self._queue and self._queue[0][0] <= end:
            due, timer_id = heapq.heappop(self._queue)
            if timer_id in self._live:
                self._fire(due, timer_id)
        self._now = max(self._now, end)

    def _add(self, delay, callback, interval):
        timer_id = next(self._ids)
        self._live[timer_id] = callback, interval
        heapq.heappush(self._queue, (self._now + delay, timer_id))
        return timer_id

    def _fire(self, due, timer_id):
        callback, interval = self._live[timer_id]
        self._now = due
        if interval is None:
            del self._live[timer_id]
        try:
            callback()
        finally:
            if timer_id in self._live:
                wait = interval - (self._now - due) % interval
                heapq.heappush(self._queue, (self._now + wait, timer_id))
