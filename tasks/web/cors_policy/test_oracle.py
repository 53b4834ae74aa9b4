from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

OURS = "https://app.test"
PATTERNS = [OURS, "https://*.shop.test", "http://localhost:3000", "http://*.dev.test:8080"]
PATTERNS += ["http://[::1]:3000", "https://*.a.shop.test", "https://shop.test"]
ORIGINS = [
    *(pattern.replace("*", name) for pattern in PATTERNS for name in ("a", "1.b-c.d.e.f")),
    *("https://a.app.test", "https://appxtest", "https://app.tes", "http://app.test", "null", ""),
    *("http://localhost", "http://localhost:30001", "http://a.dev.test", "http://dev.test:8080"),
    *("https://ashop.test", "https://a.shopxtest", "https://a.shop.test:1", "http://a.shop.test"),
    *("https://a.shop.test.b.test", "https://a.shop.test.shop.test", "https://xn--a.shop.test"),
]
METHODS = ["GET", "POST", "PUT", "patch", "OPTIONS", "HEAD"]
NAMES = ["X-A", "x-a", "x-ab", "X-b", "x_a", "Content-Type", "accept"]
APP_HEADERS = [
    *product(["Vary", "vary", "VARY"], ["origin", "Cookie", "B,A , A", "*", "X-Origin, Origins"]),
    *product(["Set-Cookie", "set-cookie", "X-Vary", "Vary-Key"], ["a=1, b", "Origin", ""]),
    *product(["Access-Control-Allow-Origin", "access-control-allow-private-network"], "*"),
    *product(["ACCESS-CONTROL-ALLOW-CREDENTIALS", "Access-Control-Allow-Headers"], ["true"]),
    *product(["Access-Control-Max-Age", "Access-Control-Allowed", "X-Access-Control-Allow-A"], "5"),
]


def serving(headers):
    def app(environ, start_response):
        start_response("418 From the app", headers)
        return [b"a", b"", environ["REQUEST_METHOD"].encode()]

    return app


def call(app, environ):
    """The status, the body, the middleware's headers in any order, and the others in theirs."""
    seen = []
    body = b"".join(app(dict(environ), lambda *args: seen.append((args[0], list(args[1])))))
    [(status, headers)] = seen
    added, others = [], []
    for name, value in headers:
        name = name.lower()
        if name == "vary" or name.startswith("access-control-allow-"):
            added.append((name, value))
        elif name not in ("content-length", "content-type"):
            others.append((name, value))
    return status, body, sorted(added), others


def request(rng, origins, methods, names):
    asked = rng.choices(names * 5 + NAMES + ["", " "], k=rng.randint(0, 3))
    optional = {
        "HTTP_ORIGIN": rng.choice([*origins, rng.choice(ORIGINS)]).replace("*", "a"),
        "HTTP_ACCESS_CONTROL_REQUEST_METHOD": rng.choice(
            methods * 4 + METHODS + ["PATCH", "GE", ""]
        ),
        "HTTP_ACCESS_CONTROL_REQUEST_HEADERS": rng.choice([",", ", ", " ,  "]).join(asked),
    }
    environ = {name: value for name, value in optional.items() if rng.random() < 0.88}
    return environ | {"REQUEST_METHOD": rng.choice(["OPTIONS"] * 7 + METHODS + ["options"])}


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_over_many_requests(solution, reference, rng):
    for _ in range(4):
        lists = [
            rng.sample(pool, rng.choice([0, 1, 2, 3, 3])) for pool in (PATTERNS, METHODS, NAMES)
        ]
        given = lists[: rng.choice([1, 2, 3, 3, 3])]
        headers = rng.choices(APP_HEADERS, k=rng.randint(0, 6)) * rng.randint(1, 2)
        shared = list(headers)
        ours = reference.cors(serving(headers), *given)
        theirs = solution.cors(serving(shared), *map(rng.choice([list, iter]), given))
        for _ in range(8):
            environ = request(rng, *lists)
            assert call(theirs, environ) == call(ours, environ), (given, headers, environ)
        assert shared == headers


