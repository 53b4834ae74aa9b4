import pytest
from porch import App, Response
from porch.middleware import require_token
from porch.testing import call


def echo(label):
    app = App()
    app.add("GET", "/", lambda request: f"{label} {request.path}")
    app.add("GET", "/p/<int:id>", lambda request, id: request.url_for("post", id=id), name="post")
    app.add("GET", "/<path:rest>", lambda request, rest: f"{label} {request.path}")
    return app


def text(app, url, method="GET"):
    return call(app, url, method)[2].decode()


def test_the_child_sees_the_rest():
    site = App()
    site.mount("/blog", echo("blog"))
    assert text(site, "/blog/a/b") == "blog /a/b"


def test_links():
    site = App()
    site.mount("/blog", echo("blog"), name="blog")
    assert site.url_for("blog:post", id=1) == text(site, "/blog/p/1") == "/blog/p/1"


@pytest.mark.parametrize("order", [1, -1])
def test_who_owns_a_path(order):
    site = App()
    for prefix in ["/a", "/a/b", "/v1.0"][::order]:
        site.mount(prefix, echo(prefix))
    urls = ["/a", "/a/", "/a/b", "/a/bc", "/a/b/a/b", "/a/a", "/v1.0/x"]
    assert [text(site, url) for url in urls] == [
        "/a /",
        "/a /",
        "/a/b /",
        "/a /bc",
        "/a/b /a/b",
        "/a /a",
        "/v1.0 /x",
    ]
    assert [call(site, url)[0] for url in ["/ab", "/", "/v1x0/x"]] == [404] * 3


def test_the_parents_routes():
    site = App()
    site.mount("/a", echo("child"))
    site.add("POST", "/a/x", lambda request: "parent")
    site.add("GET", "/a/gone", lambda request: Response("gone", 404))
    site.add("GET", "/a/raises", lambda request: require_token("t")(request, None))
    assert (text(site, "/a/x", "POST"), text(site, "/a/x")) == ("parent", "child /x")
    assert text(site, "/a/gone") == "gone"
    assert call(site, "/a/raises")[0] == 401
    status, headers, _ = call(site, "/a/x", "PUT")
    assert (status, headers["allow"]) == (405, "GET, HEAD")


def test_nesting_and_sharing():
    site, middle, child = App(), App(), echo("child")
    site.mount("/my site", middle, "m")
    middle.mount("/b c", child, "b")
    site.mount("/news", child, "news")
    middle.add("GET", "/link", lambda request: request.url_for("b:post", id=2, name="x"))
    assert (
        site.url_for("m:b:post", id=1)
        == text(site, "/my%20site/b%20c/p/1")
        == "/my%20site/b%20c/p/1"
    )
    assert text(site, "/my%20site/link") == "/my%20site/b%20c/p/2?name=x"
    assert text(site, "/news/p/1") == "/news/p/1"
    assert text(child, "/p/1") == child.url_for("post", id=1) == "/p/1"
    for name in ["post", "m", "b:post", "m:post", "news:none"]:
        with pytest.raises(KeyError):
            site.url_for(name, id=1)


@pytest.mark.parametrize("crash", [False, True])
def test_each_layer_keeps_its_view(crash):
    site, child, seen = echo("site"), App(), []

    def watch(request, call_next):
        try:
            return call_next(request)
        except ZeroDivisionError:
            return "crashed"
        finally:
            own = request.app.url_for("post", id=1)
            seen.append((request.path, request.url_for("post", id=1), own, request.state["user"]))

    def handler(request, id):
        request.state["user"] = request.query["user"] + request.header("x-realm")
        return str(1 / id)

    site.use(watch)
    site.mount("/c", child)
    child.use(watch)
    child.add("POST", "/in/<int:id>", handler, name="post")
    path = f"/in/{int(not crash)}"
    body = call(site, f"/c{path}?user=ann", "POST", {"x-realm": "@x"})[2]
    assert body == (b"crashed" if crash else b"1.0")
    assert seen == [(path, "/c/in/1", "/in/1", "ann@x"), (f"/c{path}", "/p/1", "/p/1", "ann@x")]


def test_an_escaping_exception_leaves_the_parents_view():
    site, child = App(), App()

    def rescue(request, call_next):
        try:
            return call_next(request)
        except ZeroDivisionError:
            return request.path

    site.use(rescue)
    site.mount("/c", child)
    child.add("GET", "/x", lambda request: 1 / 0)
    assert text(site, "/c/x") == "/c/x"


def test_the_childs_middleware_guards_only_the_child():
    site, child = App(), App()
    site.mount("/admin", child)
    child.use(require_token("t"))
    assert [call(site, url)[0] for url in ["/admin", "/admin/none", "/none"]] == [401, 401, 404]


def test_head_keeps_the_length():
    site = App()
    site.mount("/a", echo("a"))
    status, headers, body = call(site, "/a/x", "HEAD")
    assert (status, headers["content-length"], body) == (200, "4", b"")


@pytest.mark.parametrize("prefix", ["", "/", "a", "/a/"])
def test_bad_prefixes(prefix):
    with pytest.raises(ValueError):
        App().mount(prefix, App())
