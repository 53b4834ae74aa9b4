"""Apply a patch to a code base with `git apply`, without touching the code base's own folder."""

import errno
import os
import re
import signal
import subprocess
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.patch import protection
from pytest_codebench.errors import CodebenchError
from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.files import MAX_TASK_MB, read_tree
from pytest_codebench.suite.git import isolated_git
from pytest_codebench.suite.layouts import packages
from pytest_codebench.suite.trees import (
    ChangedTree,
    Changes,
    Tree,
    folders_of,
    mentioned_files,
    write_tree,
)
from pytest_codebench.text import shorten, storable

_APPLY_SECONDS = 30
# A path within these bounds fits below any scratch folder, and no walk of it runs out of stack.
_MAX_PATH_BYTES, _MAX_PATH_DEPTH = 768, 100
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
# A diff has three lines of context unless it was asked for more.
_MOST_BLANK_CONTEXT = 10
# Signals that come from outside, or from an inherited limit, and say nothing of the patch.
_MACHINES_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGXCPU, signal.SIGXFSZ)


class Patched(NamedTuple):
    tree: ChangedTree
    # The protected paths, whose changes were left out.
    dropped: list[str]


# Given a file's path, and its content before and after: whether the change must be dropped.
IsProtected = Callable[[str, bytes | None, bytes | None], bool]


def apply(code_base: Tree, patch: str, is_protected: IsProtected | None = None) -> Patched:
    """The code base with a candidate's changes. Raises `PatchFailed`."""
    if re.search(r"^GIT binary patch\r?$", patch, re.MULTILINE):
        raise PatchFailed("binary patches are not applied")
    if is_protected is None:
        is_protected = partial(protection.is_protected, own_modules=packages(code_base))
    changes: dict[str, bytes | None] = {}
    dropped = []
    for name, new in _changes(code_base, patch).items():
        if is_protected(name, code_base.get(name), new):
            dropped.append(name)
        else:
            changes[name] = new

    tree = ChangedTree(code_base, changes)
    if any(name not in code_base for name in changes):
        clashes = [folder for folder in folders_of(tree) if folder in tree]
        if clashes:
            raise PatchFailed(f"{min(clashes)} takes the place of a folder")
    return Patched(tree, dropped)


def changes_of(code_base: Tree, patch: bytes) -> Changes:
    """All that a task's own patch changes, in any encoding. Raises `PatchFailed`."""
    return _changes(code_base, patch.removeprefix(BOM_UTF8).decode(errors="surrogateescape"))


def _changes(code_base: Tree, patch: str) -> Changes:
    """Git is given only the files that the patch mentions, so the cost follows its size."""
    if not patch.strip():
        return {}
    before = mentioned_files(code_base, patch)
    for name in code_base:
        # Git reads these to learn a file's line ends.
        if name.endswith(".gitattributes"):
            before[name] = code_base[name]
    after = _git_apply(before, patch)
    names = sorted(before.keys() | after.keys())
    return {name: after.get(name) for name in names if before.get(name) != after.get(name)}


def _git_apply(before: Tree, patch: str) -> Tree:
    """The files after the patch. Git works on a copy in a temporary folder."""
    absolute = re.search(r"^(?:\+\+\+|---) \"?(/(?!dev/null\b)\S+)", patch, re.MULTILINE)
    if absolute:
        raise PatchFailed(f"{absolute[1]} is outside the repository")
    _check_copies(before, patch)
    temporary = tempfile.mkdtemp(prefix="codebench-")
    try:
        root = os.path.realpath(f"{temporary}/repo")
        os.mkdir(root)
        write_tree(root, before)
        patch = _with_blank_context(patch)
        error = _run_git(root, patch)
        if error and "\r\n" in patch:
            # The patch may have been saved on Windows, for files that were not.
            if _run_git(root, patch.replace("\r\n", "\n")) is None:
                error = None
        if error:
            raise PatchFailed(error)
        _check_entries(root, known=before.keys() | folders_of(before))
        try:
            return read_tree(Path(root))
        except CodebenchError:
            raise PatchFailed("the patched repository is too large") from None
    finally:
        scratch.remove(temporary)


