"""Apply a reply's edits: unified diffs, search-and-replace blocks, or whole files."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from pytest_codebench.models.blocks import Block, fenced
from pytest_codebench.models.diffs import FileDiff, Hunk, read_diff
from pytest_codebench.models.patches import as_text, make_patch, replay, split_lines
from pytest_codebench.suite.task import Task

_SEARCH = re.compile(r"^<{5,9} ?SEARCH *\n", re.MULTILINE)
_DIVIDER = re.compile(r"^={5,9} *\n", re.MULTILINE)
_REPLACE = re.compile(r"^>{5,9} ?REPLACE *$", re.MULTILINE)
_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ |@@ .*@@|@@$)", re.MULTILINE)
_PATH = re.compile(r"[\w./+-]++")
_NEW_FILE = re.compile(r"[\w./+-]*\.(?:pyi?|toml|cfg|ini|txt|md|rst|json|ya?ml|sql|html|csv|pth)")
# Each edit reads its whole file.
_MOST_EDITS = 1000
_NOT_FILES = ("bash", "sh", "shell", "console", "pycon", "output")


class EditError(Exception):
    """The edits do not fit the files."""


def patch_from_reply(task: Task, text: str, previous: str | None = None) -> str | None:
    """One git-style patch against the task's repository, or None if the reply changes nothing.

    With `previous`, an earlier patch, the edits are made on top of it where they fit there.
    """
    files = as_text(task.under("repo"))
    if previous:
        try:
            earlier = replay(files, previous)
            edited = apply_edits(earlier, text)
        except EditError:
            pass
        else:
            if edited != earlier or has_edits(text) or _whole_files(earlier, text):
                return make_patch(files, edited) or None
    return make_patch(files, apply_edits(files, text)) or None


def has_edits(text: str) -> bool:
    return bool(_SEARCH.search(text) or _DIFF.search(text))


def apply_edits(files: Mapping[str, str], text: str, only: str | None = None) -> dict[str, str]:
    """The files after the reply's edits. With `only`, every edit is to that file."""
    if len(_SEARCH.findall(text)) + text.count("\n@@") > _MOST_EDITS:
        raise EditError(f"the reply holds more than the limit of {_MOST_EDITS} edits")
    edited = dict(files)
    if only is None:
        edited |= _whole_files(files, text)
    for name, search, replace in _replacements(text, files):
        _replace(edited, only or _inside(name), search, replace)
    if not _SEARCH.search(text):
        blocks = {block.text: block for block in fenced(text) if _DIFF.search(block.text)}
        is_bare = _DIFF.search(text.partition("\n```")[0]) and not text.startswith("```")
        for block in [Block(text)] if is_bare else blocks.values():
            named = None if re.search(r"(?m)^(?:\+\+\+|diff) ", block.text) else block.before
            edited = _apply_diff(edited, block.text, only or _named_above(named or "", files))
    return edited


def _apply_diff(files: Mapping[str, str], patch: str, only: str | None = None) -> dict[str, str]:
    edited = dict(files)
    for diff in read_diff(patch):
        old, new = (only, only) if only else _names(diff, edited)
        if old is not None and old not in edited:
            raise EditError(f"the diff changes {old}, which is not a text file here")
        before = "" if old is None or diff.old is None else edited.pop(old)
        if new is not None:
            edited[new] = _patched(new, before, diff.hunks)
    return edited


def _names(diff: FileDiff, files: Mapping[str, str]) -> tuple[str | None, str | None]:
    old, new = diff.old, diff.new
    prefixed = (old or "a/").startswith("a/") and (new or "b/").startswith(("a/", "b/"))
    if prefixed and not (old == new and old in files):
        old, new = old and old[2:], new and new[2:]
    if old is not None and old not in files and _is_creation(diff):
        old = None
    return None if old is None else _inside(old), None if new is None else _inside(new)


def _is_creation(diff: FileDiff) -> bool:
    return {sign for hunk in diff.hunks for sign, _ in hunk.lines} == {"+"}


def _inside(name: str) -> str:
    if not name:
        raise EditError("an edit does not name its file")
    path = posixpath.normpath(name)
    if path.startswith("/") or {"..", ".git"} & set(path.split("/")):
        raise EditError(f"{name} is outside the repository")
    return path


