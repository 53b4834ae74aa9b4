"""Threads that do not hold up the end of a run.

`ThreadPoolExecutor` joins its threads at exit, so Ctrl-C would wait for the slowest request.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from pytest_codebench.records import Attempt


class Threads:
    def __init__(self, most: int) -> None:
        self._room = most
        self._queue: deque[tuple[Future[Attempt], Callable[[], Attempt]]] = deque()
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], Attempt]) -> Future[Attempt]:
        future: Future[Attempt] = Future()
        with self._lock:
            self._queue.append((future, work))
            if self._room:
                self._room -= 1
                threading.Thread(target=self._drain, name="codebench-model", daemon=True).start()
        return future

    def cancel(self) -> None:
        with self._lock:
            waiting, self._queue = self._queue, deque()
        for future, _ in waiting:
            future.cancel()

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._room += 1
                    return
                future, work = self._queue.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
