"""Find a reply's edits and apply them. A reply may give them in three forms.

- Whole files, each in a fence, with its path.
- Search-and-replace blocks: `<<<<<<< SEARCH`, old lines, `=======`, new lines, `>>>>>>> REPLACE`.
- Unified diffs, which are ignored if the reply has search-and-replace blocks.

This module works out what each edit is and which file it is for. `hunks` finds its place there.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pytest_codebench.answers.extraction.blocks import Block, fenced
from pytest_codebench.answers.extraction.hunks import (
    EditError,
    apply_hunks,
    apply_replacement,
    line_end,
)
from pytest_codebench.answers.extraction.outline import parse
from pytest_codebench.answers.extraction.statements import without_trailing_prose
from pytest_codebench.answers.patch.reading import FileDiff, read_diff
from pytest_codebench.answers.patch.writing import as_text, make_patch, replay
from pytest_codebench.suite.trees import Tree, mentioned_files

# In a list or a quotation, each line of an edit has the same margin as its first marker.
_SEARCH = re.compile(r"^(?P<margin>[ \t>]*+)<{5,9} ?SEARCH *\n", re.MULTILINE)
_DIVIDER = re.compile(r"^={5,9} *\n", re.MULTILINE)
_REPLACE = re.compile(r"^>{5,9} ?REPLACE *$", re.MULTILINE)

_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ |@@ .*@@|@@$)", re.MULTILINE)
_INDENTED_DIFF = re.compile(r"^(?P<margin>[ \t>]++)--- .*\n(?P=margin)\+\+\+ ", re.MULTILINE)
_DIFF_NAMES_FILE = re.compile(r"^(?:\+\+\+|diff) ", re.MULTILINE)
# Each edit reads its whole file, so their number is limited.
_MOST_EDITS = 1000

_PATH = re.compile(r"[\w./+-]++")
# A word that names no existing file counts as a path only with one of these extensions.
_NEW_FILE = re.compile(r"[\w./+-]*\.(?:pyi?|toml|cfg|ini|txt|md|rst|json|ya?ml|sql|html|csv|pth)")
_PATH_COMMENT = re.compile(r"# *(?:(?:file(?:name)?|path): *)?(?P<path>\S+) *", re.IGNORECASE)
# How far a path is looked for: along a line, and up from an edit.
_MOST_PATH_LINE_CHARS = 1000
_MOST_LINES_ABOVE = 3
# A line with a path and more words than this is a sentence, and no heading.
_MOST_HEADING_WORDS = 3
# A fence in one of these languages holds commands or their output.
_NOT_FILES = ("bash", "sh", "shell", "console", "pycon", "output")


def patch_from_reply(code_base: Tree, text: str, previous: str | None = None) -> str | None:
    """One git-style patch against the code base, or None if the reply changes nothing.

    With `previous`, an earlier patch, the edits are made on top of it where they fit there.
    """
    files = as_text(mentioned_files(code_base, f"{text}\n{previous or ''}"))
    edited = None
    if previous:
        edited = _edited_further(replay(files, previous), text)
    if edited is None:
        edited = apply_edits(files, text)
    return make_patch(files, edited) or None


def has_edits(text: str) -> bool:
    """Whether the text holds a search-and-replace block or a diff. Whole files do not count."""
    return any(pattern.search(text) for pattern in (_SEARCH, _DIFF, _INDENTED_DIFF))


def apply_edits(files: Mapping[str, str], text: str, only: str | None = None) -> dict[str, str]:
    """The files after the reply's edits. With `only`, every edit is to that file."""
    if len(_SEARCH.findall(text)) + text.count("\n@@") > _MOST_EDITS:
        raise EditError(f"the reply holds more than the limit of {_MOST_EDITS} edits")
    edited = dict(files)
    if only is None:
        edited |= _whole_files(files, text)

    if _SEARCH.search(text):
        for replacement in _replacements(text, files):
            _apply_replacement(edited, replacement, only)
        return edited

    for block in _diffs(text):
        target = only
        if target is None and not _DIFF_NAMES_FILE.search(block.text):
            target = _named_above(block.before, files)
        _apply_diff(edited, block.text, target)
    return edited


