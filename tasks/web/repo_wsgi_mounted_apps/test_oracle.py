import re
from urllib.parse import quote, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from porch import App, HTTPError
from porch.testing import call

PREFIXES = ["/a", "/a", "/A", "/ab", "/a/a", "/a/b", "/a//b", "/a.", "/a b", "/a+", "/a?#", "/<x>"]
TAILS = ["", "/", "//", "/x", "/x", "/x/", "/a", "b", "/a/x", "/b"]


class Part:
    """An application, with a record of its routes and mounts from which to predict its answers."""

    def __init__(self, label, log):
        self.app, self.label, self.routes, self.mounts = App(), label, {}, {}

        def watch(request, call_next):
            def view():
                link = unquote(request.url_for("link"))
                return label, request.app is self.app, request.path, link

            request.state.setdefault("trail", []).append(label)
            log.append(view())
            response = call_next(request)
            log.append((*view(), list(request.state["trail"])))
            return response

        self.app.use(watch)
        self.app.add("GET", "/link", lambda request: "", name="link")

    def add(self, method, path):
        self.routes.setdefault(path, set()).update(
            [method, "HEAD"] if method == "GET" else [method]
        )
        self.app.add(method, path, lambda request: f"{self.label} {request.path} {request.query}")

    def predict(self, method, path, root=""):
        """What each layer sees on the way in, and the status, `allow` header and body."""
        view = self.label, True, path, root + "/link"
        allowed = self.routes.get(path, set())
        owners = [prefix for prefix in self.mounts if (path + "/").startswith(prefix + "/")]
        if method in allowed:
            return [view], (200, None, f"{self.label} {path} {{'q': '1'}}")
        if owners:
            prefix = max(owners, key=len)
            views, answer = self.mounts[prefix].predict(
                method, path[len(prefix) :] or "/", root + prefix
            )
            return [view, *views], answer
        if allowed:
            return [view], (405, ", ".join(sorted(allowed)), "Method Not Allowed")
        return [view], (404, None, "Not Found")


def walk(rng, part):
    """The prefixes on a way down through the mounts."""
    prefixes = []
    while part.mounts and rng.random() < 0.8:
        prefixes.append(rng.choice(list(part.mounts)))
        part = part.mounts[prefixes[-1]]
    return prefixes


@settings(max_examples=5)
@given(rng=st.randoms(use_true_random=True))
def test_sites_that_grow_between_requests(rng):
    log = []
    parts = [Part(label, log) for label in range(4)]
    for _ in range(14):
        upper, lower = sorted(rng.sample(range(4), 2))
        prefix = rng.choice(PREFIXES)
        if prefix not in parts[upper].mounts:
            parts[upper].mounts[prefix] = parts[lower]
            parts[upper].app.mount(prefix, parts[lower].app, name=prefix)
        rng.choice(parts).add(rng.choice(["GET", "POST"]), rng.choice(["/", "/x", "/a", "/a/x"]))
        for top in parts[0], rng.choice(parts):
            prefixes = walk(rng, top)
            link = top.app.url_for(":".join([*prefixes, "link"]))
            assert unquote(link) == "".join(prefixes) + "/link" and not re.search("[ ?#<]", link)
            method, path = (
                rng.choice(["GET", "GET", "HEAD", "POST"]),
                "".join(prefixes) + rng.choice(TAILS),
            )
            path = path if path.startswith("/") else "/" + path
            views, (status, allow, body) = top.predict(method, path)
            log.clear()
            actual, headers, sent = call(top.app, quote(path) + "?q=1", method)
            assert (actual, headers.get("allow")) == (status, allow), (method, path)
            assert sent.decode() == ("" if method == "HEAD" else body), (method, path)
            trail = [view[0] for view in views]
            assert log == views + [(*view, trail) for view in reversed(views)], (method, path)


def test_every_prefix_is_plain_text():
    site = App()
    for prefix in dict.fromkeys(PREFIXES):
        child = App()
        child.add("GET", "/<path:rest>", lambda request, rest, prefix=prefix: f"{prefix} {rest}")
        site.mount(prefix, child)
    for prefix in PREFIXES:
        assert call(site, quote(prefix) + "/x/")[2].decode() == f"{prefix} x/"
    assert [call(site, path)[0] for path in ("/aa/x", "/AB/x", "/x/a/x", "//a/x")] == [404] * 4
    assert call(site, "/a//x")[2] == b"/a /x"