def _with_blank_context(patch: str) -> str:
    """Give back to each hunk the blank lines of context that stripping took from its end.

    GNU patch does the same, where git calls the patch corrupt. Git still checks that the lines are
    blank in the file, so a patch that was cut off in mid-hunk does not apply.
    """
    lines = patch.removesuffix("\n").split("\n")
    mended: list[str] = []
    number = 0
    while number < len(lines):
        header = _HUNK.match(lines[number])
        mended.append(lines[number])
        number += 1
        if header is None:
            continue
        start = number
        # How many more lines the header promises, of the old file and of the new one.
        old_left, new_left = int(header[1] or 1), int(header[2] or 1)
        while (old_left > 0 or new_left > 0) and not _ends_hunk(lines, number):
            sign = lines[number][:1]
            if sign not in ("+", "\\"):
                old_left -= 1
            if sign not in ("-", "\\"):
                new_left -= 1
            number += 1
        body = lines[start:number]
        if body and 0 < old_left == new_left <= _MOST_BLANK_CONTEXT:
            ending = "\r" if body[0].endswith("\r") else ""
            body[-1] = body[-1].removesuffix(ending) + ending
            body += [f" {ending}"] * old_left
        mended += body
    return "\n".join(mended) + "\n"


def _ends_hunk(lines: list[str], number: int) -> bool:
    """Whether this line is no part of a hunk, or begins the next file's header."""
    if number >= len(lines) or lines[number][:1] not in ("", "\r", " ", "+", "-", "\\"):
        return True
    starts = [line[:4] for line in lines[number : number + 3]]
    return starts == ["--- ", "+++ ", "@@ -"]


def _check_copies(before: Tree, patch: str) -> None:
    """Refuse a short patch that would have git fill the memory or the disk with copies."""
    sources = re.findall(r"^copy from (.*?)\r?$", patch, re.MULTILINE)
    largest = max([len(patch), *map(len, before.values())])
    copied = sum(len(before[name]) if name in before else largest for name in sources)
    if copied > MAX_TASK_MB << 20:
        raise PatchFailed("the patched repository is too large")


def _check_entries(root: str, known: set[str]) -> None:
    """Refuse a name or a link that git made. Each folder is checked before it is entered."""
    for folder, children, names in os.walk(root):
        for path in (f"{folder}/{name}" for name in (*children, *names)):
            name = path[len(root) + 1 :]
            if name not in known:
                _check_name(name)
            if os.path.islink(path):
                _check_link(root, name)


def _check_link(root: str, name: str) -> None:
    """Refuse a link that would bring in a file from elsewhere, such as a hidden test."""
    too_long = PatchFailed(f"{name} begins a loop or too long a chain of links")
    try:
        os.stat(f"{root}/{name}")
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise too_long from None
    try:
        target = os.path.realpath(f"{root}/{name}")
    except RecursionError:
        # Unlike the kernel, `realpath` goes on past a folder that is missing.
        raise too_long from None
    if not target.startswith(f"{root}/"):
        raise PatchFailed(f"{name} links out of the repository")


def _check_name(name: str) -> None:
    """Refuse a new path that could not be stored in a report or written in a sandbox."""
    shown = shorten(storable(name), 200)
    try:
        size = len(name.encode())
    except UnicodeEncodeError:
        raise PatchFailed(f"the name {shown} is not UTF-8") from None
    if size > _MAX_PATH_BYTES:
        raise PatchFailed(f"the path {shown} is longer than {_MAX_PATH_BYTES} bytes")
    if name.count("/") > _MAX_PATH_DEPTH:
        raise PatchFailed(f"the path {shown} is more than {_MAX_PATH_DEPTH} folders deep")


def _run_git(root: str, patch: str) -> str | None:
    """Apply the patch in `root`. Returns git's complaint, or None if it applied."""
    prefixed = re.search(r'^(diff --git "?a/|--- "?a/|\+\+\+ "?b/)', patch, re.MULTILINE)
    try:
        done = isolated_git(
            "apply",
            "--whitespace=nowarn",
            "-p1" if prefixed else "-p0",
            folder=root,
            stdin=patch.encode(errors="surrogateescape"),
            timeout=_APPLY_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"git took over {_APPLY_SECONDS} s to apply it"
    if -done.returncode in _MACHINES_SIGNALS:
        raise OSError(f"git was ended by {signal.Signals(-done.returncode).name}")
    if done.returncode == 0:
        return None
    return done.stderr.decode(errors="replace").strip() or "git refused it"
