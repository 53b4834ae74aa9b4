"""Read the rows of a samples file, each with its line number. Only one row is held at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from pytest_codebench.decoding import open_text, without_mark
from pytest_codebench.errors import CodebenchError

MAX_FILE_GB = 8
MAX_ROWS = 10_000_000
# A row may carry far more than its sample: tests, log-probabilities, a transcript.
MAX_ROW_MB = 64
# Any `.gz` file may unpack to the first size, and a large one to a multiple of its own.
ANY_UNPACKED_MB = 1024
MAX_UNPACKED_RATIO = 50

ID_KEYS = ("task_id", "instance_id", "custom_id")

_QUOTED_ID_KEYS = [f'"{key}"'.encode() for key in ID_KEYS]
_CHUNK = 1 << 18
# Enough to see the first key of an object.
_LOOKAHEAD = 1024
# A token that the end of a chunk cuts off is reported at its start. `-Infinity` is the longest.
_LONGEST_TOKEN = 16
_BETWEEN = re.compile(r"[\s,]*+")
_KEY_OF_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:\s*(?=\{)')

Rows = Iterator[tuple[int, Any]]


def read_rows(path: Path) -> Rows:
    """JSON Lines, a JSON array, or SWE-bench's object of rows by id."""
    # A named pipe can be read only once.
    if path.is_file():
        _check_limits(path)
    with open_text(path) as file:
        reader = _Reader(path, file)
        try:
            yield from reader.rows()
        except RecursionError:
            raise reader.error("the JSON is nested too deeply") from None
        except MemoryError:
            raise reader.error("the row does not fit in memory; drop its largest keys") from None


def _check_limits(path: Path) -> None:
    """Refuse a file that is too large before any of it is parsed, which takes far longer."""
    size = path.stat().st_size
    most_unpacked = max(ANY_UNPACKED_MB << 20, MAX_UNPACKED_RATIO * size)
    unpacked, rows, id_key = 0, 0, b""
    with open_text(path) as file:
        while chunk := file.buffer.read(_CHUNK):
            unpacked += len(chunk)
            if max(size, unpacked) > MAX_FILE_GB << 30:
                raise CodebenchError(f"{path}: over the limit of {MAX_FILE_GB} GB; split the file")
            if unpacked > most_unpacked:
                raise CodebenchError(
                    f"{path}: unpacks to over the limit of {most_unpacked >> 20:,} MB "
                    "for a .gz file of its size; unpack it first, or split it"
                )
            # Each row has an id, so the id's key counts the rows in any layout.
            id_key = id_key or next((key for key in _QUOTED_ID_KEYS if key in chunk), b"")
            if id_key:
                rows += chunk.count(id_key)
            if rows > MAX_ROWS:
                raise _too_many_rows(path)


def _too_many_rows(path: Path) -> CodebenchError:
    return CodebenchError(f"{path}: over the limit of {MAX_ROWS:,} rows; split the file")


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 100 else float(digits)


_DECODER = json.JSONDecoder(strict=False)
_LONG_NUMBER_DECODER = json.JSONDecoder(parse_int=_integer, strict=False)


