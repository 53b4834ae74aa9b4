import html
import http.client
import re
import socket
import string
import threading
from contextlib import closing, suppress
from urllib.parse import quote, urljoin, urlsplit

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_BODY = 65536
_TIMEOUT = 10
_DEADLINE = 20

_START = re.compile(r"<!--|<title(?=[\s/>])", re.I | re.A)
_IN_TAG = re.compile(r""">|=\s*(?:"[^"]*"?|'[^']*'?)""")
_END = re.compile(r"</title\s*>", re.I | re.A)


class PreviewError(Exception):
    pass


def _hang_up(sock):
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def _get(url, resolve, is_public):
    """Return (status, headers, body). Only the body of an HTML page is read."""
    if re.search(r"[\x00-\x20\x7f]", url):
        raise PreviewError("bad URL")
    parts = urlsplit(url)
    if parts.scheme != "http" or not parts.hostname or "[" in parts.netloc or parts.port == 0:
        raise PreviewError("bad or unsupported URL")
    host = parts.hostname.encode("idna").decode("ascii").lower()
    port = parts.port or 80
    target = (parts.path or "/") + ("?" + parts.query if parts.query else "")

    addresses = list(resolve(host))
    if not addresses or not all(is_public(address, port) for address in addresses):
        raise PreviewError("not a public address")

    with socket.socket(socket.AF_INET, socket.SOCK_STREAM) as sock:
        sock.settimeout(_TIMEOUT)
        sock.connect((addresses[0], port))
        connection = http.client.HTTPConnection(addresses[0], port)
        connection.sock = sock
        expired = threading.Event()

        def expire():
            expired.set()
            _hang_up(sock)

        timer = threading.Timer(_DEADLINE, expire)
        timer.daemon = True
        timer.start()
        try:
            connection.request(
                "GET",
                quote(target, safe=string.punctuation),
                headers={
                    "Host": host if parts.port is None else f"{host}:{port}",
                    "Connection": "close",
                },
            )
            with closing(connection.getresponse()) as response:
                body = None
                if response.status == 200 and response.headers.get_content_type() == "text/html":
                    body = _read(response)
                if expired.is_set():
                    raise PreviewError("timed out")
                return response.status, response.headers, body
        finally:
            timer.cancel()
            connection.close()


def _read(response):
    body = bytearray()
    while len(body) < _MAX_BODY:
        piece = response.read1(_MAX_BODY - len(body))
        if not piece:
            break
        body += piece
    return bytes(body[:_MAX_BODY])


def _decode(body, headers):
    try:
        return body.decode(headers.get_content_charset() or "utf-8", "replace")
    except (LookupError, ValueError):
        return body.decode("utf-8", "replace")


def _title(text):
    position = 0
    while True:
        start = _START.search(text, position)
        if not start:
            return None
        if start[0] != "<!--":
            break
        position = text.find("-->", start.start() + 2)
        if position < 0:
            return None
    opened = next((m for m in _IN_TAG.finditer(text, start.end()) if m[0] == ">"), None)
    end = opened and _END.search(text, opened.end())
    if not end:
        return None
    # Shorten numeric references that int() would refuse.
    raw = re.sub(
        r"&#([0-9]{9,})",
        lambda m: "&#" + (m[1].lstrip("0")[:8] or "0"),
        text[opened.end() : end.start()],
    )
    return " ".join(html.unescape(raw).split()) or None


def fetch_title(url, resolve, is_public):
    try:
        for _ in range(4):
            status, headers, body = _get(url, resolve, is_public)
            if status == 200:
                return None if body is None else _title(_decode(body, headers))
            if status not in _REDIRECTS:
                raise PreviewError(f"status {status}")
            location = headers.get("Location", "").strip(" \t")
            if not location:
                raise PreviewError("redirect without Location")
            url = urljoin(url, quote(location, safe=string.punctuation, encoding="latin-1"))
    except (OSError, ValueError, OverflowError, http.client.HTTPException) as error:
        raise PreviewError("the link could not be fetched") from error
    raise PreviewError("too many redirects")
