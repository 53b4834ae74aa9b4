"""Read a file of JSON rows, each with its line number, for samples and importers alike.

The file may be JSON Lines or a JSON array, on one line or indented, and may be gzipped. Several
such files may have been joined by `cat`. `json` cannot read a value piece by piece, so this module
walks the outer array itself, and gives `json` one row at a time.
"""

import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from pytest_codebench.decoding import BYTE_ORDER_MARK, open_text, read_text
from pytest_codebench.errors import CodebenchError

MAX_FILE_GB = 8
MAX_ROWS = 10_000_000
# A row may carry far more than its sample: tests, log-probabilities, a transcript.
MAX_ROW_MB = 64
# Any `.gz` file may unpack to the first size, and a large one to a multiple of its own.
ANY_UNPACKED_MB = 1024
MAX_UNPACKED_RATIO = 50

_CHUNK = 1 << 18
# The window grows by this multiple of itself, so that a large row is parsed only a few times.
_GROWTH = 3
# Enough to see the first key of an object.
_LOOKAHEAD = 1024
# A token that the end of a chunk cuts off is reported at its start. `-Infinity` is the longest.
_LONGEST_TOKEN = 16
# In a row that has an integer too long for `int`, those of so many digits become floats.
_LONG_INTEGER_DIGITS = 100
# How many characters an error quotes on each side of the mistake.
_QUOTED_BEFORE = 10
_QUOTED_AFTER = 20

