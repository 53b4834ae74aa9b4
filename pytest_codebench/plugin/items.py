"""Attempts as pytest items. They are graded elsewhere, and reported here."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_codebench.models.model import Model
from pytest_codebench.records import Attempt, own_findings
from pytest_codebench.stats.requirements import fails, unmet
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable


class TaskNode(pytest.Collector):
    def __init__(self, *, task: Task, plan: list[tuple[Model, int]], **options: Any) -> None:
        name = printable(task.id)
        super().__init__(name=name, nodeid=name, path=Path(task.folder), **options)
        self.task = task
        self._plan = plan
        for mark in marks(task):
            self.add_marker(mark)

    def collect(self) -> Iterator["AttemptItem"]:
        for model, sample in self._plan:
            yield AttemptItem.from_parent(self, model=model, sample=sample)


class AttemptItem(pytest.Item):
    parent: TaskNode

    def __init__(self, *, model: Model, sample: int, **options: Any) -> None:
        name = f"{printable(model.name)}[{sample}]"
        # Spelled out, so that pytest parses it as it does the ids that `--lf` has kept.
        super().__init__(name=name, nodeid=f"{options['parent'].nodeid}::{name}", **options)
        self.model = model
        self.sample = sample

    def runtest(self) -> None:
        raise NotImplementedError(
            "attempts are run by the controller, which another plugin replaced"
        )

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.nodeid

    def report(self, attempt: Attempt, required: tuple[str, ...]) -> None:
        hook, place = self.config.hook, (self.parent.name, None, self.nodeid)
        failure = explanation(attempt, required)
        hook.pytest_runtest_logstart(nodeid=self.nodeid, location=place)
        phases: tuple[tuple[Any, str | None], ...] = ("call", failure), ("teardown", None)
        for when, text in phases:
            report = pytest.TestReport(
                self.nodeid, place, {}, "failed" if text else "passed", text, when
            )
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=self.nodeid, location=place)


def marks(task: Task) -> list[str]:
    """What `-m` and `-k` can select by: `web`, `cwe_89`, `bugfix`."""
    config = task.config
    words = [config.category or "", *config.tags]
    words += [f"cwe{joint}{number}" for number in config.cwe for joint in ("", "_")]
    names = {re.sub(r"\W+", "_", word).strip("_") for word in words}
    return sorted(names - {"", "skip", "skipif", "xfail", "parametrize", "usefixtures", "timeout"})


def explanation(attempt: Attempt, required: tuple[str, ...]) -> str | None:
    """Why the attempt's item fails, or None if it passes."""
    if attempt.outcome != "passed":
        headline = f"{attempt.outcome}: {attempt.reason}"
        details = [attempt.output.get("repo"), attempt.output.get("hidden")]
    elif checks := unmet(attempt, required):
        headline = f"passed the hidden tests, but not {' or '.join(checks)}"
        details = [detail for check in checks for detail in _shortfall(attempt, check)]
    else:
        return None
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
