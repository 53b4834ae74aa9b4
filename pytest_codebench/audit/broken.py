"""Find the tasks that look broken in a run's report."""

import re

from pytest_codebench.audit.records import Problem
from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats.grouping import rivals
from pytest_codebench.suite import names
from pytest_codebench.text import shorten

# An object's address, which differs between two failures that are otherwise the same.
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_MESSAGE_CHARACTERS = 200


def looks_broken(report: Report) -> dict[str, Problem]:
    """The tasks where two or more models were scored, and every attempt fails one test alike."""
    found = {}
    for task, attempts in _tested_attempts(report).items():
        models = {attempt.model for attempt in attempts}
        if len(models) < 2:
            continue
        common = set.intersection(*map(_failures, attempts))
        if common:
            test, how = min(common)
            how = shorten(how, _MESSAGE_CHARACTERS)
            message = f"all {len(models)} models fail {test} in the same way: {how}"
            next_step = (
                "Find the sentence of spec.md that demands what this test expects. If there is "
                "none, add it or mend the test."
            )
            file = test.partition("::")[0]
            found[task] = Problem("looks_broken", message, file, next_step)
    return found


def _tested_attempts(report: Report) -> dict[str, list[Attempt]]:
    """By task, the models' attempts that reached the tests. The others say nothing about them."""
    models = set(rivals(report, report.models))
    by_task: dict[str, list[Attempt]] = {}
    for attempt in report.attempts:
        if attempt.model not in models:
            continue
        if attempt.outcome == "passed" or _failures(attempt):
            by_task.setdefault(attempt.task, []).append(attempt)
    return by_task


def _failures(attempt: Attempt) -> set[tuple[str, str]]:
    """The name of each hidden test that failed, with the first line of its message.

    Two programs fail a case alike if they give the same wrong answer.
    """
    failures = set()
    for test in attempt.tests:
        if test.outcome != "failed" or not test.name.startswith(names.HIDDEN):
            continue
        how, _, _ = (test.message or "").partition("\n")
        if test.name.startswith(names.CASE_FILES["hidden"]) and attempt.actual is not None:
            how = f"expected {attempt.expected}, got {attempt.actual}"
        failures.add((test.name, _ADDRESS.sub("0x", how)))
    return failures
