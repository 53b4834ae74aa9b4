"""CSV with one row an attempt. An empty cell means not measured."""

import csv
import io
from collections.abc import Iterable, Iterator

from pytest_codebench.records import (
    Attempt,
    Quality,
    Report,
    TaskInfo,
    Usage,
    blank_checks,
    own_findings,
)
from pytest_codebench.text import printable, shorten

# Excel holds 32,767 characters in a cell.
_LONGEST_CELL = 32_000


def chunks(report: Report) -> Iterator[bytes]:
    yield _line(_row(Attempt("", "", 0, "unscored"), TaskInfo()))
    for attempt in report.attempts:
        yield _line(_row(attempt, report.tasks.get(attempt.task) or TaskInfo()).values())


def _row(attempt: Attempt, task: TaskInfo) -> dict[str, object]:
    severities = [finding.severity for finding in own_findings(attempt.findings)]
    demanded = sum(finding.in_reference for finding in attempt.findings or ())
    quality, usage = attempt.quality or Quality(), attempt.usage or Usage()
    return {
        **{
            name: attempt[name]
            for name in ("model", "task", "sample", "outcome", "reason", "clean")
        },
        **{name: attempt.checks.get(name) for name in blank_checks()},
        "suite": task.suite,
        "category": task.category,
        "isolation": attempt.isolation or task.isolation,
        **{
            f"findings_{level}": None if attempt.findings is None else severities.count(level)
            for level in ("high", "medium", "low")
        },
        **{name: quality[name] for name in Quality.__struct_fields__},
        **{name: usage[name] for name in Usage.__struct_fields__},
        "rounds": len(attempt.rounds) or None,
        "gaming": " ".join(sorted({evidence.kind for evidence in attempt.gaming})),
        "flags": "; ".join(attempt.flags),
        "counterexample": attempt.counterexample,
        "unmeasured": " ".join(sorted(attempt.unmeasured)),
        "findings_in_reference": None if attempt.findings is None else demanded,
    }


def _line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return value
    text = shorten(printable(value), _LONGEST_CELL)
    # A spreadsheet runs a cell that starts with one of these as a formula.
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t" else text
    )
