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


def test_with_token():
    assert submit(HTTP_X_FORM_TOKEN=issued())[0] == 201


def test_without_token():
    assert submit(b"a=1")[0] == 403
