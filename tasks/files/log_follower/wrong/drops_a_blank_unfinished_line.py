import os
from pathlib import Path


class Follower:
    def __init__(self, path: Path, from_start: bool = True) -> None:
        self._path = path
        self._file = self._open()
        self._pending = b""
        self._closed = False
        if self._file and not from_start:
            self._read()

    def poll(self) -> list[str]:
        if self._closed:
            raise ValueError
        lines = []
        latest = self._open()
        if self._file:
            if os.fstat(self._file.fileno()).st_size < self._file.tell():
                lines = self._flush()
                self._file.seek(0)
            lines += self._read()
        if latest and self._file and os.path.sameopenfile(latest.fileno(), self._file.fileno()):
            latest.close()
        elif latest:
            if self._file:
                self._file.close()
            self._file = latest
            lines += self._flush() + self._read()
        return [line.removesuffix(b"\r").decode(errors="replace") for line in lines]

    def close(self) -> None:
        self._closed = True
        if self._file:
            self._file.close()

    def _open(self):
        try:
            return self._path.open("rb")
        except FileNotFoundError:
            return None

    def _read(self) -> list[bytes]:
        *lines, self._pending = (self._pending + self._file.read()).split(b"\n")
        return lines

    def _flush(self) -> list[bytes]:
        line, self._pending = self._pending, b""
        return [line] if line.strip() else []
