import re
from bisect import bisect_right


def apply_edits(text: str, edits) -> tuple[str, list]:
    lines = _lines(text)
    spans = [(_offset(text, lines, start), _offset(text, lines, end), index) for index, (start, end, _) in enumerate(edits)]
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
    for ending in re.finditer(r"\r\n?|[\n\v\f\x85\u2028\u2029]", text):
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


def undo_edits(text: str, edits) -> list:
    result, _ = apply_edits(text, edits)
    lines = _lines(text)
    spans = sorted((_offset(text, lines, a), _offset(text, lines, b), len(new)) for a, b, new in edits)
    changes, shift = [], 0
    for start, end, size in spans:
        first, old = start + shift, ""
        if changes and changes[-1][1] == first:
            first, _, old = changes.pop()
        shift += size - (end - start)
        changes.append((first, end + shift, old + text[start:end]))
    lines = _lines(result)
    inside = {ending.start() + 1 for ending in re.finditer("\r\n", result)}
    undo = []
    for start, end, old in changes:
        # No position names the middle of a CRLF, so the edit takes in the other half.
        before, after = "\r" * (start in inside), "\n" * (end in inside)
        first = _position(result, lines, start - len(before))
        undo.append((first, _position(result, lines, end), before + old + after))
    return undo
