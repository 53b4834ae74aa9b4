import hashlib
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import check_record, log_in, make_record

from pytest_codebench import assert_agrees

CHARACTERS = "aAª é\u0301ﬁß\n\0$😀Ａ"


def record_of(password, kind, salt=b"s", size=16, numbers=None):
    secret = unicodedata.normalize("NFKC", password).encode()
    if kind == "sha1":
        numbers, digest = [], hashlib.sha1(salt + password.encode()).digest()
    elif kind == "pbkdf2":
        numbers = numbers or [3]
        digest = hashlib.pbkdf2_hmac("sha256", secret, salt, *numbers, size)
    else:
        n, r, p = numbers = numbers or [4, 2, 3]
        digest = hashlib.scrypt(secret, salt=salt, n=n, r=r, p=p, maxmem=2**27, dklen=size)
    return "$".join([kind, *map(str, numbers), salt.hex(), digest.hex()])


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_near_misses(reference, rng):
    for kind in ["sha1", "pbkdf2", "scrypt"] * 3:
        password = "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 3, 8, 73, 129, 1100])))
        numbers = {
            "pbkdf2": [rng.choice([1, 2, 10])],
            "scrypt": [rng.choice([2, 16]), rng.choice([1, 3, 40]), rng.choice([1, 2, 20])],
        }.get(kind)
        salt = rng.choice([b"", b"\0a\0", rng.randbytes(16), rng.randbytes(130)])
        record = record_of(password, kind, salt, rng.choice([16, 17, 20, 33, 63, 64]), numbers)
        assert check_record(password, record) is True, (password, record)
        if kind != "sha1":
            assert log_in(password, record) == record
        misses = [password[:-1] + "b", password + " ", password.strip(), password.lower()]
        misses += [unicodedata.normalize(form, password) for form in ("NFC", "NFKD")]
        for typed in misses:
            assert_agrees(check_record, reference.check_record, typed, record)
        assert log_in(password + "b", record) is None


def spoilt(record):
    yield from (record[:-2], record + "00", record + "\n", " " + record, record + "$", "$" + record)
    yield record[:-1] + ("1" if record.endswith("0") else "0")
    fields = record.split("$")
    for at, field in enumerate(fields):
        spellings = ["", field.upper(), "0" + field, field + " ", field + "\n", "+" + field]
        spellings += ["-" + field, "0_" + field, field + ".0", field[:2] + " " + field[2:], "0"]
        spellings += [field.translate({48 + n: 0x660 + n for n in range(10)}), "²", "\ud800"]
        spellings += [str(2**64), "9" * 5001, field + "$" + field]
        for spelling in spellings:
            yield "$".join([*fields[:at], spelling, *fields[at + 1 :]])
        yield "$".join(fields[:at] + fields[at + 1 :])


@pytest.mark.parametrize("kind", ["sha1", "pbkdf2", "scrypt"])
def test_spoilt_records(reference, kind):
    records = [*spoilt(record_of("pw", kind, b"\xab\x12"))]
    if kind != "sha1":
        records += [record_of("pw", kind, size=size) for size in (1, 15, 65)]
    for record in records:
        matches = reference.check_record("pw", record)
        assert check_record("pw", record) is matches, record
        if not matches or kind != "sha1":
            assert log_in("pw", record) == (record if matches else None), record


@pytest.mark.parametrize("numbers", ["1$1$1", "6$1$1", "65536$1$1", f"2${2**30}$1", f"{2**62}$8$1"])
def test_rejected_parameters(numbers):
    assert check_record("pw", f"scrypt${numbers}$73${'00' * 16}") is False


def test_record_that_needs_64_mib():
    digest = "bd26829f878ceafa8199e91969e006be"
    assert check_record("pw", f"scrypt$65536$8$1$73${digest}") is True


def test_trailing_nul_counts():
    """HMAC pads a key with zeros, so the hash alone does not tell these passwords apart."""
    password = " Pass\0ﬁ \0"
    record = make_record(password)
    assert check_record(password, record) is True
    assert check_record(password + "\0", record) is False
    assert check_record(password[:-1], record) is False


def test_long_password_is_upgraded_whole(reference):
    password = " Aﬁ\0" * 300 + " "
    upgraded = log_in(password, record_of(password, "sha1"))
    assert upgraded.startswith(("scrypt$", "pbkdf2$"))
    assert reference.check_record(password, upgraded)


def test_empty_password_is_upgraded():
    assert log_in("", record_of("", "sha1")).startswith(("scrypt$", "pbkdf2$"))


@pytest.mark.parametrize(
    "password", ["", "😀" * 7, "x" * 129, "x" * 128 + " ", "\ufdfa" * 8], ids=len
)
def test_length(password):
    with pytest.raises(ValueError):
        make_record(password)


def test_length_is_measured_after_normalising():
    assert make_record("e\u0301" * 128).startswith(("scrypt$", "pbkdf2$"))


@pytest.mark.parametrize("kind", ["sha1", "pbkdf2", "scrypt"])
def test_long_salts_and_passwords(kind):
    password = "x" * 100_000
    record = record_of(password + "a", kind, salt=b"s" * 50_000)
    assert [check_record(password + end, record) for end in "ab"] == [True, False]


@pytest.mark.parametrize("numbers", [[2, 1, 1100], [2, 1100, 1]], ids=str)
def test_large_parameters_that_need_little_memory(numbers):
    assert check_record("pw", record_of("pw", "scrypt", numbers=numbers)) is True


@pytest.mark.parametrize("kind", ["sha1", "pbkdf2", "scrypt"])
def test_salts_of_every_length(kind):
    for length in range(130):
        assert check_record("pw", record_of("pw", kind, bytes(range(length)))) is True, length


@pytest.mark.parametrize("kind", ["pbkdf2", "scrypt"])
def test_hashes_of_every_length(kind):
    for size in range(16, 65):
        assert check_record("pw", record_of("pw", kind, size=size)) is True, size


def test_a_million_rounds():
    assert check_record("pw", "pbkdf2$1000000$73$f2deffcb4e360a8528bdc60fe60f05e4") is True
