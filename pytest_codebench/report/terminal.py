"""The summary at the end of a run."""

import shutil
from collections.abc import Iterable, Iterator
from unicodedata import combining, east_asian_width

from pytest_codebench.records import Report
from pytest_codebench.report import caveats as gaps
from pytest_codebench.report import headline
from pytest_codebench.report.table import Table
from pytest_codebench.text import printable


def summary(report: Report) -> list[str]:
    """Lines of plain text, safe to print."""
    return headline.shown(report, _summary)


def _summary(report: Report) -> list[str]:
    return lines(headline.tables(report) + gaps.left_out(report), headline.caveats(report), 100)


def lines(tables: Iterable[Table], notes: Iterable[str], most_rows: int | None = None) -> list[str]:
    blocks = [list(_block(table, most_rows)) for table in tables] + [list(map(one_line, notes))]
    return [line for block in blocks if block for line in ("", *block)][1:]


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def _block(table: Table, most_rows: int | None) -> Iterator[str]:
    yield one_line(table.title)
    if shown := table.rows[:most_rows]:
        rows = [list(map(one_line, row)) for row in (table.header, *shown)]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for band, columns in enumerate(_bands(widths)):
            if band:
                yield ""
            for row in rows:
                cells = (row[i] + " " * (widths[i] - _width(row[i])) for i in columns)
                yield "  ".join(("", *cells)).rstrip()
    if len(table.rows) > len(shown):
        yield f"  and {len(table.rows) - len(shown):,} more"
    yield from (f"  {one_line(note)}" for note in table.notes)


def _bands(widths: list[int]) -> list[list[int]]:
    """Split the columns into runs that fit the terminal, each led by the first column."""
    room = max(shutil.get_terminal_size((120, 24)).columns, 100)
    bands = [[0]]
    for column in range(1, len(widths)):
        if len(bands[-1]) > 1 and sum(widths[i] + 2 for i in (*bands[-1], column)) > room:
            bands.append([0])
        bands[-1].append(column)
    return bands


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
