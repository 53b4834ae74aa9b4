import base64
import hmac
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import check_token

KEYS = {
    "a": ("HS256", b" a\n" * 11),
    "A": ("HS384", b"\xff" * 48),
    "": ("HS512", b"c" * 200),
    "1": ("HS256", b"d" * 65),
}
HEADER = b'{"alg": "HS256", "kid": "a"}'
CLAIMS = b'{"aud": "api", "exp": 200}'
NOT_NUMBERS = [True, False, None, "200", "", [], [200], {}]
AUDIENCES = ["api", "API", "api ", "ap", "x api", "", "é", "e\u0301", "*"]
ODD_AUDIENCES = [None, 0, False, {}, {"api": 1}, [["api"]], ["api", None], [1, "api"], ["api", {}]]
# Each is added to a valid object. Some leave it valid.
MEMBERS = [
    *(b'"x": ' + text for text in (b"NaN", b"Infinity", b"[-Infinity]", b"01", b"1.", b"'a'")),
    *(b'"x": "' + text + b'"' for text in (b"\xed\xa0\x80", b"\xc0\xaf", b"\xe9", b"\n", b"\0")),
    *(b'"x": "' + text + b'"' for text in (b"NaN Infinity", b"\\ud83d\\ude00", "é😀".encode())),
    b'"x": null, "x": null',
    b'"x": 0, "y": 1, "\\u0078": 1',
    b'"": 1, "": 2',
    b'"x": [[{"y": {"a": 1, "a": 1}}]]',
    b'"x": [{"a": 1}, {"a": 1}], "a": {"a": {}}, "X": [["a", 1], ["a", 1]]',
    b'"x": [0.1, 1.0, 1E2, 9007199254740993, -0.0], "iat": 9999999999',
    b'"x": ' + b"[" * 120 + b"]" * 120,
    b'"x": ' + b"[" * 2800,
    b'"x": ' + b"9" * 2000,
    b"",
]


