"""Read the JSON documents in a response's body as they arrive, in bounded memory.

The SDKs' own readers have no limit on size, and take a server that ignores `stream` for one that
said nothing.
"""

import itertools
import json
import time
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_codebench.decoding import decode_leniently

# One event, or a response that is not streamed. It may hold reasoning and log probabilities too.
MAX_DOCUMENT_MB = 16
# A stream spends some 300 bytes on each token.
MAX_STREAM_MB = 256
# How many times `timeout` a response may go on with nothing but signs of life.
_KEEP_ALIVE_TIMEOUTS = 6
_ERROR_BYTES = 1 << 16
_QUOTED_CHARACTERS = 2000
_STREAM_STARTS = (b"data:", b"event:", b"id:", b"retry:", b":")
# Stands for the event `[DONE]`, with which OpenAI ends a stream.
DONE = {"type": "done"}


class BadResponse(Exception):
    """The body holds no usable reply. The message is printed after the endpoint's name."""


class BrokenOff(BadResponse):
    """The provider stopped before the reply was whole, and may do better if asked again."""


class NotInFormat(BrokenOff):
    """The body is something else, such as a proxy's error page."""

    def __init__(self, text: str) -> None:
        quoted = text[:_QUOTED_CHARACTERS].strip() or "nothing"
        super().__init__(f"did not answer in its API's format: {quoted}")


class TooLarge(BadResponse):
    def __init__(self, megabytes: int) -> None:
        super().__init__(f"sent a reply over the limit of {megabytes} MB; set `max_tokens`")


class Silent(BadResponse):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"timed out: it wrote nothing for {seconds:g} s; see `timeout`")


class Body:
    """Iterates over the events of a server-sent stream, or gives the one document of plain JSON."""

    def __init__(self, chunks: Iterable[bytes], timeout: float) -> None:
        self.is_stream = False
        self._chunks = chunks
        self._patience = _KEEP_ALIVE_TIMEOUTS * timeout
        self._last_progress = time.monotonic()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        lines = self._lines()
        first = next((line for line in lines if line.strip()), b"")
        self.is_stream = first.startswith(_STREAM_STARTS)
        lines = itertools.chain([first], lines)
        if self.is_stream:
            yield from self._events(lines)
        else:
            yield _document(lines)

    def _events(self, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
        for payload in _payloads(lines):
            event = DONE if payload.strip() == b"[DONE]" else _parse(payload)
            if event.get("type") != "ping":
                self._last_progress = time.monotonic()
                yield event

    def _lines(self) -> Iterator[bytes]:
        """The body's lines. Raises if it is too large, or goes on too long with no event."""
        received = 0
        pending = bytearray()
        for chunk in self._chunks:
            received += len(chunk)
            if received > MAX_STREAM_MB << 20:
                raise TooLarge(MAX_STREAM_MB)
            *ended, rest = chunk.split(b"\n")
            for part in ended:
                _append(pending, part)
                yield bytes(pending) + b"\n"
                pending.clear()
            _append(pending, rest)
            if time.monotonic() - self._last_progress > self._patience:
                raise Silent(self._patience)
        yield bytes(pending)


def head(chunks: Iterable[bytes]) -> str:
    """The start of a body, which is enough of an error."""
    kept = b""
    for chunk in chunks:
        kept += chunk
        if len(kept) >= _ERROR_BYTES:
            break
    return decode_leniently(kept[:_ERROR_BYTES])


def _document(lines: Iterable[bytes]) -> dict[str, Any]:
    whole = bytearray()
    for line in lines:
        _append(whole, line)
    return _parse(whole)


def _payloads(lines: Iterable[bytes]) -> Iterator[bytearray]:
    """The data of each event. Its name is not needed, as both APIs repeat it in the data."""
    payload = bytearray()
    # An empty line ends an event, and the last event may lack it.
    for line in itertools.chain(lines, [b""]):
        if line.startswith(b"data:"):
            _append(payload, line.removeprefix(b"data:"))
        elif not line.strip():
            if payload.strip():
                yield payload
            payload = bytearray()


def _append(buffer: bytearray, more: bytes) -> None:
    if len(buffer) + len(more) > MAX_DOCUMENT_MB << 20:
        raise TooLarge(MAX_DOCUMENT_MB)
    buffer += more


def _parse(payload: bytearray) -> dict[str, Any]:
    text = decode_leniently(bytes(payload))
    try:
        # Unlike msgspec, `json` takes a lone surrogate, such as half of an emoji.
        document = json.loads(text)
    except (ValueError, RecursionError):
        document = None
    # Gemini puts an error in a list.
    if isinstance(document, list) and len(document) == 1:
        document = document[0]
    if not isinstance(document, dict):
        raise NotInFormat(text)
    return document
