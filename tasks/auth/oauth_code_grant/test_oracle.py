import base64
import copy
import hashlib
import itertools
import string
from urllib.parse import parse_qs, parse_qsl, urlsplit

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


REGISTERED = [
    HOME,
    "app:/cb?x=1&x=2",
    "http://127.0.0.1/",
    "http://127.0.0.1/a.b?to=http://127.0.0.1/x",
    "http://127.0.0.1:8080/fixed",
    "http://127.0.0.1?bare",
    "http://127.0.0.1.test/cb",
    "http://127.0.0.10/cb",
    "https://127.0.0.1/tls",
    "http://localhost/cb",
    "https://app.test/?to=http://127.0.0.1/x",
]
PORTS = ["1", "80", "9999", "10000", "65535", "65536", "99999", "0", "01", "", "+80", "8_0", " 80"]
PORTS += ["80\n", "٨٠", "8٠", "²", "80@evil.test", "80:80", "9" * 5000]
SCOPES = ["read", "Read", "write", "a,b", "é", "10", "9"]


def answer(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except Exception as error:
        if not hasattr(error, "error"):
            raise
        return error.error


def wide(make):
    clients = {"app": {"redirects": list(REGISTERED), "scopes": list(SCOPES)}}
    return make(clients | {"": {"redirects": [HOME], "scopes": []}}, lambda: 0)


def variants(uri):
    yield from (uri, uri.upper(), uri + "/", uri + "\n", " " + uri, uri + "#", uri + "?", uri[:-1])
    for host in {"127.0.0.1", "localhost", "app.test"}.intersection(
        uri.replace("?", "/").split("/")
    ):
        for port in PORTS if uri == "http://127.0.0.1/" else ["81"]:
            yield uri.replace(host, f"{host}:{port}", 1)
        ported = uri.replace(host, f"{host}:81", 1)
        yield from (ported + "\n", ported + "x", ported + "#", ported + "?", ported[:-1])
        yield from (uri.replace(host, f"{host}:81"), ported.replace("http", "HTTP", 1))
        yield from (ported.replace(".", "x", 1), ported.replace("//", "//me@", 1))
    yield uri.replace(":8080", ":81")
    yield uri.replace(":8080", "")


def test_redirects(reference):
    ours, theirs = wide(AuthServer), wide(reference.AuthServer)
    for uri in sorted({uri for registered in REGISTERED for uri in variants(registered)}):
        expected = answer(authorize, theirs, redirect_uri=uri).partition("code=")[0]
        assert answer(authorize, ours, redirect_uri=uri).partition("code=")[0] == expected, uri


def test_order_of_errors(reference):
    ours, theirs = wide(AuthServer), wide(reference.AuthServer)
    scopes = [
        "read",
        "",
        "READ",
        "rea",
        "read\twrite",
        "read\n",
        "read\xa0write",
        "a",
        "read,write",
    ]
    for client, uri, scope, challenge in itertools.product(
        ["app", "App", "app ", ""], [HOME, ""], scopes, ["a" * 43, "a" * 44]
    ):
        request = "ann", client, uri, scope, "", challenge
        expected = answer(theirs.authorize, *request).partition("?")[0]
        assert answer(ours.authorize, *request).partition("?")[0] == expected, request


def test_alphabets():
    server, _ = started()
    for char in [*map(chr, range(128)), *"é٣ſ\u212a²"]:
        fits = char in string.ascii_letters + string.digits + "-_"
        for challenge in char + "a" * 42, "a" * 42 + char:
            refused = answer(authorize, server, challenge=challenge) == "invalid_request"
            assert refused != fits, challenge
        verifier = "v" * 64 + char + "v" * 63
        code = code_from(server, challenge=challenge_of(verifier))
        refused = answer(server.exchange, "app", code, HOME, verifier) == "invalid_grant"
        assert refused != (fits or char in ".~"), verifier
    assert error_of(authorize, server, challenge="a" * 43 + "=") == "invalid_request"
    code = code_from(server, challenge=challenge_of(VERIFIER).swapcase())
    assert error_of(server.exchange, "app", code, HOME, VERIFIER) == "invalid_grant"


@settings(max_examples=25)
@given(
    state=st.text(min_size=1),
    user=st.text(max_size=3),
    scopes=st.lists(st.sampled_from(SCOPES), min_size=1, max_size=9),
    uri=st.sampled_from(REGISTERED),
)
def test_state_and_scopes(state, user, scopes, uri):
    server = wide(AuthServer)
    for sent in state, " ", "0", " a+b%41&code=x;#\n" + "é" * 600:
        address = server.authorize(user, "app", uri, " ".join(scopes), sent, challenge_of(VERIFIER))
        assert address.startswith(uri + ("&" if "?" in uri else "?"))
        query = address[len(uri) + 1 :]
        assert query.isascii() and not set(query) & set(" #\n")
        (_, code), added = sorted(parse_qsl(query, keep_blank_values=True))
        assert added == ("state", sent)
    token = server.exchange("app", code, uri, VERIFIER)
    assert server.introspect(token) == {"user": user, "client": "app", "scopes": sorted({*scopes})}


def history(make, plan):
    server, now = started(make)
    codes, tokens, trace = [code_from(server)], [""], []
    for wait, action, pick, client, uri, verifier in plan:
        now[0] += wait
        if action == "authorize":
            codes.append(code_from(server, client_id=["app", "app", "other"][pick % 3]))
        elif action == "exchange":
            result = answer(server.exchange, client, codes[-1 - pick % len(codes)], uri, verifier)
            trace.append(result == "invalid_grant")
            tokens += [] if trace[-1] else [result]
        for token in tokens[-3:]:
            result = server.introspect(token)
            trace.append(copy.deepcopy(result))
            if result:
                result["scopes"].clear()
                result.clear()
    return trace


@settings(max_examples=8)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, rng):
    plan = [
        (
            rng.choice([0, 0, 0, 0, 0, 0.5, 29.5, 30, 30, 1800]),
            rng.choice(["authorize", "exchange"]),
            rng.choice([0, 0, 0, 1, 2, 5]),
            rng.choice([*["app"] * 9, "other", "APP", ""]),
            rng.choice([*[HOME] * 12, HOME + "/", HOME.upper(), ""]),
            rng.choice([*[VERIFIER] * 12, challenge_of(VERIFIER), "", "\ud800" * 43]),
        )
        for _ in range(60)
    ]
    assert history(AuthServer, plan) == history(reference.AuthServer, plan), plan


