"""Put the candidate's own lines into the tracebacks of its failures. Runs in the worker.

A judge cannot do that, since the candidate's frames reach it as names and numbers only.
"""

import os
import re
from itertools import takewhile

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.answers.program import SOLUTION
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.records import Place
from pytest_codebench.text import shorten, source_lines

# A frame as pytest writes it, and the line of source that follows it if there is one.
_FRAME = re.compile(
    r"^(?P<file>[^\s:][^:\n]*):(?P<line>\d{1,9})(?P<function>: in [^\n]*\n)(?P<source>    .*\n)?",
    re.MULTILINE,
)
# A frame as Python writes it, which has its line of source.
_PYTHON_FRAME = re.compile(r'^  File "(?P<file>[^"\n]*)", line (?P<line>\d{1,9})', re.MULTILINE)
_SYNTAX_ERROR = re.compile(
    r"^E   (?:Syntax|Indentation|Tab)Error: .*\((?P<file>solution\.py), line (?P<line>\d{1,9})\)$",
    re.MULTILINE,
)
_LINE_CHARS = 400
# A candidate can forge its frames, and so must not be able to make a message of any length.
_MOST_FRAMES_QUOTED = 40
_PRELUDE = "<prelude>"


class Listing:
    """The files of one candidate, by the names that its tracebacks have for them."""

    def __init__(self, candidate: Candidate, answer: str) -> None:
        self._candidate = candidate
        self._lines: dict[str, list[str]] = {}
        # The numbers of the lines that the task's prelude takes up in the program that ran.
        self._prelude = range(0)
        if candidate.code is not None:
            self._lines[SOLUTION] = source_lines(candidate.code)
            if candidate.code != answer:
                self._prelude = _inserted(source_lines(answer), self._lines[SOLUTION])

    def with_source(self, message: str) -> str:
        """The message with a line of source under each frame, numbered as in the answer."""
        message = _SYNTAX_ERROR.sub(self._renumbered, message)
        return _FRAME.sub(self._quoted, message, count=_MOST_FRAMES_QUOTED)

    def innermost(self, message: str) -> Place | None:
        """The last line of the answer's own files that a failure's traceback names."""
        patterns = _FRAME, _PYTHON_FRAME, _SYNTAX_ERROR
        frames = [found for pattern in patterns for found in pattern.finditer(message)]
        for frame in sorted(frames, key=re.Match.start, reverse=True):
            path, number = self._path(frame["file"]), int(frame["line"])
            if path is None or self._line(path, number) is None:
                continue
            tree = self._candidate.tree
            if tree is not None and path in tree.changes:
                return Place(path, number)
            if tree is None and number not in self._prelude:
                return Place(path, self._in_answer(number))
        return None

    def _quoted(self, frame: re.Match[str]) -> str:
        path, number = self._path(frame["file"]), int(frame["line"])
        line = path and self._line(path, number)
        if not line:
            return frame[0]
        place = f"{path}:{self._in_answer(number)}"
        if number in self._prelude:
            place = f"{_PRELUDE}:{number - self._prelude.start + 1}"
        source = frame["source"] or f"    {shorten(line.strip(), _LINE_CHARS)}\n"
        return place + frame["function"] + source

    def _renumbered(self, error: re.Match[str]) -> str:
        before = error[0][: error.start("line") - error.start()]
        return f"{before}{self._in_answer(int(error['line']))})"

    def _in_answer(self, number: int) -> int:
        return number - len(self._prelude) if number >= self._prelude.stop else number

    def _path(self, name: str) -> str | None:
        """The file that a traceback calls `name`, which may be relative to a source folder."""
        tree = self._candidate.tree
        if tree is None:
            return name if name == SOLUTION else None
        for folder in ".", *self._candidate.source_folders:
            path = os.path.normpath(f"{folder}/{name}")
            if path in tree:
                return path
        return None

    def _line(self, path: str, number: int) -> str | None:
        if path not in self._lines:
            assert self._candidate.tree is not None
            self._lines[path] = source_lines(decode_leniently(self._candidate.tree[path]))
        lines = self._lines[path]
        return lines[number - 1] if 0 < number <= len(lines) else None


def _inserted(answer: list[str], program: list[str]) -> range:
    """The numbers of the lines that `program` has beyond `answer`, which are all in one place."""
    from_the_end = zip(reversed(answer), reversed(program), strict=False)
    kept_below = len(list(takewhile(lambda pair: pair[0] == pair[1], from_the_end)))
    start = len(answer) - kept_below + 1
    return range(start, start + len(program) - len(answer))
