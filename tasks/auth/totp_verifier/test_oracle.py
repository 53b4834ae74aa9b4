import base64
import hmac
import struct

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import TotpVerifier

KEY = b"12345678901234567890"


def code_at(step, key=KEY):
    digest = hmac.digest(key, struct.pack(">Q", step), "sha1")
    return f"{struct.unpack_from('>I', digest, digest[19] % 16)[0] % 2**31 % 10**6:06}"


def enrolled(now, **options):
    time_now = [now]
    verifier = TotpVerifier(lambda: time_now[0], **options)
    verifier.enrol("ann", base64.b32encode(KEY).decode())
    return verifier, time_now


@settings(max_examples=50)
@given(offsets=st.lists(st.integers(-3, 3), max_size=6), window=st.integers(0, 2))
def test_follows_the_phone(offsets, window):
    verifier, now = enrolled(0.0, window=window)
    drift = 0
    for login, offset in enumerate(offsets, 1):
        now[0] = 600.0 * login
        good = abs(offset - drift) <= window
        assert verifier.verify("ann", code_at(20 * login + offset)) is good
        drift = offset if good else drift
        assert verifier.drift("ann") == drift
