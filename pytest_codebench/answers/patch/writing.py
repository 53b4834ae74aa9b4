"""Write the difference between two sets of text files as one git-style patch, and replay it."""

import difflib
import re
from collections.abc import Iterator, Mapping

from pytest_codebench.answers.patch.reading import read_path
from pytest_codebench.text import storable

_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_HUNK_START = re.compile(r"^(?=@@ -\d)", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -(?P<line_number>\d+)(?P<no_old_lines>,0)?.*\n")
_HUNK_LINE = re.compile(r"^(?P<sign>[ +-])(?P<text>.*)(?P<no_newline>\n\\ .*)?", re.MULTILINE)
_NEEDS_NO_QUOTES = re.compile(r"[\w./+@=,-]+", re.ASCII)
_CONTEXT_LINES = 3


def split_lines(text: str) -> list[str]:
    """The lines with their ends. As in git, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def as_text(files: Mapping[str, bytes]) -> dict[str, str]:
    """The files that a text patch can change, decoded: those that are UTF-8 and hold no NUL."""
    texts = {}
    for name, content in files.items():
        if b"\0" in content:
            continue
        try:
            texts[name] = content.decode()
        except UnicodeDecodeError:
            continue
    return texts


def make_patch(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """The patch that turns the files `old` into `new`; empty if they are the same."""
    lines: list[str] = []
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            lines += _file_patch(name, old.get(name), new.get(name))
    return storable("".join(lines))


def patch_of_file(name: str, old: bytes | None, new: bytes | None) -> str | None:
    """One file's patch, where None is no file. None if a text cannot say what happens to it.

    A file in another encoding can be patched as long as the lines in the patch are UTF-8 too.
    """
    if b"\0" in (old or b"") or b"\0" in (new or b""):
        return None
    texts = [None if each is None else each.decode(errors="surrogateescape") for each in (old, new)]
    for context in range(_CONTEXT_LINES, 0, -1):
        patch = "".join(_file_patch(name, texts[0], texts[1], context))
        if storable(patch) == patch:
            return patch
    return None


def replay(files: Mapping[str, str], patch: str) -> dict[str, str]:
    """The files after a patch that `make_patch` wrote against them.

    It trusts the patch's line numbers and checks nothing, so it is no use for a model's own diff.
    """
    changed = dict(files)
    for section in _FILE_START.split(patch)[1:]:
        header, *hunks = _HUNK_START.split(section)
        name = _patched_file(header)
        text = _replay_hunks(changed.pop(name, ""), hunks)
        if "\ndeleted file" not in header:
            changed[name] = text
    return changed


def _patched_file(header: str) -> str:
    """The path in a header that begins `a/PATH b/PATH`."""
    both_paths = header.partition("\n")[0]
    # A path may hold spaces, but `make_patch` renames nothing, so the two are equally long.
    first_path = read_path(both_paths[: len(both_paths) // 2]) or ""
    return first_path[len("a/") :]


def _replay_hunks(text: str, hunks: list[str]) -> str:
    old = split_lines(text)
    new = []
    # The index of the first old line that has been neither copied nor removed.
    position = 0
    for hunk in hunks:
        header = _HUNK_HEADER.match(hunk)
        if header is None:
            continue
        # A header counts from 1. If the hunk has no old lines, it names the line before them.
        start = int(header["line_number"])
        if not header["no_old_lines"]:
            start -= 1
        new += old[position:start]
        position = start
        for line in _HUNK_LINE.finditer(hunk, header.end()):
            if line["sign"] != "+":
                position += 1
            if line["sign"] != "-":
                new.append(line["text"] if line["no_newline"] else f"{line['text']}\n")
    return "".join(new + old[position:])


def _file_patch(
    name: str, old: str | None, new: str | None, context: int = _CONTEXT_LINES
) -> Iterator[str]:
    """The lines of one file's patch. A text is None where the file does not exist."""
    before, after = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    yield f"diff --git {before} {after}\n"
    if old is None:
        yield "new file mode 100644\n"
    elif new is None:
        yield "deleted file mode 100644\n"
    lines = difflib.unified_diff(
        split_lines(old or ""),
        split_lines(new or ""),
        fromfile="/dev/null" if old is None else before,
        tofile="/dev/null" if new is None else after,
        n=context,
    )
    for line in lines:
        if line.endswith("\n"):
            yield line
        else:
            yield f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    """A path as git reads it: if it is unusual, in quotes and with octal escapes."""
    if _NEEDS_NO_QUOTES.fullmatch(path):
        return path
    escaped = ""
    for byte in path.encode(errors="surrogateescape"):
        is_printable = ord(" ") <= byte <= ord("~")
        if is_printable and byte not in b'"\\':
            escaped += chr(byte)
        else:
            escaped += f"\\{byte:03o}"
    return f'"{escaped}"'