def _edited_further(earlier: dict[str, str], text: str) -> dict[str, str] | None:
    """An earlier answer's files after the reply's edits; None if there are none, or they misfit."""
    try:
        edited = apply_edits(earlier, text)
    except EditError:
        return None
    if edited != earlier or has_edits(text) or _whole_files(earlier, text):
        return edited
    return None


# Unified diffs


def _diffs(text: str) -> list[Block]:
    """The reply's unified diffs. A repeat, whole or cut off, is left out."""
    by_text = {block.text: block for block in fenced(text) if _DIFF.search(block.text)}
    blocks = list(by_text.values())
    if not blocks:
        if indented := _INDENTED_DIFF.search(text):
            return [Block(_without_margin(text, indented["margin"]))]

    # A diff that begins outside any fence may hold fences, as one to a README does.
    before_fences = text.partition("\n```")[0]
    if _DIFF.search(before_fences) and not text.startswith("```"):
        return [Block(text)]

    if blocks and not blocks[-1].is_closed:
        *earlier, last = blocks
        if _repeats(last.text, (block.text for block in earlier)):
            return earlier
    return blocks


def _apply_diff(files: dict[str, str], diff_text: str, target: str | None) -> None:
    """Change `files` by a diff. With `target`, it is for that file, whichever it names."""
    for diff in read_diff(diff_text):
        old: str | None = target
        new: str | None = target
        if not target:
            old, new = _paths(diff, files)
        if old is not None and old not in files:
            raise EditError(f"the diff changes {old}, which is not a text file here")

        # A diff from `/dev/null` starts from nothing, even if its target exists.
        before = ""
        if old is not None and diff.old is not None:
            before = files.pop(old)
        if new is not None:
            files[new] = apply_hunks(new, before, diff.hunks)


def _paths(diff: FileDiff, files: Mapping[str, str]) -> tuple[str | None, str | None]:
    """A file's path in the repository before and after a diff; None where it does not exist."""
    old, new = diff.old, diff.new
    if _has_git_prefixes(diff, files):
        if old:
            old = old.removeprefix("a/")
        if new:
            new = new[len("b/") :]

    # A model may give a new file's own name in the place of `/dev/null`.
    signs = {line.sign for hunk in diff.hunks for line in hunk.lines}
    if old not in files and signs == {"+"}:
        old = None

    if old is not None:
        old = _checked_path(old)
    if new is not None:
        new = _checked_path(new)
    return old, new


def _has_git_prefixes(diff: FileDiff, files: Mapping[str, str]) -> bool:
    """Whether a diff's paths begin with git's `a/` and `b/`. A model may write `a/` on both."""
    if diff.old and not diff.old.startswith("a/"):
        return False
    if diff.new and not diff.new.startswith(("a/", "b/")):
        return False
    is_in_a_folder_called_a = diff.old == diff.new and diff.old in files
    return not is_in_a_folder_called_a


# Search-and-replace blocks


class _Replacement(NamedTuple):
    # Empty if the reply has named no file so far.
    path: str
    search: str
    replace: str


def _replacements(text: str, files: Mapping[str, str]) -> Iterator[_Replacement]:
    """The reply's search-and-replace blocks. A repeat, whole or cut off, is left out."""
    # The split gives the text before the first marker, then each marker's margin and what follows.
    prose, *parts = _SEARCH.split(text)
    path = ""
    seen_by_path: dict[str, list[str]] = {}
    for margin, rest in zip(parts[::2], parts[1::2], strict=True):
        # A block with no path above it is for the same file as the one before.
        path = _named_above(prose, files) or path
        body, is_closed, prose = _partition(_REPLACE, _without_margin(rest, margin))

        seen = seen_by_path.setdefault(path, [])
        if body in seen or (not is_closed and _repeats(body, seen)):
            continue
        seen.append(body)

        search, has_divider, replace = _partition(_DIVIDER, body)
        if not is_closed or not has_divider:
            raise EditError("a search-and-replace block is not closed")
        yield _Replacement(path, search, replace)


def _apply_replacement(files: dict[str, str], edit: _Replacement, target: str | None) -> None:
    """Change `files` by one block. With `target`, it is for that file, whichever it names."""
    name = target or _checked_path(edit.path)
    if edit.search.strip() and name not in files:
        raise EditError(f"the reply changes {name}, which is not a text file here")
    files[name] = apply_replacement(name, files.get(name, ""), edit.search, edit.replace)


