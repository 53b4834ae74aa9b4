"""Read a unified diff as models write it: the lines are right, the numbers often are not.

So a hunk does not end when its header's count is reached. It ends at the next header, or at the
first line that cannot be part of it.
"""

import codecs
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_HUNK_HEADER = re.compile(r"@@(?: -(?P<line_number>\d{1,9})(?:,(?P<length>\d{1,9}))?)?")
_GIT_HEADER = re.compile(r'diff --git (?P<old>"(?:[^"\\]|\\.)*+"|a/.+?) (?P<new>"b/.*"|b/.+)')
_OTHER_HEADERS = ("diff ", "index ", "Index:", "===", "```")
_QUOTED_PATH = re.compile(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[tn"\\])*+"')
_SIGNS = (" ", "+", "-")


class HunkLine(NamedTuple):
    # A space for a line of context, a minus for a removed line, a plus for an added one.
    sign: str
    text: str


_BLANK_CONTEXT = HunkLine(" ", "")


@dataclass
class Hunk:
    """One run of changes in a file, with its context."""

    # The index of its first old line, if the header gives one.
    start: int | None
    lines: list[HunkLine] = field(default_factory=list)
    # Whether its last new line ends the file without a line end.
    lacks_final_newline: bool = False
    # How many old lines the header promises; 0 if it does not say.
    promised_length: int = 0

    @property
    def old_lines(self) -> list[str]:
        """The lines that it expects to find in the file."""
        return [line.text for line in self.lines if line.sign != "+"]

    @property
    def ends_in_blank_context(self) -> bool:
        return bool(self.lines) and self.lines[-1] == _BLANK_CONTEXT


@dataclass
class FileDiff:
    """The hunks for one file, and its paths before and after, with any `a/` and `b/`."""

    # None is `/dev/null`, and the empty string a file that the diff does not name.
    old: str | None = ""
    new: str | None = ""
    hunks: list[Hunk] = field(default_factory=list)


def read_diff(text: str) -> list[FileDiff]:
    """The diff of each file in `text`. Any prose between them is passed over."""
    return _DiffReader().read(text.rstrip("\n").split("\n"))


def read_path(header: str) -> str | None:
    """The path in a `---` or `+++` line, without git's quoting; None for `/dev/null`."""
    # After a tab comes the time of the change.
    name = header.partition("\t")[0].strip()
    if _QUOTED_PATH.fullmatch(name):
        unescaped, _ = codecs.escape_decode(name[1:-1].encode())
        name = unescaped.decode(errors="replace")
    return None if name == "/dev/null" else name


class _DiffReader:
    """The state of `read_diff` from one line to the next."""

    def __init__(self) -> None:
        self._files: list[FileDiff] = []
        # The hunk that the next line may belong to.
        self._hunk: Hunk | None = None
        # Whether the last file has had its `diff --git` line, and no `---` or `@@` line yet.
        self._in_git_header = False

    def read(self, lines: list[str]) -> list[FileDiff]:
        number = 0
        while number < len(lines):
            line = lines[number]
            following = lines[number + 1] if number + 1 < len(lines) else ""
            if line.startswith("--- ") and following.startswith("+++ "):
                self._read_paths(line.removeprefix("--- "), following.removeprefix("+++ "))
                number += 2
            else:
                self._read_line(line, following)
                number += 1

        # Blank lines after a hunk were read as context, but may only part it from what follows.
        for file in self._files:
            for hunk in file.hunks:
                while hunk.ends_in_blank_context:
                    hunk.lines.pop()
        return self._files

    def _read_paths(self, old: str, new: str) -> None:
        # These name the same file as a `diff --git` line above them, and take its place.
        if self._in_git_header:
            self._files.pop()
        self._files.append(FileDiff(read_path(old), read_path(new)))
        self._hunk = None
        self._in_git_header = False

    def _read_line(self, line: str, following: str) -> None:
        if paths := _GIT_HEADER.fullmatch(line):
            self._files.append(FileDiff(read_path(paths["old"]), read_path(paths["new"])))
            self._hunk = None
            self._in_git_header = True
        elif self._in_git_header and line.startswith("new file"):
            self._files[-1].old = None
        elif self._in_git_header and line.startswith("deleted file"):
            self._files[-1].new = None
        elif header := _HUNK_HEADER.match(line):
            self._start_hunk(header)
        elif self._hunk is not None:
            self._continue_hunk(self._hunk, line, following)

    def _start_hunk(self, header: re.Match[str]) -> None:
        if not self._files:
            self._files.append(FileDiff())
        self._hunk = Hunk(_start_index(header), promised_length=int(header["length"] or 0))
        self._files[-1].hunks.append(self._hunk)
        self._in_git_header = False

    def _continue_hunk(self, hunk: Hunk, line: str, following: str) -> None:
        if not line:
            hunk.lines.append(_BLANK_CONTEXT)
        elif line.startswith(_SIGNS):
            hunk.lines.append(HunkLine(sign=line[0], text=line[1:]))
        elif line.startswith("\\") and hunk.lines:
            # `\ No newline at end of file` speaks of the line above it.
            hunk.lacks_final_newline = hunk.lines[-1].sign != "-"
        elif _is_context_without_space(hunk, line, following):
            # If it is anything else, the hunk will not fit its file.
            hunk.lines.append(HunkLine(" ", line))
        else:
            self._hunk = None


def _start_index(header: re.Match[str]) -> int | None:
    if header["line_number"] is None:
        return None
    line_number = int(header["line_number"])
    # A header counts from 1. If the hunk has no old lines, it names the line before them.
    if header["length"] == "0":
        return line_number
    return max(0, line_number - 1)


def _is_context_without_space(hunk: Hunk, line: str, following: str) -> bool:
    """Whether a line with no sign is still part of a hunk, as it is if the next line has one.

    But once a hunk has all that its header promises, a blank line ends it. What comes next is
    prose, even where it goes on as a list: "Changes:" and then "- f returns 2".
    """
    if hunk.ends_in_blank_context and 0 < hunk.promised_length <= len(hunk.old_lines):
        return False
    if line.startswith(_OTHER_HEADERS):
        return False
    return following.startswith(_SIGNS) and not following.startswith("--- ")
