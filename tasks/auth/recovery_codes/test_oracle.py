import hmac
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import canonical, new_sheet, spend

from pytest_codebench import assert_agrees

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def printed(symbols):
    total = sum(
        ALPHABET.index(s) * weight for s, weight in zip(symbols, range(1, 22, 2), strict=True)
    )
    return "-".join(re.findall("....", symbols + ALPHABET[total % 32]))


LOOK_ALIKES = "\x80\x85\xa0\xadßıİſ\u212aＡ０١²–−‐\u200b\u2003\u3000\ufeffﬀﬅО😀\ud800"
USERS = ["ann", "Ann", " ann", "ann\n", "ann:", "", "é", "e\u0301", "\0😀", "a" * 300, "{0}%s"]
KEYS = [b"", b"key", b" key\n", b"\xff\0a", b"k" * 64, b"k" * 65, b"k" * 200]


def record(key, user, code):
    return hmac.digest(key, f"{user}:{code}".encode(), "sha256").hex()


def as_typed(rng, code):
    spellings = {"0": "0Oo", "1": "1IiLl", "-": ["", "-"]}
    chars = [rng.choice(spellings.get(char, char + char.lower())) for char in code]
    for _ in range(rng.choice([0, 3, 300])):
        chars.insert(rng.randint(0, len(chars)), rng.choice("-" + string.whitespace))
    return "".join(chars)


@pytest.mark.parametrize("code", [printed("01KSSFFTA21"), printed("0" * 11)])
def test_every_character(reference, code):
    stored = [record(b"key", "ann", code)]
    for char in [*map(chr, range(128)), *LOOK_ALIKES]:
        texts = [char + code, code[:6] + char + code[6:], code + char, char + code[1:]]
        texts += [code[:-1] + char]
        if not char.isascii():
            texts += [code.replace(old, char, 1) for old in (*"01KSA2-", "S-S", "FF")]
            assert spend(b"key", "ann", code + char, stored) is None
        for text in texts:
            assert_agrees(canonical, reference.canonical, text)


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_typing_and_spending(reference, rng):
    for _ in range(12):
        key, user = rng.choice(KEYS), rng.choice(USERS)
        codes = [printed("".join(rng.choices(ALPHABET + "0011", k=11))) for _ in range(4)]
        code = rng.choice(codes)
        text = as_typed(rng, code)
        assert canonical(text) == code
        at = rng.randrange(14)
        typo = code[:at] + rng.choice(["", *ALPHABET, "U"]) + code[at + 1 :]
        assert_agrees(canonical, reference.canonical, typo)
        pool = [record(key, user, other) for other in codes]
        pool += [record(key, rng.choice(USERS), code), record(rng.choice(KEYS), user, code)]
        right = record(key, user, code)
        pool.append(right[:-1] + ("1" if right.endswith("0") else "0"))
        records = rng.choices(pool, k=rng.choice([0, 1, 4, 12, 12]))
        for typed in text, text, typo:
            assert_agrees(spend, reference.spend, key, user, typed, records)


def test_long_list_of_records():
    code = printed("Z" * 11)
    others = [f"{n:064x}" for n in range(2100, 0, -1)]
    assert spend(b"key", "ann", code, others + [record(b"key", "ann", code)] * 3) == others


def test_sheets():
    seen = []
    for count, user in enumerate(USERS, 1):
        for key in KEYS:
            codes, records = new_sheet(key, user, count=2 * count)
            assert codes == [printed(code.replace("-", "")[:11]) for code in codes]
            assert records == [record(key, user, code) for code in codes]
            assert len(codes) == 2 * count
            seen += [code.replace("-", "") for code in codes]
    assert len(set(seen)) == len(seen)
    # By chance, a symbol is missing from a place less than once in a billion runs.
    assert all(set(place) == set(ALPHABET) for place in zip(*seen, strict=True))
    assert any(len(set(symbols[:11])) < 11 for symbols in seen)


def test_long_texts_and_users():
    code, user, key = printed("Z" * 11), "a" * 100_000, b"k" * 100_000
    text = code[:5] + " -" * 50_000 + code[5:]
    assert canonical(text) == code
    stored = [record(key, user + end, code) for end in "ab"]
    assert spend(key, user + "a", text, stored) == stored[1:]
    assert spend(key, user + "a", text + "Z", stored) is None
    codes, records = new_sheet(key, user, 1)
    assert records == [record(key, user, codes[0])]
