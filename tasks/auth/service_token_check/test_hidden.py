import base64
import hmac
import json

import pytest
from solution import TokenError, check_token

KEYS = {"a": ("HS256", b"a" * 32), "b": ("HS384", b"b" * 48), "c": ("HS512", b"c" * 64)}
GOOD = {"aud": "api", "exp": 200}


def encode(value):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def sign(claims, key="a", **header):
    algorithm, secret = KEYS[key]
    text = encode({"alg": algorithm, "kid": key} | header) + "." + encode(claims)
    return text + "." + encode(hmac.digest(secret, text.encode(), "sha" + algorithm[2:]))


def outcome(token, **options):
    try:
        return check_token(token, KEYS, "api", 100, **options)
    except TokenError as error:
        return error.reason


@pytest.mark.parametrize("key", KEYS)
def test_keys(key):
    claims = {"aud": ["x", "api"], "exp": 100.5, "nbf": 100, "more": {"aud": "~~~???é"}}
    assert outcome(sign(claims, key)) == claims


TOKEN = sign(GOOD)
MALFORMED = [
    "",
    TOKEN + ".",
    TOKEN.partition(".")[2],
    TOKEN + "=",
    TOKEN + "\n",
    TOKEN + "é",
    TOKEN[:-1] + chr(ord(TOKEN[-1]) + 1),
    encode([]) + ".e30.",
    sign([]),
    sign(b"{"),
    sign("{}".encode("utf-16")),
    sign(b'{"a": "\xff"}'),
    sign(b'{"exp": NaN}'),
    sign(b'{"x": [-Infinity]}'),
    sign(b'{"x": {"a": 1, "a": 1}}'),
    sign(b"[" * 2900),
]


@pytest.mark.parametrize("index", range(len(MALFORMED)))
def test_malformed(index):
    assert outcome(MALFORMED[index]) == "malformed"


def test_length_limit():
    tokens = [
        sign(GOOD | {"x": "x" * size}, y="y" * pad)
        for size in range(2950, 2975)
        for pad in range(3)
    ]
    by_length = {len(token): token for token in tokens}
    assert outcome(by_length[4096])["exp"] == 200
    assert outcome(by_length[4097]) == "malformed"


@pytest.mark.parametrize("key_id", ["z", None, ["a"], {}])
def test_unknown_key(key_id):
    assert outcome(sign({}, kid=key_id)) == "key"


def test_signature_comes_before_claims():
    assert outcome(sign({}, "b", kid="a")) == "signature"
    assert outcome(TOKEN.rpartition(".")[0] + ".") == "signature"


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({}, "claims"),
        ({"exp": "200"}, "claims"),
        ({"exp": True}, "claims"),
        ({"exp": 1, "nbf": None}, "claims"),
        ({"exp": 1, "aud": None}, "claims"),
        ({"exp": 1, "aud": ["api", 1]}, "claims"),
        ({"exp": 200, "aud": {"api": 1}}, "claims"),
        ({"exp": 100, "nbf": 101}, "expired"),
        ({"exp": 0}, "expired"),
        ({"exp": 200, "nbf": 100.5}, "early"),
        ({"exp": 10**400}, "audience"),
        ({"exp": 200, "aud": "api-2"}, "audience"),
    ],
)
def test_claims(claims, reason):
    assert outcome(sign(claims)) == reason


def test_leeway():
    claims = {"aud": "api", "exp": 96, "nbf": 105}
    assert outcome(sign(claims), leeway=5) == claims
