import re
from contextlib import suppress
from urllib.parse import urlencode, urljoin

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
    "target",
    [
        "//evil.test",
        "/\\evil.test",
        "/\t/evil.test",
        "/.//evil.test",
        "/a/..//evil.test",
        SITE + "//evil.test",
        SITE + "@evil.test",
        "/a\r\nSet-Cookie:x=1",
    ],
)
def test_browser_stays_on_our_site(target):
    header = "/"
    with suppress(Exception):
        header = location(target)
    assert not re.search("[\r\n]", header)
    as_a_browser_reads_it = header.replace("\t", "").replace("\\", "/")
    assert re.match("/(?!/)", as_a_browser_reads_it)


@pytest.mark.parametrize("target", ["/%2e/logout", "/a/%2e%2e/logout", "/a/.%2E/logout"])
def test_link_cannot_sign_people_out(target):
    header = "/"
    with suppress(Exception):
        header = location(target)
    as_a_browser_reads_it = urljoin(SITE, re.sub("%2[eE]", ".", header))
    assert as_a_browser_reads_it != SITE + "/logout"
