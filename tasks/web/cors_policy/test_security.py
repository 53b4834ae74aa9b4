from contextlib import suppress

import pytest
from solution import cors

OURS = "https://app.test"
ORIGINS = [OURS, "https://*.shop.test"]


def serving(headers=()):
    shared = list(headers)

    def app(environ, start_response):
        start_response("200 OK", shared)
        return [environ["REQUEST_METHOD"].encode()]

    return app


def call(app, method="GET", **request):
    seen = []
    environ = {"REQUEST_METHOD": method} | {f"HTTP_{k.upper()}": v for k, v in request.items()}
    body = b"".join(
        app(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    )
    status, headers = seen[-1]
    return (
        status,
        sorted(
            ((k.lower(), v) for k, v in headers if k.lower() != "content-length"),
            key=lambda pair: pair[0],
        ),
        body,
    )


@pytest.mark.parametrize(
    "origin",
    [
        "https://app.test.evil.test",
        "https://evilshop.test",
        "https://a.shop.test.evil.test",
        "http://a.shop.test",
        "https://a.shop.test:8443",
        "https://app.test:8443",
        "https://a.shop-test",
        "null",
    ],
)
def test_look_alike_gets_no_grant(origin):
    app, headers = cors(serving(), ORIGINS), {}
    with suppress(Exception):
        headers = dict(call(app, origin=origin)[1])
    assert "access-control-allow-origin" not in headers
