"""Tables as plain text: the summary at the end of a run, and what `codebench diff` prints."""

import shutil
from collections.abc import Iterable
from unicodedata import combining, east_asian_width

from pytest_codebench.records import Report
from pytest_codebench.report import caveats, headline
from pytest_codebench.report.table import Table, present
from pytest_codebench.text import printable

_MOST_SUMMARY_ROWS = 100
# Stands before each column and each note.
_GAP = "  "
# The columns and lines of a terminal whose size is unknown.
_ASSUMED_SIZE = (120, 24)
# A table is not split to fit fewer columns than this.
_LEAST_WIDTH = 100


def summary(report: Report) -> list[str]:
    """The headline tables and the caveats, as lines that are safe to print."""
    return headline.with_usable_stats(_summary, report)


def _summary(report: Report) -> list[str]:
    tables = headline.tables(report) + present(caveats.left_out_table(report))
    return lines(tables, caveats.sentences(report), most_rows=_MOST_SUMMARY_ROWS)


def lines(tables: Iterable[Table], notes: Iterable[str], most_rows: int | None = None) -> list[str]:
    """The tables and then the notes, as lines that are safe to print."""
    blocks = [_table(table, most_rows) for table in tables]
    blocks.append([one_line(note) for note in notes])
    return _separated(blocks)


def one_line(text: str) -> str:
    """Spell out line breaks, tabs and whatever else a terminal would obey."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _separated(blocks: list[list[str]]) -> list[str]:
    """The lines of all the blocks, with an empty line between any two that are not empty."""
    joined: list[str] = []
    for block in blocks:
        if joined and block:
            joined.append("")
        joined += block
    return joined


def _table(table: Table, most_rows: int | None) -> list[str]:
    text = [one_line(table.title)]
    shown = table.rows[:most_rows]
    if shown:
        text += _aligned([table.header, *shown])
    if len(table.rows) > len(shown):
        text.append(f"{_GAP}and {len(table.rows) - len(shown):,} more")
    text += [_GAP + one_line(note) for note in table.notes]
    return text


def _aligned(rows: list[list[str]]) -> list[str]:
    """Rows in columns. A table that is too wide is split into parts, one under another."""
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str], columns: list[int]) -> str:
        text = ""
        for column in columns:
            padding = " " * (widths[column] - _width(row[column]))
            text += _GAP + row[column] + padding
        return text.rstrip()

    parts = []
    for columns in _split_to_fit(widths):
        parts.append([line(row, columns) for row in rows])
    return _separated(parts)


def _split_to_fit(widths: list[int]) -> list[list[int]]:
    """Split the columns' numbers into parts that fit the terminal.

    Each part starts with the first column, which names the rows, and has at least one more.
    """
    room = max(shutil.get_terminal_size(_ASSUMED_SIZE).columns, _LEAST_WIDTH)
    part = [0]
    parts = [part]
    for column in range(1, len(widths)):
        needed = sum(len(_GAP) + widths[each] for each in [*part, column])
        if needed > room and len(part) > 1:
            part = [0]
            parts.append(part)
        part.append(column)
    return parts


def _width(text: str) -> int:
    """How many columns a text takes: none for an accent, and two for a character such as 漢."""
    if text.isascii():
        return len(text)
    width = 0
    for character in text:
        if combining(character):
            continue
        is_wide = east_asian_width(character) in ("W", "F")
        width += 2 if is_wide else 1
    return width
