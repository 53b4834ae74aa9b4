from urllib.parse import urlencode

from solution import continue_app


def call(app, method="GET", path="/", **environ):
    seen = []
    result = app(
        {"REQUEST_METHOD": method, "PATH_INFO": path, **environ},
        lambda status, headers, exc_info=None: seen.append((status, headers)),
    )
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = seen[-1]
    return int(status[:3]), {name.lower(): value for name, value in headers}, body


SITE = "https://shop.test"


def location(target, make=continue_app):
    return call(make(SITE), QUERY_STRING=urlencode({"next": target}))[1]["location"]


def test_path():
    assert location("/cart?item=3") == "/cart?item=3"


def test_elsewhere():
    assert location("https://other.test/cart") == "/"
