import html
import http.client
import re
from contextlib import closing
from urllib.parse import urljoin, urlsplit

REDIRECTS = {301, 302, 303, 307, 308}
MAX_REQUESTS, MAX_BYTES, TIMEOUT = 4, 65_536, 10
HOST, LOCATION = "Host", "Location"
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
TITLE = re.compile(r"<title(?:\s[^<>]*)?>(.*?)(</title>|\Z)", re.DOTALL | re.IGNORECASE)


class PreviewError(Exception):
    pass


def _get(url: str, resolve, is_public):
    parts = urlsplit(url)
    if parts.scheme != "http" or not parts.hostname:
        raise PreviewError
    addresses, port = resolve(parts.hostname), parts.port or http.client.HTTP_PORT
    if not all(is_public(address, port) for address in addresses):
        raise PreviewError
    with closing(http.client.HTTPConnection(addresses[0], port, timeout=TIMEOUT)) as connection:
        target = (parts.path or "/") + (parts.query and "?" + parts.query)
        connection.request("GET", target, headers={HOST: parts.netloc.split("@")[-1]})
        with connection.getresponse() as response:
            return response.status, response.headers, response.read(MAX_BYTES)


def _title(headers, body: bytes) -> str | None:
    if headers.get_content_type() != "text/html":
        return None
    try:
        text = body.decode(headers.get_content_charset(), errors="replace")
    except TypeError:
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
            url = urljoin(url, headers[LOCATION])
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise PreviewError from error
    raise PreviewError
