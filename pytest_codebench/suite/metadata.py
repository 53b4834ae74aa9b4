"""The table `[metadata]` of `task.toml`, which holds the author's own keys.

Reports carry it and can be grouped by it. It never changes a prompt or a grade, so it is kept apart
from the task's settings and is left out of the task's digest.
"""

import codecs
import datetime
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_codebench.errors import CodebenchError

TABLE = "metadata"

# TOML's own range, which Python's parser does not enforce.
_INTEGERS = range(-(2**63), 2**63)
# The parts of a TOML file that decide where a statement ends: strings and comments, in which
# nothing counts, and then brackets and line ends.
_TOKEN = re.compile(
    rb'"""(?:\\.|[^\\])*?"{3,5}'
    rb"|'''.*?'{3,5}"
    rb'|"(?:\\.|[^"\\])*"'
    rb"|'[^']*'"
    rb"|#[^\r\n]*"
    rb"|[][{}]|\r\n?|\n",
    re.DOTALL,
)


def metadata_of(table: object, path: Path) -> dict[str, Any]:
    """The table as a report keeps it, with dates and times as ISO 8601 text."""
    if not isinstance(table, dict):
        raise CodebenchError(
            f"{path}: `metadata` must be one table: write the line [metadata], and below it "
            'lines such as difficulty = "hard"'
        )
    kept: dict[str, object] = {}
    for key, value in table.items():
        if not key.strip():
            raise CodebenchError(f"{path}: a key in [metadata] is blank; give it a name")
        try:
            if isinstance(value, list):
                kept[key] = [_single_value(item) for item in value]
            else:
                kept[key] = _single_value(value)
        except ValueError as error:
            raise CodebenchError(f"{path}: {key!r} in [metadata] {error}") from None
    return kept


def _single_value(value: object) -> object:
    """The value as JSON can hold it. The `ValueError` ends a sentence about its key."""
    if isinstance(value, dict):
        raise ValueError(
            "holds a table, and a value must be text, a number, a boolean, a date or a list of "
            "those; give each of its values a key of its own, with no dot in it"
        )
    if isinstance(value, list):
        raise ValueError("holds a list within a list; make it one flat list")
    if isinstance(value, str):
        # An accent can be saved in two ways, which would make two groups that look the same.
        return unicodedata.normalize("NFC", value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"is {value}, which a JSON report cannot hold; put it in quotes")
    if isinstance(value, int) and value not in _INTEGERS:
        raise ValueError("is a number of over 64 bits; put it in quotes")
    return value


def without_metadata(content: bytes) -> bytes | None:
    """A valid `task.toml` as it was before its metadata was added. None if it holds nothing else.

    The digest hashes the file's bytes, so this cuts the text and does not write the settings anew.
    The table goes with its comments, and with the blank lines that set it apart.
    """
    if TABLE.encode() not in content:
        return content
    body = content.removeprefix(codecs.BOM_UTF8)
    top, *tables = _sections(body)
    kept = [statement for statement in top if not _is_of_metadata(statement)]
    for table in tables:
        if not _is_of_metadata(next(filter(_is_header, table))):
            kept += table
        elif table is tables[-1]:
            while kept and not kept[-1].strip():
                kept.pop()

    rest = b"".join(kept)
    if rest == body:
        return content
    if not rest.strip():
        return None
    return content.removesuffix(body) + rest


def _sections(content: bytes) -> list[list[bytes]]:
    """The statements of the top level, then of each table with the comments right above it."""
    sections: list[list[bytes]] = [[]]
    for statement in _statements(content):
        if _is_header(statement):
            previous = sections[-1]
            start = len(previous)
            while start and previous[start - 1].lstrip().startswith(b"#"):
                start -= 1
            sections.append(previous[start:])
            del previous[start:]
        sections[-1].append(statement)
    return sections


def _statements(content: bytes) -> Iterator[bytes]:
    """Each line with its line end. A value that runs over several lines stays in one piece."""
    start = depth = 0
    for token in _TOKEN.finditer(content):
        if token[0] in (b"[", b"{"):
            depth += 1
        elif token[0] in (b"]", b"}"):
            depth -= 1
        elif token[0].isspace() and depth == 0:
            yield content[start : token.end()]
            start = token.end()
    if start < len(content):
        yield content[start:]


def _is_header(statement: bytes) -> bool:
    return statement.lstrip().startswith(b"[")


def _is_of_metadata(statement: bytes) -> bool:
    """Whether it is the table's header, or a line such as `metadata.level = 3`."""
    return TABLE in tomllib.loads("\n".join(line.decode() for line in statement.splitlines()))
