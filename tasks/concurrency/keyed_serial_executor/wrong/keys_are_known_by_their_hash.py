import threading
from collections import deque
from concurrent.futures import Future
from functools import partial


class KeyedExecutor:
    def __init__(self, spawn):
        self._spawn = spawn
        self._lock = threading.Lock()
        self._queues = {}
        self._closed = threading.Event()

    def submit(self, key, function, /, *args, **kwargs):
        future = Future()
        with self._lock:
            key = next((other for other in self._queues if hash(other) == hash(key)), key)
        with self._lock:
            if self._closed.is_set():
                raise RuntimeError
            idle = key not in self._queues
            self._queues.setdefault(key, deque()).append(
                (future, partial(function, *args, **kwargs))
            )
        if idle:
            self._spawn(partial(self._step, key))
        return future

    def active_keys(self):
        with self._lock:
            return set(self._queues)

    def close(self):
        self._closed.set()

    def _step(self, key):
        while self._run_one(key) and self._spawned_inline(key):
            pass

    def _spawned_inline(self, key):
        """Spawn the next step. If it is called on the spot, its job is left to our caller."""
        spawning = {threading.get_ident()}
        inline = threading.Event()

        def step():
            if threading.get_ident() in spawning:
                inline.set()
            else:
                self._step(key)

        self._spawn(step)
        spawning.clear()
        return inline.is_set()

    def _run_one(self, key):
        """Run the key's oldest job, and say whether more are waiting."""
        queue = self._queues[key]
        future, job = queue.popleft()
        if future.set_running_or_notify_cancel():
            try:
                result = job()
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(result)
        with self._lock:
            if not queue:
                del self._queues[key]
            return bool(queue)
