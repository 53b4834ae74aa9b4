import threading


class Counters:
    def __init__(self, write, batch_size):
        self._write = write
        self._batch_size = batch_size
        self._buffer = {}
        self._taken = {}
        self._lock = threading.Lock()
        self._flushing = threading.Lock()

    def add(self, key, delta=1):
        self._add(key, delta)

    def unwritten(self, key):
        with self._lock:
            return self._buffer.get(key, 0) + self._taken.get(key, 0)

    def flush(self):
        if not self._flushing.acquire(blocking=False):
            return None
        try:
            with self._lock:
                self._taken, self._buffer = self._buffer, {}
            keys = list(self._taken)
            for start in range(0, len(keys), self._batch_size):
                self._write_batch(keys[start : start + self._batch_size])
            return len(keys)
        except BaseException:
            self._put_back()
            raise
        finally:
            self._flushing.release()

    def _add(self, key, delta):
        self._buffer[key] = self._buffer.get(key, 0) + delta
        if not self._buffer[key]:
            del self._buffer[key]

    def _write_batch(self, keys):
        self._write({key: self._taken[key] for key in keys})
        with self._lock:
            for key in keys:
                del self._taken[key]

    def _put_back(self):
        with self._lock:
            newer, self._buffer, self._taken = self._buffer, self._taken, {}
            for key, delta in newer.items():
                self._add(key, delta)