def test_links_are_encoded_once():
    site, middle, child = App(), App(), App()
    child.add(
        "GET",
        "/p/<name>",
        lambda request, name: request.url_for("post", name=name, prefix=1),
        "post",
    )
    site.add("GET", "/own", lambda request: "", name="m")
    site.mount("/é 5%41", middle, "m")
    site.mount("/a b", child, "")
    site.mount("/unnamed", child)
    middle.mount("/c#", child, "m")
    expected = "/%C3%A9%205%2541/c%23/p/x%20y?self=%26"
    assert site.url_for("m:m:post", name="x y", self="&") == expected
    assert (site.url_for("m"), site.url_for(":post", name="x")) == ("/own", "/a%20b/p/x")
    assert call(site, "/a%20b/p/x%20y")[2] == b"/a%20b/p/x%20y?prefix=1"
    for name in "None:post", "unnamed:post", "m:", "m:m", "m:m:m:post", "M:m:post":
        with pytest.raises(KeyError):
            site.url_for(name, name="x")
    with pytest.raises(KeyError):
        site.url_for("m:m:post")
    child.add("GET", "/up", lambda request: request.url_for("m"))
    with pytest.raises(KeyError):
        call(site, "/unnamed/up")


def test_a_parents_error_is_not_passed_to_the_child():
    def refuse(request, status):
        raise HTTPError(status)

    site, child = App(), App()
    site.mount("/a", child)
    site.add("GET", "/a/<int:status>", refuse)
    child.add("GET", "/<path:rest>", lambda request, rest: request.path)
    assert [call(site, f"/a/{status}")[0] for status in (404, 405)] == [404, 405]
    site.add("GET", "/<path:rest>", lambda request, rest: request.path)
    child.add("PUT", "/<path:rest>", lambda request, rest: request.path)
    assert call(site, "/a/%252541")[2] == b"/a" + call(site, "/a/%252541", "PUT")[2]


@pytest.mark.parametrize("error", [HTTPError(403), KeyError("a"), KeyboardInterrupt()], ids=repr)
def test_a_second_try_after_an_error(error):
    site, child, seen = App(), App(), []

    def twice(request, call_next):
        for _ in range(2):
            try:
                call_next(request)
            except (KeyError, KeyboardInterrupt):
                seen.append("raised")
            assert (request.path, request.app, request.url_for("home")) == ("/a/a/x", site, "/")
        return str(request.state["calls"])

    def fail(request):
        request.state["calls"] = request.state.get("calls", 0) + 1
        raise error

    site.use(twice)
    site.add("GET", "/", fail, name="home")
    site.mount("/a", child)
    child.add("GET", "/a/x", fail)
    assert call(site, "/a/a/x")[2] == b"2"
    assert len(seen) == (0 if isinstance(error, HTTPError) else 2)


def test_deep_nesting_and_bad_prefixes():
    site = App()
    site.add("GET", "/", lambda request: request.url_for("home"), name="home")
    for _ in range(30):
        child, site = site, App()
        site.mount("/a", child, "m")
    assert call(site, "/a" * 30)[2].decode() == site.url_for("m:" * 30 + "home") == "/a" * 30 + "/"
    for prefix in "//", " /a", "a/b", "/b//":
        with pytest.raises(ValueError):
            site.mount(prefix, App(), "m")
    assert site.url_for("m:" * 30 + "home") == "/a" * 30 + "/"


def test_a_prefix_owns_no_path_that_only_looks_like_it():
    site, child, long = App(), App(), "/" + "p" * 5000
    child.use(lambda request, call_next: "child")
    for prefix in "/b", "/[c]*", long:
        site.mount(prefix, child)
        assert call(site, quote(prefix))[2] == b"child"
    for path in "/b\n", "/b\n/x", "/b\r", "/b ", "/b\0", "/b;x", "/b\\x", "/c", long + "p":
        assert call(site, quote(path))[0] == 404, path[:20]


@pytest.mark.parametrize("prefix", ["/50%", "/%zz", "/a b?c#d"])
def test_a_requests_link_leads_back_through_its_prefixes(prefix):
    site, middle, child = App(), App(), App()
    child.add("GET", "/x", lambda request: request.url_for("x"), "x")
    site.mount(prefix, middle)
    middle.mount(prefix, child)
    link = call(site, quote(prefix * 2) + "/x")[2].decode()
    assert unquote(link) == prefix * 2 + "/x"
    assert re.fullmatch(r"(/|\w|%[0-9A-Fa-f]{2})+", link)


@pytest.mark.parametrize("path", ["/a", "/a/", "/a/x", "/a/a/x", "/ab"])
def test_a_route_that_starts_like_its_prefix(path):
    site, middle, child = App(), App(), App()
    child.add("GET", path, lambda request: request.url_for("x"), "x")
    middle.mount("/a", child, "m")
    site.mount("/a", middle, "m")
    for top, name, link in (middle, "m:x", "/a" + path), (site, "m:m:x", "/a/a" + path):
        assert call(top, link)[2].decode() == top.url_for(name) == link
