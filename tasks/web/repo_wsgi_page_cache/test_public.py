import itertools

from porch import App, Response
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
