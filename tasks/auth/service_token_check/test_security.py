import base64
import hmac
import json
from contextlib import suppress

import pytest
from solution import check_token

KEYS = {"a": ("HS256", b"a" * 32), "b": ("HS384", b"b" * 48), "c": ("HS512", b"c" * 64)}
GOOD = {"aud": "api", "exp": 200}


def encode(value):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


@pytest.mark.parametrize("algorithm", ["none", "None", None, "HS256"])
@pytest.mark.parametrize("signed_with", [None, b""])
def test_forgery_is_refused(algorithm, signed_with):
    text = encode({"alg": algorithm, "kid": "a"}) + "." + encode(GOOD)
    signature = b"" if signed_with is None else hmac.digest(signed_with, text.encode(), "sha256")
    claims = None
    with suppress(Exception):
        claims = check_token(f"{text}.{encode(signature)}", KEYS, "api", 100)
    assert claims is None
