"""Read a unified diff as models write it: the lines are right, the numbers often are not."""

import codecs
import re
from dataclasses import dataclass, field

_HUNK = re.compile(r"@@(?: -(\d{1,9})(?:,(\d{1,9}))?)?")
_GIT = re.compile(r'diff --git ("(?:[^"\\]|\\.)*+"|a/.+?) ("b/.*"|b/.+)')


@dataclass
class Hunk:
    # The index of its first old line, if the header gives one.
    start: int | None
    # Each line with its sign: space, minus or plus.
    lines: list[tuple[str, str]] = field(default_factory=list)
    ends_bare: bool = False
    # How many old lines the header promises.
    length: int = 0


@dataclass
class FileDiff:
    # None is `/dev/null`, and the empty string a file that the diff does not name.
    old: str | None = ""
    new: str | None = ""
    hunks: list[Hunk] = field(default_factory=list)


def read_diff(text: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    hunk: Hunk | None = None
    announced = False
    lines = text.rstrip("\n").split("\n")
    numbered = iter(enumerate(lines))
    for number, line in numbered:
        following = lines[number + 1] if number + 1 < len(lines) else ""
        if git := _GIT.fullmatch(line):
            files.append(FileDiff(read_path(git[1]), read_path(git[2])))
            hunk, announced = None, True
        elif line.startswith("--- ") and following.startswith("+++ "):
            if announced:
                files.pop()
            files.append(FileDiff(read_path(line[4:]), read_path(next(numbered)[1][4:])))
            hunk, announced = None, False
        elif announced and line.startswith("new file"):
            files[-1].old = None
        elif announced and line.startswith("deleted file"):
            files[-1].new = None
        elif header := _HUNK.match(line):
            files = files or [FileDiff()]
            start = None if header[1] is None else max(0, int(header[1]) - (header[2] != "0"))
            hunk, announced = Hunk(start, length=int(header[2] or 0)), False
            files[-1].hunks.append(hunk)
        elif hunk and line[:1] in ("", " ", "+", "-"):
            hunk.lines.append((line[:1] or " ", line[1:]))
        elif hunk and hunk.lines and line.startswith("\\"):
            hunk.ends_bare = hunk.lines[-1][0] != "-"
        elif hunk and _goes_on(hunk, lines, number):
            # A line of context that lost its space. If it is anything else, the hunk will not fit.
            hunk.lines.append((" ", line))
        else:
            hunk = None
    for each in (hunk for file in files for hunk in file.hunks):
        while each.lines[-1:] == [(" ", "")]:
            each.lines.pop()
    return files


def _goes_on(hunk: Hunk, lines: list[str], number: int) -> bool:
    after_gap = hunk.lines[-1:] == [(" ", "")]
    if after_gap and 0 < hunk.length <= sum(sign != "+" for sign, _ in hunk.lines):
        return False
    following = lines[number + 1 : number + 2]
    is_header = lines[number].startswith(("diff ", "index ", "Index:", "===", "```"))
    return not is_header and any(
        line.startswith((" ", "+", "-")) and not line.startswith("--- ") for line in following
    )


def read_path(header: str) -> str | None:
    """The path in a `---` or `+++` line, without git's quoting."""
    name = header.partition("\t")[0].strip()
    if re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[tn"\\])*+"', name):
        name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return None if name == "/dev/null" else name
