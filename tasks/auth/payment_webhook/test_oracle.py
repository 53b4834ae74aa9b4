import hmac
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Receiver, Rejected

BODY = b'{"id":  "e1"}'
SECRETS = [b"old", b" new\n", b"\xff" * 70, b"fourth"]
KEYRINGS = [[], SECRETS[:1], *[SECRETS] * 6]
SENT = {}
IDS = ["e1", "E1", "e1 ", "", "é", "e\u0301", "\ud800", "\ud801", "e" * 300, "e" * 301]


class Interrupted(BaseException):
    pass


def mac(t, body=BODY, secret=SECRETS[0]):
    return hmac.digest(secret, f"{t}.".encode() + body, "sha256").hex()


def signed(t, body=BODY):
    return {"Pay-Signature": f"t={t},v1={mac(t, body)}"}


def outcome(receiver, headers, body=BODY):
    # One dict serves every call, which keeps a split check quick.
    SENT.clear()
    SENT.update(headers)
    try:
        result = receiver.receive(SENT, body)
    except (Exception, Interrupted) as error:
        result = (
            "Rejected" if "Rejected" in [c.__name__ for c in type(error).__mro__] else type(error)
        )
    return result


def some_header(rng, now, reach):
    t = str(max(0, int(now) + rng.choice([0, 0, 0, 0, 0, reach, -reach, reach + 1, -reach - 1])))
    odd_times = [t.zfill(12), t.zfill(13), "0_" + t, " " + t, t + "=", "٠" + t, t + "²", "-0", ""]
    t = rng.choice(odd_times) if rng.random() < 0.2 else t
    right = mac(t, secret=rng.choice(SECRETS))
    mixed = "".join(rng.choice([char, char.upper()]) for char in right)
    misses = [
        right[:-1],
        right + "0",
        right + "=",
        " " + right,
        f"{right[:2]} {right[2:]}",
        "",
        "é",
    ]
    misses += ["\ud800", right[:-1] + "g", mac(t, b"{}"), mac(t, secret=b"")]
    offers = [f"v1={miss}" for miss in misses]
    offers += [f"{name}={right}" for name in ("v0", "V1", "v10", "xv1", "v1 ", "")]
    items = [f"t={t}", *rng.choices(offers, k=rng.choice([0, 1, 2, 40]))]
    items += rng.choices(["", "x", "ts=1", "T=1", "at=1", "x=t=1", "x=1"], k=rng.randrange(3))
    items += [f"v1={mixed}"] * rng.choice([0, 1, 1, 2])
    items += [rng.choice([f"t={t}", "t=", "t=x"])] * (rng.random() < 0.1)
    rng.shuffle(items)
    return ",".join(" " * rng.randrange(3) + item + " " * rng.randrange(3) for item in items)


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_headers(reference, rng):
    for _ in range(30):
        now = rng.choice([0, 1000, 1000.25, 999.75, 1.7e9, 10**12 - 1])
        tolerance = rng.choice([[], [0], [2], [2.5], [100_000]])
        secrets = rng.choice(KEYRINGS)
        name = rng.choice(["Pay-Signature", "pay-signature", "PAY-SIGNATURE", "pAy-sIgNaTuRe"])
        headers = {name: some_header(rng, now, int([*tolerance, 300][0]))}
        headers |= rng.choice([{}, {"X-Pay-Signature": "t=1"}, {"Pay-Signature-2": "t=1"}])
        ours, theirs = (
            make(secrets, lambda now=now: now, lambda event: None, *tolerance)
            for make in (Receiver, reference.Receiver)
        )
        assert outcome(ours, headers) == outcome(theirs, headers), (now, tolerance, headers)


GOOD_BODIES = [
    b' \r\n{"id": ""}\r\n',
    '{"id": "é😀", "NaN": "Infinity"}'.encode(),
    b'{"id": "a", "n": [0.1, 1e2, 9007199254740993, null, true], "more": {"id": 1}}',
    b'{"id": "a", "text": "' + b"x" * 1_100_000 + b'"}',
]
BAD_BODIES = [b'"id"', b"null", b"1", b'{"ID": "a"}', b'{"id": "a"}x', b'[{"id": "a"}]']
BAD_BODIES += [b'{"id": %s}' % text for text in (b"null", b"true", b'["a"]', b'"\xff"', b'"\n"')]
BAD_BODIES += [b'{"id": "a", "n": [%s]}' % text for text in (b"Infinity", b"-Infinity", b"1,")]


