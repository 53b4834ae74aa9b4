"""Make text from models and users safe to store and to print."""

import re

# Control characters other than tab and newline, and the marks that reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def storable(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], storable(text))


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end of a long text."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [... {len(text) - 2 * half} characters ...] {text[-half:]}"
