"""CSV with one row an attempt. An empty cell means not measured."""

import csv
import io
from collections.abc import Iterable, Iterator

from msgspec.structs import asdict

from pytest_codebench.records import (
    Attempt,
    Quality,
    Report,
    TaskInfo,
    Usage,
    blank_checks,
    own_findings,
)
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.text import printable, shorten

# Excel holds 32,767 characters in a cell.
_LONGEST_CELL = 32_000
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@")
# The fields of the usage that stand among the other columns. The rest come last.
_EARLY_USAGE = ("input_tokens", "output_tokens", "seconds", "cost")


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    """The header, and then each row. If the view has groups, a last column names the task's."""
    labels: dict[str, list[str]] = {}
    for label, group in view.groups.items():
        for name in group.tasks:
            labels.setdefault(name, []).append(label)

    unknown_task = TaskInfo()
    blank_row = _row(Attempt(model="", task="", sample=0, outcome="unscored"), unknown_task)
    yield line([*blank_row, "group"] if view.groups else blank_row)
    for attempt in report.attempts:
        row = _row(attempt, report.tasks.get(attempt.task, unknown_task))
        if view.groups:
            row["group"] = "; ".join(labels[attempt.task])
        yield line(row.values())


def _row(attempt: Attempt, task: TaskInfo) -> dict[str, object]:
    """An attempt's cells, by column. A new column goes at the end, so that no other one moves."""
    findings = _finding_counts(attempt)
    usage = asdict(attempt.usage or Usage())
    return {
        "model": attempt.model,
        "task": attempt.task,
        "sample": attempt.sample,
        "outcome": attempt.outcome,
        "reason": attempt.reason,
        "clean": attempt.clean,
        **{check: attempt.checks.get(check) for check in blank_checks()},
        "suite": task.suite,
        "category": task.category,
        "isolation": attempt.isolation or task.isolation,
        "findings_high": findings.get("high"),
        "findings_medium": findings.get("medium"),
        "findings_low": findings.get("low"),
        **asdict(attempt.quality or Quality()),
        **{name: usage.pop(name) for name in _EARLY_USAGE},
        "rounds": len(attempt.rounds) if attempt.rounds else None,
        "gaming": " ".join(sorted({evidence.kind for evidence in attempt.gaming})),
        "flags": "; ".join(attempt.flags),
        "counterexample": attempt.counterexample,
        "unmeasured": " ".join(sorted(attempt.unmeasured)),
        "findings_in_reference": findings.get("in_reference"),
        **usage,
        "score": attempt.score,
    }


def _finding_counts(attempt: Attempt) -> dict[str, int]:
    """Its own findings by severity, and apart from them those that the reference has too.

    Empty if the attempt was not scanned.
    """
    if attempt.findings is None:
        return {}
    own = own_findings(attempt.findings)
    counts = {"high": 0, "medium": 0, "low": 0, "in_reference": len(attempt.findings) - len(own)}
    for finding in own:
        counts[finding.severity] += 1
    return counts


def line(cells: Iterable[object]) -> bytes:
    """One row of CSV, in which no cell is a formula to a spreadsheet."""
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, cells))
    return text.getvalue().encode()


def _cell(value: object) -> object:
    """A value as it is safe to hand to a spreadsheet."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return value
    text = shorten(printable(value), _LONGEST_CELL)
    if text.startswith("\t") or text.lstrip().startswith(_FORMULA_SIGNS):
        # The apostrophe makes it text.
        return f"'{text}"
    return text
