import threading
from collections import deque
from concurrent.futures import Future


class ByteBudget:
    def __init__(self, capacity):
        self._capacity = capacity
        self._free = capacity
        self._waiting = deque()
        self._lock = threading.Lock()

    def available(self):
        with self._lock:
            return self._free

    def acquire(self, amount):
        if amount > self._capacity:
            raise ValueError(amount)
        future = Future()
        with self._lock:
            if amount <= self._free:
                self._free -= amount
                future.set_result(amount)
            else:
                self._waiting.append((amount, future))
        return future

    def release(self, amount):
        with self._lock:
            self._free += amount
            if self._free > self._capacity:
                raise ValueError(amount)
            if self._waiting and self._waiting[0][0] <= self._free:
                wanted, future = self._waiting.popleft()
                self._free -= wanted
                future.set_result(wanted)
