import re

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
MARK = re.compile(r"(\[\[|\[\.\.\]|\[N\])")
MEANINGS = {"[[": r"\[", "[N]": r"(?<!\d)[0-9]++"}


def first_mismatch(golden, output):
    expected, lines = _lines(golden), _lines(output)
    # How many lines of the output the golden lines so far can stand for.
    taken = [0]
    for number, line in enumerate(expected, 1):
        if line == "...":
            taken = range(taken[0], len(lines) + 1)
        else:
            pattern = _compile(line)
            taken = [n + 1 for n in taken if n < len(lines) and pattern.fullmatch(lines[n])]
        if not taken:
            return number
    return None if len(lines) in taken else len(expected) + 1


def _lines(text):
    lines = [line.rstrip(" \t\r") for line in COLOUR.sub("", text).split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _compile(line):
    pieces = [[]]
    for token in MARK.split(line):
        if token == "[..]":
            pieces.append([])
        else:
            pieces[-1].append(MEANINGS.get(token) or re.escape(token))
    first, *rest = map("".join, pieces)
    # A piece's earliest place is its best, so the search never has to come back to it.
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""))
