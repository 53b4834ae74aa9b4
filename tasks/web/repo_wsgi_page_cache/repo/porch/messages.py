"""Requests and responses. Header names are kept in lower case."""

from http import HTTPStatus
from urllib.parse import parse_qsl, unquote


class Request:
    def __init__(self, environ):
        self.environ = environ
        self.method = environ["REQUEST_METHOD"]
        self.path = unquote(environ.get("PATH_INFO", "")) or "/"
        self.query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
        # For middleware to leave notes in, such as the user.
        self.state = {}
        # The application that is handling the request.
        self.app = None

    def header(self, name):
        return self.environ.get("HTTP_" + name.upper().replace("-", "_"))

    def url_for(self, name, /, **values):
        return self.app.url_for(name, **values)


class Response:
    def __init__(self, body=b"", status=200, headers=None):
        self.status = status
        self.headers = {name.lower(): value for name, value in (headers or {}).items()}
        if isinstance(body, str):
            body = body.encode()
            self.headers.setdefault("content-type", "text/plain; charset=utf-8")
        self.body = body


class HTTPError(Exception):
    """Raised by a handler or a middleware to answer with an error."""

    def __init__(self, status, headers=None):
        super().__init__(status, headers)
        self.status = status
        self.headers = headers

    def response(self):
        return Response(HTTPStatus(self.status).phrase, self.status, self.headers)
