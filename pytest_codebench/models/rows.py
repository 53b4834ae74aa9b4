"""Read the rows of a samples file, each with its line number."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from pytest_codebench.errors import CodebenchError

# A row may carry far more than its sample: tests, log-probabilities, a transcript.
MAX_ROW_MB = 64
MAX_DOCUMENT_MB = 512

# `int` refuses numbers of over 4,300 digits, which keys that we ignore may hold.
_DECODER = json.JSONDecoder(parse_int=Decimal, strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")

Rows = Iterator[tuple[int, Any]]


def read_rows(path: Path) -> Rows:
    """JSON Lines, a JSON array, or SWE-bench's object of rows by id."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for line, value in _values(path, file):
                yield from ((line, row) for row in _unpacked(value))
    except UnicodeError:
        raise CodebenchError(f"{path}: not UTF-8; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise CodebenchError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _values(path: Path, file: TextIO) -> Rows:
    number, is_first = 0, True
    while line := file.readline((MAX_ROW_MB << 20) + 1):
        number += 1
        bare = line.strip()
        if is_first and (bare.startswith("[") or bare == "{"):
            text = line + file.read(MAX_DOCUMENT_MB << 20)
            if file.read(1):
                raise CodebenchError(f"{path}: over {MAX_DOCUMENT_MB} MB; save it as JSON Lines")
            yield from _decode(path, text, number)
        elif len(line) > MAX_ROW_MB << 20:
            raise CodebenchError(f"{path}:{number}: the row is over the limit of {MAX_ROW_MB} MB")
        else:
            yield from _decode(path, line.rstrip(), number)
        is_first = is_first and not bare


def _decode(path: Path, text: str, first_line: int) -> Rows:
    """The values in `text`. An array is opened, so that each of its rows has its own line."""
    line, counted, position, in_array = first_line, 0, 0, False
    while (gap := _BETWEEN.match(text, position)) and (position := gap.end()) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == "[]"[in_array]:
            position, in_array = position + 1, not in_array
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            where = f"{path}:{first_line + error.lineno - 1}"
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            near = text[max(0, error.pos - min(10, error.colno - 1)) : error.pos + 20]
            raise CodebenchError(f"{where}: not valid JSON: {cause}, near {near!r}") from None
        except RecursionError:
            raise CodebenchError(f"{path}:{line}: the JSON is nested too deeply") from None
        yield line, value
    if in_array:
        raise CodebenchError(f"{path}:{line}: not valid JSON: the array is never closed")


def _unpacked(value: Any) -> list[Any]:
    is_table = isinstance(value, dict) and value
    if is_table and all(isinstance(row, dict) and "model_patch" in row for row in value.values()):
        return [{"instance_id": key, **row} for key, row in value.items()]
    return [value]
