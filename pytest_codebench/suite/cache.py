"""The folder that holds clones and downloads. Anything in it can be made again."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from pytest_codebench.errors import CodebenchError


def cache_folder() -> Path:
    """The folder that CODEBENCH_CACHE names, or else ours in the user's cache. It may not exist."""
    named = os.environ.get("CODEBENCH_CACHE")
    return Path(named).absolute() if named else platformdirs.user_cache_path("pytest-codebench")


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
        raise CodebenchError(
            f"cannot write to {folder.parent}: {error.strerror}; set CODEBENCH_CACHE to a folder"
        ) from None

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
