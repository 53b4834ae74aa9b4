from urllib.parse import unquote_to_bytes, urlsplit

from porch import App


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
