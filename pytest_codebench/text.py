"""Search text from models and users, and make it safe to store and to print."""

import re

# Control characters other than tab and newline, and the marks that reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|(?<= id=')[0-9]{9,}")
# How much of one value a failure's message shows.
VALUE_CHARS = 2000


def storable(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 cannot hold."""
    if text.isascii():
        return text
    return text.encode(errors="backslashreplace").decode()


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey, such as the escape character as `\\x1b`."""
    return _ACTIVE.sub(_escaped, storable(text))


def _escaped(character: re.Match[str]) -> str:
    return character[0].encode("unicode_escape").decode()


def without_addresses(text: str) -> str:
    """Without the addresses of objects and the ids of mocks, which differ from run to run."""
    return _ADDRESS.sub("...", text)


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end of a text over `limit` characters, and say how much is gone."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [... {len(text) - 2 * half} characters ...] {text[-half:]}"


def source_lines(code: str) -> list[str]:
    """A program's lines as Python numbers them. `str.splitlines` also splits at a form feed."""
    return re.split(r"\r\n|\r|\n", code)


def mentions(text: str, name: str) -> bool:
    """Whether the text holds the name as a whole word."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