def test_bodies():
    for body in GOOD_BODIES + BAD_BODIES:
        events = []
        receiver = Receiver(SECRETS, lambda: 5, lambda event, to=events: to.append(event))
        is_good = body in GOOD_BODIES
        assert outcome(receiver, signed(5, body), body + b" ") == "Rejected"
        result = outcome(receiver, signed(5, body) | {"Pay-Event": "a"}, body)
        assert result == (is_good or "Rejected"), body[:80]
        assert repr(events) == repr([json.loads(body)] if is_good else [])


def play(make, plan):
    now, trace = 0, []

    def deliver(event):
        body = json.dumps(event).encode()
        headers = signed(int(now), body) | event.get("headers", {})
        trace.append((now, event["id"], outcome(receiver, headers, body)))

    def handle(event):
        text = json.dumps(event)
        event.clear()
        event = json.loads(text)
        trace.append(event["id"])
        for inner in event.get("inner", []):
            deliver(inner)
        if event.get("error"):
            raise {"key": KeyError, "value": ValueError, "stop": Interrupted}[event["error"]]
        return False

    receiver = make(SECRETS, lambda: now, handle)
    for wait, event in plan:
        now += wait
        deliver(event)
    return trace


def some_event(rng, ids, depth=2):
    return {
        "id": rng.choice(ids),
        "error": rng.choice([*[None] * 6, "key", "value", "stop"]),
        "headers": rng.choice([{}, {}, {"pay-event": "e1"}, {"Pay-Event": "e1"}, signed(0)]),
        "inner": [some_event(rng, ids, depth - 1) for _ in range(rng.randint(0, depth))],
    }


def test_many_events_are_remembered(reference):
    ids = [*IDS, *map(str, range(1020))]
    plan = [(0, {"id": event_id}) for event_id in ids + IDS]
    plan += [(wait, {"id": ""}) for wait in (86_400, 0.25, 86_400)]
    assert play(Receiver, plan) == play(reference.Receiver, plan)


@settings(max_examples=5)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, rng):
    ids = rng.sample(IDS, 4)
    plan = [(rng.choice([0, 0, 0.25, 43_200, 43_200]), some_event(rng, ids)) for _ in range(25)]
    assert play(Receiver, plan) == play(reference.Receiver, plan)


def test_slow_handler_is_still_at_work():
    now, inner = 0, []

    def handle(event):
        nonlocal now
        if not now:
            now = 100_000
            inner.append(receiver.receive(signed(now), BODY))
            raise Rejected

    receiver = Receiver(SECRETS, lambda: now, handle)
    with pytest.raises(Rejected):
        receiver.receive(signed(0), BODY)
    assert (inner, receiver.receive(signed(now), BODY)) == ([False], True)


class FalsyFunction:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args):
        return self.function(*args)

    def __bool__(self):
        return False


def test_long_ids_and_headers():
    events, secrets = [], [b"%d" % n for n in range(20)] + SECRETS[:1]
    receiver = Receiver(secrets, FalsyFunction(lambda: 5), FalsyFunction(events.append))
    sent = [{"id": "e" * 100_000 + end, "n": 10**400} for end in "ab"]
    for event, is_new in zip(sent * 2, [True, True, False, False], strict=True):
        body = json.dumps(event).encode()
        header = f"t=5,x={'y' * 100_000}," + "x=1," * 2100 + f"v1={mac(5, body)}"
        assert outcome(receiver, {"Pay-Signature": header}, body) is is_new
    assert events == sent


def test_thousands_of_signatures():
    receiver = Receiver(SECRETS, lambda: 5, lambda event: None)
    header = "t=5," + f"v1={'0' * 64}," * 2100 + f"v1={mac(5)}"
    assert outcome(receiver, {"Pay-Signature": header}) is True


@pytest.mark.parametrize("ending", [None, KeyError, Interrupted])
def test_the_end_of_a_nested_event_leaves_the_outer_ones_in_progress(ending):
    seen, repeats = [], []

    def post(name):
        body = json.dumps({"id": name}).encode()
        return outcome(receiver, signed(5, body), body)

    def handle(event):
        seen.append(event["id"])
        if seen == ["outer"]:
            post("middle")
            repeats.append(post("outer"))
        elif seen == ["outer", "middle"]:
            post("inner")
            repeats.extend([post("outer"), post("middle")])
        elif ending:
            raise ending

    receiver = Receiver(SECRETS, lambda: 5, handle)
    assert post("outer") is True
    assert (seen, repeats) == (["outer", "middle", "inner"], [False] * 3)
