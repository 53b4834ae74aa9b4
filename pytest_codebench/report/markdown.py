"""Markdown for a pull request or a job summary."""

import html
import re
from collections.abc import Iterable, Iterator

from pytest_codebench.records import Report
from pytest_codebench.report import details, headline
from pytest_codebench.report.figures import plural
from pytest_codebench.report.table import Table, table
from pytest_codebench.report.terminal import one_line
from pytest_codebench.stats.grouping import clean, is_control
from pytest_codebench.text import shorten

# GitHub takes 65,536 characters in a comment.
_ROOM = 60_000
_MOST_ROWS = 100
_MOST_ATTEMPTS = 20

# Words and figures in which no Markdown, link, mention or emoji can hide.
_INERT = re.compile(r"(?:[A-Za-z0-9 ,%+/'()\[-]|\.(?![A-Za-z])|\](?!\()|:(?= )|<(?=0)|=(?=[ \d]))*")


def chunks(report: Report) -> Iterator[bytes]:
    yield headline.shown(report, _document).encode()


def _document(report: Report) -> str:
    counts = f"{plural(len(report.attempts), 'attempt')} on {plural(len(report.tasks), 'task')}."
    parts = ["## Codebench report", counts]
    parts += [f"> {_sentence(caveat)}" for caveat in headline.caveats(report)]
    parts += [f"### {_sentence(each.title)}\n\n{_table(each)}" for each in headline.tables(report)]
    left_out = 0
    for each in (*_not_clean(report), *details.tables(report), *details.provenance(report)):
        title = html.escape(each.title, quote=False)
        folded = f"<details><summary>{title}</summary>\n\n{_table(each)}\n\n</details>"
        if sum(map(len, parts)) + len(folded) < _ROOM:
            parts.append(folded)
        else:
            left_out += 1
    if left_out:
        parts.append(f"The HTML report has {plural(left_out, 'more table')}.")
    return "\n\n".join(parts) + "\n"


def _not_clean(report: Report) -> list[Table]:
    controls = {model for model in report.models if is_control(report, model)}
    attempts = [attempt for attempt in report.attempts if not clean(attempt)]
    attempts.sort(key=lambda a: (a.model in controls, a.task, a.model, a.sample))
    rows = [
        [
            f"{a.task}::{a.model}[{a.sample}]",
            a.outcome,
            a.reason or "",
            ", ".join(check for check, result in a.checks.items() if result is False),
            ", ".join(a.unmeasured),
            a.counterexample or next((test.message for test in a.tests if test.message), ""),
        ]
        for a in attempts[:_MOST_ATTEMPTS]
    ]
    note = f"The first {len(rows)} of {len(attempts):,}." if len(rows) < len(attempts) else ""
    header = ["attempt", "outcome", "reason", "failed checks", "unmeasured", "evidence"]
    return table("Attempts that are not clean", header, rows, note)


def _table(table: Table) -> str:
    rows = [
        _row(table.header),
        "|---" * len(table.header) + "|",
        *map(_row, table.rows[:_MOST_ROWS]),
    ]
    blocks = ["\n".join(rows)] if table.rows else []
    if len(table.rows) > _MOST_ROWS:
        blocks.append(f"And {len(table.rows) - _MOST_ROWS:,} more.")
    return "\n\n".join([*blocks, *map(_sentence, table.notes)])


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(_text(shorten(cell, 300)).replace("|", "\\|") for cell in cells) + " |"


def _sentence(text: str) -> str:
    """Quote only the words that need it. A sentence starts with our own words."""
    return text if _INERT.fullmatch(text) else " ".join(map(_text, text.split(" ")))


def _text(text: str) -> str:
    """Put anything else in a code span. Backslashes would not stop GitHub's links and mentions."""
    text = one_line(text)
    if _INERT.fullmatch(text):
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
