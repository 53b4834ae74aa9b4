"""Apply a reply's edits: unified diffs, search-and-replace blocks, or whole files."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from pytest_codebench.answers.extraction.blocks import Block, fenced
from pytest_codebench.answers.extraction.outline import parse
from pytest_codebench.answers.extraction.statements import without_trailing_prose
from pytest_codebench.answers.patch.reading import FileDiff, Hunk, read_diff
from pytest_codebench.answers.patch.writing import as_text, make_patch, replay, split_lines
from pytest_codebench.suite.task import Task

# In a list or a quotation, each line of an edit has the same margin as its first marker.
_SEARCH = re.compile(r"^(?P<margin>[ \t>]*+)<{5,9} ?SEARCH *\n", re.MULTILINE)
_DIVIDER = re.compile(r"^={5,9} *\n", re.MULTILINE)
_REPLACE = re.compile(r"^>{5,9} ?REPLACE *$", re.MULTILINE)
_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ |@@ .*@@|@@$)", re.MULTILINE)
_INDENTED_DIFF = re.compile(r"^([ \t>]++)--- .*\n\1\+\+\+ ", re.MULTILINE)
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
    return bool(_SEARCH.search(text) or _DIFF.search(text) or _INDENTED_DIFF.search(text))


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
        for block in _diffs(text):
            named = None if re.search(r"(?m)^(?:\+\+\+|diff) ", block.text) else block.before
            edited = _apply_diff(edited, block.text, only or _named_above(named or "", files))
    return edited


def _diffs(text: str) -> list[Block]:
    """The reply's unified diffs. A repeat, whole or cut off, is left out."""
    blocks = list({b.text: b for b in fenced(text) if _DIFF.search(b.text)}.values())
    if indented := not blocks and _INDENTED_DIFF.search(text):
        return [Block(_without_margin(text, indented[1]))]
    if _DIFF.search(text.partition("\n```")[0]) and not text.startswith("```"):
        return [Block(text)]
    if blocks and not blocks[-1].is_closed:
        if _repeats(blocks[-1].text, (block.text for block in blocks[:-1])):
            blocks.pop()
    return blocks


def _repeats(cut_off: str, earlier: Iterable[str]) -> bool:
    """Whether a text is the start of an earlier one, but for its last line."""
    start = cut_off.rstrip("\n").rpartition("\n")[0]
    return any(text.startswith(start) for text in earlier)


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
    """Each block's file, search and replacement. A repeat, whole or cut off, is left out."""
    before, *parts = _SEARCH.split(text)
    name = ""
    seen: list[tuple[str, str]] = []
    for margin, indented in zip(parts[::2], parts[1::2], strict=True):
        name = _named_above(before, files) or name
        part = _without_margin(indented, margin)
        edit, *after = _REPLACE.split(part, maxsplit=1)
        before = after[0] if after else ""
        is_cut_off = not after and _repeats(edit, (e for file, e in seen if file == name))
        if is_cut_off or (name, edit) in seen:
            continue
        search, *replace = _DIVIDER.split(edit, maxsplit=1)
        if not after or not replace:
            raise EditError("a search-and-replace block is not closed")
        seen.append((name, edit))
        yield name, search, replace[0]


def _without_margin(text: str, margin: str) -> str:
    """An empty line may lack the spaces at the margin's end."""
    if not margin:
        return text
    return re.sub(rf"(?m)^(?:{re.escape(margin)}|{re.escape(margin.rstrip())}[ \t]*+$)", "", text)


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
        if not name or is_aside:
            continue
        name = _inside(name)
        if not block.is_closed and block.may_be_python:
            content = without_trailing_prose(content)
        if name not in found or block.is_closed or not _is_cut_off(name, content, found[name]):
            found[name] = content
    return {n: text.replace("\n", _line_end(files.get(n, ""))) for n, text in found.items()}


def _is_cut_off(name: str, content: str, earlier: str) -> bool:
    """Whether a second version of a file, whose fence is not closed, stops short of its end."""
    if earlier.startswith(content.rstrip()):
        return True
    return name.endswith(".py") and parse(content) is None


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
        if name := _path_in(line, files):
            return name
        if (bare := line.lstrip(" \t>").strip()) and not bare.startswith("```"):
            break
    return None


def _path_in(line: str, files: Mapping[str, str]) -> str | None:
    words = (word.rstrip(".").removeprefix("./") for word in _PATH.findall(line[:1000]))
    paths = {word for word in words if word in files or _NEW_FILE.fullmatch(word)}
    return paths.pop() if len(paths) == 1 else None


def _line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
