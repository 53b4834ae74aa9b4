"""Read which files and lines a patch changes, without the files themselves."""

import re
from typing import NamedTuple

_HEADERS = re.compile(
    r'(?m)^--- "?(?P<old>[^\t\r\n"]+).*\n\+\+\+ "?(?P<new>[^\t\r\n"]+).*\n(?=@@ )'
)
_HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? ")


class FileChange(NamedTuple):
    # Its path before and after. None where it is not there.
    old: str | None
    new: str | None
    # For each hunk, the numbers of its lines in the old file, with its context.
    hunks: list[range]


def files_of(patch: str) -> list[FileChange]:
    """The files whose text the patch changes, in its order."""
    headers = list(_HEADERS.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch)]
    changes = []
    for header, end in zip(headers, ends, strict=False):
        hunks = [
            range(int(start), int(start) + int(length or 1))
            for start, length in _HUNK.findall(patch, header.end(), end)
        ]
        changes.append(FileChange(_path(header["old"], "a/"), _path(header["new"], "b/"), hunks))
    return changes


def _path(name: str, prefix: str) -> str | None:
    return None if name == "/dev/null" else name.removeprefix(prefix)
