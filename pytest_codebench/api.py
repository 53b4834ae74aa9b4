"""Grade from Python: once, or as a reward function."""

import os
import threading
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError, Unscored
from pytest_codebench.futures import when_done
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.model import graded
from pytest_codebench.records import Attempt
from pytest_codebench.run.engine import Engine, chosen_checks
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.task import Task

Folder = str | os.PathLike[str]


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
        if workers is not None and workers < 1:
            raise CodebenchError(f"workers must be at least 1, not {workers}")
        self._checks = chosen_checks(checks)
        # By warning, whether the caller has been given it.
        self._warnings: dict[str, bool] = {}
        self._engine = Engine(
            Settings(seed, unconfined, split_only),
            workers=workers,
            store=None if store is None else Path(store),
            warn=self._note,
        )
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
        started = []
        for answer in answers:
            if isinstance(answer, Mapping):
                started.append(self._start(**answer))
            else:
                started.append(self._start(*answer))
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
        if patch is not None and kind_of(loaded).field != "patch":
            raise CodebenchError(f"{task} is not a repository task, so give code and not a patch")
        grade = partial(self._engine.grade, checks=self._checks)
        if reply is None:
            return grade(loaded, given[0])
        future = graded(loaded, extract(loaded, reply), grade)
        return when_done(future, lambda attempt: replace(attempt, task=loaded.id, reply=reply))

    def _task(self, folder: Folder) -> Task:
        path = os.path.abspath(folder)
        with self._lock:
            if path not in self._tasks:
                self._tasks[path] = load_task(folder, warn=self._note)
            return self._tasks[path]

    def _note(self, warning: str) -> None:
        self._warnings.setdefault(warning, False)

    def _scored(self, future: Future[Attempt]) -> Attempt:
        """Wait for an attempt, and give any new warnings here, in the caller's own thread."""
        attempt = future.result()
        for protection in self._engine.protections:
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
        self._engine.close()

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
