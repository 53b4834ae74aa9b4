"""Make one edit to one file's text, finding its place by the lines that it quotes.

A model's line numbers are often wrong, so they only choose among places that fit equally well.
New lines get the line ends that the file has.
"""

from pytest_codebench.answers.patch.reading import Hunk, HunkLine
from pytest_codebench.answers.patch.writing import split_lines


class EditError(Exception):
    """A reply's edits do not fit the files. The message says why."""


def apply_hunks(name: str, text: str, hunks: list[Hunk]) -> str:
    """The text after the hunks. `name` is the file's, for errors."""
    lines = split_lines(text)
    ending = line_end(text)
    # How far the last hunk has left the lines below it from where its header put them.
    shift = 0
    for hunk in hunks:
        old = hunk.old_lines
        near = None if hunk.start is None else hunk.start + shift
        start = _locate(name, lines, old, near)
        stop = start + len(old)
        new = _new_lines(hunk, lines[start:stop], ending)
        lines[start:stop] = new

        shift = len(new) - len(old)
        if hunk.start is not None:
            shift += start - hunk.start

    # A last line that had no line end may now have others after it.
    for number, line in enumerate(lines[:-1]):
        if not line.endswith("\n"):
            lines[number] = line + ending
    return "".join(lines)


def apply_replacement(name: str, text: str, search: str, replace: str) -> str:
    """The text after a search-and-replace block. One that searches for nothing appends."""
    lines = []
    if search.strip():
        lines += [HunkLine("-", line) for line in split_lines(search)]
    lines += [HunkLine("+", line.removesuffix("\n")) for line in split_lines(replace)]
    try:
        return apply_hunks(name, text, [Hunk(start=None, lines=lines)])
    except EditError:
        # The block may quote only part of a line.
        part = search.removesuffix("\n")
        if "\n" in part or text.count(part) != 1:
            raise
        return text.replace(part, replace.removesuffix("\n"))


def line_end(text: str) -> str:
    """The line end that a file uses, going by its first line."""
    first_line = text.partition("\n")[0]
    return "\r\n" if first_line.endswith("\r") else "\n"


def _new_lines(hunk: Hunk, originals: list[str], ending: str) -> list[str]:
    """What takes the place of `originals`. Lines of context stay as the file has them."""
    new = []
    remaining = iter(originals)
    for line in hunk.lines:
        if line.sign == "+":
            new.append(line.text.removesuffix("\r") + ending)
            continue
        original = next(remaining)
        if line.sign == " ":
            new.append(original)
    if hunk.lacks_final_newline and new:
        new[-1] = new[-1].rstrip("\r\n")
    return new


def _locate(name: str, lines: list[str], wanted: list[str], near: int | None) -> int:
    """The index at which `wanted` stands in `lines`, white space at line ends aside.

    Of several places, it is the closest to `near`. Without that, several are an error.
    """
    if not wanted:
        if near is None:
            return len(lines)
        return min(max(near, 0), len(lines))

    lines = [line.rstrip() for line in lines]
    wanted = [line.rstrip() for line in wanted]
    starts = [
        start
        for start, line in enumerate(lines)
        if line == wanted[0] and lines[start : start + len(wanted)] == wanted
    ]
    first = next((line.strip() for line in wanted if line), "")
    if not starts:
        raise EditError(f"{name} does not hold the lines to change, which begin {first!r}")
    if near is not None:
        return min(starts, key=lambda start: abs(start - near))
    if len(starts) > 1:
        raise EditError(f"{name} holds the lines that begin {first!r} {len(starts)} times")
    return starts[0]
