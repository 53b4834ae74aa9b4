from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from porch import App, HTTPError, Response
from porch.testing import call

SECONDS = {"/a": 10, "/a/": 2.5, "/A": 10, "/a/b": 0.5, "/": 100}
# Each query string, with a name for the `request.query` that it gives.
QUERIES = {
    "": 0,
    "?x=": 0,
    "?x=1&y=2": 1,
    "?y=2&x=0&x=%31": 1,
    "?x=2&y=1": 2,
    "?X=1&y=2": 3,
    "?x=1": 4,
}
VARIES = [None, None, "", "x-a", "X-A,x-b", " x-b , x-a,", "Cookie, X-A", "*", "x-a , * "]
VALUES = [None, "", "a", "A", "a,a", "None"]


class Shop:
    """An application whose pages are numbered, and a model of what it has stored."""

    def __init__(self, now):
        self.now, self.built, self.stored = now, 0, []
        self.app = App(clock=lambda: self.now)
        for path, seconds in SECONDS.items():
            self.app.add("GET", path, self.page, cache=seconds)
            for method in "POST", "DELETE", "OPTIONS":
                self.app.add(method, path, self.reply)

    def page(self, request):
        self.built += 1
        if self.signed_in:
            self.customer = request.header("cookie") or request.header("authorization")
        self.now += self.delay
        if self.drops:
            self.app.forget(self.drops)
        headers = {"X-Page": str(self.built)} | ({} if self.vary is None else {"Vary": self.vary})
        return Response(b"", self.status, headers)

    def reply(self, request):
        if self.raises:
            raise HTTPError(self.status)
        return Response(b"", self.status)

    def drop(self, path):
        self.stored = [entry for entry in self.stored if entry["path"] != path]

    def read(self, method, path, query, sent):
        fitting = {
            (entry["page"], str(int(self.now - entry["at"])))
            for entry in self.stored
            if (entry["path"], entry["query"]) == (path, QUERIES[query])
            and self.now - entry["at"] < SECONDS[path]
            and all(sent.get(name) == value for name, value in entry["varied"])
        }
        before = self.built
        status, headers, _ = call(self.app, path + query, method, sent)
        assert (status, "content-type" in headers) == (200 if fitting else self.status, False)
        if fitting:
            assert self.built == before and (headers["x-page"], headers.get("age")) in fitting
            return
        assert (headers["x-page"], headers.get("age")) == (str(before + 1), None)
        names = [name.strip().lower() for name in (self.vary or "").split(",")]
        if self.status == 200 and "*" not in names:
            varied = [(name, sent.get(name)) for name in names]
            entry = {"path": path, "query": QUERIES[query], "varied": varied}
            self.stored.append(entry | {"at": self.now, "page": headers["x-page"]})
        self.drop(self.drops)


@settings(max_examples=8)
@given(rng=st.randoms(use_true_random=True))
def test_a_day_in_the_shop(rng):
    shop = Shop(now=rng.choice([0, -3, 1000.25]))
    paths, queries = rng.sample([*SECONDS], 2), rng.sample([*QUERIES], rng.randint(1, 3))
    varies, values = rng.sample(VARIES, rng.choice([1, 1, 2])), rng.sample(VALUES, 2)
    for _ in range(30):
        shop.signed_in = False
        shop.now += rng.choice([0, 0, 0, 0.25, 0.5, 2])
        shop.vary, shop.delay, shop.drops = rng.choice(varies), rng.choice([0, 0, 0.75]), None
        shop.status, shop.raises = rng.choice([200] * 9 + [203, 302, 500]), rng.random() < 0.3
        path, query, roll = rng.choice(paths), rng.choice(queries), rng.random()
        sent = {name: value for name in ("x-a", "x-b") if (value := rng.choice(values)) is not None}
        if roll < 0.04:
            shop.app.forget(path)
            shop.drop(path)
        elif roll < 0.14:
            shop.status = rng.choice([200, 204, 308, 400, 500])
            sent |= rng.choice([{}, {"cookie": "ann"}])
            call(shop.app, path + query, rng.choice(["POST", "DELETE", "OPTIONS"]), sent)
            shop.drop(path if shop.status < 400 else None)
        elif roll < 0.2:
            # Whatever a customer gets, it must not change what the others get.
            shop.signed_in = True
            call(
                shop.app,
                path + query,
                "GET",
                sent | {rng.choice(["cookie", "authorization"]): "ann"},
            )
        else:
            shop.drops = rng.choice([None] * 12 + paths)
            shop.read(rng.choice(["GET", "GET", "HEAD"]), path, query, sent)


def counting(during=lambda app, request: None, headers=None):
    app, built = App(clock=lambda: 0), count(1)

    def page(request, **values):
        number = next(built)
        during(app, request)
        return Response(str(number), headers=headers)

    app.add("GET", "/<path:cache>", page, cache=5)
    return app


def pages(app, *urls):
    return [int(call(app, url)[2]) for url in urls]


