"""Lay a `Table` out as booktabs floats that fit a page, with no package but booktabs.

TeX breaks neither a row nor a float. So a table that is too wide or too long becomes several, each
with the columns that name the rows, and a text that is too long for its cell is wrapped.
"""

import re
from collections.abc import Iterator
from math import ceil

from pytest_codebench.report import latex_text
from pytest_codebench.report.figures import NONE
from pytest_codebench.report.table import Table
from pytest_codebench.text import shorten

# Widths are in ems of the table's font. At any of its sizes, the article class has room on a line
# for this many of `\footnotesize` and of `\small`, and in one of two columns for this many.
_PAGE_WIDTH = 38.5
_PAGE_WIDTH_IF_SMALL = 35
_COLUMN_WIDTH = 23.5
_GAP = 0.9
# For the columns that name the rows, together.
_WIDEST_KEYS = 20
# A heading may be this wide before it is wrapped to the width of its column.
_WIDEST_HEADING = 9
# `\scriptsize` against the table's font, at the most.
_SMALLER = 0.94
# The lines of one float, which must leave room on a page for its caption.
_MOST_LINES = 30
_LONGEST_CELL = 160
_LONGEST_SENTENCE = 400
# In a caption, a line may break inside a word that is wider than this.
_WIDEST_WORD = 14

# After a figure, this is set as a raised star.
STAR = "*"
# A figure, and then its interval, size and counts, as in `77.3 [70.7, 82.7] n=185 (2 unscored)`.
_FIGURE = re.compile(
    r"(?P<value>-|[-+<]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?%?(?:/[\d,]+)?)"
    r"(?P<rest>\*|(?: \[[-+\d.,e ]+\])?(?: n=[\d,]+)?(?: \([\d,]+ un(?:scored|measured)\))*)"
)
_MINUS = re.compile(r"(?<!e)-(?=\d)")


class _Column:
    """One column of a table as source, and the room that it needs, which is at most `room` ems.

    A column of figures is set as two where any has an interval, so that the figures line up.
    """

    def __init__(self, heading: str, cells: list[str], room: float, names_rows: bool) -> None:
        heading = shorten(heading, _LONGEST_CELL)
        cells = [shorten(cell, _LONGEST_CELL) for cell in cells]
        figures = [figure for figure in map(_FIGURE.fullmatch, cells) if figure]
        values = [figure["value"] for figure in figures]
        rests = [figure["rest"] for figure in figures]
        figures_width = _widest(values) + _SMALLER * _widest(rests)
        is_numeric = not names_rows and len(figures) == len(cells) and figures_width <= room

        heading_width = max(_widest(heading.split(" ")), min(_widest([heading]), _WIDEST_HEADING))
        cells_width = figures_width if is_numeric else _widest(cells)
        self.width = min(max(heading_width, cells_width), room)
        self.heading = self._text(heading, anchor="b")
        self.heading_lines = self._lines(heading)

        if not is_numeric:
            self.alignment = "l"
            self.cells = [self._text(cell, anchor="t") for cell in cells]
            self.lines = [self._lines(cell) for cell in cells]
            return

        self.alignment = "r"
        self.cells = ["--" if value == NONE else _number_source(value) for value in values]
        self.lines = [1] * len(cells)
        if any(rests):
            self.alignment = "r@{}l" if STAR in rests else "r@{ }l"
            self.heading = rf"\multicolumn{{2}}{{l}}{{{self.heading}}}"
            for row, rest in enumerate(rests):
                self.cells[row] += f" & {_rest_source(rest)}".rstrip()

    def _text(self, text: str, anchor: str) -> str:
        """A text's source, wrapped if it is wider than the column."""
        if latex_text.width(text) <= self.width:
            return latex_text.escaped(text)
        content = rf"\raggedright\strut {latex_text.breakable(text, self.width)}\strut"
        return rf"\parbox[{anchor}]{{{self.width:.1f}em}}{{{content}}}"

    def _lines(self, text: str) -> int:
        """About how many lines a text takes. A wrapped one does not fill each to its end."""
        needed = latex_text.width(text)
        return 1 if needed <= self.width else ceil(1.25 * needed / self.width)


