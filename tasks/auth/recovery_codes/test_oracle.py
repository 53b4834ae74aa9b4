import re

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import canonical

from pytest_codebench import assert_agrees

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def printed(symbols):
    total = sum(
        ALPHABET.index(s) * weight for s, weight in zip(symbols, range(1, 22, 2), strict=True)
    )
    return "-".join(re.findall("....", symbols + ALPHABET[total % 32]))


@settings(max_examples=60)
@given(
    symbols=st.text(ALPHABET, min_size=11, max_size=11),
    at=st.integers(0, 13),
    typo=st.sampled_from(ALPHABET + "oilu -ſ"),
)
def test_one_typo(reference, symbols, at, typo):
    code = printed(symbols)
    assert canonical(code.lower()) == code
    assert_agrees(canonical, reference.canonical, code[:at] + typo + code[at + 1 :])
