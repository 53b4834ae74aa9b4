import hmac

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Receiver

from pytest_codebench import assert_agrees

BODY = b'{"id":  "e1"}'


def mac(t=1000, body=BODY, secret=b"new"):
    return hmac.digest(secret, f"{t}.".encode() + body, "sha256").hex()


def shop(**options):
    now, events = [1000], []
    return (
        Receiver([b"old", b"new"], lambda: now[0], lambda event: events.append(event), **options),
        now,
        events,
    )


items = st.sampled_from(["t=1000", " t=1003", f"v1={mac()}", f"v1={mac(1003)} ", "v1=00", "x", ""])


@settings(max_examples=60)
@given(items=st.lists(items, min_size=2, max_size=4), tolerance=st.integers(2, 4))
def test_agrees(reference, items, tolerance):
    theirs = reference.Receiver([b"new"], lambda: 1000, lambda event: None, tolerance)
    assert_agrees(
        shop(tolerance=tolerance)[0].receive,
        theirs.receive,
        {"Pay-Signature": ",".join(items)},
        BODY,
    )
