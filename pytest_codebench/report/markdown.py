"""Markdown for a pull request or a job summary.

What a model wrote must not become markup, a link or a mention there. Backslashes would not stop
GitHub's links and mentions, so any text that is not plainly harmless goes into a code span.
"""

import heapq
import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report
from pytest_codebench.report import caveats, conclusions, details, faults, glossary, headline
from pytest_codebench.report import view as views
from pytest_codebench.report.figures import plural
from pytest_codebench.report.table import Table, make_table, present
from pytest_codebench.report.terminal import one_line
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.stats.grouping import AttemptId, is_baseline, strict
from pytest_codebench.text import shorten

# GitHub takes 65,536 characters in a comment.
_MOST_CHARACTERS = 60_000
_MOST_ROWS = 100
_MOST_ATTEMPTS = 20
_LONGEST_CELL = 300

# Words and figures in which no Markdown, link, mention or emoji can hide.
_HARMLESS = re.compile(
    r"""(?:
        [A-Za-z0-9 ,;?%+/'()\[-]
        | \.(?![A-Za-z])    # not as in a host's name
        | \](?!\()          # not as in a link
        | :(?=[ ])          # not as in a URL or an emoji
        | <(?=0)            # as in "<0.0001"
        | =(?=[ \d])        # as in "n=185"
    )*""",
    re.VERBOSE,
)
# What would open a list or a block of code, at the start of a line.
_OPENS_A_BLOCK = re.compile(r"[-+ ]|\d+[.)]( |$)")


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    yield headline.with_usable_stats(partial(_document, view=view), report).encode()


def _document(report: Report, view: View) -> str:
    """The finding, the caveats and the headline tables, then as many folded ones as will fit."""
    size = f"{plural(len(report.attempts), 'attempt')} on {plural(len(report.tasks), 'task')}."
    parts = ["## Codebench report", size]
    parts += [_sentence(line) for line in conclusions.sentences(report)]
    for caveat in caveats.sentences(report):
        parts.append(f"> {_sentence(caveat)}")
    for table in views.tables(report, view):
        parts.append(f"### {_sentence(table.title)}\n\n{_table(table)}")

    further = present(_not_clean(report))
    if not view.metrics:
        further += details.tables(report)
    further += details.provenance(report)
    left_out = 0
    for table in further:
        title = _as_html(table.title)
        folded = f"<details><summary>{title}</summary>\n\n{_table(table)}\n\n</details>"
        if sum(map(len, parts)) + len(folded) < _MOST_CHARACTERS:
            parts.append(folded)
        else:
            left_out += 1
    if left_out:
        parts.append(f"The HTML report has {plural(left_out, 'more table')}.")
    return "\n\n".join(parts) + "\n"


def _not_clean(report: Report) -> Table | None:
    """The first attempts that are not clean or have a high finding. The baselines come last."""
    baselines = {model for model in report.models if is_baseline(report, model)}
    attempts = (attempt for attempt in report.attempts if not strict(attempt))
    first = heapq.nsmallest(
        _MOST_ATTEMPTS, attempts, key=lambda each: (each.model in baselines, AttemptId.of(each))
    )
    total = sum(not strict(attempt) for attempt in outlines(report))

    rows = []
    for attempt in first:
        rows.append(
            [
                AttemptId.of(attempt),
                attempt.outcome,
                attempt.reason or "",
                ", ".join(faults.WORDS[fault] for fault in faults.of_attempt(attempt)),
                ", ".join(attempt.unmeasured),
                _evidence(attempt),
            ]
        )
    notes = ["These did not pass, failed another check, or have a check that was not measured."]
    if len(rows) < total:
        notes.append(f"The first {len(rows)} of {total:,}.")
    header = ["attempt", "outcome", "reason", "what is wrong", "unmeasured", "evidence"]
    return make_table("Attempts that are not clean", header, rows, notes)


def _evidence(attempt: Attempt) -> str:
    """Its counterexample, or else the first message of a test."""
    if attempt.counterexample:
        return attempt.counterexample
    for test in attempt.tests:
        if test.message:
            return test.message
    return ""


def _table(table: Table) -> str:
    """A table and its notes, without its title."""
    blocks = []
    if table.rows:
        lines = [_row(table.header), "|---" * len(table.header) + "|"]
        lines += [_row(row) for row in table.rows[:_MOST_ROWS]]
        blocks.append("\n".join(lines))
    if len(table.rows) > _MOST_ROWS:
        blocks.append(f"And {len(table.rows) - _MOST_ROWS:,} more.")
    blocks += [_sentence(note) for note in table.notes]
    return "\n\n".join(blocks)


def _row(cells: Iterable[str]) -> str:
    # A bar ends a cell even inside a code span.
    texts = [_quoted(shorten(cell, _LONGEST_CELL)).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(texts)} |"


def _as_html(title: str) -> str:
    """A title for a `summary` element, where Markdown is not read. It may hold a suite's name."""
    words = []
    for word in one_line(title).split(" "):
        escaped = html.escape(word, quote=False)
        is_safe = _HARMLESS.fullmatch(word) or glossary.sentences([word])
        words.append(escaped if is_safe else f"<code>{escaped}</code>")
    return " ".join(words)


def _sentence(text: str) -> str:
    """A sentence with only those words quoted that need it."""
    if _OPENS_A_BLOCK.match(text):
        # It starts with a model's name. Markdown reads a character reference as plain text.
        return f"&#{ord(text[0])};{_sentence_within_a_line(text[1:])}"
    return _sentence_within_a_line(text)


def _sentence_within_a_line(text: str) -> str:
    if _HARMLESS.fullmatch(text):
        return text
    words = []
    for word in text.split(" "):
        stop = word[-1] if word.endswith((".", ",", ":")) else ""
        words.append(word if word == "=" else _quoted(word.removesuffix(stop)) + stop)
    return " ".join(words)


def _quoted(text: str) -> str:
    """The text on one line, and in a code span unless it is harmless."""
    text = one_line(text)
    if _HARMLESS.fullmatch(text):
        return text
    if "`" not in text:
        return f"`{text}`"
    # A span ends only at a run of backticks as long as the one that opened it.
    longest_run = max(len(run) for run in re.findall("`+", text))
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"
