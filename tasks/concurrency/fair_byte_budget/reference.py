import threading
from collections import deque
from concurrent.futures import Future


class ByteBudget:
    def __init__(self, capacity):
        self._capacity = capacity
        self._free = capacity
        self._waiting = deque()
        self._lock = threading.Lock()
        # Threads that are making grants. Each looks at the queue again after a grant's callbacks.
        self._granting = set()

    def available(self):
        with self._lock:
            return self._free

    def acquire(self, amount):
        if not 0 <= amount <= self._capacity:
            raise ValueError
        future = Future()
        future.add_done_callback(self._on_done)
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

    def _on_done(self, future):
        if future.cancelled():
            self._grant()
        else:
            self._lock.release()

    def _grant(self):
        thread = threading.get_ident()
        if thread in self._granting:
            return
        self._granting.add(thread)
        try:
            while claimed := self._claim():
                amount, future = claimed
                future.set_result(amount)
        finally:
            self._granting.remove(thread)

    def _claim(self):
        """Take the next request that is due. The lock then stays held until its `_on_done`.

        So results are set in order, and the callers' callbacks, which come later, run unlocked.
        """
        self._lock.acquire()
        while self._waiting:
            amount, future = self._waiting[0]
            if amount > self._free and not future.cancelled():
                break
            self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                self._free -= amount
                return amount, future
        self._lock.release()
        return None
