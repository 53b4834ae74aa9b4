"""A table of plain text, which each format escapes and lays out in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pytest_codebench.report.figures import NONE


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], *notes: str, keys: int = 1
) -> list[Table]:
    """The table without its empty columns; none if only the first `keys` columns are left."""
    cells = [[str(cell) for cell in row] for row in rows]
    kept = [i for i in range(len(header)) if any(row[i] not in (NONE, "") for row in cells)]
    if len(kept) <= keys:
        return []
    narrowed = [[row[i] for i in kept] for row in cells]
    return [Table(title, [header[i] for i in kept], narrowed, [note for note in notes if note])]
