import itertools

import pytest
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


def seen(app, headers):
    try:
        return repr(call(app, "/", headers=headers))
    except Exception:
        return ""


@pytest.mark.parametrize("header", ["cookie", "authorization"])
def test_a_customers_page_stays_theirs(header):
    app = App(clock=lambda: 0)
    app.add("GET", "/", lambda request: f"Hello, {request.header(header)}", cache=10)
    seen(app, {header: "ann-4711"})
    assert "ann-4711" not in seen(app, {header: "bo-0815"}) + seen(app, {})


def test_newcomers_do_not_share_a_session():
    app, sessions = App(clock=lambda: 0), itertools.count(4711)
    app.add(
        "GET",
        "/",
        lambda request: Response("Welcome", headers={"Set-Cookie": f"session={next(sessions)}"}),
        cache=10,
    )
    seen(app, {})
    assert "session=4711" not in seen(app, {})
