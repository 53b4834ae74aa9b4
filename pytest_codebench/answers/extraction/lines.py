"""Tell strings, code and prose apart line by line, in text that need not parse."""

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise

_LEXEME = re.compile(r"""\\.|#|\"\"\"|'''|"|'""")
_WORD = re.compile(r"""#.*|"[^"]*+"|(?<!\w\w)'[^']*+'|\w++|\S""")
_KEYWORDS = {*keyword.kwlist, *keyword.softkwlist}
# The start of a line is enough to tell prose from code, however long the line is.
_SAMPLE_CHARS = 500

# What Python allows just before the quotes that open a string.
_BEFORE_STRING = re.compile(
    r"(?:^|[^\w\s`.]|\b(?:return|yield|in|if|else|and|or|assert))\s*[rbfu]{0,2}$", re.IGNORECASE
)
_BEFORE_STRING_CHARS = 40
_QUOTES_AS_FENCE = re.compile(r"""\s*(?:'''|\"\"\")(?:python3?|py)\s*""", re.IGNORECASE)
_ENDS_SIGNATURE = re.compile(r"\s*(?:(?:async +)?def |class |\)).*:\s*")


def is_sentence(line: str) -> bool:
    """Whether a line reads as prose.

    Python never sets a plain name straight after a value. A typo may do so once, and a sentence
    does so again and again.
    """
    outside_strings = re.split(r"'''|\"\"\"", line[:_SAMPLE_CHARS], maxsplit=1)[0]
    words = [word for word in _WORD.findall(outside_strings) if word[0] != "#"]
    signs_of_prose = 0
    for first, second in pairwise(words):
        ends_value = first[-1].isalnum() or first[-1] in ")]\"'"
        if ends_value and second[0].isalnum() and _KEYWORDS.isdisjoint((first, second)):
            signs_of_prose += 1
    if words and words[-1] in (".", "!", "?"):
        signs_of_prose += 1
    return signs_of_prose >= 2


def with_quoting(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it starts inside a string."""
    end = -1
    for number, line in enumerate(lines):
        if number > end:
            end = string_end(lines, number)
            yield line, False
        else:
            yield line, True


def string_end(lines: list[str], number: int) -> int:
    """The index of the line that ends the triple-quoted string which opens on line `number`.

    It is `number` itself if no string goes on past that line. Quotes in a sentence open no string,
    and nor do quotes that are never closed: neither may hide the rest of a reply.
    """
    column = 0
    while opening := _opening(lines[number], column):
        closing = _closing(lines, number + 1, opening)
        if closing is None:
            break
        number, column = closing
    return number


def _opening(line: str, column: int) -> str | None:
    """The triple quote, at or after `column`, that is still open at the end of the line."""
    if ('"""' not in line and "'''" not in line) or _QUOTES_AS_FENCE.fullmatch(line):
        return None
    position = column
    while found := _LEXEME.search(line, position):
        lexeme, position = found[0], found.end()
        if lexeme == "#":
            return None
        if lexeme[0] == "\\":
            continue
        end = _quote_end(line, position, lexeme)
        if end is None:
            before = line[column : found.start()]
            is_code = _BEFORE_STRING.search(before[-_BEFORE_STRING_CHARS:]) and not is_sentence(
                before
            )
            return lexeme if len(lexeme) == 3 and is_code else None
        position = end
    return None


def _closing(lines: list[str], start: int, quote: str) -> tuple[int, int] | None:
    """The line and column after the quote that closes a string; None if the string is not closed.

    The next such quote may open another string. That is so if it stands just below a signature,
    as a docstring's does, or if a word follows it at once.
    """
    for number in range(start, len(lines)):
        line = lines[number]
        end = _quote_end(line, 0, quote) if quote in line else None
        if end is None:
            continue
        starts_indented_line = line[:1].isspace() and line.lstrip().startswith(quote)
        if starts_indented_line and _ENDS_SIGNATURE.fullmatch(lines[number - 1][:_SAMPLE_CHARS]):
            return None
        if line[end : end + 1].isalnum():
            return None
        return number, end
    return None


def _quote_end(line: str, position: int, quote: str) -> int | None:
    """The column after the next unescaped `quote` in the line; None if there is none."""
    while found := _LEXEME.search(line, position):
        if found[0].startswith(quote):
            return found.start() + len(quote)
        position = found.end()
    return None


def indentation(text: str) -> str:
    """The white space before the first line of code."""
    found = re.search(r"^([ \t]*+)[^\s#]", text, re.MULTILINE)
    return found[1] if found else ""


def reindent(code: str, margin: str, old: str | None = None) -> str:
    """Move code to `margin` from `old`, by default that of its first line. Strings stay as is."""
    old = indentation(code) if old is None else old
    if old == margin:
        return code
    lines = []
    for line, is_in_string in with_quoting(code.split("\n")):
        if line and not is_in_string and line.startswith(old):
            line = margin + line.removeprefix(old)
        lines.append(line)
    return "\n".join(lines)
