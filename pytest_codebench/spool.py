"""Keep many records in a temporary file, so that each takes only a number in memory."""

import os
import struct
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar, overload

T = TypeVar("T")

_LENGTH = struct.Struct("<Q")
# Records are written once there are so many bytes of them, so a small run makes no file.
_BUFFER_BYTES = 1 << 20


class Spool:
    """Byte strings, each of which can be read back by the place that `add` gave it.

    The file has no name, so nothing else can open it and it goes when the process does. What the
    disk has no room for stays in memory: a full disk must not cost a run its report. A spool is
    for one thread.
    """

    def __init__(self) -> None:
        self._descriptor = -1
        # The records are the first `_written` bytes of the file, followed by the buffer.
        self._written = 0
        self._buffer = bytearray()
        self._next_write = _BUFFER_BYTES

    def add(self, record: bytes) -> int:
        """Keep a record, and return its place. A later record has a higher one."""
        place = self._written + len(self._buffer)
        self._buffer += _LENGTH.pack(len(record)) + record
        if len(self._buffer) >= self._next_write:
            self._write()
        return place

    def get(self, place: int) -> bytes:
        (length,) = _LENGTH.unpack(self._read(place, _LENGTH.size))
        return self._read(place + _LENGTH.size, length)

    def _read(self, start: int, length: int) -> bytes:
        if start < self._written:
            return os.pread(self._descriptor, length, start)
        start -= self._written
        return bytes(self._buffer[start : start + length])

    def _write(self) -> None:
        """Move the buffer to the file, whole or not at all, so that no record is in both."""
        size = len(self._buffer)
        try:
            if self._descriptor < 0:
                self._open()
            done = 0
            while done < size:
                done += os.pwrite(self._descriptor, self._buffer[done:], self._written + done)
        except OSError:
            self._next_write = 2 * size
            return
        # One statement with no call in it, which Ctrl-C cannot cut in two.
        self._written, self._buffer = self._written + size, self._buffer[:0]
        self._next_write = _BUFFER_BYTES

    def _open(self) -> None:
        with tempfile.TemporaryFile() as file:
            self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor)


class SpooledList(Sequence[T]):
    """Records in a spool, read as a list is. Each reading gives a new copy of the record."""

    def __init__(self, spool: Spool, decode: Callable[[bytes], T], places: Iterable[int]) -> None:
        self.spool = spool
        self.places = array("q", places)
        self._decode = decode

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self._decode(self.spool.get(place)) for place in self.places[index]]
        return self._decode(self.spool.get(self.places[index]))

    def __iter__(self) -> Iterator[T]:
        return map(self._decode, self.encoded())

    def encoded(self) -> Iterator[bytes]:
        """Each record as the spool holds it."""
        return map(self.spool.get, self.places)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | SpooledList):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))