def test_paths_queries_and_header_values_are_kept_apart():
    urls = [
        path + query
        for path in ("/a", "/A", "/a/", "/a/b")
        for query in ("", "?x=a", "?x=A", "?X=a")
    ]
    app = counting()
    assert pages(app, *urls, *urls) == list(range(1, 17)) * 2
    app.forget("/a")
    assert pages(app, *urls) == [17, 18, 19, 20, *range(5, 17)]
    app = counting(headers={"vary": "x-a,x-b"})
    pairs = [(a, b) for a in VALUES for b in (None, "a", "a,a")]
    for _ in range(2):
        for number, pair in enumerate(pairs, 1):
            sent = {name: v for name, v in zip(["x-a", "x-b"], pair, strict=True) if v is not None}
            assert int(call(app, "/a", headers=sent)[2]) == number, pair


@pytest.mark.parametrize(("built", "sent"), [(200, 500), (404, 200)])
def test_only_the_handlers_answer_counts(built, sent):
    def spoil(request, call_next):
        response = call_next(request)
        response.body += b" %d" % response.status
        response.status = sent
        response.headers["vary"] = "*"
        return response

    app, numbers = App(clock=lambda: 0), count(1)
    app.use(spoil)
    app.add("GET", "/", lambda request: Response(str(next(numbers)), built), cache=5)
    app.add("POST", "/", lambda request: Response("", built))
    bodies = [call(app, "/", method)[2] for method in ("GET", "GET", "GET", "POST", "GET")]
    assert [int(body.split()[0]) for body in bodies] == (
        [1, 1, 1, 200, 2] if built == 200 else [1, 2, 3, 404, 4]
    )
    assert bodies[2].endswith(b" %d" % built)


def test_each_kind_of_write():
    def reply(request):
        status = int(request.query["status"])
        if status in (303, 404):
            raise HTTPError(status)
        return Response(b"", status)

    app, number = counting(), 1
    pages(app, "/a")
    writes = {"OPTIONS": 204, "DELETE": 308, "PURGE": 303, "PUT": 404, "PATCH": 500, "POST": 200}
    for method, status in writes.items():
        app.add(method, "/<name>", lambda request, name: reply(request))
        call(app, f"/a?status={status}", method, {"cookie": "ann", "authorization": "ann"})
        number += status < 400
        assert pages(app, "/a") == [number], method


def test_each_spelling_of_vary():
    for vary in VARIES[2:]:
        app = counting(headers={"Vary": vary})
        bodies = [int(call(app, "/a", headers={"x-a": value})[2]) for value in "aba"]
        if "*" in vary:
            assert bodies == [1, 2, 3], vary
        else:
            assert bodies == ([1, 2, 1] if vary else [1, 1, 1]), vary


def test_a_page_built_inside_another_after_a_write():
    def write_and_read(app, request):
        if request.header("x-outer"):
            call(app, "/a", "PUT")
            assert pages(app, "/a?inner=1") == [2]

    app = counting(write_and_read)
    app.add("PUT", "/a", lambda request: b"")
    assert call(app, "/a", headers={"x-outer": "1"})[2] == b"1"
    assert pages(app, "/a?inner=1", "/a", "/a") == [2, 3, 3]


def test_only_a_handler_that_answers_a_write_drops_the_path():
    def crash(app, request):
        if request.header("x-crash"):
            raise KeyError("in the handler")

    app = counting(crash)
    app.use(lambda request, call_next: "done" if request.method == "PUT" else call_next(request))
    app.add("POST", "/a", lambda request: crash(app, request))
    with suppress(KeyError):
        call(app, "/a", headers={"x-crash": "1"})
    assert pages(app, "/a") == [2]
    with suppress(KeyError):
        call(app, "/a", "POST", {"x-crash": "1"})
    assert (call(app, "/a", "PUT")[0], pages(app, "/a")) == (200, [2])


def test_the_age_and_an_empty_page():
    now, built = [0], []
    app = App(clock=lambda: now[0])

    def empty(request):
        built.append(request.path)
        return Response(b"", headers={"Age": "7"}) if request.path == "/aged" else b""

    app.add("GET", "/<name>", lambda request, name: empty(request), cache=10**6)
    for now[0] in 0, 0, 90_000.5:
        answers = [call(app, url) for url in ("/aged", "/plain")]
    assert [(headers["age"], body) for _, headers, body in answers] == [("90000", b"")] * 2
    assert built == ["/aged", "/plain"]


@pytest.mark.parametrize(
    ("method", "cache"), [("HEAD", 5), ("PUT", 0), ("GET", 0.0), ("GET", -0.5)]
)
def test_a_refused_route_has_no_name(method, cache):
    app = App()
    with pytest.raises(ValueError):
        app.add(method, "/", lambda request: "", "home", cache=cache)
    with pytest.raises(KeyError):
        app.url_for("home")


def test_hundreds_of_answers_are_kept_side_by_side():
    app = counting(headers={"vary": "x-a"})
    for number in [*range(1, 261), 1, 2]:
        assert int(call(app, "/a", headers={"x-a": str(number)})[2]) == number


def test_long_and_twin_addresses_are_kept_apart():
    ends = ["%C3%A9", "e%CC%81", "a", "a%0A", "a%3Fx=a", "x" * 9000 + "a", "x" * 9000 + "b"]
    urls = [start + end for start in ("/", "/a?x=") for end in ends]
    assert pages(counting(), *urls, *urls) == list(range(1, len(urls) + 1)) * 2