def _widest(texts: list[str]) -> float:
    # A hyphen before a digit is set as a minus, which is as wide as a plus.
    return max((latex_text.width(_MINUS.sub("+", text)) for text in texts), default=0)


def _rest_source(rest: str) -> str:
    """What follows a figure, in small print."""
    if rest == STAR:
        return "$^*$"
    return rf"\scriptsize{_number_source(rest)}" if rest else ""


def _number_source(text: str) -> str:
    return latex_text.escaped(_MINUS.sub("\N{MINUS SIGN}", text))


def floats(table: Table, label: str) -> Iterator[str]:
    """The table as one float or more. Its title and notes are the caption of the first."""
    key_columns = table.key_columns
    columns: list[_Column] = []
    for index, heading in enumerate(table.header):
        cells = [row[index] for row in table.rows]
        if index < key_columns:
            columns.append(_Column(heading, cells, _WIDEST_KEYS / key_columns, names_rows=True))
        else:
            beside_keys = _PAGE_WIDTH - _total_width(columns[:key_columns]) - _GAP
            columns.append(_Column(heading, cells, beside_keys, names_rows=False))

    # Each float holds as many of the parts, one under another, as it has room for.
    contents: list[list[tuple[list[_Column], range]]] = []
    room = 0
    for part in _side_by_side(columns, key_columns):
        for rows, lines in _runs_of_rows(part):
            if lines > room:
                contents.append([])
                room = _MOST_LINES
            contents[-1].append((part, rows))
            room -= lines

    title = shorten(table.title, _LONGEST_SENTENCE)
    notes = [shorten(note, _LONGEST_SENTENCE) for note in table.notes]
    for number, tabulars in enumerate(contents, 1):
        if number == 1:
            yield _float(tabulars, " ".join([f"{title}.", *notes]), label)
        else:
            yield _float(tabulars, f"{title}, continued.", f"{label}-{number}")


def _total_width(columns: list[_Column]) -> float:
    return sum(column.width + _GAP for column in columns)


def _side_by_side(columns: list[_Column], key_columns: int) -> list[list[_Column]]:
    """The columns in parts that each fit the page's width."""
    keys = columns[:key_columns]
    parts = [list(keys)]
    for column in columns[key_columns:]:
        if _total_width([*parts[-1], column]) > _PAGE_WIDTH and len(parts[-1]) > key_columns:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _runs_of_rows(columns: list[_Column]) -> Iterator[tuple[range, int]]:
    """The rows in runs that each fit a float, with the lines that each takes."""
    # The rules and the space round them take about a line.
    heading_lines = max(column.heading_lines for column in columns) + 1
    start = 0
    lines = heading_lines
    row_count = len(columns[0].cells)
    for row in range(row_count):
        row_lines = max(column.lines[row] for column in columns)
        if lines + row_lines > _MOST_LINES and row > start:
            yield range(start, row), lines
            start = row
            lines = heading_lines
        lines += row_lines
    yield range(start, row_count), lines


def _float(tabulars: list[tuple[list[_Column], range]], caption: str, label: str) -> str:
    width = max(_total_width(columns) for columns, _ in tabulars)
    # `table*` spans both columns of a two-column paper, and is a plain table in any other.
    environment = "table*" if width > _COLUMN_WIDTH else "table"
    size = r"\footnotesize" if width > _PAGE_WIDTH_IF_SMALL else r"\small"
    lines = [
        rf"\begin{{{environment}}}[tp]",
        r"\centering",
        rf"\caption{{{latex_text.breakable(caption, _WIDEST_WORD)}}}",
        rf"\label{{{label}}}",
        rf"{size}\setlength{{\tabcolsep}}{{{_GAP / 2}em}}\smallskip",
        "\n\\par\\medskip\n".join(_tabular(columns, rows) for columns, rows in tabulars),
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _tabular(columns: list[_Column], rows: range) -> str:
    alignment = "".join(column.alignment for column in columns)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row([column.heading for column in columns]),
        r"\midrule",
        *(_row([column.cells[row] for column in columns]) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _row(cells: list[str]) -> str:
    row = " & ".join(cells) + r" \\"
    # The rule or the `\\` before a row would take one of these as its own argument.
    if row.lstrip().startswith(("[", "*")):
        return "{}" + row
    return row
