"""Measure and empty folders that a candidate has had its way with."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress


def empty(folder: str) -> None:
    """Remove all that is inside, however deep or locked. Nothing may still be running in it."""
    # Deep folders are moved up and not entered, so that no path or stack grows with the depth.
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            os.chmod(entry.path, 0o700)
            for inner in list(os.scandir(entry.path)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner.path, 0o700)
                    os.rename(inner.path, f"{folder}/{os.urandom(8).hex()}")
                else:
                    os.unlink(inner.path)
            os.rmdir(entry.path)


def remove(folder: str) -> None:
    with suppress(OSError):
        empty(folder)
        os.rmdir(folder)


def size(folder: str) -> int:
    """Bytes on disk, with a block counted for each name."""
    total = 0
    pending = [folder]
    while pending:
        with suppress(OSError):
            for entry in os.scandir(pending.pop()):
                total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return total


def unnamed_size(pids: Iterable[int]) -> int:
    """Bytes in the files that these processes hold open, and that no folder lists. Linux only."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                        sizes[file.st_ino] = max(file.st_blocks * 512, 4096)
    return sum(sizes.values())
