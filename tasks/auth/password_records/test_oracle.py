import hashlib

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import check_record

from pytest_codebench import assert_agrees


def pbkdf2(password, size=32, salt=b"\xab", rounds=3):
    digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, rounds, size)
    return f"pbkdf2${rounds}${salt.hex()}${digest.hex()}"


def scrypt(password, n=4, r=2, p=3, size=16):
    digest = hashlib.scrypt(password.encode(), salt=b"s", n=n, r=r, p=p, maxmem=2**27, dklen=size)
    return f"scrypt${n}${r}${p}$73${digest.hex()}"


def old(password):
    return "sha1$73$" + hashlib.sha1(b"s" + password.encode()).hexdigest()


passwords = st.text("aAª é\u0301", max_size=3)


@settings(max_examples=60)
@given(
    stored=passwords,
    typed=passwords,
    make=st.sampled_from([pbkdf2, scrypt, old]),
    cut=st.sampled_from([None, None, -1, -2]),
)
def test_agrees(reference, stored, typed, make, cut):
    for password in stored, typed:
        assert_agrees(check_record, reference.check_record, password, make(stored)[:cut])
