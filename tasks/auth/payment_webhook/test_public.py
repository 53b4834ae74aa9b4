import hmac

import pytest
from solution import Receiver, Rejected

BODY = b'{"id":  "e1"}'


def mac(t=1000, body=BODY, secret=b"new"):
    return hmac.digest(secret, f"{t}.".encode() + body, "sha256").hex()


def signed(t=1000, body=BODY):
    return {"Pay-Signature": f"t={t},v1={mac(t, body)}"}


def shop(**options):
    now, events = [1000], []
    return (
        Receiver([b"old", b"new"], lambda: now[0], lambda event: events.append(event), **options),
        now,
        events,
    )


def test_handled_once():
    receiver, _, events = shop()
    assert [receiver.receive(signed(), BODY) for _ in range(2)] == [True, False]
    assert events == [{"id": "e1"}]


def test_unsigned():
    with pytest.raises(Rejected):
        shop()[0].receive({}, BODY)
