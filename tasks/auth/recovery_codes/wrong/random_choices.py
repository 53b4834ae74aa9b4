import hashlib
import hmac
import string
from random import choices

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
AS_TYPED = str.maketrans("OIL", "011", "-" + string.whitespace)


def _check_symbol(symbols: str) -> str:
    return ALPHABET[sum(ALPHABET.index(s) * (2 * n + 1) for n, s in enumerate(symbols)) % 32]


def _printed(symbols: str) -> str:
    return f"{symbols[:4]}-{symbols[4:8]}-{symbols[8:]}"


def _record(key: bytes, user: str, code: str) -> str:
    return hmac.digest(key, f"{user}:{code}".encode(), hashlib.sha256).hex()


def canonical(text: str) -> str:
    symbols = text.upper().translate(AS_TYPED)
    if not text.isascii() or len(symbols) != 12 or symbols[-1] != _check_symbol(symbols[:-1]):
        raise ValueError
    return _printed(symbols)


def new_sheet(key: bytes, user: str, count: int = 10) -> tuple[list[str], list[str]]:
    if not 1 <= count <= 1000:
        raise ValueError
    codes: dict[str, str] = {}
    while len(codes) < count:
        symbols = "".join(choices(ALPHABET, k=11))
        code = _printed(symbols + _check_symbol(symbols))
        codes[code] = _record(key, user, code)
    return list(codes), list(codes.values())


def spend(key: bytes, user: str, text: str, records: list[str]) -> list[str] | None:
    try:
        record = _record(key, user, canonical(text))
    except ValueError:
        return None
    left = [other for other in records if not hmac.compare_digest(other, record)]
    return left if len(left) < len(records) else None
