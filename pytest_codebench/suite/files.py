"""Read the files of a task or a code base, without what tools leave among them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from pytest_codebench.errors import CodebenchError

MAX_TASK_MB = 256
_TOOL_FILES = {"__pycache__", ".git", ".hypothesis", ".pytest_cache", ".ruff_cache", ".DS_Store"}
_TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules")
# How the `._NAME` files begin that macOS writes on other file systems and into archives.
_APPLE_DOUBLE = b"\x00\x05\x16\x07"


def is_program(content: bytes) -> bool:
    """Whether a file is to be executable. A task holds its files' bytes, and not their modes."""
    return content.startswith((b"#!", b"\x7fELF"))


def worth_entering(folder: str) -> bool:
    """Whether a search should enter a folder: it is not hidden, a tool's, or a virtualenv."""
    name = os.path.basename(folder)
    if name.startswith(".") or name in _TOOL_FOLDERS:
        return False
    return not os.path.exists(f"{folder}/pyvenv.cfg")


def read_tree(root: Path, without: Collection[str] = ()) -> dict[str, bytes]:
    """The regular files below `root` by POSIX path, but for its files and folders in `without`."""
    return {name: read_file(root, name) for name in list_files(root, without)}


def list_files(root: Path, without: Collection[str] = ()) -> list[str]:
    """The names that `read_tree` reads. A folder past the size limit is refused."""
    found = []
    bytes_left = MAX_TASK_MB * 2**20
    top = str(root)
    for folder, children, names in os.walk(top):
        left_out = {*_TOOL_FILES, *without} if folder == top else _TOOL_FILES
        children[:] = sorted(set(children) - left_out)
        for name in sorted(set(names) - left_out):
            path = os.path.join(folder, name)
            if not os.path.isfile(path):
                continue
            bytes_left -= os.path.getsize(path)
            if bytes_left < 0:
                raise CodebenchError(f"{root} holds more than the limit of {MAX_TASK_MB} MB")
            found.append(path[len(top) + 1 :])
    return found


def read_file(root: Path, name: str) -> bytes:
    path = f"{root}/{name}"
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}") from None


def linked_folders(root: Path) -> Iterator[str]:
    """The links to folders below `root`, which `read_tree` leaves out.

    Those that nobody would miss, such as a link to a virtualenv, are not listed.
    """
    for folder, children, _ in os.walk(root):
        children[:] = sorted(c for c in children if worth_entering(f"{folder}/{c}"))
        for child in children:
            if os.path.islink(f"{folder}/{child}"):
                yield os.path.relpath(f"{folder}/{child}", root)


def without_side_files(files: dict[str, bytes]) -> dict[str, bytes]:
    """A task's files, less those that macOS and Jupyter put beside them."""
    patch = files.get("reference.patch", b"")
    return {
        name: content for name, content in files.items() if not is_side_file(name, content, patch)
    }


def is_side_file(name: str, content: bytes, reference_patch: bytes) -> bool:
    """Whether macOS or Jupyter put the file there, and the task's patch does not name it."""
    return _looks_like_side_file(name, content) and os.fsencode(name) not in reference_patch


def _looks_like_side_file(name: str, content: bytes) -> bool:
    *folders, last = name.split("/")
    if ".ipynb_checkpoints" in folders or "__MACOSX" in folders:
        return True
    is_source = last.endswith((".py", ".patch"))
    return last.startswith("._") and (is_source or content.startswith(_APPLE_DOUBLE))
