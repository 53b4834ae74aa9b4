"""Tables as plain text: the summary at the end of a run, and what `codebench diff` prints."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter
from unicodedata import combining, east_asian_width

from pytest_codebench.records import Report
from pytest_codebench.report import caveats, conclusions, differences, glossary, headline
from pytest_codebench.report import view as views
from pytest_codebench.report.table import Table, present
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.text import printable

_MOST_SUMMARY_ROWS = 100
# Stands before each column and each note.
_GAP = "  "
# The columns and lines of a terminal whose size is unknown.
_ASSUMED_SIZE = (120, 24)
# A table is not split to fit fewer columns than this.
_LEAST_WIDTH = 80
_SIZE = re.compile(r"(?<=\]) n=[\d,]+$")
_EXPLANATIONS = glossary.SENTENCES | differences.READING_AIDS


def summary(report: Report, view: View = USUAL) -> list[str]:
    """The finding, the headline tables and the caveats, as lines that are safe to print."""
    return headline.with_usable_stats(partial(_summary, view=view), report)


def _summary(report: Report, view: View) -> list[str]:
    finding = [line for each in conclusions.sentences(report) for line in _wrapped(each)]
    tables = views.tables(report, view) + present(caveats.left_out_table(report))
    rest = lines(_explained_once(tables), caveats.sentences(report), most_rows=_MOST_SUMMARY_ROWS)
    return _separated([finding, rest])


def _explained_once(tables: list[Table]) -> Iterator[Table]:
    """The tables, with each term explained only under the first that uses it."""
    said: set[str] = set()
    for table in tables:
        yield replace(table, notes=[note for note in table.notes if note not in said])
        said.update(_EXPLANATIONS.intersection(table.notes))


def lines(tables: Iterable[Table], notes: Iterable[str], most_rows: int | None = None) -> list[str]:
    """The tables and then the notes, as lines that are safe to print."""
    blocks = [_table(table, most_rows) for table in tables]
    blocks.append([line for note in notes for line in _wrapped(note)])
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


def _room() -> int:
    return max(shutil.get_terminal_size(_ASSUMED_SIZE).columns, _LEAST_WIDTH)


def _wrapped(text: str, indent: str = "") -> list[str]:
    """A sentence in lines that fit the terminal. No name is broken, so that it can be copied."""
    return textwrap.wrap(
        one_line(text),
        width=_room(),
        initial_indent=indent,
        subsequent_indent=indent + _GAP,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: Table, most_rows: int | None) -> list[str]:
    text = [one_line(table.title)]
    shown = table.rows[:most_rows]
    if shown:
        rows = [[one_line(cell) for cell in row] for row in [table.header, *shown]]
        text += _fitted(rows, table)
    if len(table.rows) > len(shown):
        text.append(f"{_GAP}and {len(table.rows) - len(shown):,} more")
    for note in table.notes:
        text += _wrapped(note, indent=_GAP)
    return text


def _fitted(rows: list[list[str]], table: Table) -> list[str]:
    """The header and the rows. If they are too wide, what repeats from row to row is said once."""
    if len(_split_to_fit(_widths(rows), table.key_columns)) == 1:
        return _aligned(rows, table.key_columns)
    if table.section_column is None:
        return _aligned(_with_sizes_in_header(rows), table.key_columns)

    header, *body = rows
    sections = []
    for name, section in groupby(body, key=itemgetter(table.section_column)):
        columns = [list(column) for column in zip(header, *section, strict=True)]
        del columns[table.section_column]
        heading = f"{_GAP}By {name}"
        for label, first, *others in list(columns):
            if label == "tasks" and set(others) <= {first}:
                columns.remove([label, first, *others])
                heading += f", on {first} {'task' if first == '1' else 'tasks'}"
        narrower = [list(row) for row in zip(*columns, strict=True)]
        sections.append([f"{heading}:", *_aligned(narrower, table.key_columns)])
    return _separated(sections)


def _with_sizes_in_header(rows: list[list[str]]) -> list[list[str]]:
    """Move `n=185` to the header of each column in which every figure ends so."""
    columns = []
    for heading, *cells in zip(*rows, strict=True):
        size = _SIZE.search(cells[0])
        if size and all(cell.endswith(size[0]) for cell in cells):
            heading += size[0]
            cells = [cell.removesuffix(size[0]) for cell in cells]
        columns.append([heading, *cells])
    return [list(row) for row in zip(*columns, strict=True)]


def _widths(rows: list[list[str]]) -> list[int]:
    return [max(map(_width, column)) for column in zip(*rows, strict=True)]


def _aligned(rows: list[list[str]], key_columns: int) -> list[str]:
    """Rows in columns. A table that is too wide is split into parts, one under another."""
    widths = _widths(rows)

    def line(row: list[str], columns: list[int]) -> str:
        text = ""
        for column in columns:
            padding = " " * (widths[column] - _width(row[column]))
            text += _GAP + row[column] + padding
        return text.rstrip()

    parts: list[list[str]] = []
    for columns in _split_to_fit(widths, key_columns):
        # A row may have nothing to show in a later part.
        figures = columns[key_columns:]
        filled = [row for row in rows if not parts or any(row[each] for each in figures)]
        parts.append([line(row, columns) for row in filled])
    return _separated(parts)


def _split_to_fit(widths: list[int], key_columns: int) -> list[list[int]]:
    """Split the columns' numbers into parts that fit the terminal.

    Each part starts with the key columns, which name the rows, and has at least one more.
    """
    room = _room()
    part = list(range(key_columns))
    parts = [part]
    for column in range(key_columns, len(widths)):
        needed = sum(len(_GAP) + widths[each] for each in [*part, column])
        if needed > room and len(part) > key_columns:
            part = list(range(key_columns))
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
