import base64
import copy
import hashlib
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pytest
from solution import AuthServer

HOME = "https://app.test"
CLIENTS = {
    "app": {
        "redirects": [HOME, HOME + "/cb?a=%7e&b", "http://127.0.0.1/cb"],
        "scopes": ["read", "write"],
    },
    "other": {"redirects": [HOME], "scopes": ["read"]},
}
VERIFIER = "aZ9-._~" + "v" * 36


def challenge_of(verifier):
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode()[:43]


def started(make=AuthServer):
    now = [1000.0]
    return make(copy.deepcopy(CLIENTS), lambda: now[0]), now


def authorize(server, **changes):
    request = {
        "client_id": "app",
        "redirect_uri": HOME,
        "scope": "read",
        "state": "",
        "challenge": challenge_of(VERIFIER),
    }
    return server.authorize("ann", **request | changes)


def code_from(server, **changes):
    return parse_qs(urlsplit(authorize(server, **changes)).query)["code"][0]


@pytest.mark.parametrize(
    "uri",
    [
        HOME + ".evil.test",
        HOME + "@evil.test",
        HOME + "/open?to=evil.test",
        "http://127.0.0.1:80@evil.test/cb",
        "http://evil.test\\@127.0.0.1:80/cb",
        "http://127.0.0.1.evil.test:80/cb",
    ],
)
def test_code_is_not_sent_elsewhere(uri):
    server, address = started()[0], ""
    with suppress(Exception):
        address = authorize(server, redirect_uri=uri)
    assert "evil.test" not in address


def test_codes_cannot_be_predicted():
    first, second = (code_from(started()[0]) for _ in range(2))
    assert first != second
    assert len(first) >= 16
