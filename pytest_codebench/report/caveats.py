"""Where grading did less than it might: checks unmeasured, tests left out, one shared process."""

from collections import Counter

from pytest_codebench.records import Report
from pytest_codebench.report.figures import plural
from pytest_codebench.report.table import Table, table
from pytest_codebench.stats.counts import ran_shared, shared_tasks
from pytest_codebench.text import shorten

_LONGEST_CAUSE = 200


def caveats(report: Report) -> list[str]:
    """A sentence for each kind of gap that the run has."""
    lines = []
    passes = [attempt for attempt in report.attempts if attempt.outcome == "passed"]
    shared = shared_tasks(report)
    if tasks := [attempt.task for attempt in passes if ran_shared(attempt, shared)]:
        lines.append(
            f"{len(tasks):,} of {plural(len(passes), 'pass')}, "
            f"on {plural(len(set(tasks)), 'task')}, ran in one process with their tests."
        )
    if checks := Counter(check for attempt in report.attempts for check in attempt.unmeasured):
        counts = [f"{check} on {plural(checks[check], 'attempt')}" for check in sorted(checks)]
        lines.append(
            f"Some checks could not be measured: {', '.join(counts)}. No such attempt is clean."
        )
    if sizes := [len(info.left_out) for info in report.tasks.values() if info.left_out]:
        lines.append(
            f"Left out of every grade: {plural(sum(sizes), 'test')} "
            f"of {plural(len(sizes), 'task')}."
        )
    return lines


def left_out(report: Report) -> list[Table]:
    """The tests that are no part of any grade, by name."""
    rows = [
        [task, test, shorten(why, _LONGEST_CAUSE)]
        for task, info in report.tasks.items()
        for test, why in info.left_out.items()
    ]
    return table("Tests left out", ["task", "test", "why"], rows)
