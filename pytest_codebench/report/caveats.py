"""What a reader must know before quoting a figure: where the run did less than it might have."""

from collections import Counter

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Report
from pytest_codebench.report.figures import plural
from pytest_codebench.report.table import Table, make_table
from pytest_codebench.stats.added import errors
from pytest_codebench.stats.counts import ran_shared, shared_tasks
from pytest_codebench.text import shorten

_LONGEST_CAUSE = 200


def sentences(report: Report) -> list[str]:
    """One sentence for each caveat that applies to the run."""
    lines = []
    if not report.run.complete:
        lines.append("The run is incomplete: these figures cover only the attempts that finished.")
    if report.run.shard:
        lines.append(f"This is shard {report.run.shard}; join the shards with codebench merge.")
    if report.run.filters:
        lines.append(f"This is a part of a run, chosen with {'; '.join(report.run.filters)}.")

    for sentence in (_shared_passes(report), _unmeasured_checks(report), _tests_left_out(report)):
        if sentence is not None:
            lines.append(sentence)

    for error in errors(report.stats):
        lines.append(f"A statistics hook failed: {error}")
    return lines


def _shared_passes(report: Report) -> str | None:
    passes = [attempt for attempt in outlines(report) if attempt.outcome == "passed"]
    shared = shared_tasks(report)
    in_one_process = [attempt for attempt in passes if ran_shared(attempt, shared)]
    if not in_one_process:
        return None
    tasks = {attempt.task for attempt in in_one_process}
    return (
        f"{len(in_one_process):,} of {plural(len(passes), 'pass')}, "
        f"on {plural(len(tasks), 'task')}, ran in one process with their tests."
    )


def _unmeasured_checks(report: Report) -> str | None:
    by_check = Counter(check for attempt in outlines(report) for check in attempt.unmeasured)
    if not by_check:
        return None
    counts = [f"{check} on {plural(by_check[check], 'attempt')}" for check in sorted(by_check)]
    return f"Some checks could not be measured: {', '.join(counts)}. No such attempt is clean."


def _tests_left_out(report: Report) -> str | None:
    tasks = [info for info in report.tasks.values() if info.left_out]
    if not tasks:
        return None
    tests = sum(len(info.left_out) for info in tasks)
    return f"Left out of every grade: {plural(tests, 'test')} of {plural(len(tasks), 'task')}."


def left_out_table(report: Report) -> Table | None:
    """The tests that are no part of any grade, by name."""
    rows = []
    for task, info in report.tasks.items():
        for test, why in info.left_out.items():
            rows.append([task, test, shorten(why, _LONGEST_CAUSE)])
    return make_table("Tests left out", ["task", "test", "why"], rows)
