from contextlib import suppress
from urllib.parse import unquote_to_bytes, urlsplit

import pytest
from porch import App
from porch.middleware import default_headers


def site(pattern):
    app = App()
    app.add("GET", pattern, lambda request, **values: repr(values), name="page")
    return app


def get(app, url):
    parts, started = urlsplit(url), []
    path = unquote_to_bytes(parts.path).decode("latin-1")
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": path, "QUERY_STRING": parts.query}
    body = b"".join(app(environ, lambda *arguments: started.extend(arguments)))
    return int(started[0][:3]), body.decode(), dict(started[1])


def test_an_accent():
    app = site("/wiki/<title>")
    assert app.url_for("page", title="Zoë") == "/wiki/Zo%C3%AB"
    assert get(app, "/wiki/Zo%C3%AB")[:2] == (200, "{'title': 'Zoë'}")


def test_plus_signs():
    assert get(site("/c++/<topic>"), "/c++/maps")[:2] == (200, "{'topic': 'maps'}")


@pytest.mark.parametrize(
    ("pattern", "values"),
    [
        *(
            ("/w/<x>", {"x": x})
            for x in ["50%25 off", "a+b?c#d", "Ã«", "\ufffd", "日本", "a\n", "<x>", "\\1"]
        ),
        *(("/w/<path:x>", {"x": x}) for x in ["a/b/", "a\nb", "a\n", "%2F"]),
        ("/café (1)/100%41/<int:x>.json", {"x": 0}),
        ("/what?/#/<str:x>/$", {"x": "y"}),
        ("/<a>-<b>", {"a": "x-y", "b": "z"}),
        ("/[über]", {}),
    ],
)
def test_round_trip(pattern, values):
    app = site(pattern)
    url = app.url_for("page", **values)
    assert url.isascii()
    assert " " not in url
    assert get(app, url)[:2] == (200, repr(values))


@pytest.mark.parametrize(
    ("pattern", "values"),
    [
        ("/w/<x>", {"x": "a/b"}),
        ("/w/<x>", {"x": ""}),
        ("/w/<path:x>", {"x": ""}),
        ("/w/<int:x>", {"x": -1}),
        ("/w/<x>", {"x": "\ud800"}),
        ("/<a>-<b>", {"a": "x", "b": "y-z"}),
        ("/<path:a>/<path:b>", {"a": "x", "b": "y/z"}),
    ],
)
def test_undeliverable_values(pattern, values):
    with pytest.raises(ValueError):
        site(pattern).url_for("page", **values)


@pytest.mark.parametrize(
    ("pattern", "url"),
    [
        ("/a.txt", "/abtxt"),
        ("/a", "/a%0A"),
        ("/<int:x>", "/1%0A"),
        ("/<int:x>", "/%D9%A1"),
        ("/<x>.js", "/a-js"),
        ("/a", "/%2561"),
    ],
)
def test_near_misses(pattern, url):
    assert get(site(pattern), url)[0] == 404


def test_path_and_query():
    app = App()
    app.add("GET", "/<x>", lambda request, x: repr((request.path, request.query)), name="page")
    url = app.url_for("page", x="é", q="", name="a&b=é+%41", n=3)
    assert get(app, url)[1] == repr(("/é", {"q": "", "name": "a&b=é+%41", "n": "3"}))


@pytest.mark.parametrize("url", ["/w/%E9", "/none/%FF", "/w/%ED%A0%80"])
def test_not_utf8(url):
    app = site("/w/<x>")
    app.use(default_headers({"x-site": "wiki"}))
    status, _, headers = get(app, url)
    assert (status, headers.get("x-site")) == (400, "wiki")


def test_a_leading_slash_does_not_name_a_host():
    app = site("/<path:x>")
    # Refusing passes too: only an escaped slash can deliver this value.
    with suppress(ValueError):
        assert get(app, app.url_for("page", x="/etc/hosts"))[:2] == (200, "{'x': '/etc/hosts'}")
