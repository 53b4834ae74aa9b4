from urllib.parse import urlencode

import pytest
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


@pytest.mark.parametrize(
    ("query", "expected"),
    [(None, "/"), ("a=/x", "/"), ("next=/a&b=1&next=/b+c", "/b%20c"), ("next=/a&next=", "/")],
)
def test_response(query, expected):
    status, headers, body = call(
        continue_app(SITE), **({} if query is None else {"QUERY_STRING": query})
    )
    assert (status, headers["location"], headers["cache-control"], body) == (
        303,
        expected,
        "no-store",
        b"",
    )


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("cart", "/"),
        ("?a=1", "/"),
        (SITE, "/"),
        ("HTTPS://Shop.Test/Cart", "/Cart"),
        (SITE + "?a#b", "/?a#b"),
        (SITE + "#b", "/#b"),
        (SITE + "s/a", "/"),
        ("/é b%2f;[1]?q=€+%zz#ü ?#", "/%C3%A9%20b%2f;[1]?q=%E2%82%AC+%zz#%C3%BC%20?#"),
        ("/a/b/./../c", "/a/c"),
        ("/../../a/.", "/a/"),
        ("/a/b/..", "/a/"),
        ("/a//b/", "/a//b/"),
        ("/a//../b", "/a/b"),
        ("/a../...?x=/../#/./", "/a../...?x=/../#/./"),
        ("/logout?a=1#b", "/"),
        ("/a/../continue/x", "/"),
        ("/logouts", "/logouts"),
        ("/logout/../a", "/a"),
        ("/a/logout", "/a/logout"),
        ("/a?z=&utm_s=1&&b&x_utm_=2&z=1", "/a?z=&b&x_utm_=2&z=1"),
        ("/a?utm_s=1#", "/a"),
        ("/a#x?utm_s=1", "/a#x?utm_s=1"),
    ],
)
def test_targets(target, expected):
    assert location(target) == expected


def test_status_line():
    seen = []
    list(continue_app(SITE)({"REQUEST_METHOD": "GET"}, lambda status, headers: seen.append(status)))
    assert seen == ["303 See Other"]
