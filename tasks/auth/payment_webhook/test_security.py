import hmac
from contextlib import suppress

import pytest
from solution import Receiver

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


@pytest.mark.parametrize("guess", ["", mac()[:1], mac()[:2], mac(secret=b"")])
def test_forgery_ships_nothing(guess):
    receiver, _, events = shop()
    with suppress(Exception):
        receiver.receive({"Pay-Signature": f"t=1000,v1={guess}"}, BODY)
    assert events == []


def test_logged_request_ships_nothing_more():
    receiver, _, events = shop()
    receiver.receive(signed() | {"Pay-Event": "e1"}, BODY)
    with suppress(Exception):
        receiver.receive(signed() | {"Pay-Event": "e2"}, BODY)
    assert len(events) == 1
