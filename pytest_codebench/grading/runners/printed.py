"""What is kept of a check's printed output, whichever runner ran it."""

from collections.abc import Iterable

from pytest_codebench.text import without_addresses

_PRINTED_CHARS = 4000
# Enough for so many characters, with the sandbox's paths still in them.
PRINTED_BYTES = 1 << 15
_CUT = "[...]\n"


def as_text(printed: bytes, sandbox_root: str, folders: Iterable[str]) -> str | None:
    """Its end, without what differs between runs. Paths below `folders` become relative."""
    if not printed:
        return None
    text = printed.decode(errors="replace")
    for folder in folders:
        text = text.replace(f"{folder}/", "")
    return end_of(text.replace(sandbox_root, "<scratch>"))


def end_of(text: str) -> str | None:
    """The last lines of a long text, below a mark that says so. None if the text is empty."""
    text = without_addresses(text)
    if len(text) <= _PRINTED_CHARS:
        return text or None
    end = text[len(_CUT) - _PRINTED_CHARS :]
    _, _, whole_lines = end.partition("\n")
    return _CUT + (whole_lines or end)
