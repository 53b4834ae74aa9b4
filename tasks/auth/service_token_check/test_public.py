import base64
import hmac
import json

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


def test_good():
    assert outcome(sign(GOOD)) == GOOD


def test_expired():
    assert outcome(sign({"aud": "api", "exp": 50})) == "expired"