def _patched(name: str, text: str, hunks: list[Hunk]) -> str:
    lines = split_lines(text)
    ending = _line_end(text)
    shift = 0
    for hunk in hunks:
        old = [line for sign, line in hunk.lines if sign != "+"]
        near = None if hunk.start is None else hunk.start + shift
        start = _locate(name, lines, old, near)
        kept, new = iter(lines[start : start + len(old)]), []
        for sign, line in hunk.lines:
            if sign == "+":
                new.append(line.removesuffix("\r") + ending)
            elif (original := next(kept)) and sign == " ":
                new.append(original)
        if hunk.ends_bare and new:
            new[-1] = new[-1].rstrip("\r\n")
        lines[start : start + len(old)] = new
        shift = start - (start if hunk.start is None else hunk.start) + len(new) - len(old)
    ended = (line if line.endswith("\n") else line + ending for line in lines[:-1])
    return "".join([*ended, *lines[-1:]])


def _locate(name: str, lines: list[str], wanted: list[str], near: int | None) -> int:
    """Where `wanted` stands, white space at line ends aside. A line number only breaks ties."""
    if not wanted:
        return len(lines) if near is None else min(max(near, 0), len(lines))
    have, want = [line.rstrip() for line in lines], [line.rstrip() for line in wanted]
    starts = [n for n, line in enumerate(have) if line == want[0]]
    starts = [n for n in starts if have[n : n + len(want)] == want]
    first = next((line.strip() for line in want if line), "")
    if not starts:
        raise EditError(f"{name} does not hold the lines to change, which begin {first!r}")
    if near is None and len(starts) > 1:
        raise EditError(f"{name} holds the lines that begin {first!r} {len(starts)} times")
    return min(starts, key=lambda start: abs(start - (near or 0)))


def _replacements(text: str, files: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    before, *parts = _SEARCH.split(text)
    name = ""
    for part in parts:
        name = _named_above(before, files) or name
        search, *rest = _DIVIDER.split(part, maxsplit=1)
        replace, *after = _REPLACE.split(rest[0], maxsplit=1) if rest else [""]
        if not after:
            raise EditError("a search-and-replace block is not closed")
        yield name, search, replace
        before = after[0]


def _replace(files: dict[str, str], name: str, search: str, replace: str) -> None:
    text = files.get(name, "")
    if search.strip() and name not in files:
        raise EditError(f"the reply changes {name}, which is not a text file here")
    old = [("-", line) for line in split_lines(search)] if search.strip() else []
    new = [("+", line.removesuffix("\n")) for line in split_lines(replace)]
    try:
        files[name] = _patched(name, text, [Hunk(None, old + new)])
    except EditError:
        # The block may quote only part of a line.
        part = search.removesuffix("\n")
        if "\n" in part or text.count(part) != 1:
            raise
        files[name] = text.replace(part, replace.removesuffix("\n"))


def _whole_files(files: Mapping[str, str], text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    is_edited = has_edits(text)
    for block in fenced(text):
        if block.language in _NOT_FILES or has_edits(block.text):
            continue
        name, content = _file_of(block, files)
        # A sentence may name a file only to explain it, or to show its use.
        last_line = block.before.strip().rpartition("\n")[2]
        in_sentence = name and name in last_line and len(re.findall(r"\w\S*", last_line)) > 3
        is_aside = in_sentence and (name in found or (is_edited and name in files))
        if name and not is_aside:
            name = _inside(name)
            found[name] = content.replace("\n", _line_end(files.get(name, "")))
    return found


def _file_of(block: Block, files: Mapping[str, str]) -> tuple[str | None, str]:
    """A block's path stands after its fence, in a comment on its first line, or above it."""
    first, _, rest = block.text.partition("\n")
    comment = re.fullmatch(r"(?i)# *(?:(?:file(?:name)?|path): *)?(\S+) *", first)
    if comment and (name := _path_in(comment[1], files)):
        return name, block.text if files.get(name, "").startswith(first) else rest
    name = _path_in(block.info, files) or _named_above(block.before, files)
    if name and name.endswith(".py") and not block.may_be_python:
        return None, ""
    return name, block.text


def _named_above(before: str, files: Mapping[str, str]) -> str | None:
    for line in reversed(before.strip().split("\n")[-3:]):
        if line.strip() and (name := _path_in(line, files)):
            return name
        if line.strip() and not line.lstrip().startswith("```"):
            break
    return None


def _path_in(line: str, files: Mapping[str, str]) -> str | None:
    words = (word.rstrip(".").removeprefix("./") for word in _PATH.findall(line[:1000]))
    paths = {word for word in words if word in files or _NEW_FILE.fullmatch(word)}
    return paths.pop() if len(paths) == 1 else None


def _line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
