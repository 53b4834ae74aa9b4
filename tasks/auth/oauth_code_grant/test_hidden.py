import base64
import copy
import hashlib
from urllib.parse import parse_qs, parse_qsl, urlsplit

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


@pytest.mark.parametrize(
    ("uri", "joint"),
    [
        (HOME, "?"),
        (HOME + "/cb?a=%7e&b", "&"),
        ("http://127.0.0.1:65535/cb", "?"),
        ("http://127.0.0.1:1/cb", "?"),
    ],
)
@pytest.mark.parametrize("state", ["", "a&b=é #"])
def test_address(uri, joint, state):
    address = authorize(started()[0], redirect_uri=uri, state=state)
    assert address.startswith(uri + joint)
    added = dict(parse_qsl(address[len(uri) + 1 :], keep_blank_values=True))
    assert added.pop("code")
    assert added == ({"state": state} if state else {})


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"client_id": "x", "challenge": ""}, "invalid_client"),
        ({"redirect_uri": "https://else.test"}, "invalid_client"),
        *(
            ({"redirect_uri": f"http://127.0.0.1:{rest}"}, "invalid_client")
            for rest in ["0/cb", "080/cb", "65536/cb", "/cb", "x/cb", "80/other"]
        ),
        *(
            ({"challenge": text, "scope": ""}, "invalid_request")
            for text in ["a" * 42, "a" * 43 + "\n", "a" * 42 + "~"]
        ),
        ({"scope": " "}, "invalid_scope"),
        ({"scope": "read admin"}, "invalid_scope"),
    ],
)
def test_refused(changes, error):
    assert error_of(authorize, started()[0], **changes) == error


def test_times_and_scopes():
    server, now = started()
    code, late = code_from(server, scope="write read write"), code_from(server)
    now[0] += 59.5
    token = server.exchange("app", code, HOME, VERIFIER)
    now[0] += 0.5
    assert error_of(server.exchange, "app", late, HOME, VERIFIER) == "invalid_grant"
    server.introspect(token)["scopes"].append("admin")
    now[0] += 3599
    assert server.introspect(token) == {"user": "ann", "client": "app", "scopes": ["read", "write"]}
    now[0] += 0.5
    assert server.introspect(token) is None


@pytest.mark.parametrize(
    ("client", "uri", "verifier"),
    [
        ("other", HOME, VERIFIER),
        ("x", HOME, VERIFIER),
        ("app", "http://127.0.0.1/cb", VERIFIER),
        ("app", HOME, "w" * 43),
        ("app", HOME, "é"),
    ],
)
def test_failed_attempt_uses_the_code_up(client, uri, verifier):
    server, _ = started()
    code = code_from(server)
    assert error_of(server.exchange, client, code, uri, verifier) == "invalid_grant"
    assert error_of(server.exchange, "app", code, HOME, VERIFIER) == "invalid_grant"


@pytest.mark.parametrize("verifier", ["v" * 42, "v" * 129, "v" * 43 + "\n"], ids=len)
def test_malformed_verifier(verifier):
    server, _ = started()
    code = code_from(server, challenge=challenge_of(verifier))
    assert error_of(server.exchange, "app", code, HOME, verifier) == "invalid_grant"


def test_late_replay_revokes_one_token():
    server, now = started()
    codes = [code_from(server), code_from(server)]
    first, second = (server.exchange("app", code, HOME, VERIFIER) for code in codes)
    now[0] += 1000
    assert error_of(server.exchange, "other", codes[0], "", "") == "invalid_grant"
    assert error_of(server.exchange, "app", second, HOME, VERIFIER) == "invalid_grant"
    assert [bool(server.introspect(token)) for token in (first, second, codes[1])] == [
        False,
        True,
        False,
    ]
