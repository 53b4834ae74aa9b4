import re

import pytest
from solution import FormGuard


def call(app, method="GET", path="/", **environ):
    seen = []
    result = app(
        {"REQUEST_METHOD": method, "PATH_INFO": path, **environ},
        lambda status, headers, exc_info=None: seen.append((status, headers)),
    )
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = seen[-1]
    return int(status[:3]), {name.lower(): value for name, value in headers}, body


FORM = "application/x-www-form-urlencoded"


def issued(cookie="sid=ann", secret=b"k" * 32):
    tokens = []

    def page(environ, start_response):
        tokens.append(environ["form.token"])
        start_response("200 OK", [])
        return []

    call(FormGuard(page, secret), **({"HTTP_COOKIE": cookie} if cookie else {}))
    return tokens[0]


class Stream:
    def __init__(self, data):
        self.rest = data

    def read(self, size=-1):
        size = len(self.rest) if size is None or size < 0 else size
        chunk, self.rest = self.rest[:size], self.rest[size:]
        return chunk


def submit(body=b"", method="POST", stream=None, **extra):
    def echo(environ, start_response):
        start_response("201 Created", [("X-App", str(bool(environ["form.token"])))])
        return [environ["wsgi.input"].read(len(body))]

    environ = {
        "HTTP_COOKIE": "sid=ann",
        "CONTENT_TYPE": FORM,
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": stream or Stream(body),
    } | extra
    return call(
        FormGuard(echo, b"k" * 32), method, **{k: v for k, v in environ.items() if v is not None}
    )


@pytest.mark.parametrize("method", ["GET", "HEAD", "OPTIONS"])
def test_safe_methods(method):
    assert submit(b"x", method, HTTP_COOKIE=None) == (201, {"x-app": "False"}, b"x")


@pytest.mark.parametrize("method", ["POST", "DELETE", "TRACE"])
def test_other_methods(method):
    assert submit(method=method)[::2] == (403, b"")
    assert submit(method=method, HTTP_X_FORM_TOKEN=issued()) == (201, {"x-app": "True"}, b"")


@pytest.mark.parametrize(
    "cookie", [None, "sid=", "xsid=ann", "SID=ann", "sid=; sid=ann", "a=sid=ann"]
)
def test_no_session(cookie):
    assert issued(cookie) is None
    assert submit(HTTP_COOKIE=cookie, HTTP_X_FORM_TOKEN=issued())[0] == 403


def test_odd_cookies():
    token = issued('prefs={"a": [1, 2]}; flag;sid=é=; sid=other')
    assert re.fullmatch(r"[A-Za-z0-9_.-]+", token)
    assert submit(HTTP_COOKIE="sid=é=", HTTP_X_FORM_TOKEN=token)[0] == 201


def test_form_body_survives():
    body = b"a=\xff%ff&&%5Ftoken=" + issued().encode() + b"&_token=x"
    stream = Stream(body + b"NEXT")
    assert submit(body, stream=stream, CONTENT_TYPE=FORM.upper() + " ; charset=utf-8")[::2] == (
        201,
        body,
    )
    assert stream.rest == b"NEXT"


@pytest.mark.parametrize(
    "extra",
    [
        {"HTTP_X_FORM_TOKEN": ""},
        {"HTTP_X_FORM_TOKEN": "é"},
        {"CONTENT_TYPE": None},
        {"CONTENT_TYPE": FORM + "x"},
        *({"CONTENT_LENGTH": n} for n in [None, "", "-1", "²", "+999"]),
    ],
)
def test_refused_without_reading(extra):
    body = b"_token=" + issued().encode()
    stream = Stream(body)
    assert submit(body, stream=stream, **extra)[::2] == (403, b"")
    assert stream.rest == body


@pytest.mark.parametrize("first", [b"", b"%C3%A9", b"\xff"])
def test_only_the_first_field_counts(first):
    assert submit(b"_token=" + first + b"&_token=" + issued().encode())[0] == 403
