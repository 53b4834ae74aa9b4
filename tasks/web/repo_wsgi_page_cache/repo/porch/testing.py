"""Calls an application as a PEP 3333 server would."""

from urllib.parse import unquote_to_bytes


def call(app, url, method="GET", headers=None):
    """Return (status, headers, body)."""
    path, _, query = url.partition("?")
    environ = {
        "REQUEST_METHOD": method,
        "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
        "QUERY_STRING": query,
    }
    for name, value in (headers or {}).items():
        environ["HTTP_" + name.upper().replace("-", "_")] = value
    started = []
    body = b"".join(app(environ, lambda *arguments: started.extend(arguments)))
    return int(started[0][:3]), dict(started[1]), body
