from hypothesis import given, settings
from hypothesis import strategies as st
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


@settings(max_examples=40)
@given(
    sid=st.text("ab1-=%", min_size=1, max_size=6), noise=st.binary(max_size=12), good=st.booleans()
)
def test_round_trip(sid, noise, good):
    body = b"_token=" + (issued(f"sid={sid}").encode() if good else b"bad") + b"&" + noise
    assert submit(body, HTTP_COOKIE=f"sid={sid}")[::2] == ((201, body) if good else (403, b""))
