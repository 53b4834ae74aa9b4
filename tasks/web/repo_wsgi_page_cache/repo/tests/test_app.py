import pytest
from porch import App, Response
from porch.middleware import default_headers, require_token
from porch.testing import call


@pytest.fixture
def app():
    app = App()
    app.add("GET", "/", lambda request: "home")
    app.add("GET", "/users/<int:id>", lambda request, id: f"user {id + 1}", name="user")
    app.add("DELETE", "/users/<int:id>", lambda request, id: Response(status=204))
    app.add("GET", "/wiki/<path:page>", lambda request, page: page, name="wiki")
    return app


def test_routes(app):
    assert call(app, "/users/41")[2] == b"user 42"
    assert call(app, "/wiki/a/b%20c")[2] == b"a/b c"
    assert call(app, "")[2] == b"home"
    assert call(app, "/users/x")[0] == 404


def test_methods(app):
    assert call(app, "/users/1", "DELETE") == (204, {}, b"")
    status, headers, _ = call(app, "/users/1", "POST")
    assert (status, headers["allow"]) == (405, "DELETE, GET, HEAD")


def test_head(app):
    status, headers, body = call(app, "/", "HEAD")
    assert (status, headers["content-length"], body) == (200, "4", b"")


def test_url_for(app):
    assert app.url_for("user", id=7, tab="a b") == "/users/7?tab=a+b"
    assert app.url_for("wiki", page="a/b c") == "/wiki/a/b%20c"
    with pytest.raises(KeyError):
        app.url_for("user")


def test_middleware_sees_errors_as_responses(app):
    app.use(default_headers({"X-Site": "porch"}))
    app.use(require_token("t"))
    status, headers, _ = call(app, "/")
    assert (status, headers["x-site"]) == (401, "porch")
    status, headers, _ = call(app, "/none", headers={"Authorization": "Bearer t"})
    assert (status, headers["x-site"]) == (404, "porch")
