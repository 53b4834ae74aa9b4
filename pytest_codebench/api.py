"""Grade from Python: once, or as a reward function."""

import os
import sys
import threading
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from pytest_codebench.answers.extraction.programs import extract
from pytest_codebench.environments.private_paths import private_paths
from pytest_codebench.errors import CodebenchError, Unscored
from pytest_codebench.futures import graded, when_done
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.records import ALL_CHECKS, Attempt
from pytest_codebench.run.grade_cache import Gradebook
from pytest_codebench.run.pool import Pool
from pytest_codebench.store import Store
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.task import Task

Folder = str | os.PathLike[str]


def chosen_checks(checks: str | Iterable[str] | None) -> tuple[str, ...]:
    if checks is None:
        return ALL_CHECKS
    names = {name.strip() for name in (checks.split(",") if isinstance(checks, str) else checks)}
    if unknown := names - {*ALL_CHECKS, ""}:
        raise CodebenchError(
            f"no check is named {min(unknown)!r}; choose from {', '.join(ALL_CHECKS)}"
        )
    return tuple(check for check in ALL_CHECKS if check in names or check == "hidden")


class Grader:
    """Keeps warm sandboxes. Safe to call from several threads. It reads each task once."""

    def __init__(
        self,
        checks: str | Iterable[str] | None = None,
        workers: int | None = None,
        *,
        seed: int = 0,
        store: Folder | None = None,
        split_only: bool = True,
        unconfined: bool = False,
    ) -> None:
        if sys.platform == "win32":
            raise CodebenchError("the sandbox needs Linux or macOS; on Windows, run inside WSL 2")
        if workers is not None and workers < 1:
            raise CodebenchError(f"workers must be at least 1, not {workers}")
        names = chosen_checks(checks)
        self._store = None if store is None else Store(Path(store))
        settings = Settings(seed, unconfined, split_only, secrets=private_paths(named=[store]))
        self._pool = Pool.local(settings, workers)
        self._warnings: dict[str, bool] = {}
        self._book = Gradebook(self._pool, settings, names, self._store, self._note)
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()

    def grade(
        self,
        task: Folder,
        code: str | None = None,
        *,
        reply: str | None = None,
        patch: str | None = None,
    ) -> Attempt:
        """Grade a program, a chat reply or a patch. Raises `Unscored` if that cannot be done."""
        return self._scored(self._start(task, code, reply=reply, patch=patch))

    def grade_many(
        self, answers: Iterable[tuple[Folder, str] | Mapping[str, Any]]
    ) -> list[Attempt]:
        """Grade in parallel, in order: `(task, code)` pairs, or dicts of `grade`'s arguments."""
        started = [self._start(**a) if isinstance(a, Mapping) else self._start(*a) for a in answers]
        return [self._scored(future) for future in started]

    def _start(
        self,
        task: Folder,
        code: str | None = None,
        *,
        reply: str | None = None,
        patch: str | None = None,
    ) -> Future[Attempt]:
        given = [answer for answer in (code, reply, patch) if answer is not None]
        if len(given) != 1 or not isinstance(given[0], str):
            raise TypeError("give exactly one of code, reply and patch, as text")
        loaded = self._task(task)
        if patch is not None and not loaded.is_repository:
            raise CodebenchError(f"{task} is not a repository task, so give code and not a patch")
        if reply is None:
            return self._book.grade(loaded, given[0])
        attempt = graded(loaded, extract(loaded, reply), self._book.grade)
        return when_done(attempt, lambda a: replace(a, task=loaded.id, reply=reply))

    def _task(self, folder: Folder) -> Task:
        path = os.path.abspath(folder)
        with self._lock:
            if path not in self._tasks:
                self._tasks[path] = load_task(folder, warn=self._note)
            return self._tasks[path]

    def _note(self, warning: str) -> None:
        self._warnings.setdefault(warning, False)

    def _scored(self, future: Future[Attempt]) -> Attempt:
        attempt = future.result()
        for protection in self._book.protections:
            if protection.missing:
                self._note(protection.warning)
        for warning, given in list(self._warnings.items()):
            if not given:
                self._warnings[warning] = True
                warnings.warn(warning, RuntimeWarning, stacklevel=3)
        if attempt.outcome == "unscored":
            why = attempt.output.get("hidden")
            if attempt.reason == "shared":
                why = f"{why}. To grade it in one guarded process, pass split_only=False"
            raise Unscored(f"{attempt.task}: {attempt.reason}: {why}")
        return attempt

    def close(self) -> None:
        self._pool.close()
        if self._store:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def grade(
    task_folder: Folder,
    code: str,
    *,
    checks: str | Iterable[str] | None = None,
    split_only: bool = True,
) -> Attempt:
    """Grade one program, or one patch for a repository task. For many, use a `Grader`."""
    with Grader(checks, workers=1, split_only=split_only) as grader:
        return grader.grade(task_folder, code)