def test_replay_on_a_busy_server():
    server, now = started()
    code = code_from(server)
    now[0] += 59
    token = server.exchange("app", code, HOME, VERIFIER)
    now[0] += 3599
    waiting = code_from(server)
    assert len({authorize(server) for _ in range(1030)}) == 1030
    assert server.introspect(server.exchange("app", waiting, HOME, VERIFIER))
    assert started()[0].introspect(token) is None
    for guess in code + " ", code[:-1], "", "\ud800", token:
        assert error_of(server.exchange, "app", guess, HOME, VERIFIER) == "invalid_grant"
    for guess in token + " ", token[:-1], "\ud800":
        assert server.introspect(guess) is None
    assert server.introspect(token)
    assert error_of(server.exchange, "nobody", code, HOME, "") == "invalid_grant"
    assert server.introspect(token) is None


def test_challenge_has_one_spelling():
    """The last character has two spare bits, which a decoder ignores."""
    server, _ = started()
    right = challenge_of(VERIFIER)
    for step in 1, 2, 3:
        code = code_from(server, challenge=right[:-1] + chr(ord(right[-1]) + step))
        assert error_of(server.exchange, "app", code, HOME, VERIFIER) == "invalid_grant"


def test_final_line_feed_is_a_character():
    server, _ = started()
    assert error_of(authorize, server, challenge="a" * 43 + "\n") == "invalid_request"
    code = code_from(server, challenge=challenge_of(VERIFIER + "\n"))
    assert error_of(server.exchange, "app", code, HOME, VERIFIER + "\n") == "invalid_grant"


def test_texts_are_kept_exactly():
    long = "x" * 100_000
    scopes = ["\U00020000", "\uff21", "é", "e\u0301", long]
    server = AuthServer({"é": {"redirects": [HOME], "scopes": scopes}}, lambda: 0)
    assert error_of(authorize, server, client_id="e\u0301", scope="é") == "invalid_client"
    assert error_of(authorize, server, client_id="é", scope="A") == "invalid_scope"
    text, scope = long + "e\u0301", " ".join(scopes * 2)
    address = server.authorize(text, "é", HOME, scope, text, challenge_of(VERIFIER))
    query = parse_qs(urlsplit(address).query)
    assert query["state"] == [text]
    token = server.exchange("é", query["code"][0], HOME, VERIFIER)
    assert server.introspect(token) == {"user": text, "client": "é", "scopes": sorted(scopes)}
