"""With no model named, each check of a task that has an `[environment]` is one item.

Its tests need another interpreter than pytest's, so the item runs them on the reference in the
sandbox, as a run's calibration does.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

_LEFT_OUT_SHOWN = 10


class EnvironmentFile(pytest.File):
    """The file of one of such a task's checks."""

    warn_at_end: Callable[[str], None]
    task: Task

    def collect(self) -> Iterator["ReferenceItem"]:
        try:
            self.task = load_task(self.path.parent, warn=self.warn_at_end)
        except CodebenchError as error:
            raise self.CollectError(printable(str(error))) from None
        for check in self.task.checks:
            if self.task.file_of(check) == self.path.name:
                yield ReferenceItem.from_parent(self, name="reference", file=self, check=check)


class ReferenceItem(pytest.Item):
    """Passes if the reference passes the check, and some hidden test fails without it."""

    def __init__(self, *, file: EnvironmentFile, check: str, **node: Any) -> None:
        super().__init__(**node)
        self._file = file
        self._check = check

    def runtest(self) -> None:
        task = self._file.task
        try:
            with Engine(workers=1, tasks=[task]) as engine:
                graded = engine.submit(Job(task, task.reference or "", (self._check,))).result()
        except CodebenchError as error:
            pytest.fail(printable(str(error)), pytrace=False)
        attempt = graded.attempt
        if not attempt.checks[self._check]:
            why = attempt.unmeasured.get(self._check) or "\n".join(attempt.output.values())
            pytest.fail(printable(why), pytrace=False)
        left_out = list(graded.calibration.checks[self._check].left_out.items())
        for test, why in left_out[:_LEFT_OUT_SHOWN]:
            self._file.warn_at_end(f"{task.id}: {test} is left out: {why}")
        if len(left_out) > _LEFT_OUT_SHOWN:
            self._file.warn_at_end(f"{task.id}: {len(left_out)} tests are left out in all")

    def reportinfo(self) -> tuple[Any, int | None, str]:
        return self.path, None, f"{self.path.parent.name}: the reference on `{self._check}`"