def _parse(text: str, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError:
        raise
    except ValueError:
        # `int` refuses numbers of over 4,300 digits, which keys that we ignore may hold.
        return _LONG_NUMBER_DECODER.raw_decode(text, position)


class _Reader:
    """Walks through a file's JSON with a window of text that grows only to hold one row."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._path = path
        self._file = file
        self._text = ""
        self._position = 0
        self._line = 1
        self._last_finished = 0
        # How many characters of its first line have left the window.
        self._columns_dropped = 0
        self._count = 0

    def rows(self) -> Rows:
        while first := self._skip_gap():
            if first == "[":
                yield from self._array()
            elif self._is_table():
                yield from self._table()
            else:
                self._finish_line()
                yield self._line, self._row()

    def error(self, message: str) -> CodebenchError:
        return CodebenchError(f"{self._path}:{self._line}: {message}")

    def _finish_line(self) -> None:
        """Take in the rest of this line. A row of JSON Lines is then parsed once, or not at all."""
        if self._line == self._last_finished:
            return
        self._last_finished = self._line
        if self._text.find("\n", self._position) >= 0:
            return
        room = (MAX_ROW_MB << 20) - (len(self._text) - self._position)
        rest = self._file.readline(max(room, 0) + 1)
        if len(rest) > room:
            raise self._too_long()
        self._extend(rest)

    def _too_long(self) -> CodebenchError:
        return self.error(f"the row is over the limit of {MAX_ROW_MB} MB")

    def _array(self) -> Rows:
        for _ in self._members("]", "array"):
            yield self._line, self._row()

    def _is_table(self) -> bool:
        """Whether the object here holds SWE-bench's predictions by id, and so is not a row."""
        key = _KEY_OF_OBJECT.match(self._text, self._position)
        return key is not None and "model_patch" in self._decode(key.end() - self._position)[0]

    def _table(self) -> Rows:
        for _ in self._members("}", "object"):
            line, key = self._line, self._value()
            if self._skip_gap() != ":":
                raise self.error("not valid JSON: a key is not followed by ':'")
            self._advance(self._position + 1)
            self._skip_gap()
            row = self._row()
            if isinstance(row, dict) and not row.get("instance_id"):
                row["instance_id"] = key
            yield line, row

    def _members(self, closer: str, what: str) -> Iterator[None]:
        """Enter the array or object here, and stop at the start of each of its members."""
        self._advance(self._position + 1)
        if self._skip_gap() == closer:
            self._count_row()
        while (first := self._skip_gap()) != closer:
            if not first:
                raise self.error(f"not valid JSON: the {what} is never closed")
            yield
        self._advance(self._position + 1)

    def _row(self) -> Any:
        self._count_row()
        return self._value()

    def _count_row(self) -> None:
        self._count += 1
        if self._count > MAX_ROWS:
            raise _too_many_rows(self._path)

    def _value(self) -> Any:
        value, end = self._decode()
        self._advance(end)
        return value

    def _decode(self, offset: int = 0) -> tuple[Any, int]:
        """The value that starts `offset` past the position, and where it ends."""
        while True:
            try:
                return _parse(self._text, self._position + offset)
            except json.JSONDecodeError as error:
                is_at_end = error.pos >= len(self._text) - _LONGEST_TOKEN
                if not (is_at_end or error.msg.startswith("Unterminated")):
                    raise self._invalid(error) from None
                held = len(self._text) - self._position
                room = (MAX_ROW_MB << 20) - held
                if room <= 0:
                    raise self._too_long() from None
                # The window grows by multiples, so that a large row is parsed only a few times.
                if not self._read(min(max(_CHUNK, 3 * held), room)):
                    raise self._invalid(error) from None

    def _skip_gap(self) -> str:
        """Move to the next token and give its first character, or "" at the end of the file."""
        while True:
            gap = _BETWEEN.match(self._text, self._position)
            assert gap is not None
            self._advance(gap.end())
            if len(self._text) - self._position < _LOOKAHEAD and self._read(_CHUNK):
                continue
            first = self._text[self._position : self._position + 1]
            if without_mark(first) == first:
                return first
            # Files that were joined by `cat` keep their marks, which then stand between rows.
            self._count_row()
            self._advance(self._position + 1)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read(self, size: int) -> bool:
        """False at the file's end."""
        return self._extend(self._file.read(size))

    def _extend(self, more: str) -> bool:
        """Drop what has been parsed from the window, and add to it."""
        if more:
            self._columns_dropped = self._column(self._position) - 1
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)

    def _column(self, position: int) -> int:
        line_end = self._text.rfind("\n", 0, position)
        return position - line_end + (self._columns_dropped if line_end < 0 else 0)

    def _invalid(self, error: json.JSONDecodeError) -> CodebenchError:
        text = self._text
        # A line that was cut short runs on into the next row. Blame the line, and not that row.
        line_end = text.find("\n", self._position)
        if 0 <= line_end < error.pos and text[line_end : line_end + 100].lstrip()[:1] in ("{", ""):
            try:
                _parse(text[:line_end], self._position)
            except json.JSONDecodeError as error_in_line:
                error = error_in_line
        self._advance(error.pos)
        column = self._column(error.pos)
        before = text[max(0, error.pos - min(10, column - 1)) : error.pos]
        near = before + text[error.pos : error.pos + 20].partition("\n")[0]
        cause = error.msg.removesuffix(" at")
        return self.error(f"not valid JSON: {cause} at column {column}, near {near!r}")
