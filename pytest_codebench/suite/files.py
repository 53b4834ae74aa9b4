"""Read folders of a suite."""

import os
from pathlib import Path

from pytest_codebench.errors import CodebenchError

MAX_TASK_MB = 256
_LITTER = {"__pycache__", ".git", ".hypothesis", ".pytest_cache", ".ruff_cache", ".DS_Store"}


def is_task(folder: str | Path) -> bool:
    return os.path.isfile(f"{folder}/test_hidden.py") and os.path.isfile(f"{folder}/spec.md")


def is_program(content: bytes) -> bool:
    """Whether a file is to be executable. A task holds its files' bytes, and not their modes."""
    return content.startswith((b"#!", b"\x7fELF"))


def worth_entering(folder: str) -> bool:
    name = os.path.basename(folder)
    skipped = name.startswith(".") or name in ("__pycache__", "__MACOSX", "node_modules")
    return not skipped and not os.path.exists(f"{folder}/pyvenv.cfg")


def read_tree(root: Path) -> dict[str, bytes]:
    """The regular files below `root`, by POSIX path."""
    files = {}
    room = MAX_TASK_MB << 20
    for folder, children, names in os.walk(root):
        children[:] = sorted(set(children) - _LITTER)
        for name in sorted(set(names) - _LITTER):
            path = os.path.join(folder, name)
            if not os.path.isfile(path):
                continue
            room -= os.path.getsize(path)
            if room < 0:
                raise CodebenchError(f"{root} holds more than the limit of {MAX_TASK_MB} MB")
            try:
                with open(path, "rb") as file:
                    files[path[len(str(root)) + 1 :]] = file.read()
            except OSError as error:
                raise CodebenchError(f"{path}: {error.strerror}") from None
    return files
