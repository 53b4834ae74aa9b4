"""Encodings and checksums of a string's UTF-8."""

import base64
import re
import zlib

from ..errors import Fault
from ..natives import STR, native
from .text import bounded

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"}


def encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeError:
        raise Fault("value error") from None


@native("to_hex", STR, returns=str)
def to_hex(text: str) -> str:
    return bounded(encoded(text).hex())


@native("from_hex", STR, returns=str)
def from_hex(digits: str) -> str:
    try:
        return bytes.fromhex(digits).decode()
    except ValueError:
        raise Fault("value error") from None


@native("to_base64", STR, returns=str)
def to_base64(text: str) -> str:
    return bounded(base64.b64encode(encoded(text)).decode())


@native("from_base64", STR, returns=str)
def from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        raise Fault("value error") from None


@native("to_percent", STR, returns=str)
def to_percent(text: str) -> str:
    """The text as it may stand in any part of a URL."""
    escaped = re.sub(rb"[^A-Za-z0-9._~-]", lambda match: b"%%%02X" % match[0][0], encoded(text))
    return bounded(escaped.decode())


@native("from_percent", STR, returns=str)
def from_percent(text: str) -> str:
    if re.search(r"%(?![0-9A-Fa-f]{2})", text):
        raise Fault("value error")
    plain = re.sub(rb"%(..)", lambda match: bytes([int(match[1], 16)]), encoded(text))
    return from_hex(plain.hex())


@native("escape_html", STR, returns=str)
def escape_html(text: str) -> str:
    return bounded("".join(ENTITIES.get(character, character) for character in text))


@native("checksum", STR, returns=int)
def checksum(text: str) -> int:
    """The CRC-32, which finds accidents and is no defence against forgery."""
    return zlib.crc32(encoded(text))
