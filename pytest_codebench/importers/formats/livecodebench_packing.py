"""Unpack LiveCodeBench's private tests, which are base64 of zlib of a pickled JSON string.

Loading a pickle runs whatever it names. So this one is never loaded: its opcodes are only listed,
and the string is taken from among them.
"""

import base64
import pickletools
import zlib
from itertools import islice

from pytest_codebench.suite.cases import MAX_CASE_FILE_MB

MAX_UNPACKED_MB = MAX_CASE_FILE_MB

# zlib packs at best a thousand to one, so a piece of this size unpacks to 16 MB at most.
_PIECE_BYTES = 16 << 10
_STRINGS = {"UNICODE", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"}
# What the pickle of one string has beside the string.
_FRAMING = {"PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "STOP"}
_MOST_OPCODES = 8


def unpack(packed: str) -> str:
    """The JSON text. Raises `ValueError`, with a message that completes "the column ..."."""
    return _string_in(_decompressed(packed))


def _decompressed(packed: str) -> bytes:
    try:
        compressed = base64.b64decode(packed)
    except ValueError as error:
        raise ValueError(f"is neither JSON nor base64: {error}") from None
    try:
        return zlib.decompress(compressed, bufsize=_unpacked_size(compressed) + 1)
    except zlib.error as error:
        raise ValueError(f"is neither JSON nor whole zlib data: {error}") from None


def _unpacked_size(compressed: bytes) -> int:
    """Count what the data unpacks to, keeping none of it, so that a bomb takes no memory."""
    decompressor = zlib.decompressobj()
    size = 0
    for start in range(0, len(compressed), _PIECE_BYTES):
        size += len(decompressor.decompress(compressed[start : start + _PIECE_BYTES]))
        if size > MAX_UNPACKED_MB << 20:
            raise ValueError(f"unpacks to over the limit of {MAX_UNPACKED_MB} MB")
        if decompressor.eof:
            break
    return size


def _string_in(pickled: bytes) -> str:
    try:
        opcodes = list(islice(pickletools.genops(pickled), _MOST_OPCODES))
    except ValueError:
        raise ValueError("holds no valid pickle") from None

    content = [(opcode.name, value) for opcode, value, _ in opcodes if opcode.name not in _FRAMING]
    is_whole = opcodes[-1][0].name == "STOP"
    match content:
        case [(name, str(text))] if name in _STRINGS and is_whole:
            return text
    raise ValueError("holds a pickle of something other than one string, which is not safe to load")
