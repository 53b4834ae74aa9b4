import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

METHODS = ["GET", "GET", "GET", "GET", "HEAD", "HEAD", "PUT", "get", "DELETE"]
LITERALS = ["a", "a", "1", "01", "0", "", "A", "a.", "%61", ".."]
VALUES = [
    *LITERALS,
    "b",
    "7",
    "-1",
    "+1",
    "1_0",
    " 1",
    "1\n",
    "a\n",
    "²",
    "é",
    "{x}",
    "\\1",
    "9" * 25,
]
BAD_PATTERNS = [
    "{a}",
    " /a",
    "/{a1}",
    "/{é}",
    "/{a-b}",
    "/{ a}",
    "/{a\n}",
    "/{a}\n",
    "/{a}{b}",
    "/{a}x",
]
BAD_PATTERNS += ["/{{a}}", "/{:int}", "/{a:INT}", "/{a:int:int}", "/{a:integer}", "/{a/b}", "/}{"]
BAD_PATTERNS += [
    "/{a:path}/b",
    "/{a:path}/{b:path}",
    "/{a}/b/{a}",
    "/{a:int}/{a:path}",
    "/{a:None}",
]


def named(label):
    def handler(environ, start_response):
        seen = label, sorted(environ["route.params"].items()), environ["REQUEST_METHOD"]
        # The parameters are the request's own, so a change must not reach the next one.
        environ["route.params"]["added"] = 1
        start_response("200 OK", [])
        return [repr((*seen, environ["PATH_INFO"])).encode()]

    return handler


