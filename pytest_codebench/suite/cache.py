"""The folder that holds clones, downloads and environments. Anything in it can be made again."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from pytest_codebench.errors import CodebenchError


def cache_folder() -> Path:
    """The folder that CODEBENCH_CACHE names, or else ours in the user's cache. It may not exist."""
    named = os.environ.get("CODEBENCH_CACHE")
    return Path(named).absolute() if named else platformdirs.user_cache_path("pytest-codebench")


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    """Keep other threads and runs waiting, so that only one makes this entry of the cache."""
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(entry.parent / f".{entry.name}.lock", os.O_RDONLY | os.O_CREAT, 0o666)
    except OSError as error:
        if not entry.exists():
            raise _unwritable(entry.parent, error) from None
        # A cache that was filled beforehand may be read-only.
        descriptor = os.open(entry, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _unwritable(folder: Path, error: OSError) -> CodebenchError:
    return CodebenchError(
        f"cannot write to {folder}: {error.strerror}; set CODEBENCH_CACHE to a folder"
    )


def made_once(folder: Path, make: Callable[[Path], object]) -> Path:
    """Return `folder`, after calling `make` to fill it if it is not there.

    `make` fills a temporary folder, which is then renamed, so no run ever sees it half made.
    """
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder.parent))
    except OSError as error:
        raise _unwritable(folder.parent, error) from None

    # `mkdtemp` makes a private folder. One inside it gets the usual permissions.
    new = staging / "new"
    try:
        new.mkdir()
        make(new)
        new.rename(folder)
    except OSError as error:
        # Another run may have finished first.
        if not folder.is_dir():
            raise CodebenchError(f"cannot make {folder}: {error}") from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return folder
