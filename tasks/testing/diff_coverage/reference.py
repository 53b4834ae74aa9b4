import re
from bisect import bisect_left, bisect_right

HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def uncovered_changes(diff, coverage):
    added = {}
    for commit in [diff] if isinstance(diff, str) else diff:
        # All the files of a commit move at once: one may take the name that another gives up.
        moved = {
            new: _carry(added.pop(old, ()), *change)
            for (old, new), change in _files(commit).items()
        }
        added |= moved
    result = {}
    for path, numbers in added.items():
        hits = coverage.get(path, {})
        # The lines that would carry on the last range.
        follows = set()
        for number in numbers:
            if hits.get(number) == 0:
                ranges = result.setdefault(path, [])
                first = ranges.pop()[0] if number in follows else number
                ranges.append((first, number))
                follows.add(number + 1)
            elif number not in hits and number in follows:
                follows.add(number + 1)
    return result


def _carry(numbers, removed, inserted):
    """The new numbers of the lines that survive, and those of the inserted lines."""
    survivors_before = [number - count for count, number in enumerate(inserted, 1)]
    ranks = [number - bisect_right(removed, number) for number in set(numbers) - set(removed)]
    return sorted(inserted + [rank + bisect_left(survivors_before, rank) for rank in ranks])


def _files(diff):
    files, old = {}, None
    lines = iter(diff.removesuffix("\n").split("\n"))
    for line in lines:
        if line.startswith("rename from "):
            old = _path(line.removeprefix("rename from "))
        elif line.startswith("rename to "):
            files[old, _path(line.removeprefix("rename to "))] = [], []
        elif line.startswith("--- "):
            old = _path(line.removeprefix("--- ")).removeprefix("a/")
        elif line.startswith("+++ "):
            change = files[old, _path(line.removeprefix("+++ ")).removeprefix("b/")] = [], []
        elif header := HUNK.match(line):
            _read_hunk(header, lines, *change)
    return files


def _path(text):
    text = text.removesuffix("\t")
    if text.startswith('"'):
        text = text[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    return text


def _read_hunk(header, lines, removed, inserted):
    old_number, old, number, new = map(int, header.groups(1))
    while old or new:
        line = next(lines, None)
        if line is None:
            raise ValueError
        mark = line[:1]
        if mark == "+":
            inserted.append(number)
        elif mark == "-":
            removed.append(old_number)
        elif mark not in ("", " ", "\\"):
            raise ValueError
        if mark in ("", " ", "-"):
            old -= 1
            old_number += 1
        if mark in ("", " ", "+"):
            new -= 1
            number += 1
