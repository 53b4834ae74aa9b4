import hashlib
import os
import re
from contextlib import suppress
from decimal import Decimal
from http import HTTPStatus
from pathlib import Path

ALLOW, ETAG, ACCEPT_RANGES = "Allow", "ETag", "Accept-Ranges"
LENGTH, RANGE = "Content-Length", "Content-Range"
ABSENT = {"PATH_INFO": "", "HTTP_IF_NONE_MATCH": "", "HTTP_RANGE": ""}


def _read(root: Path, path_info: str) -> bytes | None:
    with suppress(OSError, ValueError):
        name = bytes(map(ord, path_info)).decode()
        path = Path(os.path.realpath(f"{root}/{name}"))
        if path.is_relative_to(root.resolve()) and os.path.isfile(f"{root}/{name}"):
            return path.read_bytes()
    return None


def _number(digits: str) -> int:
    # Unlike int, Decimal reads any number of digits.
    return int(Decimal(digits))


def _selection(header: str, size: int) -> range | None:
    if suffix := re.fullmatch("bytes=-([0-9]+)", header):
        return range(max(size - _number(suffix[1]), 0), size)
    span = re.fullmatch("bytes=([0-9]+)-([0-9]*)", header)
    if not span or (span[2] and _number(span[2]) < _number(span[1])):
        return None
    return range(_number(span[1]), min((_number(span[2]) if span[2] else size) + 1, size))


def _respond(root: Path, environ: dict) -> tuple[int, dict[str, str], bytes]:
    if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
        return 405, {ALLOW: "GET, HEAD"}, b""
    content = _read(root, environ["PATH_INFO"])
    if content is None:
        return 404, {}, b""
    etag, size = f'"{hashlib.sha256(content).hexdigest()}"', len(content)
    known = {tag.strip().removeprefix("W/") for tag in environ["HTTP_IF_NONE_MATCH"].split(",")}
    if etag in known or environ["HTTP_IF_NONE_MATCH"].strip() == "*":
        return 304, {ETAG: etag}, b""
    headers = {ETAG: etag, ACCEPT_RANGES: "bytes", LENGTH: str(size)}
    part = _selection(environ["HTTP_RANGE"], size)
    if part is None or environ.get("HTTP_IF_RANGE", etag) != etag:
        return 200, headers, content
    if not part:
        return 416, {RANGE: f"bytes */{size}"}, b""
    headers |= {RANGE: f"bytes {part[0]}-{part[-1]}/{size}", LENGTH: str(len(part))}
    return 206, headers, content[part.start : part.stop]


def media_app(root: Path):
    def app(environ, start_response):
        status, headers, body = _respond(root, ABSENT | environ)
        start_response(f"{status} {HTTPStatus(status).phrase}", list(headers.items()))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return app
