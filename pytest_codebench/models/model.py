"""What the controller needs of a model, and what it gives one."""

from collections.abc import Collection
from concurrent.futures import Future
from typing import Protocol

from pytest_codebench.records import Attempt, ModelInfo
from pytest_codebench.suite.task import Task


class Grade(Protocol):
    def __call__(self, task: Task, answer: str, *, also: Collection[str] = ()) -> Future[Attempt]:
        """Grade a program, or a repository task's patch, on the run's checks and those in `also`.

        Safe from any thread. The attempt is the caller's own copy, with no model or sample set.
        """


class Model(Protocol):
    name: str
    info: ModelInfo

    def samples(self, task: Task) -> int:
        """How many attempts to plan. A missing sample is planned too, and ends unscored."""

    def start(self, task: Task, sample: int, grade: Grade) -> Future[Attempt]:
        """Begin an attempt without blocking. A `CodebenchError` in the future stops the run."""

    def close(self) -> None:
        """Drop the attempts that have not begun."""
