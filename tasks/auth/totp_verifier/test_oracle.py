import base64
import hmac
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import TotpVerifier

KEY = b"12345678901234567890"
USERS = ["ann", "Ann", "ann ", ""]
OPTIONS = {"digits": [6, 7, 8, 9, 10], "step": [1, 7, 30, 60], "window": [0, 1, 2, 5]}


def code_at(step, key=KEY, digits=6):
    digest = hmac.digest(key, struct.pack(">Q", step), "sha1")
    number = struct.unpack_from(">I", digest, digest[19] % 16)[0] % 2**31
    return str(number % 10**digits).zfill(digits)


def sprinkled(rng, text, extras):
    chars = [rng.choice([char, char.lower()]) for char in text]
    for _ in range(rng.choice([0, 1, 4, 40])):
        chars.insert(rng.randint(0, len(chars)), rng.choice(extras))
    return "".join(chars)


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_histories(rng):
    options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.7}
    digits, length, window = ({"digits": 6, "step": 30, "window": 1} | options).values()
    now = rng.choice([0.0, 0.0, 1.7e9, 2.0**32 * length])
    verifier = TotpVerifier(lambda: now, **options)
    keys, drifts, used, history = {}, {}, {}, [options]
    for _ in range(45):
        user = rng.choice(USERS)
        if user not in keys or rng.random() < 0.05:
            keys[user] = rng.randbytes(rng.choice([10, 11, 12, 13, 14, 20, 64, 65, 130]))
            secret = base64.b32encode(keys[user]).decode().rstrip(rng.choice(["", "="]))
            history.append((user, sprinkled(rng, secret, " -")))
            verifier.enrol(*history[-1])
            drifts[user], used[user] = 0, [-1]
        now += rng.choice([0, 0, 0.25, length - 0.25, length, 3 * length, 20 * length])
        expected = int(now // length) + drifts[user]
        step = max(0, expected + rng.randint(-window - 1, window + 1))
        code = code_at(step, keys[user], digits)
        near = range(max(0, expected - window), expected + window + 1)
        matches = [other for other in near if code_at(other, keys[user], digits) == code]
        # The spec leaves open whether an unused code from before the last login is good.
        is_open = step in near and step < used[user][-1] and step not in used[user]
        if is_open or matches not in ([], [step]):
            continue
        is_good = step in near and step not in used[user]
        history.append((now, user, sprinkled(rng, code, " ")))
        assert verifier.verify(*history[-1][1:]) is is_good, history
        if is_good:
            drifts[user] = step - int(now // length)
            used[user].append(step)
        assert repr(verifier.drift(user)) == repr(drifts[user]), history


def enrolled(clock, **options):
    verifier = TotpVerifier(clock, **options)
    verifier.enrol("ann", base64.b32encode(KEY).decode())
    return verifier


@pytest.mark.parametrize("direction", [1, -1])
def test_drift_has_no_limit(direction):
    now = 0.0
    verifier = enrolled(lambda: now)
    for login in range(1, 140):
        now = 300.0 * login
        assert verifier.verify("ann", code_at(login * (10 + direction))) is True
    assert verifier.drift("ann") == 139 * direction


def test_malformed_codes_change_nothing():
    verifier, code = enrolled(lambda: 0.0), code_at(1)
    texts = [code[:-1], code + "0", "0" + code, " " * 6, code[:-1] + "²", code_at(1, digits=8)]
    texts += [code.translate({48 + n: zero + n for n in range(10)}) for zero in (0x660, 0xFF10)]
    for char in "\t\n\r\x0b\x0c\x1c\0\xa0\u2003\u200b-_+.a\ud800":
        texts += [char + code, code[:3] + char + code[3:], code + char]
    for text in texts:
        assert verifier.verify("ann", text) is False, text
    assert verifier.drift("ann") == 0
    assert [verifier.verify("ann", code_at(step)) for step in (0, 0, 1, 0)] == [True, False] * 2


def test_bad_secrets_change_nothing():
    verifier = enrolled(lambda: 0.0)
    assert verifier.verify("ann", code_at(1))
    secrets = ["A" * size for size in (8, 13, 19, 22, 25)]
    secrets += [
        "A" * 15 + "=",
        "AAAA " * 3 + "----",
        "=" * 16,
        "=" + "A" * 16,
        "AA======" + "A" * 16,
    ]
    secrets += [
        "A" * 8 + char + "A" * size for char in "0189_.\0=ıſß\u212aＡ\ud800" for size in (14, 15)
    ]
    secrets += ["A" * 8 + char + "A" * 8 for char in "_.\0=é"]
    for secret in secrets:
        for user in "ann", "bob":
            with pytest.raises(ValueError):
                verifier.enrol(user, secret)
    assert verifier.drift("ann") == 1
    assert [verifier.verify("ann", code_at(step)) for step in (1, 2)] == [False, True]
    for stranger in "bob", "Ann", "":
        assert verifier.verify(stranger, code_at(1)) is False
        with pytest.raises(KeyError):
            verifier.drift(stranger)


def test_users_may_share_a_secret():
    verifier = enrolled(lambda: 0.0)
    verifier.enrol("bob", base64.b32encode(KEY).decode())
    assert [verifier.verify(user, code_at(1)) for user in ("ann", "bob")] == [True, True]


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


@pytest.mark.parametrize("direction", [1, -1])
def test_wide_window_builds_up_a_large_drift(direction):
    now = 0.0
    verifier = enrolled(lambda: now, digits=8, step=1, window=300)
    for login in range(1, 5):
        now, drift = 1000.0 * login, 300 * login * direction
        assert verifier.verify("ann", code_at(int(now) + drift, digits=8)) is True
        assert verifier.drift("ann") == drift


def test_users_are_compared_exactly():
    verifier = TotpVerifier(lambda: 0.0)
    for user in TWINS:
        assert verifier.verify(user, code_at(1)) is False
        verifier.enrol(user, base64.b32encode(KEY).decode())
    assert [verifier.verify(user, code_at(1)) for user in TWINS] == [True] * len(TWINS)


def test_long_secrets_and_codes():
    verifier, key = TotpVerifier(lambda: 0.0), KEY * 300
    verifier.enrol("ann", "- " * 50_000 + base64.b32encode(key).decode())
    assert verifier.verify("ann", "1" * 100_000) is False
    assert verifier.verify("ann", " " * 100_000 + code_at(1, key)) is True


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("key", [KEY, KEY[::-1]], ids=["same", "new"])
def test_every_enrolment_resets_that_users_drift(key, direction):
    now = 3000.0
    verifier = enrolled(lambda: now)
    verifier.enrol("bob", base64.b32encode(KEY).decode())
    assert all(verifier.verify(user, code_at(100 + direction)) for user in ("ann", "bob"))
    verifier.enrol("ann", base64.b32encode(key).decode())
    assert (verifier.drift("ann"), verifier.drift("bob")) == (0, direction)
    now = 6000.0
    assert verifier.verify("ann", code_at(200 + 2 * direction, key)) is False
    assert verifier.verify("ann", code_at(200 - direction, key)) is True
