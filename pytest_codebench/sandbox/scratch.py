"""Measure and empty folders that untrusted code has written.

Such a folder may hold links to anywhere, folders with no permissions, and trees that are deeper
than any path or call stack allows, so `shutil.rmtree` and `os.walk` will not do.
"""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress

# The least that a file or folder counts for, so that empty files are not free.
BLOCK_BYTES = 4096
# The unit of `st_blocks`.
_SECTOR_BYTES = 512


def empty(folder: str) -> None:
    """Remove all that is inside, however deep or locked. Nothing may still be running in it."""
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                _dissolve(entry.path, folder)
            else:
                os.unlink(entry.path)


def _dissolve(folder: str, top: str) -> None:
    """Remove a folder and its files, and move its subfolders up into `top` for a later round.

    They are moved and not entered, so that no path or stack grows with the depth of the tree.
    """
    os.chmod(folder, 0o700)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            os.chmod(entry.path, 0o700)
            os.rename(entry.path, f"{top}/{os.urandom(8).hex()}")
        else:
            os.unlink(entry.path)
    os.rmdir(folder)


def remove(folder: str) -> None:
    """Empty a folder and remove it, as far as that is possible. It may be gone already."""
    with suppress(OSError):
        empty(folder)
        os.rmdir(folder)


def size(folder: str) -> int:
    """The bytes on disk of all that is inside, which may be changing meanwhile."""
    total = 0
    pending = [folder]
    while pending:
        with suppress(OSError):
            for entry in os.scandir(pending.pop()):
                total += bytes_on_disk(entry.stat(follow_symlinks=False))
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return total


def unnamed_size(pids: Iterable[int]) -> int:
    """Bytes in the files that these processes hold open, and that no folder lists. Linux only."""
    size_by_inode = {}
    for pid in pids:
        with suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                        size_by_inode[file.st_ino] = bytes_on_disk(file)
    return sum(size_by_inode.values())


def bytes_on_disk(file: os.stat_result) -> int:
    return max(file.st_blocks * _SECTOR_BYTES, BLOCK_BYTES)
