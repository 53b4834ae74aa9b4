"""Attempts as pytest items. They are graded elsewhere, and reported here."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import pytest

from pytest_codebench.records import Attempt, own_findings
from pytest_codebench.run.selection import PlannedAttempt
from pytest_codebench.stats.requirements import fails, unmet
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

# Marks that mean something to pytest or its plugins, and so cannot stand for a tag.
_RESERVED_MARKS = {"", "skip", "skipif", "xfail", "parametrize", "usefixtures", "timeout"}


class TaskNode(pytest.Collector):
    """The parent of one task's attempts. It carries the task's marks."""

    def __init__(self, *, attempts: list[PlannedAttempt], **options: Any) -> None:
        task = attempts[0].task
        name = printable(task.id)
        super().__init__(name=name, nodeid=name, path=Path(task.folder), **options)
        self._attempts = attempts
        for mark in marks(task):
            self.add_marker(mark)

    def collect(self) -> Iterator["AttemptItem"]:
        for planned in self._attempts:
            yield AttemptItem.from_parent(self, planned=planned)


class AttemptItem(pytest.Item):
    """One attempt, named `TASK::MODEL[SAMPLE]`, so that `-k`, `-x` and `--lf` work on attempts."""

    parent: TaskNode

    def __init__(self, *, planned: PlannedAttempt, **options: Any) -> None:
        name = f"{printable(planned.model.name)}[{planned.sample}]"
        # Spelled out, so that pytest parses it as it does the ids that `--lf` has kept.
        super().__init__(name=name, nodeid=f"{options['parent'].nodeid}::{name}", **options)
        self.planned = planned

    def runtest(self) -> None:
        raise NotImplementedError(
            "attempts are run by the controller, which another plugin replaced"
        )

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid

    def report(self, attempt: Attempt, required: tuple[str, ...]) -> None:
        """Tell pytest's plugins the result, as if this item had just run."""
        hook, place = self.config.hook, (self.parent.name, None, self.nodeid)
        failure = explanation(attempt, required)
        outcome: Literal["passed", "failed"] = "failed" if failure else "passed"
        call = pytest.TestReport(self.nodeid, place, {}, outcome, failure, "call")
        teardown = pytest.TestReport(self.nodeid, place, {}, "passed", None, "teardown")
        hook.pytest_runtest_logstart(nodeid=self.nodeid, location=place)
        hook.pytest_runtest_logreport(report=call)
        hook.pytest_runtest_logreport(report=teardown)
        hook.pytest_runtest_logfinish(nodeid=self.nodeid, location=place)


def marks(task: Task) -> list[str]:
    """What `-m` and `-k` can select by: `web`, `cwe_89`, `bugfix`."""
    config = task.config
    words = [config.category or "", *config.tags]
    for number in config.cwe:
        words += [f"cwe{number}", f"cwe_{number}"]
    names = {re.sub(r"\W+", "_", word).strip("_") for word in words}
    return sorted(names - _RESERVED_MARKS)


def explanation(attempt: Attempt, required: tuple[str, ...]) -> str | None:
    """Why the attempt's item fails, or None if it passes."""
    if attempt.outcome != "passed":
        headline = f"{attempt.outcome}: {attempt.reason}"
        details = [attempt.output.get("repo"), attempt.output.get("hidden")]
    else:
        checks = unmet(attempt, required)
        if not checks:
            return None
        headline = f"passed the hidden tests, but not {' or '.join(checks)}"
        details = [detail for check in checks for detail in _shortfall(attempt, check)]
    return printable("\n\n".join(filter(None, [headline, *details])))


def _shortfall(attempt: Attempt, check: str) -> Iterator[str | None]:
    """What there is to say of a required check that the attempt does not meet."""
    if check in attempt.unmeasured:
        yield f"{check} could not be measured: {attempt.unmeasured[check]}"
    yield attempt.output.get(check)
    if check == "scan":
        for finding in own_findings(attempt.findings):
            yield f"line {finding.line}: {finding.rule} {finding.message}"
        if fails(attempt, "security"):
            yield "it falls to an exploit, so it is not safe"
