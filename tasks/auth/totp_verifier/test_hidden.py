import base64
import hmac
import struct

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


@pytest.mark.parametrize(
    ("now", "code"), [(59.0, "94287082"), (1111111109.0, "07081804"), (20000000000.0, "65353130")]
)
def test_rfc_vectors(now, code):
    assert enrolled(now, digits=8, window=0)[0].verify("ann", code) is True


@pytest.mark.parametrize(
    ("options", "centre", "reach"), [({}, 100, 1), ({"step": 60, "window": 2}, 50, 2)]
)
@pytest.mark.parametrize("offset", range(-3, 4))
def test_window(options, centre, reach, offset):
    verifier, _ = enrolled(3029.9, **options)
    assert verifier.verify("ann", code_at(centre + offset)) is (abs(offset) <= reach)
    assert verifier.drift("ann") == (offset if abs(offset) <= reach else 0)


def test_start_of_time():
    verifier, _ = enrolled(0.0)
    assert verifier.verify("ann", "000000") is False
    assert verifier.verify("ann", " 755 224") is True
    assert verifier.verify("ann", code_at(1)) is True


@pytest.mark.parametrize(
    "code",
    ["", "81804", "0081804", "+81804", "081804\n", "081-804", "０８１８０４", "08180\ud800"],
    ids=ascii,
)
def test_malformed_code(code):
    assert enrolled(1111111109.0)[0].verify("ann", code) is False


def test_drift_builds_up_and_enrolment_clears_it():
    verifier, now = enrolled(0.0)
    for drift in 1, 2, 3:
        now[0] = 300.0 * drift
        assert verifier.verify("ann", code_at(10 * drift + drift))
        assert verifier.drift("ann") == drift
    verifier.enrol("ann", "A" * 16)
    assert verifier.drift("ann") == 0
    now[0] = 3000.0
    assert verifier.verify("ann", code_at(100, bytes(10)))


def test_users_are_independent():
    verifier, _ = enrolled(59.0)
    assert verifier.verify("bob", code_at(1)) is False
    with pytest.raises(KeyError):
        verifier.drift("bob")
    verifier.enrol("bob", "A" * 16)
    assert verifier.verify("ann", code_at(2))
    assert verifier.verify("bob", code_at(0, bytes(10)))


@pytest.mark.parametrize("size", range(10, 15))
@pytest.mark.parametrize("padded", [True, False])
def test_secret_as_shown(size, padded):
    verifier, _ = enrolled(59.0)
    text = base64.b32encode(KEY[:size]).decode().lower()
    verifier.enrol("ann", f"{text[:4]} {text[4:8]}-{text[8:] if padded else text[8:].rstrip('=')}")
    assert verifier.verify("ann", code_at(1, KEY[:size]))


def test_padding_may_be_grouped_too():
    verifier, _ = enrolled(59.0)
    text = base64.b32encode(KEY[:11]).decode()
    verifier.enrol("ann", " ".join(text[start : start + 4] for start in range(0, len(text), 4)))
    assert verifier.verify("ann", code_at(1, KEY[:11]))


@pytest.mark.parametrize("secret", ["", "A" * 15, "A" * 15 + "1", "A" * 17, "A" * 15 + "é"])
def test_bad_secret_changes_nothing(secret):
    verifier, _ = enrolled(59.0)
    with pytest.raises(ValueError):
        verifier.enrol("ann", secret)
    assert verifier.verify("ann", code_at(1))
