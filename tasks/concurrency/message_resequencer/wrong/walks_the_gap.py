import threading
from collections import deque


class Resequencer:
    def __init__(self, deliver, first=0):
        self._deliver = deliver
        self._next = first
        self._early = {}
        self._due = deque()
        self._lock = threading.Lock()
        self._delivering = threading.Lock()

    def push(self, number, payload):
        with self._lock:
            if number < self._next or number in self._early:
                return False
            self._early[number] = payload
        self._advance()
        return True

    def give_up(self, number):
        with self._lock:
            for held in range(self._next, number):
                if held in self._early:
                    self._due.append((held, self._early.pop(held)))
            self._next = max(self._next, number)
        self._advance()

    def gaps(self):
        with self._lock:
            gaps, start = [], self._next
            for held in sorted(self._early):
                if held > start:
                    gaps.append((start, held - 1))
                start = held + 1
            return gaps

    def _advance(self):
        with self._lock:
            while self._next in self._early:
                self._due.append((self._next, self._early.pop(self._next)))
                self._next += 1
        if not self._delivering.acquire(blocking=False):
            return
        errors = []
        while message := self._take():
            try:
                self._deliver(*message)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def _take(self):
        # Stepping down under the lock means that no message is left without a deliverer.
        with self._lock:
            if self._due:
                return self._due.popleft()
            self._delivering.release()
        return None
