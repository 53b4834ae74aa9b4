import base64

from solution import TotpVerifier

KEY = b"12345678901234567890"


def enrolled(now, **options):
    time_now = [now]
    verifier = TotpVerifier(lambda: time_now[0], **options)
    verifier.enrol("ann", base64.b32encode(KEY).decode())
    return verifier, time_now


def test_right_code():
    assert enrolled(59.0)[0].verify("ann", "287082") is True


def test_wrong_code():
    assert enrolled(59.0)[0].verify("ann", "123456") is False
