import base64
import copy
import hashlib
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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


@settings(max_examples=40)
@given(
    verifier=st.text("aZ9-._~", min_size=43, max_size=128),
    port=st.integers(1, 65535),
    same_port=st.booleans(),
)
def test_code_is_bound_to_its_port(verifier, port, same_port):
    server, _ = started()
    uri = f"http://127.0.0.1:{port}/cb"
    code = code_from(server, redirect_uri=uri, challenge=challenge_of(verifier))
    if same_port:
        assert server.introspect(server.exchange("app", code, uri, verifier))["user"] == "ann"
    else:
        assert (
            error_of(server.exchange, "app", code, "http://127.0.0.1/cb", verifier)
            == "invalid_grant"
        )
