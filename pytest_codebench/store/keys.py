"""The keys of the store's entries: SHA-256 of the deterministic JSON of all that they depend on.

Users have paid for the replies that are stored under these keys, so the encoding cannot change.
"""

import hashlib
from collections.abc import Iterator, Mapping

import msgspec


def content_key(*parts: object) -> str:
    return hashlib.sha256(_encode(parts)).hexdigest()


def streamed_key(*parts: object) -> str:
    """The `content_key` of parts among which there may be a code base, which is never held whole.

    A mapping that is not a dict, as a part or within tuples, is hashed one value at a time. The key
    is the one that a dict with the same items would give.
    """
    digest = hashlib.sha256()
    for piece in _encode_in_pieces(parts):
        digest.update(piece)
    return digest.hexdigest()


def _encode(value: object) -> bytes:
    return msgspec.json.encode(value, order="deterministic")


def _encode_in_pieces(value: object) -> Iterator[bytes]:
    """Pieces that add up to `_encode(value)`, which has no white space and sorts each dict."""
    if isinstance(value, tuple):
        yield b"["
        for index, item in enumerate(value):
            if index > 0:
                yield b","
            yield from _encode_in_pieces(item)
        yield b"]"
    elif isinstance(value, Mapping) and not isinstance(value, dict):
        yield b"{"
        for index, name in enumerate(sorted(value)):
            if index > 0:
                yield b","
            yield _encode(name) + b":"
            yield _encode(value[name])
        yield b"}"
    else:
        yield _encode(value)
