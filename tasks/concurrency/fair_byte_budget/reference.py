import threading
from collections import deque
from concurrent.futures import Future


class ByteBudget:
    def __init__(self, capacity):
        self._capacity = capacity
        self._free = capacity
        self._waiting = deque()
        self._lock = threading.Lock()
        # Grants whose callbacks are running. Whoever made them looks at the queue again afterwards.
        self._announcing = set()

    def available(self):
        with self._lock:
            return self._free

    def acquire(self, amount):
        if not 0 <= amount <= self._capacity:
            raise ValueError
        future = Future()
        future.add_done_callback(lambda _: self._grant())
        with self._lock:
            self._waiting.append((amount, future))
        self._grant()
        return future

    def release(self, amount):
        with self._lock:
            if not 0 <= amount <= self._capacity - self._free:
                raise ValueError
            self._free += amount
        self._grant()

    def _grant(self):
        while claimed := self._claim():
            amount, future = claimed
            future.set_result(amount)
            with self._lock:
                self._announcing.remove(future)

    def _claim(self):
        with self._lock:
            while self._waiting and not self._announcing:
                amount, future = self._waiting[0]
                if amount > self._free and not future.cancelled():
                    break
                self._waiting.popleft()
                if future.set_running_or_notify_cancel():
                    self._free -= amount
                    self._announcing.add(future)
                    return amount, future
        return None