def call(router, method, path):
    seen = []
    environ = {"REQUEST_METHOD": method, "PATH_INFO": path, "route.params": {"outer": 1}}
    body = b"".join(
        router(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    )
    status, headers = seen[-1]
    return status[:3], [value for name, value in headers if name.lower() == "allow"], body


def attempt(function, *args):
    try:
        return function(*args)
    except KeyError:
        return KeyError
    except ValueError:
        return ValueError


def some_pattern(rng):
    names = rng.sample(["x", "y", "_", "int", "a_b"], rng.choice([1, 2, 2, 3]))
    segments = [
        rng.choice([rng.choice(LITERALS), f"{{{name}}}", f"{{{name}:int}}"]) for name in names
    ]
    if rng.random() < 0.2:
        segments[-1] = f"{{{names[-1]}:path}}"
    return "/" + "/".join(segments)


def some_params(rng, pattern):
    choices = {
        ":int": [0, 1, 1, 7, 10**25, rng.choice([-1, "1", None])],
        "": [*rng.sample(VALUES, 5), rng.choice(["a/b", 1, None])],
        ":path": [*rng.sample(VALUES, 3), "a/1", "/", "b//\n/"],
    }
    found = re.findall(r"\{(\w+)(:\w+|)\}", pattern)
    return {name: rng.choice(choices[kind]) for name, kind in found}


def check_link(ours, theirs, method, pattern, params):
    given = dict(params)
    actual = attempt(theirs.path_for, method, pattern, given)
    expected = attempt(ours.path_for, method, pattern, params)
    assert given == params
    if not isinstance(expected, str):
        assert actual == expected, (method, pattern, params)
        return
    # Several paths may do, so ask the reference where this one leads.
    assert isinstance(actual, str), (method, pattern, params)
    start = repr(((method, pattern), sorted(params.items())))[:-1].encode()
    assert call(ours, method, actual)[2].startswith(start), (method, pattern, params, actual)


@settings(max_examples=11)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_as_routes_are_added(solution, reference, rng):
    ours, theirs = reference.Router(), solution.Router()
    routes, requests = [], []
    for _ in range(14):
        route = rng.choice(METHODS), some_pattern(rng)
        routes.append(route)
        assert attempt(theirs.add, *route, named(route)) == attempt(
            ours.add, *route, named(route)
        ), routes
        segments = rng.choice(routes)[1].split("/")
        path = "/".join(
            rng.choice(["1", "a", rng.choice(VALUES)]) if "{" in s else s for s in segments
        )
        requests.append((rng.choice(METHODS), path + rng.choice(["", "", "", "", "/", "/a", "\n"])))
        for request in requests[-1], rng.choice(requests):
            assert call(theirs, *request) == call(ours, *request), (routes, request)
        for method, pattern in rng.choices(routes, k=2):
            params = some_params(rng, pattern) | rng.choice([{}] * 9 + [{"extra": "a"}])
            check_link(ours, theirs, rng.choice([method] * 9 + ["HEAD"]), pattern, params)


def test_every_pair_of_kinds(solution, reference):
    firsts, seconds = ["1", "{x:int}", "{x}"], ["1", "{y:int}", "{y}", "{y:path}"]
    patterns = [f"/{a}/{b}" for a, b in product(firsts, seconds)] + ["/{x:path}"]
    ours, theirs = reference.Router(), solution.Router()
    for pattern in reversed(patterns):
        for router in ours, theirs:
            router.add("GET", pattern, named(("GET", pattern)))
        for request in ("GET", "/1/1"), ("HEAD", "/1/1/1"), ("PUT", "/1/1"), ("GET", ""):
            assert call(theirs, *request) == call(ours, *request), (pattern, request)


def test_links_that_need_many_zeros(solution, reference):
    ours, theirs = reference.Router(), solution.Router()
    pattern = "/{x:int}/{y:int}"
    others = [form % ("0" * n) for n in range(12) for form in ("/%s7/{y}", "/{x:int}/%s8")]
    for other in pattern, *others:
        check_link(ours, theirs, "GET", pattern, {"x": 7, "y": 8})
        for router in ours, theirs:
            router.add("GET", other, named(("GET", other)))


def test_bad_patterns_register_nothing(solution):
    router = solution.Router()
    for pattern in BAD_PATTERNS:
        with pytest.raises(ValueError):
            router.add("GET", pattern, named("bad"))
        with pytest.raises(KeyError):
            router.path_for("GET", pattern, {"a": "x"})
    assert [call(router, "GET", path)[0] for path in ("/a", "/a/b", "/a/b/a")] == ["404"] * 3


def test_what_the_handler_does_is_passed_on(solution):
    router, body = solution.Router(), [b"a"]

    def broken(environ, start_response):
        raise KeyError("from the handler")

    router.add("GET", "/", lambda environ, start_response: body)
    router.add("GET", "/broken", broken)
    environ = {"REQUEST_METHOD": "HEAD", "PATH_INFO": ""}
    assert router(environ, lambda *args: None) is body
    assert environ == {"REQUEST_METHOD": "HEAD", "PATH_INFO": "", "route.params": {}}
    with pytest.raises(KeyError):
        call(router, "GET", "/broken")


def test_a_link_past_dozens_of_literal_numbers(solution, reference):
    ours, theirs = reference.Router(), solution.Router()
    for pattern in "/{x:int}", *("/" + "0" * n + "7" for n in range(70)):
        for router in ours, theirs:
            router.add("GET", pattern, named(("GET", pattern)))
    check_link(ours, theirs, "GET", "/{x:int}", {"x": 7})


def test_long_segments_and_twin_literals(solution, reference):
    ours, theirs = reference.Router(), solution.Router()
    literals = ["/é", "/\xc3\xa9", "/[a]*", "/a?#", "/a b"]
    for pattern in "/{x:int}", "/{x}", "/{x:path}", *literals:
        for router in ours, theirs:
            router.add("GET", pattern, named(("GET", pattern)))
    for path in *literals, "/" + "1" * 600, "/" + "0" * 600, "/" + "a" * 100_000, "/a" * 3000:
        same = call(theirs, "GET", path) == call(ours, "GET", path)
        assert same, path[:20]
    check_link(ours, theirs, "GET", "/{x:int}", {"x": 10**600 + 1})


def test_routes_that_share_a_handler_stay_apart(solution):
    router, handler = solution.Router(), named("shared")
    for pattern in "/{a}", "/{a:path}", "/{a}/x", "/x/{a}":
        router.add("GET", pattern, handler)
    for pattern in "/{a:path}", "/{a}/x":
        assert attempt(router.path_for, "GET", pattern, {"a": "x"}) is ValueError, pattern
    assert router.path_for("GET", "/{a:path}", {"a": "y/y"}) == "/y/y"
    for pattern in "/{a}", "/{b}":
        assert attempt(router.add, "GET", pattern, handler) is ValueError, pattern


def test_what_only_looks_like_a_number_is_text(solution, reference):
    """WSGI gives a path as Latin-1, so the digits of other scripts arrive as their bytes."""
    ours, theirs = reference.Router(), solution.Router()
    for pattern in "/{x:int}", "/{x}":
        for router in ours, theirs:
            router.add("GET", pattern, named(("GET", pattern)))
    for text in "²", "1¹", "½", "\xd9\xa3", "1\xa0", "1 ", "1\n", "+1", "-0", "1_0", "1.0", "0x1":
        assert call(theirs, "GET", "/" + text) == call(ours, "GET", "/" + text), text
        check_link(ours, theirs, "GET", "/{x}", {"x": text})


def test_numbers_past_the_4300_digits_that_int_reads(solution):
    router, seen = solution.Router(), []

    def handler(environ, start_response):
        seen.append(environ["route.params"]["x"])
        start_response("200 OK", [])
        return []

    router.add("GET", "/{x:int}", handler)
    number = 10**4400 + 7
    link = router.path_for("GET", "/{x:int}", {"x": number})
    for path in "/1" + "0" * 4399 + "7", link, "/" + "0" * 4400 + "7":
        assert [call(router, method, path)[0] for method in ("GET", "PUT")] == ["200", "405"]
    same = seen == [number, number, 7] and all(type(value) is int for value in seen)
    assert same
