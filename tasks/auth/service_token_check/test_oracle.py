import base64
import hmac
import json

from hypothesis import given, settings
from hypothesis import strategies as st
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


values = st.sampled_from([99, 100, 101.5, False, None, "api", ["api"], []])


@settings(max_examples=50)
@given(
    changes=st.dictionaries(st.sampled_from(["exp", "nbf", "aud"]), values),
    leeway=st.integers(0, 2),
)
def test_agrees(reference, changes, leeway):
    token = sign(GOOD | changes)
    try:
        expected = reference.check_token(token, KEYS, "api", 100, leeway)
    except reference.TokenError as error:
        expected = error.reason
    assert outcome(token, leeway=leeway) == expected


@settings(max_examples=40)
@given(at=st.integers(0, 100), char=st.sampled_from("Ab_-+/=. \né"))
def test_no_insertion_is_accepted(at, char):
    token = sign(GOOD)
    assert outcome(token[:at] + char + token[at:]) in ("malformed", "key", "signature")
