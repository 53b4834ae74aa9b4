import threading


class Pool:
    def __init__(self, connect, close, size):
        self._connect = connect
        self._close = close
        self._size = size
        self._idle = []
        self._total = 0
        self._changed = threading.Condition()

    def get(self):
        with self._changed:
            while not self._idle and self._total >= self._size:
                self._changed.wait()
            if self._idle:
                return self._idle.pop()
            self._total += 1
            return self._connect()

    def put(self, connection, broken=False):
        with self._changed:
            if broken:
                self._close(connection)
                self._total -= 1
            else:
                self._idle.append(connection)
            self._changed.notify()

    def stats(self):
        with self._changed:
            return {"idle": len(self._idle), "total": self._total}
