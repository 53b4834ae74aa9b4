import re

HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def uncovered_changes(diff, coverage):
    result = {}
    lines = iter(diff.splitlines())
    for line in lines:
        if line.startswith("+++ "):
            path = _path(line.removeprefix("+++ "))
            hits = coverage.get(path, {})
            # The lines that would carry on the last range.
            follows = set()
        elif header := HUNK.match(line):
            for number in _added(header, lines):
                if hits.get(number) == 0:
                    ranges = result.setdefault(path, [])
                    first = ranges.pop()[0] if number in follows else number
                    ranges.append((first, number))
                    follows.add(number + 1)
                elif number not in hits and number in follows:
                    follows.add(number + 1)
    return result


def _path(text):
    text = text.removesuffix("\t")
    if text.startswith('"'):
        text = text[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    return text.removeprefix("b/")


def _added(header, lines):
    old, number, new = map(int, header.groups(1))
    while old or new:
        line = next(lines, None)
        if line is None:
            raise ValueError
        mark = line[:1]
        if mark == "+":
            yield number
        elif mark not in ("", " ", "-", "\\"):
            raise ValueError
        if mark in ("", " ", "-"):
            old -= 1
        if mark in ("", " ", "+"):
            new -= 1
            number += 1
