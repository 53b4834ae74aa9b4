"""Turn the bytes of users' files into text. No other module decides on an encoding."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import decode_source
from pathlib import Path
from typing import TextIO

from pytest_codebench.errors import CodebenchError

# UTF-8, with or without the byte order mark that Windows editors write.
_ENCODING = "utf-8-sig"
BYTE_ORDER_MARK = "\ufeff"
_MEGABYTE = 1 << 20


def decode(content: bytes, name: str | Path) -> str:
    """The text of a file, with its line ends as they are. `name` is for the error."""
    with _errors_naming(name):
        return content.decode(_ENCODING)


def decode_leniently(content: bytes) -> str:
    """The text of a file that is never refused, such as one that a candidate wrote."""
    return content.decode(_ENCODING, errors="replace")


def without_mark(text: str) -> str:
    """Text that reached us already decoded, less the byte order mark of the file it came from."""
    return text.removeprefix(BYTE_ORDER_MARK)


def read_utf8(path: Path) -> bytes:
    """A file's bytes for a parser that decodes UTF-8 itself, and so needs no copy as text."""
    with _errors_naming(path):
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def decode_python(content: bytes, name: str | Path) -> str:
    """The text of a `.py` file as Python reads it, which honours a `coding` comment."""
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError):
        raise _not_utf8(name) from None


def plain_line_ends(text: str) -> str:
    """The text with line feeds for its line ends, as a file opened for text has."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, *, max_mb: int | None = None) -> str:
    """The text of a file, with line feeds for its line ends. `max_mb` counts its characters."""
    with open_text(path) as file:
        if max_mb is None:
            return file.read()
        # A megabyte at a time, since a small `.gz` file can unpack to any size.
        pieces = []
        while piece := file.read(_MEGABYTE):
            pieces.append(piece)
            if len(pieces) > max_mb:
                raise CodebenchError(f"{path}: over the limit of {max_mb} MB")
        return "".join(pieces)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a file to read it piece by piece. A `.gz` file is unpacked on the way."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with _errors_naming(path), opener(path, "rt", encoding=_ENCODING) as file:
        yield file


@contextmanager
def _errors_naming(name: str | Path) -> Iterator[None]:
    """Turn a failure to read, unpack or decode into one line that names the file."""
    try:
        yield
    except UnicodeError:
        raise _not_utf8(name) from None
    except (OSError, EOFError, zlib.error) as error:
        why = getattr(error, "strerror", None) or error
        raise CodebenchError(f"{name}: {why}") from None


def _not_utf8(name: str | Path) -> CodebenchError:
    return CodebenchError(f"{name}: not UTF-8; save it as UTF-8")
