import re
from bisect import bisect_right


def apply_edits(text: str, edits) -> tuple[str, list]:
    lines = _lines(text)
    spans = [
        (_offset(text, lines, start), _offset(text, lines, end), index)
        for index, (start, end, _) in enumerate(edits)
    ]
    result, done, cursors = "", 0, {}
    for start, end, index in sorted(spans):
        if not done <= start <= end:
            raise ValueError(edits)
        result += text[done:start] + edits[index][2]
        cursors[index] = len(result)
        done = end
    result += text[done:]
    lines = _lines(result)
    return result, [_position(result, lines, cursors[index]) for index in range(len(edits))]


def _lines(text):
    """Where each line starts and ends, without its line ending."""
    lines, start = [], 0
    for ending in re.finditer(r"\r\n?|\n", text):
        lines.append((start, ending.start()))
        start = ending.end()
    return [*lines, (start, len(text))]


def _units(char):
    return 2 if ord(char) > 0xFFFF else 1


def _offset(text, lines, position):
    line, column = position
    if line >= len(lines):
        return len(text)
    start, end = lines[line]
    for offset in range(start, end):
        column -= _units(text[offset])
        if column < 0:
            return offset
    return end


def _position(text, lines, offset):
    line = bisect_right(lines, offset - 1, key=lambda span: span[1])
    return line, sum(map(_units, text[lines[line][0] : offset]))
