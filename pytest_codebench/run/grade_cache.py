"""Grade each distinct answer once, and keep the grade under all that it depends on."""

import hashlib
import os
import platform
import sys
import threading
from collections.abc import Callable, Collection
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pytest_codebench.grading.jobs import Graded, Job, Settings
from pytest_codebench.records import ALL_CHECKS, Attempt, TaskInfo
from pytest_codebench.run.pool import Pool
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.sandbox.policy import PACKAGE, package_folders
from pytest_codebench.store import Store, content_key
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

_copy = msgspec.msgpack.Decoder(Attempt).decode


class Gradebook:
    def __init__(
        self,
        pool: Pool,
        settings: Settings,
        checks: Collection[str],
        store: Store | None,
        warn: Callable[[str], None] = lambda warning: None,
        is_private: Callable[[Graded], bool] = lambda graded: False,
    ) -> None:
        # By id, how each task was run.
        self.tasks: dict[str, TaskInfo] = {}
        self.protections: list[Protection] = []
        self.reused = 0
        self._pool = pool
        self._checks = checks
        self._store = store
        self._warn = warn
        # Whether a grade quotes something that must not be stored.
        self._is_private = is_private
        self._context = store and content_key(
            replace(settings, secrets=()), _installation(settings)
        )
        self._lock = threading.Lock()
        self._waiting: dict[str, list[Future[Attempt]]] = {}
        self._resolved: dict[tuple[str, ...], Future[Graded]] = {}

    def grade(self, task: Task, answer: str, *, also: Collection[str] = ()) -> Future[Attempt]:
        checks = tuple(c for c in ALL_CHECKS if c == "hidden" or c in self._checks or c in also)
        job = Job(task, storable(answer), checks)
        key = content_key(self._context, task.digest, storable(task.id), checks, job.answer)
        future: Future[Attempt] = Future()
        with self._lock:
            if key in self._waiting:
                self._waiting[key].append(future)
                return future
            resolved = self._resolve(task) if self._store and task.config.requires else None
            self._waiting[key] = [future]
        if resolved:
            resolved.add_done_callback(partial(self._start, key, job))
        else:
            self._start(key, job, None)
        return future

    def _resolve(self, task: Task) -> Future[Graded]:
        """Ask a worker what `requires` resolve to, since it may be on another host."""
        requires = tuple(task.config.requires)
        if requires not in self._resolved:
            self._resolved[requires] = self._pool.submit(Job(task, "", versions_only=True))
        return self._resolved[requires]

    def _start(self, key: str, job: Job, resolved: Future[Graded] | None) -> None:
        """Hand out the stored grade, or have the job graded."""
        try:
            versions = resolved.result().versions if resolved else {}
            stored = self._store and self._store.get("grade", content_key(key, versions), Graded)
            submitted = None if stored else self._pool.submit(job)
        except Exception as error:
            # This may be a future's callback, whose exception would reach nobody.
            submitted = Future()
            submitted.set_exception(error)
        if submitted:
            submitted.add_done_callback(partial(self._finish, key, job))
        elif stored:
            with self._lock:
                self.reused += 1
                futures = self._waiting.pop(key)
            self._hand_out(job, stored, futures)

    def _finish(self, key: str, job: Job, done: Future[Graded]) -> None:
        """Resolve every future that waits for this grade, whatever goes wrong.

        This is a future's callback, so an error that left it would be logged and lost.
        """
        futures: list[Future[Attempt]] = []
        try:
            try:
                graded = done.result()
                if graded.reusable and self._store and not self._is_private(graded):
                    # Hosts may differ, so these are the versions of the one that graded it.
                    self._store.put("grade", content_key(key, graded.versions), graded)
            finally:
                with self._lock:
                    futures = self._waiting.pop(key)
            self._hand_out(job, graded, futures)
        except CancelledError:
            for future in futures:
                future.cancel()
        except BaseException as error:
            for future in futures:
                with suppress(InvalidStateError):
                    future.set_exception(error)

    def _hand_out(self, job: Job, graded: Graded, futures: list[Future[Attempt]]) -> None:
        task = job.task
        with self._lock:
            known = self.tasks.get(task.id)
            if graded.task.isolation and (not known or known.isolation == "split"):
                self.tasks[task.id] = graded.task
            if graded.protection and graded.protection not in self.protections:
                self.protections.append(graded.protection)
        for warning in graded.warnings:
            self._warn(f"{task.id}: {warning}")
        for index, future in enumerate(futures, 1):
            last = index == len(futures)
            attempt = graded.attempt if last else _copy(msgspec.msgpack.encode(graded.attempt))
            attempt.task = task.id
            if task.is_repository:
                attempt.patch = job.answer
            else:
                attempt.code = job.answer
            with suppress(InvalidStateError):
                future.set_result(attempt)


def _installation(settings: Settings) -> object:
    """The interpreter, the version of every installed package, and the grader's own code."""
    folders = [*package_folders(), *filter(os.path.isdir, sys.path)]
    if settings.python:
        folders += map(str, Path(settings.python).parents[1].glob("lib/python*/site-packages"))
    names = {name for folder in set(folders) for name in os.listdir(folder)}
    source = hashlib.sha256()
    for part in "analysis", "answers", "bridge", "environments", "grading", "sandbox":
        for path in sorted(Path(PACKAGE, part).rglob("*.py")):
            source.update(path.read_bytes())
    installed = sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
    return sys.version, platform.machine(), installed, source.hexdigest()
