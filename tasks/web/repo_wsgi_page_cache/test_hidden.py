import itertools

import pytest
from porch import App, HTTPError, Response
from porch.middleware import require_token
from porch.testing import call


def shop(status=200, headers=None, during=lambda app, now: None):
    """An application whose pages say how many have been built, and its clock."""
    now, built = [100], itertools.count(1)
    app = App(clock=lambda: now[0])

    def page(request, name):
        during(app, now)
        return Response(str(next(built)), status, headers)

    app.add("GET", "/<name>", page, cache=10)
    return app, now


def pages(app, *urls, **options):
    return [int(call(app, url, **options)[2]) for url in urls]


def test_a_page_is_built_once():
    app, _ = shop()
    assert pages(app, "/a", "/b", "/a") == [1, 2, 1]


def test_expiry():
    app, now = shop()
    assert "age" not in call(app, "/a")[1]
    now[0] = 109.75
    status, headers, body = call(app, "/a")
    assert (status, headers["age"], body) == (200, "9", b"1")
    now[0] = 110
    assert pages(app, "/a", "/a") == [2, 2]


def test_age_counts_from_the_handlers_return():
    app, now = shop(during=lambda app, now: now.insert(0, now[0] + 30))
    call(app, "/a")
    now[0] += 3
    assert call(app, "/a")[1]["age"] == "3"


def test_queries():
    app, _ = shop()
    assert pages(
        app, "/a?x=1&y=2", "/a?y=%32&x=1", "/a?x=1%26y%3D2", "/a", "/a%3Fx=1&y=2", "/a?x=2&y=1"
    ) == [1, 1, 2, 3, 4, 5]


def test_head_and_get_share():
    app, _ = shop(headers={"X-Kind": "page"})
    call(app, "/a", "HEAD")
    _, headers, body = call(app, "/a")
    assert (body, headers["x-kind"], headers["content-type"]) == (
        b"1",
        "page",
        "text/plain; charset=utf-8",
    )
    assert call(app, "/a", "HEAD")[1:] == (headers, b"")


@pytest.mark.parametrize(
    "options", [{"status": 201}, {"status": 404}, {"headers": {"Vary": "accept, *"}}]
)
def test_not_stored(options):
    assert pages(shop(**options)[0], "/a", "/a") == [1, 2]


def test_vary():
    app, _ = shop(headers={"Vary": "Accept-Language , x-unit"})
    asked = [{}, {"accept-language": ""}, {"accept-language": "de"}, {"x-unit": "de"}]
    for other in "ab":
        assert [pages(app, "/a", headers=h | {"x-other": other})[0] for h in asked] == [1, 2, 3, 4]


def test_middleware_runs_each_time_and_leaves_no_trace():
    app, _ = shop()

    def stamp(request, call_next):
        response = call_next(request)
        response.body += b"0"
        response.headers["x-trail"] = response.headers.get("x-trail", "") + "x"
        return response

    app.use(stamp)
    for _ in range(3):
        _, headers, body = call(app, "/a")
        assert (headers["x-trail"], body) == ("x", b"10")
    app.use(require_token("t"))
    assert call(app, "/a")[0] == 401


@pytest.mark.parametrize(
    ("status", "after"), [(200, [4, 5, 3]), (303, [4, 5, 3]), (400, [1, 2, 3])]
)
def test_writes_drop_the_path(status, after):
    app, _ = shop()
    app.add("POST", "/a", lambda request: "done" if status == 200 else Response(status=status))
    pages(app, "/a", "/a?x=1", "/ab")
    assert call(app, "/a?z=1", "POST")[0] == status
    assert call(app, "/ab", "PUT")[0] == 405
    assert pages(app, "/a", "/a?x=1", "/ab") == after


@pytest.mark.parametrize("header", ["cookie", "authorization"])
def test_signed_in_customers_get_their_page(header):
    assert pages(shop()[0], "/a", headers={header: "ann"}) == [1]


def test_forget():
    (app, _), (other, _) = shop(), shop()
    assert pages(app, "/b", "/a") + pages(other, "/a") == [1, 2, 1]
    app.forget("/a")
    app.forget("/never")
    assert pages(app, "/a", "/a", "/b") + pages(other, "/a") == [3, 3, 1, 1]


def test_dropped_while_being_built():
    paths = ["/other", "/a"]
    app, _ = shop(during=lambda app, now: app.forget(paths.pop()))
    assert pages(app, "/a", "/a", "/a") == [1, 2, 2]


def test_plain_handlers_and_the_default_clock():
    app, built = App(), itertools.count(1)

    def gone(request):
        raise HTTPError(410)

    app.add("GET", "/live", lambda request: str(next(built)))
    app.add("GET", "/gone", gone, cache=0.5)
    app.add(
        "GET",
        "/<int:seconds>",
        lambda request, seconds: str(seconds + next(built)),
        "n",
        cache=10**6,
    )
    assert pages(app, "/live", "/live", "/10", app.url_for("n", seconds=10)) == [1, 2, 13, 13]
    assert call(app, "/gone")[0] == 410


@pytest.mark.parametrize(("method", "cache"), [("GET", 0), ("GET", -1), ("POST", 5)])
def test_bad_options(method, cache):
    app = App()
    with pytest.raises(ValueError):
        app.add(method, "/", lambda request: "", cache=cache)
    assert call(app, "/", method)[0] == 404
