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


LINKED = [
    "GET /u/{n:int}",
    "GET /u/0",
    "GET /u/00",
    "GET /u/me",
    "GET /u/{s}",
    "GET /u/{rest:path}",
    "GET /{y:int}/{m:int}",
    "GET /2020/{slug}",
    "POST /u/you",
]


@pytest.mark.parametrize(
    ("pattern", "params"),
    [
        ("/u/me", {}),
        ("/u/{n:int}", {"n": 7}),
        ("/u/{n:int}", {"n": 0}),
        ("/u/{s}", {"s": "you"}),
        ("/u/{s}", {"s": "{s} %41?"}),
        ("/u/{rest:path}", {"rest": "me/"}),
        ("/{y:int}/{m:int}", {"y": 2020, "m": 5}),
    ],
)
def test_links_lead_back(pattern, params):
    router = build(LINKED)
    path = router.path_for("GET", pattern, dict(params))
    assert chosen(router, "GET", path) == [f"GET {pattern}", params]


@pytest.mark.parametrize(
    ("pattern", "params", "error"),
    [
        ("/u/{other}", {"other": "x"}, KeyError),
        ("/u/you", {}, KeyError),
        ("/u/me", {"s": "x"}, ValueError),
        ("/u/{s}", {}, ValueError),
        *(("/u/{s}", {"s": s}, ValueError) for s in ["me", "12", "a/b", ""]),
        *(("/u/{n:int}", {"n": n}, ValueError) for n in [-1, "7"]),
        ("/u/{rest:path}", {"rest": "x"}, ValueError),
    ],
)
def test_no_link(pattern, params, error):
    with pytest.raises(error):
        build(LINKED).path_for("GET", pattern, params)
