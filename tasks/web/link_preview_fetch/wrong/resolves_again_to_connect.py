import html
import http.client
import re
from contextlib import closing
from urllib.parse import urljoin, urlsplit

REDIRECTS = {301, 302, 303, 307, 308}
MAX_REQUESTS, MAX_BYTES, TIMEOUT = 4, 65_536, 10
HOST, LOCATION = "Host", "Location"
URL = re.compile(r"((?:[^:/?#]+:)?//[^/?#]*|)([^?#]*)(.*)", re.DOTALL)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
TITLE = re.compile(r"<title(?:\s[^<>]*)?>(.*?)(</title>|\Z)", re.DOTALL | re.IGNORECASE)


class PreviewError(Exception):
    pass


class _Response(http.client.HTTPResponse):
    def _read_status(self):
        # Of the interim responses, http.client skips only 100.
        version, status, reason = super()._read_status()
        return version, 100 if status < 200 else status, reason


def _join(url: str, location: str) -> str:
    # urljoin drops empty segments, so each gets a stand-in that no request can hold.
    def padded(text: str) -> str:
        authority, path, rest = URL.fullmatch(text).groups()
        return authority + re.sub("/(?=/)", "/\0", path) + rest

    return urljoin(padded(url), padded(location)).replace("\0", "")


def _get(url: str, resolve, is_public):
    parts = urlsplit(url)
    if parts.scheme != "http" or not parts.hostname:
        raise PreviewError
    addresses, port = resolve(parts.hostname), parts.port or http.client.HTTP_PORT
    if not all(is_public(address, port) for address in addresses):
        raise PreviewError
    with closing(http.client.HTTPConnection(resolve(parts.hostname)[0], port, timeout=TIMEOUT)) as connection:
        connection.response_class = _Response
        target = (parts.path or "/") + (parts.query and "?" + parts.query)
        connection.request("GET", target, headers={HOST: parts.netloc.split("@")[-1]})
        with connection.getresponse() as response:
            return response.status, response.headers, response.read(MAX_BYTES)


def _title(headers, body: bytes) -> str | None:
    if headers.get_content_type() != "text/html":
        return None
    try:
        text = body.decode(headers.get_content_charset(), errors="replace")
    except (LookupError, TypeError):
        text = body.decode(errors="replace")
    found = TITLE.search(COMMENT.sub("", text))
    if not found or not found[2]:
        return None
    return " ".join(html.unescape(found[1]).split()) or None


def fetch_title(url: str, resolve, is_public) -> str | None:
    try:
        for _ in range(MAX_REQUESTS):
            status, headers, body = _get(url, resolve, is_public)
            if status == 200:
                return _title(headers, body)
            if status not in REDIRECTS or LOCATION not in headers:
                break
            url = _join(url, headers[LOCATION])
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise PreviewError from error
    raise PreviewError
