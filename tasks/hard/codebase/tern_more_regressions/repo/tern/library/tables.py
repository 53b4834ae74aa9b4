"""Tables, as lists of rows that are lists of cells."""

import re
from typing import Any

from ..errors import Fault
from ..natives import LIST, STR, native
from ..values import limit, show
from .text import bounded

FIELD = re.compile(r'(?:"((?:[^"]|"")*)"|([^",\n]*))(,|\n|\Z)')


def as_text(rows: list[Any]) -> list[list[str]]:
    table, length = [], 0
    for row in rows:
        if not isinstance(row, list):
            raise Fault("type error")
        table.append([])
        for cell in row:
            table[-1].append(show(cell))
            length += len(table[-1][-1]) + 1
            limit(length)
    return table


@native("to_csv", LIST, returns=str)
def to_csv(rows: list[Any]) -> str:
    def quoted(cell: str) -> str:
        return '"' + cell.replace('"', '""') + '"' if re.search(r'[",\n]', cell) else cell

    return bounded("".join(",".join(map(quoted, row)) + "\n" for row in as_text(rows)))


@native("from_csv", STR, returns=list)
def from_csv(text: str) -> list[list[str]]:
    rows: list[list[str]] = []
    row: list[str] = []
    position = 0
    while position < len(text) or row:
        match = FIELD.match(text, position)
        if not match:
            raise Fault("value error")
        quoted, plain, ending = match.groups()
        row.append(plain if quoted is None else quoted.replace('""', '"'))
        limit(len(row))
        position = match.end()
        if ending != ",":
            rows.append(row)
            row = []
    return rows


@native("transpose", LIST, returns=list)
def transpose(rows: list[Any]) -> list[list[Any]]:
    if not all(isinstance(row, list) for row in rows):
        raise Fault("type error")
    if len({len(row) for row in rows}) > 1:
        raise Fault("value error")
    limit(sum(map(len, rows)))
    return [list(column) for column in zip(*rows, strict=True)]


@native("layout", LIST, returns=str)
def layout(rows: list[Any]) -> str:
    """The table in aligned columns. Cells that hold an int are set to the right."""
    table = as_text(rows)
    widths = [max(map(len, column)) for column in transpose(table)]
    limit(len(table) * (sum(widths) + 2 * len(widths)))
    lines = []
    for row, cells in zip(rows, table, strict=True):
        padded = [
            cell.rjust(width) if type(value) is int else cell.ljust(width)
            for value, cell, width in zip(row, cells, widths, strict=True)
        ]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)
