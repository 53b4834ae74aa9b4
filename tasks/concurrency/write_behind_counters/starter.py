import threading


class Counters:
    def __init__(self, write, batch_size):
        self._write = write
        self._batch_size = batch_size
        self._buffer = {}
        self._lock = threading.Lock()

    def add(self, key, delta=1):
        with self._lock:
            self._buffer[key] = self._buffer.get(key, 0) + delta

    def unwritten(self, key):
        return self._buffer.get(key, 0)

    def flush(self):
        with self._lock:
            taken, self._buffer = self._buffer, {}
        keys = list(taken)
        try:
            for start in range(0, len(keys), self._batch_size):
                self._write({key: taken[key] for key in keys[start : start + self._batch_size]})
        except Exception:
            self._buffer.update(taken)
            raise
        return len(keys)
