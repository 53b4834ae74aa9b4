"""Spread jobs over workers, and keep a task's jobs together."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Protocol, Self

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Graded, Job, Settings, unscored

Entry = tuple[Job, Future[Graded]]

_BATCH = 32
_RESTARTS = 3


class WorkerLost(Exception):
    """A worker died, or could not be started."""


class Backend(Protocol):
    def grade_all(self, jobs: list[Job]) -> Iterator[Graded]: ...
    def abort(self) -> None: ...
    def close(self) -> None: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Each worker has a thread here, and is started only once there is a job for it."""

    def __init__(self, starters: list[Callable[[], Backend]]) -> None:
        # Why workers were given up, if any were.
        self.warnings: list[str] = []
        self._changed = threading.Condition()
        self._queues: dict[int, deque[Entry]] = {}
        self._waiting = 0
        self._closed = False
        self._current: dict[int, int] = {}
        self._backends: dict[int, Backend] = {}
        self._left = len(starters)
        self._threads = [
            threading.Thread(target=self._work, args=(slot, start), daemon=True)
            for slot, start in enumerate(starters)
        ]
        for thread in self._threads:
            thread.start()

    @classmethod
    def local(cls, settings: Settings, workers: int | None = None) -> Self:
        """Workers in this process. Judges and candidates still have processes of their own."""

        def start() -> Backend:
            from pytest_codebench.grading.worker import Worker

            return Worker(settings)

        return cls([start] * (workers or cores()))

    def submit(self, job: Job) -> Future[Graded]:
        future: Future[Graded] = Future()
        with self._changed:
            if self._closed:
                raise RuntimeError("the pool is closed")
            if self._left:
                self._queues.setdefault(id(job.task), deque()).append((job, future))
                self._waiting += 1
                self._changed.notify()
                return future
        future.set_result(unscored(job, "harness", self.warnings[-1]))
        return future

    def _take(self, slot: int) -> list[Entry]:
        with self._changed:
            self._changed.wait_for(lambda: self._queues or self._closed)
            if self._closed:
                return []
            key = self._current.get(slot)
            if key not in self._queues:
                taken = set(self._current.values())
                key = next((k for k in self._queues if k not in taken), next(iter(self._queues)))
            self._current[slot], queue = key, self._queues[key]
            # Small batches near the end, so that the workers finish together.
            size = min(len(queue), _BATCH, 1 + self._waiting // (8 * self._left))
            batch = [queue.popleft() for _ in range(size)]
            self._waiting -= size
            if not queue:
                del self._queues[key]
            return batch

    def _work(self, slot: int, start: Callable[[], Backend]) -> None:
        losses = 0
        while taken := self._take(slot):
            batch = deque(entry for entry in taken if not entry[1].cancelled())
            try:
                if batch:
                    if slot not in self._backends:
                        self._backends[slot] = start()
                    for graded in self._backends[slot].grade_all([job for job, _ in batch]):
                        if self._closed:
                            break
                        _resolve(batch.popleft()[1], graded)
                        losses = 0
            except WorkerLost as lost:
                self._stop(slot)
                losses += 1
                self._give_back(batch, f"a worker was lost: {lost}" if losses > _RESTARTS else None)
                if losses > _RESTARTS:
                    return
            except BaseException as error:
                if not isinstance(error, CodebenchError):
                    self._stop(slot)
                while batch:
                    _resolve(batch.popleft()[1], error)
            for _, future in batch:
                future.cancel()
        self._stop(slot)

    def _give_back(self, batch: deque[Entry], gone_for_good: str | None) -> None:
        orphans = []
        with self._changed:
            if batch and not self._closed:
                self._queues.setdefault(id(batch[0][0].task), deque()).extend(batch)
                self._waiting += len(batch)
                batch.clear()
            if gone_for_good:
                self.warnings.append(gone_for_good)
                self._left -= 1
                orphans = [] if self._left else self._drain()
            self._changed.notify_all()
        for job, future in orphans:
            _resolve(future, unscored(job, "harness", self.warnings[-1]))

    def _drain(self) -> list[Entry]:
        entries = [entry for queue in self._queues.values() for entry in queue]
        self._queues.clear()
        return entries

    def _stop(self, slot: int) -> None:
        if backend := self._backends.pop(slot, None):
            backend.close()

    def close(self) -> None:
        """Cancel what has not finished, and end every process."""
        with self._changed:
            self._closed = True
            entries = self._drain()
            self._changed.notify_all()
        for _, future in entries:
            future.cancel()
        for backend in list(self._backends.values()):
            backend.abort()
        for thread in self._threads:
            thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _resolve(future: Future[Graded], result: Graded | BaseException) -> None:
    if future.set_running_or_notify_cancel():
        if isinstance(result, BaseException):
            future.set_exception(result)
        else:
            future.set_result(result)