@pytest.mark.parametrize("origins", [PATTERNS[:5], PATTERNS[5:]])
def test_every_origin(solution, reference, origins):
    ours, theirs = reference.cors(serving([]), origins), solution.cors(serving([]), origins)
    for origin, method in product(ORIGINS, ["GET", "OPTIONS"]):
        environ = {"REQUEST_METHOD": method, "HTTP_ORIGIN": origin}
        environ["HTTP_ACCESS_CONTROL_REQUEST_METHOD"] = "GET"
        assert call(theirs, environ) == call(ours, environ), environ


@pytest.mark.parametrize("origin", [OURS, "https://other.test"])
def test_a_streaming_app_that_fails_and_starts_again(solution, origin):
    events, grant = [], [("access-control-allow-origin", origin)] * (origin == OURS)

    class Body:
        def __init__(self, environ, start_response):
            self.start = start_response

        def __iter__(self):
            self.start("200 OK", [("Vary", "A")])
            headers = [("Access-Control-Allow-Origin", "*"), ("Content-Length", "2")]
            self.start("500 Oops", headers, (ValueError, ValueError("boom"), None))(b"x")
            yield b"y"

        def close(self):
            events.append("closed")

    def start_response(status, headers, exc_info=None):
        pairs = sorted((name.lower(), value) for name, value in headers if value != "true")
        events.append((status, pairs, exc_info and str(exc_info[1])))
        return lambda chunk: events.append(chunk)

    environ = {"REQUEST_METHOD": "GET", "HTTP_ORIGIN": origin}
    body = solution.cors(Body, [OURS])(environ, start_response)
    assert b"".join(body) == b"y"
    body.close()
    headers = [*grant, ("content-length", "2"), ("vary", "Origin")]
    assert events[1:] == [("500 Oops", headers, "boom"), b"x", "closed"]


@pytest.mark.parametrize(
    "lists", [(), ([],), (["patch", "PUT"], []), (["GET"], ["X-A", "x-ab", "x_a"])]
)
def test_every_method_and_header_in_a_preflight(solution, reference, lists):
    ours, theirs = (module.cors(serving([]), [OURS], *lists) for module in (reference, solution))
    asked = [(method, "") for method in [*METHODS, "PATCH", "GE", "GET, POST", ""]]
    asked += [("GET", name) for name in [*NAMES, "x-", "x_a,X-AB,x-a", "x-a x-ab", " , "]]
    for method, names in asked:
        environ = {"REQUEST_METHOD": "OPTIONS", "HTTP_ORIGIN": OURS}
        environ["HTTP_ACCESS_CONTROL_REQUEST_METHOD"] = method
        environ["HTTP_ACCESS_CONTROL_REQUEST_HEADERS"] = names
        assert call(theirs, environ) == call(ours, environ), environ


def test_long_lists_and_deep_subdomains(solution, reference):
    origins = [f"https://site{n}.test" for n in range(300)] + ["https://*.shop.test"]
    names = [f"x-{n}" for n in range(1100)]
    app = serving([("Vary", ", ".join(names))])
    ours, theirs = (module.cors(app, origins, ["GET"], names) for module in (reference, solution))
    asking = [origins[299], f"https://{'a.' * 100}shop.test", f"https://{'a' * 63}.shop.test"]
    for origin, method in product(asking, ["GET", "OPTIONS"]):
        environ = {"REQUEST_METHOD": method, "HTTP_ORIGIN": origin}
        environ["HTTP_ACCESS_CONTROL_REQUEST_METHOD"] = "GET"
        environ["HTTP_ACCESS_CONTROL_REQUEST_HEADERS"] = ",".join(names)
        same = call(theirs, environ) == call(ours, environ)
        assert same, (origin, method)


def test_every_way_to_write_vary(solution, reference):
    values = ["ORIGIN", "a,origin", "A, *", "X-Origin", "*a", "Cookie, Cookie", "a,\tOrigin"]
    for first, second in product(values, ["Cookie", "Origin"]):
        app = serving([("vary", first), ("X-A", "1"), ("VARY", second)])
        ours, theirs = reference.cors(app, [OURS]), solution.cors(app, [OURS])
        environ = {"REQUEST_METHOD": "GET"}
        assert call(theirs, environ) == call(ours, environ), (first, second)
