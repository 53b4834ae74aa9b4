"""Tasks that a run's report shows to look broken."""

import re

from pytest_codebench.audit.records import Problem
from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats.grouping import rivals
from pytest_codebench.text import shorten


def looks_broken(report: Report) -> dict[str, Problem]:
    """Where two or more models were scored, and every attempt fails one test in the same way."""
    models = set(rivals(report, report.models))
    by_task: dict[str, list[Attempt]] = {}
    for attempt in report.attempts:
        # An attempt that never reached the tests says nothing about them.
        if attempt.model in models and (attempt.outcome == "passed" or _failures(attempt)):
            by_task.setdefault(attempt.task, []).append(attempt)
    found = {}
    for task, attempts in by_task.items():
        count = len({attempt.model for attempt in attempts})
        if count > 1 and (common := set.intersection(*map(_failures, attempts))):
            test, how = min(common)
            message = f"all {count} models fail {test} in the same way: {shorten(how, 200)}"
            found[task] = Problem("looks_broken", message)
    return found


def _failures(attempt: Attempt) -> set[tuple[str, str]]:
    return {
        (test.name, re.sub(r"0x[0-9a-f]{6,}", "0x", (test.message or "").partition("\n")[0]))
        for test in attempt.tests
        if test.outcome == "failed" and test.name.startswith("test_hidden.py")
    }
