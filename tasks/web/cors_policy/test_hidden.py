import pytest
from solution import cors

OURS = "https://app.test"
ORIGINS = [OURS, "https://*.shop.test"]
GRANT = [("access-control-allow-credentials", "true"), ("access-control-allow-origin", OURS)]


def serving(headers=()):
    shared = list(headers)

    def app(environ, start_response):
        start_response("200 OK", shared)
        return [environ["REQUEST_METHOD"].encode()]

    return app


def call(app, method="GET", **request):
    seen = []
    environ = {"REQUEST_METHOD": method} | {f"HTTP_{k.upper()}": v for k, v in request.items()}
    body = b"".join(
        app(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    )
    status, headers = seen[-1]
    return (
        status,
        sorted(
            ((k.lower(), v) for k, v in headers if k.lower() != "content-length"),
            key=lambda pair: pair[0],
        ),
        body,
    )


@pytest.mark.parametrize(
    ("origin", "granted"),
    [
        (OURS, True),
        ("https://a.shop.test", True),
        ("https://a-1.b.shop.test", True),
        ("https://shop.test", False),
        ("https://other.test", False),
    ],
)
def test_origins(origin, granted):
    app = cors(serving(), iter(ORIGINS))
    for _ in range(2):
        assert dict(call(app, origin=origin)[1]).get("access-control-allow-origin") == (
            origin if granted else None
        )


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_default_preflight(method):
    answer = call(
        cors(serving(), ORIGINS), "OPTIONS", origin=OURS, access_control_request_method=method
    )
    assert answer == (
        "204 No Content",
        sorted([*GRANT, ("access-control-allow-methods", "GET, POST"), ("vary", "Origin")]),
        b"",
    )


def test_requested_headers():
    app = cors(serving(), ORIGINS, iter(["PUT", "GET"]), iter(["X-B", "x-a"]))
    headers = dict(
        call(
            app,
            "OPTIONS",
            origin=OURS,
            access_control_request_method="PUT",
            access_control_request_headers="x-b , X-A, ,X-B",
        )[1]
    )
    assert headers["access-control-allow-headers"] == "x-a, x-b"
    assert headers["access-control-allow-methods"] == "PUT, GET"


@pytest.mark.parametrize(
    ("origin", "method", "asked"),
    [
        ("https://other.test", "GET", ""),
        (OURS, "get", ""),
        (OURS, "PUT", ""),
        (OURS, "GET", "x-a,x-c"),
    ],
)
def test_refused_preflight(origin, method, asked):
    answer = call(
        cors(serving(), ORIGINS, headers=["x-a"]),
        "OPTIONS",
        origin=origin,
        access_control_request_method=method,
        access_control_request_headers=asked,
    )
    assert (answer[0], dict(answer[1])["vary"], answer[2]) == ("403 Forbidden", "Origin", b"")
    assert not [name for name, _ in answer[1] if name.startswith("access-control-")]


@pytest.mark.parametrize(
    ("method", "sent"),
    [
        ("OPTIONS", {"origin": OURS}),
        ("OPTIONS", {"access_control_request_method": "GET"}),
        ("PUT", {"origin": OURS, "access_control_request_method": "GET"}),
    ],
)
def test_not_a_preflight(method, sent):
    assert call(cors(serving(), ORIGINS), method, **sent)[2] == method.encode()


def test_app_headers():
    kept = [("access-control-expose-headers", "X"), ("set-cookie", "b"), ("set-cookie", "a")]
    app = cors(serving([("ACCESS-Control-Allow-Origin", "*"), *kept]), ORIGINS)
    assert call(app, origin=OURS)[1] == [*GRANT, *kept, ("vary", "Origin")]
    assert call(app)[1] == [*kept, ("vary", "Origin")]


@pytest.mark.parametrize(
    ("values", "vary"),
    [
        (["X-Origin-Id", "B,A"], "X-Origin-Id, B, A, Origin"),
        (["A, ORIGIN"], "A, ORIGIN"),
        (["*"], "*"),
    ],
)
def test_vary(values, vary):
    assert call(cors(serving(("vAry", v) for v in values), ORIGINS))[1] == [("vary", vary)]


def test_write_and_exc_info():
    written, seen = [], []

    def app(environ, start_response):
        start_response("500 Oops", [], (ValueError, ValueError("boom"), None))(b"x")
        return []

    def start_response(status, headers, exc_info=None):
        seen.append((status, str(exc_info[1])))
        return lambda chunk: written.append(chunk)

    list(cors(app, ORIGINS)({"REQUEST_METHOD": "GET"}, start_response))
    assert (written, seen) == ([b"x"], [("500 Oops", "boom")])
