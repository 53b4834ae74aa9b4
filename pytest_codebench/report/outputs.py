"""Write the files that a user names as outputs, without losing what was there.

An output replaces only an earlier output of its own kind, which is known by how the file starts. So
no spelling of a path, and no link, can lead a command to write over a task, samples or a note.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError

# How much of a file is read to tell its kind.
_HEAD_BYTES = 4096
_TAIL_BYTES = 2**20


class Kind(NamedTuple):
    """A kind of file that this package writes."""

    # As a message names it, such as "a run's JSON report".
    name: str
    # A pattern for the start of every such file, also as earlier versions wrote it.
    start: bytes
    # A pattern that its last part must hold too, for a format that names its maker there.
    near_end: bytes = b""


def holds_content(path: Path) -> bool:
    """Whether writing here would replace something: a file that is not empty."""
    return path.is_file() and path.stat().st_size > 0


def is_same_file(one: Path, other: Path) -> bool:
    """Whether both paths lead to one file that exists."""
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def check(path: Path, kind: Kind) -> None:
    """Refuse, before any work, a path that cannot be written or holds another kind of file."""
    check_place(path)
    if not holds_content(path):
        return
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            tail = file.read() if kind.near_end else b""
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}; choose another name") from None
    if not (re.match(kind.start, head, re.DOTALL) and re.search(kind.near_end, tail)):
        raise CodebenchError(
            f"{path}: exists and is not {kind.name}, so it would be lost; "
            "choose another name, or delete it first"
        )


def check_place(path: Path) -> None:
    """Refuse a path at which no file can be made. Nothing is created."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise CodebenchError(f"{path}: exists and is not a plain file; choose another name")
        if target.exists() and not path.exists():
            # As in `typo/../samples.json`, which the system cannot open but `save` would reach.
            raise CodebenchError(
                f"{path}: leads through a missing folder to {target}, which exists"
            )

        # `save` makes the folders that are missing, so what matters is the nearest that exists.
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise CodebenchError(f"{path}: {folder} is not a folder; choose another place")

        # Only trying tells: `os.access` says yes to root even where nothing can be made.
        probe = _temporary(folder)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}; choose another place") from None


def save(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a file whole, or leave what was there. A link stays, and its target is written."""
    target = Path(os.path.realpath(path))
    temporary = _temporary(target.parent)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            # A report that its owner made private stays so. Some file systems have no modes.
            with suppress(OSError):
                shutil.copymode(target, temporary)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise CodebenchError(f"{path}: cannot write it: {error.strerror}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _temporary(folder: Path) -> Path:
    """A fresh name in the target's own folder, since a rename is atomic only on one file system."""
    return folder / f".codebench-{secrets.token_hex(8)}.tmp"
