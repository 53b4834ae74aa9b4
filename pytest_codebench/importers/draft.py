"""A task that an importer has made in memory, and how such drafts become folders."""

import logging
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import msgspec
import tomli_w

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.files import is_program

logger = logging.getLogger(__name__)

_LONGEST_FOLDER_NAME = 100
_SHORTEST_FENCE = 3
_EXECUTABLE = stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH


class Options(NamedTuple):
    """The options of `codebench import` that change what an importer makes."""

    # Make every other test public.
    split_tests: bool = False
    # BigCodeBench's prompts in prose, in place of those with a docstring.
    instruct: bool = False


class Draft(NamedTuple):
    """One task, as an importer yields it."""

    # Becomes `task.toml`. Its `id` must be set, and also names the folder.
    config: TaskConfig
    # The other files, such as `spec.md` and `test_hidden.py`, by their path within the folder.
    files: Mapping[str, str | bytes]


def published_id(task_id: str | int, benchmark: str) -> str:
    """A row's id as a task's. A bare number gets the benchmark's name: 2 becomes `Mbpp/2`."""
    text = str(task_id).strip()
    if not text:
        raise ValueError("the task's id is empty")
    return f"{benchmark}/{text}" if text.isdecimal() else text


def completion_spec(starter: str, what: str) -> str:
    """The spec of a task whose starter says it all. `what` is, say, "function `add`".

    The spec quotes the starter. A prompt notices that, and does not show the starter twice.
    """
    longest_backticks = max(map(len, re.findall("`+", starter)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_backticks + 1)
    return f"Complete the {what}.\n\n{fence}python\n{starter.strip()}\n{fence}\n"


def as_toml(config: TaskConfig) -> str:
    """The text of a `task.toml`, with only the settings that are not the default."""
    settings = _changed_fields(config, TaskConfig())
    # The tables go last, and of them too only what was changed.
    for name in "environment", "limits", "tests":
        if settings.pop(name, None):
            table = getattr(config, name)
            settings[name] = _changed_fields(table, type(table)())
    return tomli_w.dumps(settings)


def _changed_fields(settings: msgspec.Struct, defaults: msgspec.Struct) -> dict[str, object]:
    default_values = msgspec.to_builtins(defaults)
    values = msgspec.to_builtins(settings)
    return {key: value for key, value in values.items() if value != default_values[key]}


def write_drafts(drafts: Iterable[Draft], dest: Path) -> list[Path]:
    """Add a folder to `dest` for each draft, or none at all, and return the folders.

    Each draft goes to the disk before the next is asked for, so a suite need not fit in memory.
    """
    folders: list[Path] = []

    def files() -> Iterator[tuple[str, bytes]]:
        # In lower case, since some file systems ignore case.
        id_by_folder: dict[str, str | None] = {}
        for draft in drafts:
            folder = _folder_name(draft.config.id or "")
            if folder.lower() in id_by_folder:
                both = f"{id_by_folder[folder.lower()]!r} and {draft.config.id!r}"
                raise CodebenchError(
                    f"the tasks {both} would share the folder {folder}; rename one"
                )
            id_by_folder[folder.lower()] = draft.config.id
            folders.append(dest / folder)

            for name, content in {"task.toml": as_toml(draft.config), **draft.files}.items():
                if isinstance(content, str):
                    content = content.encode(errors="backslashreplace")
                yield f"{folder}/{name}", content

    _add(files(), dest)
    return folders


def _folder_name(task_id: str) -> str:
    """A safe name. An id comes from the source, and one like `../x` must not leave `dest`."""
    return re.sub(r"[^\w-]", "_", task_id, flags=re.ASCII)[:_LONGEST_FOLDER_NAME]


def add_files(files: Mapping[str, bytes], dest: Path) -> None:
    """Add `files` to `dest`, or none: if one would replace different content, or the disk fills."""
    _add(files.items(), dest)


def _add(files: Iterable[tuple[str, bytes]], dest: Path) -> None:
    if dest.exists() and not dest.is_dir():
        raise CodebenchError(f"{dest} is a file; name a folder for the tasks")
    new_files = ((name, content) for name, content in files if _is_new(dest / name, content))
    try:
        _add_all_or_none(new_files, dest)
    except OSError as error:
        why = error.strerror or error
        raise CodebenchError(f"cannot write to {dest}, so nothing was added: {why}") from None


def _is_new(path: Path, content: bytes) -> bool:
    """Whether there is no such file yet. It is an error if there is one with other content."""
    if not path.exists() and not path.is_symlink():
        return True
    if not path.is_file() or path.read_bytes() != content:
        raise CodebenchError(
            f"{path} exists and differs, so nothing was written; "
            "move it away or name another folder"
        )
    return False


def _add_all_or_none(files: Iterable[tuple[str, bytes]], dest: Path) -> None:
    """Write the files to a staging folder, then move them into place. An error undoes it all."""
    with ExitStack() as undo:
        with ExitStack() as cleanup:
            staged: dict[str, Path] = {}
            staging = None
            for name, content in files:
                # Made late, so that an import which adds nothing needs no right to write.
                if staging is None:
                    _make_folder(dest, undo)
                    # Hidden, so that what a killed import leaves is no part of the suite.
                    temporary = tempfile.TemporaryDirectory(prefix=".partial-", dir=dest)
                    staging = cleanup.enter_context(temporary)
                staged[name] = Path(staging, name)
                _write(staged[name], content)

            logger.debug("%d files are new to %s", len(staged), dest)
            # A folder becomes a task with its spec. Specs go last, so no run finds half a task.
            for name in sorted(staged, key=lambda name: name.endswith("spec.md")):
                path = dest / name
                _make_folder(path.parent, undo)
                shutil.move(staged[name], path)
                undo.callback(path.unlink)
        undo.pop_all()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if is_program(content):
        path.chmod(path.stat().st_mode | _EXECUTABLE)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    """Make a folder and those above it, and have `undo` remove each one that is new."""
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir()
            undo.callback(each.rmdir)
