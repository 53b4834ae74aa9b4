"""A task on its way to a folder."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import msgspec
import tomli_w

from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.config import Limits, TaskConfig
from pytest_codebench.suite.files import is_program


class Options(NamedTuple):
    # Make every other test public.
    split_tests: bool = False
    # BigCodeBench's prompts in prose, in place of those with a docstring.
    instruct: bool = False


class Draft(NamedTuple):
    config: TaskConfig
    files: Mapping[str, str | bytes]


def published_id(task_id: str | int, benchmark: str) -> str:
    text = str(task_id).strip()
    if not text:
        raise ValueError("the task's id is empty")
    return f"{benchmark}/{text}" if text.isdecimal() else text


def completion_spec(starter: str, what: str) -> str:
    """The starter says it all. A prompt shows it once if the spec holds it."""
    fence = "`" + max(["``", *re.findall("`+", starter)], key=len)
    return f"Complete the {what}.\n\n{fence}python\n{starter.strip()}\n{fence}\n"


def write_drafts(drafts: list[Draft], dest: Path) -> list[Path]:
    ids: dict[str, str | None] = {}
    files: dict[str, bytes] = {}
    folders = []
    for config, contents in drafts:
        # An id is the source's text: it must not choose where we write.
        folder = re.sub(r"[^\w-]", "_", config.id or "", flags=re.ASCII)[:100]
        if folder.lower() in ids:
            both = f"{ids[folder.lower()]!r} and {config.id!r}"
            raise CodebenchError(f"the tasks {both} would share the folder {folder}; rename one")
        ids[folder.lower()] = config.id
        folders.append(dest / folder)
        for name, content in {"task.toml": as_toml(config), **contents}.items():
            files[f"{folder}/{name}"] = _encoded(content) if isinstance(content, str) else content
    add_files(files, dest)
    return folders


def add_files(files: Mapping[str, bytes], dest: Path) -> None:
    """Add `files` to `dest`, or none: if one would replace different content, or the disk fills."""
    if dest.exists() and not dest.is_dir():
        raise CodebenchError(f"{dest} is a file; name a folder for the tasks")
    new = {}
    for name, content in files.items():
        path = dest / name
        if not path.exists() and not path.is_symlink():
            new[name] = content
        elif not path.is_file() or path.read_bytes() != content:
            raise CodebenchError(
                f"{path} exists and differs, so nothing was written; "
                "move it away or name another folder"
            )
    if not new:
        return
    try:
        with ExitStack() as undo:
            _make_folder(dest, undo)
            # Hidden, so that what a killed import leaves is no part of the suite.
            with tempfile.TemporaryDirectory(prefix=".partial-", dir=dest) as staging:
                _write(new, Path(staging))
                # A folder becomes a task with its spec, so no run ever finds half of one.
                for name in sorted(new, key=lambda name: name.endswith("spec.md")):
                    _make_folder((dest / name).parent, undo)
                    shutil.move(Path(staging, name), dest / name)
                    undo.callback((dest / name).unlink)
            undo.pop_all()
    except OSError as error:
        why = error.strerror or error
        raise CodebenchError(f"cannot write to {dest}, so nothing was added: {why}") from None


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if is_program(content):
            path.chmod(path.stat().st_mode | 0o111)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    """Make a folder and those above it, and have `undo` remove each one that is new."""
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir()
            undo.callback(each.rmdir)


def as_toml(config: TaskConfig) -> str:
    """The settings that are not the default."""
    table, default = msgspec.to_builtins(config), msgspec.to_builtins(TaskConfig())
    usual = msgspec.to_builtins(Limits())
    limits = {key: value for key, value in table.pop("limits").items() if value != usual[key]}
    table = {key: value for key, value in table.items() if value != default[key]}
    return tomli_w.dumps(table | ({"limits": limits} if limits else {}))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
