"""Tell strings, code and prose apart line by line, in text that need not parse."""

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise

_LEXEME = re.compile(r"""\\.|#|\"\"\"|'''|"|'""")
_WORD = re.compile(r"""#.*|"[^"]*+"|(?<!\w\w)'[^']*+'|\w++|\S""")
_KEYWORDS = {*keyword.kwlist, *keyword.softkwlist}


def is_sentence(line: str) -> bool:
    """Python never sets a plain name straight after a value. A typo may, but only once."""
    words = [word for word in _WORD.findall(line[:500]) if word[0] != "#"]
    clashes = sum(
        (first[-1].isalnum() or first[-1] in ")]\"'")
        and second[0].isalnum()
        and _KEYWORDS.isdisjoint((first, second))
        for first, second in pairwise(words)
    )
    return clashes + (words[-1:] in (["."], ["!"], ["?"])) >= 2


def with_quoting(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it starts inside a string."""
    quote = ""
    for line in lines:
        yield line, bool(quote)
        quote = open_quote(line, quote)


def open_quote(line: str, quote: str) -> str:
    """The triple quote that is open after `line`, given the one that was open before it."""
    position = 0
    while found := _LEXEME.search(line, position):
        lexeme, position = found[0], found.end()
        if quote and lexeme.startswith(quote):
            quote, position = "", found.start() + len(quote)
        elif not quote and lexeme == "#":
            break
        elif not quote and lexeme[0] != "\\":
            quote = lexeme
    return quote if len(quote) == 3 else ""
