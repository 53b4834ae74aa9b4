import base64
import hmac
import struct
from contextlib import suppress

import pytest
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


@pytest.mark.parametrize("between", [[], [101]])
@pytest.mark.parametrize("replay", [code_at(100), " ".join(code_at(100))])
def test_observed_code_is_useless(between, replay):
    verifier, now = enrolled(3000.0)
    for step in [100, *between]:
        assert verifier.verify("ann", code_at(step))
    now[0] += 5
    accepted = False
    with suppress(Exception):
        accepted = verifier.verify("ann", replay)
    assert not accepted
