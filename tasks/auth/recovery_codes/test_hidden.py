import hmac
import re

import pytest
from solution import canonical, new_sheet, spend

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def printed(symbols):
    total = sum(
        ALPHABET.index(s) * weight for s, weight in zip(symbols, range(1, 22, 2), strict=True)
    )
    return "-".join(re.findall("....", symbols + ALPHABET[total % 32]))


def record(code, user="zoë"):
    return hmac.digest(b"key", f"{user}:{code}".encode(), "sha256").hex()


CODE = printed("01SS1ABCXYZ")


def test_typed_forms():
    assert canonical(CODE) == CODE
    assert canonical(" o-isS\tLabc\r\nxyz--" + CODE[-1].lower() + "\x0b") == CODE


@pytest.mark.parametrize(
    "text",
    [
        "",
        CODE[:-1],
        CODE + "0",
        "0" * 11,
        "0" * 13,
        "1" + CODE[1:],
        "U" + CODE[1:],
        CODE.replace("SS", "ß"),
        CODE.replace("1", "ı"),
        CODE + "\xa0",
        CODE + "\x1c",
        CODE + "\ud800",
    ],
    ids=ascii,
)
def test_bad_text(text):
    with pytest.raises(ValueError):
        canonical(text)
    assert spend(b"key", "zoë", text, [record(CODE)]) is None


@pytest.mark.parametrize("count", [None, 1, 1000])
def test_sheet(count):
    codes, records = new_sheet(b"key", "zoë", *([count] if count else []))
    assert len(codes) == len(set(codes)) == (count or 10)
    assert codes == [printed(code.replace("-", "")[:11]) for code in codes]
    assert records == [record(code) for code in codes]


@pytest.mark.parametrize("count", [0, -1, 1001])
def test_bad_count(count):
    with pytest.raises(ValueError):
        new_sheet(b"key", "zoë", count)


def test_spend():
    others = [record(printed(symbol * 11)) for symbol in "BAB"]
    records = [record(CODE), *others, record(CODE)]
    assert spend(b"key", "zoë", CODE.lower(), records) == others
    assert len(records) == 5
    assert spend(b"key", "bob", CODE, records) is None
    assert spend(b"key", "zoë", CODE, [record(CODE)]) == []
