import hashlib
import math

from solution import log_in, make_record


def pbkdf2(password, size=32, salt=b"\xab", rounds=3):
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds, size)
    return f"pbkdf2${rounds}${salt.hex()}${digest.hex()}"


def scrypt(password, n=4, r=2, p=3, size=16):
    digest = hashlib.scrypt(password.encode(), salt=b"s", n=n, r=r, p=p, maxmem=2**27, dklen=size)
    return f"scrypt${n}${r}${p}$73${digest.hex()}"


def old(password):
    return "sha1$73$" + hashlib.sha1(b"s" + password.encode()).hexdigest()


def test_leaked_records_are_costly_to_crack():
    """The floors are lenient: a tenth or so of what OWASP recommends."""
    records = [
        make_record("password1"),
        make_record("password1"),
        log_in("password1", old("password1")),
    ]
    salts = set()
    for record in records:
        kind, *numbers, salt, _ = record.split("$")
        assert math.prod(map(int, numbers)) >= {"scrypt": 2**17, "pbkdf2": 60_000}[kind]
        assert len(salt) >= 16
        salts.add(salt)
    assert len(salts) == 3
