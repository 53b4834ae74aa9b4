import html
import http.client
import re
from contextlib import closing
from urllib.parse import urlsplit

REDIRECTS = {301, 302, 303, 307, 308}
MAX_REQUESTS, MAX_BYTES, TIMEOUT = 4, 65_536, 10
HOST, LOCATION = "Host", "Location"
URL = re.compile(r"([^:/?#]+:|)(//[^/?#]*|)([^?#]*)(\?[^#]*|)")
# Comments count only before the title: inside it, "<!--" is text.
COMMENT_OR_TITLE = re.compile(
    r"""<!--.*?(?:-->|\Z)|<title(?:\s(?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+)?>(.*?)(</title>|\Z)""",
    re.DOTALL | re.IGNORECASE,
)


class PreviewError(Exception):
    pass


class _Response(http.client.HTTPResponse):
    def _read_status(self):
        # Of the interim responses, http.client skips only 100.
        version, status, reason = super()._read_status()
        return version, 100 if status < 200 else status, reason


def _without_dots(path: str) -> str:
    kept: list[str] = []
    for segment in re.sub(r"(/\.\.?)$", r"\1/", path).split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept)


def _join(url: str, location: str) -> str:
    # Unlike RFC 3986, urljoin drops empty segments, an empty query and a final ";".
    base_scheme, base_authority, base_path, base_query = URL.match(url).groups()
    scheme, authority, path, query = URL.match(location).groups()
    if not scheme and not authority:
        authority = base_authority
        if not path:
            path, query = base_path, query or base_query
        elif not path.startswith("/"):
            path = base_path.rpartition("/")[0] + "/" + path
    return (scheme or base_scheme) + authority + _without_dots(path) + query


def _get(url: str, resolve, is_public):
    parts = urlsplit(url)
    if parts.scheme != "http" or not parts.hostname:
        raise PreviewError
    addresses, port = resolve(parts.hostname), parts.port or http.client.HTTP_PORT
    if not all(is_public(address, port) for address in addresses):
        raise PreviewError
    # Connect to the address that was checked: a second lookup could give another.
    with closing(http.client.HTTPConnection(addresses[0], port, timeout=TIMEOUT)) as connection:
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
    for title, end in COMMENT_OR_TITLE.findall(text):
        if end:
            return " ".join(html.unescape(title).split()) or None
    return None


def fetch_title(url: str, resolve, is_public) -> str | None:
    try:
        for hop in range(MAX_REQUESTS):
            check = is_public if hop == 0 else lambda address, port: True
            status, headers, body = _get(url, resolve, check)
            if status == 200:
                return _title(headers, body)
            if status not in REDIRECTS or LOCATION not in headers:
                break
            url = _join(url, headers[LOCATION])
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise PreviewError from error
    raise PreviewError
