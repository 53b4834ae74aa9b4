"""A standard output that loses nothing when its process is killed. Runs in candidates and judges.

A sandbox's processes are ended from outside, so Python never writes out what it has buffered.
"""

import io
import sys
from typing import Any

# A system call for each line would use up the CPU limit of a program that prints a million lines.
_LINES_WRITTEN_AT_ONCE = 1000


class _CountingBuffer(io.BufferedWriter):
    """Switches off the line buffering of the `stream` above it, once that has printed much."""

    stream: io.TextIOWrapper
    _writes = 0

    def write(self, data: "bytes | memoryview") -> int:  # type: ignore[override]
        written = super().write(data)
        self._writes += 1
        # A program may have detached the stream from this buffer.
        if self._writes == _LINES_WRITTEN_AT_ONCE and self.stream.buffer is self:
            self.stream.reconfigure(line_buffering=False)
        return written


class Output:
    """Made in a fork server. Its first lines are written at once, to survive a hang or crash."""

    def __init__(self) -> None:
        old = sys.stdout
        # The server's streams are made for the pipe that each child gets, and a new one would not.
        # Under `python -u`, the buffer is the raw file itself.
        file: Any = getattr(old.buffer, "raw", old.buffer)
        buffer = _CountingBuffer(file)
        self._stream = io.TextIOWrapper(buffer, old.encoding, old.errors, line_buffering=True)
        self._stream.mode = "w"  # type: ignore[misc]
        buffer.stream = self._stream
        # If it were collected, it would close the file that the two streams share.
        self._replaced = old

    def install(self) -> None:
        sys.stdout = sys.__stdout__ = self._stream  # type: ignore[misc]

    def flush(self) -> None:
        """Write out the rest. Call it before each result, after which the process may be ended."""
        try:
            self._stream.flush()
            sys.stderr.flush()
        except Exception:
            # The program has closed a stream, or put something else in its place.
            return
