import threading
from contextlib import contextmanager, suppress


class Pool:
    def __init__(self, connect, close, size):
        self._connect = connect
        self._close = close
        self._size = size
        self._idle = []
        self._total = 0
        self._era = object()
        self._changed = threading.Condition()

    @contextmanager
    def lease(self, timeout=None):
        connection, era = self._take(timeout)
        try:
            yield connection
        except BaseException:
            self._discard(connection)
            raise
        self._give_back(connection, era)

    def recycle(self):
        with self._changed:
            self._era = object()
            stale, self._idle = self._idle, []
        for connection in stale:
            self._discard(connection)

    def stats(self):
        with self._changed:
            return {"idle": len(self._idle), "total": self._total}

    def _take(self, timeout):
        with self._changed:
            if not self._changed.wait_for(lambda: self._idle or self._total < self._size, timeout):
                raise TimeoutError
            era = self._era
            if self._idle:
                return self._idle.pop(), era
            self._total += 1
        try:
            return self._connect(), era
        except BaseException:
            with self._changed:
                self._total -= 1
            raise

    def _give_back(self, connection, era):
        with self._changed:
            if era is self._era:
                self._idle.append(connection)
                self._changed.notify_all()
                return
        self._discard(connection)

    def _discard(self, connection):
        try:
            with suppress(Exception):
                self._close(connection)
        finally:
            self._free_slot()

    def _free_slot(self):
        with self._changed:
            self._total -= 1
            self._changed.notify_all()