_BETWEEN_ROWS = re.compile(r"[\s,]*+")
# The start of an object whose first value is an object, up to that value.
_KEY_OF_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:\s*(?=\{)')
_ROW_OR_END = re.compile(r"\s*+(?:\{|\Z)")

# The number of the line on which a row starts, and the row.
Rows = Iterator[tuple[int, Any]]


class RowsById(NamedTuple):
    """A further layout that a caller may allow: one object, as in `{"ID": {...}, "ID": {...}}`."""

    # A key that such rows have. It tells this object from a row whose first value is an object.
    marker: str
    # The key under which each row gets its id, unless it has one.
    id_key: str


def read_rows(path: Path, *, max_mb: int) -> Rows:
    """The rows of a file of up to `max_mb`, for a caller that will hold all of them in memory.

    The text is read first, so a file over the limit is refused before any work is done on a row.
    """
    text = read_text(path, max_mb=max_mb)
    return _Reader(path, io.StringIO(), text=text, max_row_mb=max_mb).rows()


def rows_in(text: str, path: Path, *, max_row_mb: int) -> Rows:
    """The rows of a file's `text`, with integers of any length. `path` is for errors."""
    try:
        # Most files have one row to a line, and are read several times faster as that.
        lines = enumerate(text.split("\n"), 1)
        rows = [(number, _DECODER.decode(line)) for number, line in lines if line]
        if all(type(row) is dict for _, row in rows):
            return iter(rows)
    except (ValueError, RecursionError):
        pass
    reader = _Reader(
        path, io.StringIO(), text=text, max_row_mb=max_row_mb, long_integers=_EXACT_DECODER
    )
    return reader.rows()


def stream_rows(path: Path, *, id_keys: Sequence[str] = (), by_id: RowsById | None = None) -> Rows:
    """The rows of a file that may be larger than the memory, within the limits above.

    `id_keys` are the keys that a row's id may have; they serve to count the rows cheaply. An
    integer that is too long for `int` is rounded to a float, and so fails no row that only carries
    it along.
    """
    # A named pipe can be read only once.
    if path.is_file():
        _check_limits(path, id_keys)
    with open_text(path) as file:
        reader = _Reader(
            path, file, max_row_mb=MAX_ROW_MB, by_id=by_id, long_integers=_ROUNDING_DECODER
        )
        yield from reader.rows()


def stream_large_rows(path: Path, *, max_row_mb: int) -> Rows:
    """The rows of a benchmark that may hold gigabytes. Only a row's size has a limit.

    Integers of any length stay exact.
    """
    with open_text(path) as file:
        yield from _Reader(path, file, max_row_mb=max_row_mb, long_integers=_EXACT_DECODER).rows()


def parse_json(text: str) -> Any:
    """The JSON that a row holds in a string, with integers of any length. Raises `ValueError`."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        # `int` refuses numbers of over 4,300 digits.
        return _EXACT_DECODER.decode(text)


def _check_limits(path: Path, id_keys: Sequence[str]) -> None:
    """Refuse a file that is too large before any of it is parsed, which takes far longer."""
    size = path.stat().st_size
    most_unpacked = max(ANY_UNPACKED_MB << 20, MAX_UNPACKED_RATIO * size)
    quoted_keys = [f'"{key}"'.encode() for key in id_keys]
    key_in_use = None
    unpacked = 0
    row_count = 0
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
            if key_in_use is None:
                key_in_use = next((key for key in quoted_keys if key in chunk), None)
            if key_in_use is not None:
                row_count += chunk.count(key_in_use)
            if row_count > MAX_ROWS:
                raise _too_many_rows(path)


def _too_many_rows(path: Path) -> CodebenchError:
    return CodebenchError(f"{path}: over the limit of {MAX_ROWS:,} rows; split the file")


def _rounded_if_long(digits: str) -> int | float:
    return int(digits) if len(digits) < _LONG_INTEGER_DIGITS else float(digits)


def exact_integer(digits: str) -> int:
    """As `int`, which refuses over 4,300 digits since its time grows with their square."""
    if len(digits) < _LONG_INTEGER_DIGITS:
        return int(digits)
    if digits.startswith("-"):
        return -exact_integer(digits[1:])
    half = len(digits) // 2
    scale: int = 10**half
    return exact_integer(digits[:-half]) * scale + exact_integer(digits[-half:])


_DECODER = json.JSONDecoder(strict=False)
_EXACT_DECODER = json.JSONDecoder(parse_int=exact_integer, strict=False)
_ROUNDING_DECODER = json.JSONDecoder(parse_int=_rounded_if_long, strict=False)


class _Reader:
    """Walks through a file's JSON with a window of text that grows only to hold one row.

    `text` is what has been read already, and `file` gives the rest. `long_integers` decodes a row
    that has an integer too long for `int`. Without it, such a row is refused.
    """

    def __init__(
        self,
        path: Path,
        file: TextIO,
        *,
        max_row_mb: int,
        text: str = "",
        by_id: RowsById | None = None,
        long_integers: json.JSONDecoder | None = None,
    ) -> None:
        self._path = path
        self._file = file
        self._max_row_mb = max_row_mb
        self._by_id = by_id
        self._long_integers = long_integers
        self._window = text
        # How far the window has been parsed, and the line of the file that this is on.
        self._position = 0
        self._line = 1
        # The last line that `_read_rest_of_line` was called for.
        self._completed_line = 0
        # How many characters of its first line have left the window.
        self._columns_dropped = 0
        self._row_count = 0

    def rows(self) -> Rows:
        try:
            while first := self._skip_gap():
                if first == "[":
                    yield from self._array()
                elif self._by_id and self._holds_rows_by_id(self._by_id):
                    yield from self._rows_by_id(self._by_id)
                else:
                    self._read_rest_of_line()
                    yield self._line, self._row()
        except RecursionError:
            raise self._error("the JSON is nested too deeply") from None
        except MemoryError:
            raise self._error("the row does not fit in memory; drop its largest keys") from None

    def _array(self) -> Rows:
        for _ in self._members("]", "array"):
            yield self._line, self._row()

    def _holds_rows_by_id(self, layout: RowsById) -> bool:
        """Whether the object that starts here holds rows by id, and so is not itself a row."""
        first_key = _KEY_OF_OBJECT.match(self._window, self._position)
        if first_key is None:
            return False
        first_value, _ = self._decode(offset=first_key.end() - self._position)
        return layout.marker in first_value

    def _rows_by_id(self, layout: RowsById) -> Rows:
        for _ in self._members("}", "object"):
            line = self._line
            row_id = self._value()
            if self._skip_gap() != ":":
                raise self._error("not valid JSON: a key is not followed by ':'")
            self._advance(self._position + 1)
            self._skip_gap()
            row = self._row()
            if isinstance(row, dict) and not row.get(layout.id_key):
                row[layout.id_key] = row_id
            yield line, row

    def _members(self, closer: str, what: str) -> Iterator[None]:
        """Enter the array or object here, and stop at the start of each of its members."""
        self._advance(self._position + 1)
        # An empty one counts as a row, or a file of nothing but `[]` would meet no limit.
        if self._skip_gap() == closer:
            self._count_row()
        while (first := self._skip_gap()) != closer:
            if not first:
                raise self._error(f"not valid JSON: the {what} is never closed")
            yield
        self._advance(self._position + 1)

    def _row(self) -> Any:
        self._count_row()
        return self._value()

    def _count_row(self) -> None:
        self._row_count += 1
        if self._row_count > MAX_ROWS:
            raise _too_many_rows(self._path)

    def _value(self) -> Any:
        value, end = self._decode()
        self._advance(end)
        return value

    def _decode(self, offset: int = 0) -> tuple[Any, int]:
        """The value that starts `offset` past the position, and where it ends.

        An error at the end of the window may only mean that the value goes on, so more is read.
        """
        while True:
            try:
                return self._parse(self._window, self._position + offset)
            except json.JSONDecodeError as error:
                is_at_end = error.pos >= len(self._window) - _LONGEST_TOKEN
                if not (is_at_end or error.msg.startswith("Unterminated")):
                    raise self._invalid(error) from None
                room = self._room_in_row()
                if room <= 0:
                    raise self._too_long() from None
                wanted = max(_CHUNK, _GROWTH * (len(self._window) - self._position))
                if not self._read(min(wanted, room)):
                    raise self._invalid(error) from None

    def _parse(self, text: str, position: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(text, position)
        except json.JSONDecodeError:
            raise
        except ValueError as error:
            # `int` refuses numbers of over 4,300 digits.
            if self._long_integers is None:
                raise self._error(f"not valid JSON: {error}") from None
            return self._long_integers.raw_decode(text, position)

    def _skip_gap(self) -> str:
        """Move to the next token and give its first character, or "" at the end of the file."""
        while True:
            gap = _BETWEEN_ROWS.match(self._window, self._position)
            assert gap is not None
            self._advance(gap.end())
            if len(self._window) - self._position < _LOOKAHEAD and self._read(_CHUNK):
                continue
            first = self._window[self._position : self._position + 1]
            if first != BYTE_ORDER_MARK:
                return first
            # Files that were joined by `cat` keep their marks, which then stand between rows.
            # Each counts as a row, so that a file of nothing else meets a limit.
            self._count_row()
            self._advance(self._position + 1)

    def _advance(self, position: int) -> None:
        self._line += self._window.count("\n", self._position, position)
        self._position = position

    def _read_rest_of_line(self) -> None:
        """Get all of this line into the window, so that a row of JSON Lines is parsed only once.

        A line over the limit is then refused without being parsed at all.
        """
        if self._line == self._completed_line:
            return
        self._completed_line = self._line
        if self._window.find("\n", self._position) >= 0:
            return
        room = self._room_in_row()
        rest = self._file.readline(max(room, 0) + 1)
        if len(rest) > room:
            raise self._too_long()
        self._extend(rest)

    def _room_in_row(self) -> int:
        """How many more characters the row at the position may have than the window holds."""
        held = len(self._window) - self._position
        return (self._max_row_mb << 20) - held

    def _read(self, size: int) -> bool:
        """Add up to `size` characters to the window. False at the file's end."""
        more = self._file.read(size)
        self._extend(more)
        return bool(more)

    def _extend(self, more: str) -> None:
        """Drop what has been parsed from the window, and add to it."""
        if more:
            self._columns_dropped = self._column(self._position) - 1
            self._window = self._window[self._position :] + more
            self._position = 0

    def _column(self, position: int) -> int:
        """The column in the file, from 1, of a position in the window."""
        previous_line_end = self._window.rfind("\n", 0, position)
        if previous_line_end < 0:
            return self._columns_dropped + position + 1
        return position - previous_line_end

    def _error(self, message: str) -> CodebenchError:
        return CodebenchError(f"{self._path}:{self._line}: {message}")

    def _too_long(self) -> CodebenchError:
        return self._error(f"the row is over the limit of {self._max_row_mb} MB")

    def _invalid(self, error: json.JSONDecodeError) -> CodebenchError:
        """The error for the user, with the line, the column and the text around the mistake."""
        error = self._error_in_own_line(error)
        self._advance(error.pos)
        column = self._column(error.pos)
        start = max(0, error.pos - min(_QUOTED_BEFORE, column - 1))
        before = self._window[start : error.pos]
        after, _, _ = self._window[error.pos : error.pos + _QUOTED_AFTER].partition("\n")
        cause = error.msg.removesuffix(" at")
        return self._error(f"not valid JSON: {cause} at column {column}, near {before + after!r}")

    def _error_in_own_line(self, error: json.JSONDecodeError) -> json.JSONDecodeError:
        """Blame a line that was cut short, and not the row after it.

        After `{"a": "tex`, the parser reads on into the next line, and fails only there. So if a
        new row follows this line, the line is parsed again on its own.
        """
        line_end = self._window.find("\n", self._position)
        if 0 <= line_end < error.pos and _ROW_OR_END.match(self._window, line_end):
            try:
                self._parse(self._window[:line_end], self._position)
            except json.JSONDecodeError as error_in_line:
                return error_in_line
        return error
