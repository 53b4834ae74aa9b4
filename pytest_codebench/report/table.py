"""A table of plain text, which each format escapes and lays out in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_codebench.report.figures import NONE

# A report's statistics, or any part of them.
Stats = dict[str, Any]


@dataclass
class Table:
    """Text that is not yet escaped: any cell may hold what a model or a user wrote."""

    title: str
    header: list[str]
    rows: list[list[str]]
    # Sentences that stand under the table.
    notes: list[str] = field(default_factory=list)
    # How many of the first columns name the rows. A table that is split repeats them in each part.
    key_columns: int = 1
    # A column whose equal values stand together. To save room, it may be set as subheadings.
    section_column: int | None = None


def make_table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    notes: Iterable[str] = (),
    key_columns: int = 1,
) -> Table | None:
    """A table without its empty columns, or None if it would say nothing.

    The first `key_columns` columns only name the rows, so they are not worth showing alone.
    """
    cells = [[str(cell) for cell in row] for row in rows]
    kept = []
    for column in range(len(header)):
        if any(row[column] not in (NONE, "") for row in cells):
            kept.append(column)
    if len(kept) <= key_columns:
        return None
    return Table(
        title=title,
        header=[header[column] for column in kept],
        rows=[[row[column] for column in kept] for row in cells],
        notes=list(notes),
        key_columns=max(key_columns, 1),
    )


def present(*tables: Table | None) -> list[Table]:
    """Those of the tables that have something to show."""
    return [table for table in tables if table is not None]
