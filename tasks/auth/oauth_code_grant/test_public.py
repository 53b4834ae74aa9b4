import base64
import copy
import hashlib
from urllib.parse import parse_qs, urlsplit

import pytest
from solution import AuthServer, OAuthError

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


def error_of(function, *args, **kwargs):
    with pytest.raises(OAuthError) as caught:
        function(*args, **kwargs)
    return caught.value.error


def test_flow():
    server, _ = started()
    token = server.exchange("app", code_from(server), HOME, VERIFIER)
    assert server.introspect(token) == {"user": "ann", "client": "app", "scopes": ["read"]}


def test_unknown_client():
    assert error_of(authorize, started()[0], client_id="nobody") == "invalid_client"
