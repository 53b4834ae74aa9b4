import hashlib

import pytest
from solution import check_record, log_in, make_record


def pbkdf2(password, size=32, salt=b"\xab", rounds=3):
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds, size)
    return f"pbkdf2${rounds}${salt.hex()}${digest.hex()}"


def scrypt(password, n=4, r=2, p=3, size=16):
    digest = hashlib.scrypt(password.encode(), salt=b"s", n=n, r=r, p=p, maxmem=2**27, dklen=size)
    return f"scrypt${n}${r}${p}$73${digest.hex()}"


def old(password):
    return "sha1$73$" + hashlib.sha1(b"s" + password.encode()).hexdigest()


@pytest.mark.parametrize(
    "record",
    [pbkdf2("fi é"), pbkdf2("fi é", 64, b""), scrypt("fi é"), old("ﬁ e\u0301")],
    ids=range(4),
)
def test_formats(record):
    assert check_record("ﬁ e\u0301", record) is True
    assert check_record("fi e", record) is False


def test_old_records_are_not_normalised():
    assert check_record("ﬁ", old("fi")) is False


def test_large_scrypt():
    assert check_record("pw", scrypt("pw", 2**15, 8, 1))


GOOD = pbkdf2("pw")
BAD = [
    "",
    "!",
    GOOD + "\n",
    GOOD + "$",
    GOOD[:-1],
    pbkdf2("pw", 15),
    pbkdf2("pw", 65),
    GOOD.replace("$ab$", "$AB$"),
    "pbkdf2$3$ab$",
    old("pw")[:-2],
    *(GOOD.replace("$3$", f"${n}$") for n in ["0", "+3", "٣", "9" * 30]),
    *(scrypt("pw").replace("$4$", f"${n}$") for n in ["3", "9" * 30]),
]


@pytest.mark.parametrize("index", range(len(BAD)))
def test_bad_record(index):
    assert check_record("pw", BAD[index]) is False


@pytest.mark.parametrize("password", ["ﬁ" * 4, " \0" + "é" * 126], ids=["shortest", "longest"])
def test_new_record(reference, password):
    assert reference.check_record(password, make_record(password))


@pytest.mark.parametrize("password", ["1234567", "e\u0301" * 7, "x" * 127 + "ﬁ"], ids=range(3))
def test_length(password):
    with pytest.raises(ValueError):
        make_record(password)


def test_log_in(reference):
    assert log_in("pw", GOOD) == GOOD
    assert log_in("no", GOOD) is None
    upgraded = log_in("ﬁ", old("ﬁ"))
    assert upgraded.startswith(("scrypt$", "pbkdf2$"))
    assert reference.check_record("fi", upgraded)
