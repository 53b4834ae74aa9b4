import json

import pytest
from solution import Router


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


def named(label):
    def handler(environ, start_response):
        start_response("200 OK", [])
        return [json.dumps([label, environ["route.params"]]).encode()]

    return handler


def build(routes, make=Router):
    router = make()
    for line in routes:
        router.add(*line.split(" "), named(line))
    return router


def chosen(router, method, path):
    status, headers, body = call(router, method, path)
    return json.loads(body) if status == 200 else [status, headers.get("allow"), body]


ROUTES = [
    "GET /",
    "GET /{x}/b/c",
    "GET /a/{rest:path}",
    "GET /a/{n:int}",
    "GET /a/{s}",
    "GET /a/1.0",
    "POST /{p}/{q_r:int}",
    "HEAD /{h}/9",
]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("method", "path", "expected"),
    [
        ("GET", "", ["GET /", {}]),
        ("GET", "/a/b/c", ["GET /a/{rest:path}", {"rest": "b/c"}]),
        ("GET", "/a/007", ["GET /a/{n:int}", {"n": 7}]),
        ("GET", "/a/²", ["GET /a/{s}", {"s": "²"}]),
        ("GET", "/a/1\n", ["GET /a/{s}", {"s": "1\n"}]),
        ("GET", "/a/1.0", ["GET /a/1.0", {}]),
        ("GET", "/a/1x0", ["GET /a/{s}", {"s": "1x0"}]),
        ("GET", "/a//\n", ["GET /a/{rest:path}", {"rest": "/\n"}]),
        ("POST", "/a/1", ["POST /{p}/{q_r:int}", {"p": "a", "q_r": 1}]),
        ("HEAD", "/a/9", ["HEAD /{h}/9", {"h": "a"}]),
        ("HEAD", "/a/8", ["GET /a/{n:int}", {"n": 8}]),
        ("get", "/a/1", [405, "GET, HEAD, POST", b""]),
        ("HEAD", "/z/1", [405, "POST", b""]),
        ("GET", "/a/", [404, None, b""]),
        ("GET", "/z/b/c/", [404, None, b""]),
        ("GET", "//b/c", [404, None, b""]),
    ],
)
def test_dispatch(order, method, path, expected):
    assert chosen(build(ROUTES[::order]), method, path) == expected


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "a",
        "/{}",
        "/{A}",
        "/x{a}",
        "/{a",
        "/a}",
        "/{a:}",
        "/{a:str}",
        "/{a}/{a:int}",
        "/{a:path}/",
        "/t/{other}",
    ],
)
def test_bad_pattern(pattern):
    router = build(["GET /t/{name}", "PUT /t/{name}"])
    with pytest.raises(ValueError):
        router.add("GET", pattern, named("bad"))
    assert chosen(router, "GET", "/t/1") == ["GET /t/{name}", {"name": "1"}]


def test_no_globals(solution):
    build(["GET /"])
    assert call(Router())[0] == 404
    assert not [name for name in ("ROUTES", "route", "application") if hasattr(solution, name)]


def test_literal_beats_int():
    assert chosen(build(["GET /{n:int}/a", "GET /7/{s}"]), "GET", "/7/a") == [
        "GET /7/{s}",
        {"s": "a"},
    ]


def test_path_may_be_absent():
    assert b"GET /" in b"".join(build(["GET /"])({"REQUEST_METHOD": "GET"}, lambda *args: None))