def encode(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def sign(header, claims, key=KEYS["a"]):
    text = f"{encode(header)}.{encode(claims)}"
    return f"{text}.{encode(hmac.digest(key[1], text.encode(), 'sha' + key[0][2:]))}"


def outcome(check, token, keys, *args):
    before = dict(keys)
    try:
        claims = check(token, keys, *args)
    except Exception as error:
        if "TokenError" not in [cls.__name__ for cls in type(error).__mro__]:
            raise
        return error.reason
    shown = json.dumps(claims, sort_keys=True)
    claims.clear()
    assert keys == before
    return shown


def compare(reference, token, keys=KEYS, args=("api", 100)):
    expected = outcome(reference.check_token, token, keys, *args)
    assert outcome(check_token, token, keys, *args) == expected, (token, args)


def some_claims(rng, now, leeway, audience):
    steps = [0, 0, 0.25, -0.25, 1, -1]
    extremes = [0, -1, 10**400, -(10**400), 1e308, 2**53 + 1]
    choices = {
        "exp": [*(now - leeway + step for step in steps), *extremes, *[now + 500] * 14],
        "nbf": [*(now + leeway + step for step in steps), *extremes, *[now - 500] * 4],
        "aud": [*[audience] * 6, *AUDIENCES, [], *(rng.choices(AUDIENCES, k=4) for _ in range(9))],
    }
    return {
        name: rng.choice(
            (ODD_AUDIENCES if name == "aud" else NOT_NUMBERS) if rng.random() < 0.1 else values
        )
        for name, values in choices.items()
        if rng.random() < 0.9
    }


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_claims(reference, rng):
    for _ in range(50):
        now = rng.choice([0, 100, 100.5, 1.7e9, -3])
        leeway, audience = rng.choice([[], [], [0.5], [30]]), rng.choice(["api", "api", "", "é"])
        key_id = rng.choice(list(KEYS))
        header = {"kid": key_id, "alg": KEYS[key_id][0]} | rng.choice([{}, {"typ": "JWT"}])
        if rng.random() < 0.08:
            header["kid"] = rng.choice([1, True, None, "a ", "b", ["a"], "\ud800", *KEYS])
        claims = some_claims(rng, now, sum(leeway), audience)
        token = sign(json.dumps(header).encode(), json.dumps(claims).encode(), KEYS[key_id])
        compare(reference, token, KEYS, (audience, now, *leeway))


def test_extreme_numbers(reference):
    for number in b"9007199254740993", b"1e999", b"-1e999", b"9" * 400, b"1e-999", b"2E2":
        for claims in b'"exp": ' + number, b'"exp": 1e300, "nbf": ' + number:
            for args in ("api", 2.0**53), ("api", 100.0, 0.5):
                compare(reference, sign(HEADER, b'{"aud": "api", %s}' % claims), KEYS, args)


def test_documents(reference):
    def spellings(document):
        yield from (document[:-1] + b", " + member + b"}" for member in MEMBERS)
        yield from (document.decode().encode(name) for name in ("utf-16", "utf-16-le", "utf-32-be"))
        yield from (b" \n" + document + b"\t\r", document + b"x", document + b"\x0c", document * 2)
        yield from (b"", b"{}", b"null", b"1", b'"a"', b"[]", b'[["kid", "a"]]')

    for header in spellings(HEADER):
        compare(reference, sign(header, CLAIMS))
    for claims in spellings(CLAIMS):
        compare(reference, sign(HEADER, claims))
        compare(reference, sign(b"{}", claims))
        compare(reference, sign(HEADER, claims, ("HS256", b"other")))


def test_spellings(reference):
    for pad in range(3):
        member = b', "x": "~~~???' + b"x" * pad + b'"}'
        parts = sign(HEADER[:-1] + member, CLAIMS[:-1] + member).split(".")
        for at, part in enumerate(parts):
            spellings = [part.replace("-", "+"), part.replace("_", "/"), part.swapcase(), ""]
            spellings += [part[:-1] + chr(ord(part[-1]) + step) for step in (1, 2, 4, 8)]
            spellings += [part[:-cut] for cut in (1, 2, 3, 4)] + [part[:40], part + "AAAA"]
            for extra in "=", "==", "\n", " ", ".", "é", "\ud800", "\0", "٣", "A", "\r\n\r\n":
                spellings += [part + extra, extra + part, part[:4] + extra + part[4:]]
            for spelling in spellings:
                compare(reference, ".".join([*parts[:at], spelling, *parts[at + 1 :]]))


def test_keys_are_read_on_every_call(reference):
    token = sign(HEADER, CLAIMS)
    for keys in KEYS, {"a": ("HS256", b"new")}, {"a": ("HS512", KEYS["a"][1])}, {}, KEYS:
        compare(reference, token, keys)
    for keys in {"a": KEYS["a"]}, {"": KEYS["a"]}, {"None": KEYS["a"]}:
        compare(reference, sign(b'{"alg": "HS256"}', CLAIMS), keys)


def test_key_ids_and_audiences_are_compared_exactly(reference):
    texts = ["é", "e\u0301", "a", "a\n", "\uff41", "\ud800", "?", "x" * 1100, "x" * 1101]
    for sent in texts:
        header = json.dumps({"alg": "HS256", "kid": sent}).encode()
        claims = json.dumps({"aud": [*[""] * 300, sent], "exp": 200}).encode()
        for known in texts:
            compare(reference, sign(header, CLAIMS), {known: KEYS["a"]})
            compare(reference, sign(HEADER, claims), KEYS, (known, 100))


def test_keys_that_look_alike_are_no_repeats(reference):
    members = '"é": 1, "e\u0301": 1.0, "\uff41": true, "a": 1'.encode()
    compare(reference, sign(HEADER, CLAIMS[:-1] + b", " + members + b"}"))
