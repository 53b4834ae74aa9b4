from porch import App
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
