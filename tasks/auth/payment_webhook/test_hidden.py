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


@pytest.mark.parametrize(
    "header",
    [
        f" v1=é, junk ,v1={mac().upper()} , t=1000,v0=a=b,v1=zz",
        f"t=1000,v1={mac(secret=b'old')}",
        *(f"t={t},v1={mac(t)}" for t in [700, 1300, "000000001000"]),
    ],
    ids=range(5),
)
def test_accepted(header):
    receiver, _, events = shop()
    assert receiver.receive({"Host": "t=1", "pay-SIGNATURE": header}, BODY) is True
    assert events == [{"id": "e1"}]


@pytest.mark.parametrize(
    "headers",
    [
        {},
        *(signed(t) for t in [699, 1301, "", "+1000", "1000.0", "١٠٠٠", "0000000001000"]),
        signed(body=b"{}"),
        *(
            {"Pay-Signature": text}
            for text in [
                f"v1={mac()}",
                f"t=1000,t=1000,v1={mac()}",
                f"t=1000,v0={mac()}",
                "t=1000,v1=é",
            ]
        ),
    ],
)
def test_rejected_headers(headers):
    receiver, _, _ = shop()
    with pytest.raises(Rejected):
        receiver.receive(headers, BODY)
    assert receiver.receive(signed(), BODY) is True


@pytest.mark.parametrize("body", [b"", b"\xff", b'["id"]', b"{}", b'{"id": 1}'])
def test_rejected_body(body):
    with pytest.raises(Rejected):
        shop()[0].receive(signed(body=body), body)


def test_repeats():
    receiver, now, _ = shop()
    for now[0], fresh in (1000, True), (87_400, False), (87_401, True), (87_402, False):
        assert receiver.receive(signed(now[0]), BODY) is fresh
    with pytest.raises(Rejected):
        receiver.receive({}, BODY)


def test_failure_and_nested_calls():
    other, inner = b'{"id": "e2"}', []

    def handle(event):
        if event.pop("id") == "e1":
            inner.append(
                (receiver.receive(signed(), BODY), receiver.receive(signed(body=other), other))
            )
            if len(inner) == 1:
                raise ValueError("warehouse down")

    receiver = Receiver([b"new"], lambda: 1000, handle)
    with pytest.raises(ValueError, match="warehouse"):
        receiver.receive(signed(), BODY)
    assert [receiver.receive(signed(), BODY) for _ in range(2)] == [True, False]
    assert inner == [(False, True), (False, False)]


@pytest.mark.parametrize("body", [b'{"id": "e1", "n": NaN}', b"[" * 100_000], ids=["nan", "open"])
def test_not_json(body):
    with pytest.raises(Rejected):
        shop()[0].receive(signed(body=body), body)
