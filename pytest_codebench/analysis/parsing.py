"""One parse of a program, which the static checks share."""

import ast
import warnings
from functools import lru_cache

from pytest_codebench import syntax
from pytest_codebench.decoding import decode, decode_python, plain_line_ends
from pytest_codebench.errors import CodebenchError

MAX_CHARACTERS = 1_000_000


class Unreadable(Exception):
    """The program is too long, too deep or not Python."""


def read(code: str) -> tuple[str, ast.Module]:
    """The program as Python reads it from a UTF-8 file, and its tree.

    A `coding` comment can turn what looks like a comment into code: under `unicode_escape`, the
    two characters `\\n` end a line. Such a program does one thing when it is loaded from a file and
    another from its text, so it is refused as `Unreadable`.
    """
    if len(code) > MAX_CHARACTERS:
        raise Unreadable(f"longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        return _read(code)
    except CodebenchError:
        raise Unreadable("its coding comment names an encoding that cannot read it") from None
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
        raise Unreadable(f"{type(error).__name__}: {error}") from None


@lru_cache(maxsize=1)
def _read(code: str) -> tuple[str, ast.Module]:
    """The latest result is kept, since the checks of one program come one after another."""
    content = code.encode()
    text = plain_line_ends(decode(content, "the program"))
    if _ascii_part(decode_python(content, "the program")) != _ascii_part(text):
        raise ValueError("its coding comment changes what the program says")
    with warnings.catch_warnings(action="ignore"):
        return text, syntax.parse(text)


def _ascii_part(text: str) -> bytes:
    return text.encode("ascii", errors="ignore")