def _partition(marker: re.Pattern[str], text: str) -> tuple[str, bool, str]:
    """The text before the first match, whether there is one, and the text after it."""
    found = marker.search(text)
    if found is None:
        return text, False, ""
    return text[: found.start()], True, text[found.end() :]


# Whole files


def _whole_files(files: Mapping[str, str], text: str) -> dict[str, str]:
    """The files that the reply writes out in full, by path. Of two versions, the last counts."""
    found: dict[str, str] = {}
    has_other_edits = has_edits(text)
    for block in fenced(text):
        if block.language in _NOT_FILES or has_edits(block.text):
            continue
        name, content = _file_of(block, files)
        if not name:
            continue

        # "Use `a.py` like this:" introduces an example, if the reply has another change to make.
        may_be_example = name in found or (has_other_edits and name in files)
        if may_be_example and _is_named_in_sentence(name, block.before):
            continue

        name = _checked_path(name)
        if not block.is_closed:
            if block.may_be_python:
                content = without_trailing_prose(content)
            if name in found and _is_cut_off(name, content, earlier=found[name]):
                continue
        found[name] = content

    for name, content in found.items():
        found[name] = content.replace("\n", line_end(files.get(name, "")))
    return found


def _file_of(block: Block, files: Mapping[str, str]) -> tuple[str | None, str]:
    """The path of the file that a block holds, if it has one, and that file's content.

    The path may stand in a comment on the first line, after the opening fence, or above it.
    """
    first_line, _, rest = block.text.partition("\n")
    if comment := _PATH_COMMENT.fullmatch(first_line):
        if name := _path_in(comment["path"], files):
            is_comment_in_file = files.get(name, "").startswith(first_line)
            return name, block.text if is_comment_in_file else rest

    name = _path_in(block.info, files) or _named_above(block.before, files)
    if name and name.endswith(".py") and not block.may_be_python:
        return None, ""
    return name, block.text


def _is_named_in_sentence(name: str, before: str) -> bool:
    last_line = before.strip().rpartition("\n")[2]
    words = re.findall(r"\w\S*", last_line)
    return name in last_line and len(words) > _MOST_HEADING_WORDS


def _is_cut_off(name: str, content: str, earlier: str) -> bool:
    """Whether a second version of a file, whose fence is not closed, stops short of its end."""
    if earlier.startswith(content.rstrip()):
        return True
    return name.endswith(".py") and parse(content) is None


# Shared by the three forms


def _named_above(before: str, files: Mapping[str, str]) -> str | None:
    """The path on the last line of `before`, looking past blank lines and an opening fence."""
    for line in reversed(before.strip().split("\n")[-_MOST_LINES_ABOVE:]):
        if name := _path_in(line, files):
            return name
        words = line.lstrip(" \t>").strip()
        if words and not words.startswith("```"):
            break
    return None


def _path_in(line: str, files: Mapping[str, str]) -> str | None:
    """The path that a line names; None unless it names exactly one."""
    paths = set()
    for word in _PATH.findall(line[:_MOST_PATH_LINE_CHARS]):
        path = word.rstrip(".").removeprefix("./")
        if path in files or _NEW_FILE.fullmatch(path):
            paths.add(path)
    return paths.pop() if len(paths) == 1 else None


def _checked_path(name: str) -> str:
    """The path in its normal form. Raises `EditError` unless it lies inside the repository."""
    if not name:
        raise EditError("an edit does not name its file")
    path = posixpath.normpath(name)
    parts = path.split("/")
    if path.startswith("/") or ".." in parts or ".git" in parts:
        raise EditError(f"{name} is outside the repository")
    return path


def _repeats(cut_off: str, earlier: Iterable[str]) -> bool:
    """Whether a text is the start of an earlier one, but for its last line."""
    start = cut_off.rstrip("\n").rpartition("\n")[0]
    return any(text.startswith(start) for text in earlier)


def _without_margin(text: str, margin: str) -> str:
    """The text without `margin` at the start of each line."""
    if not margin:
        return text
    # An empty line may lack the spaces at the margin's end.
    empty_line = rf"{re.escape(margin.rstrip())}[ \t]*+$"
    return re.sub(rf"^(?:{re.escape(margin)}|{empty_line})", "", text, flags=re.MULTILINE)
