import hashlib
import hmac
import re
import secrets
import unicodedata

HEX = "(?:[0-9a-f]{2})"
SALT_AND_HASH = rf"\$({HEX}*)\$({HEX}{{16,64}})"
SCRYPT = re.compile(r"scrypt" + r"\$0*([1-9][0-9]*)" * 3 + SALT_AND_HASH)
PBKDF2 = re.compile(r"pbkdf2\$([0-9]+)" + SALT_AND_HASH)
SHA1 = re.compile("sha1" + SALT_AND_HASH)
COST, SALT_BYTES, MAX_MEMORY, DIGEST = (2**14, 8, 1), 16, 2**27, "sha256"
NULS = b"/nuls/"


def _normal(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


def _tag(secret: bytes) -> bytes:
    """HMAC pads a key with zeros, so the salt has to say how many the password ends with."""
    return NULS + (len(secret) - len(secret.rstrip(b"\0"))).to_bytes(8)


def _fits_tag(secret: bytes, salt: bytes) -> bool:
    """Other services' salts have no tag."""
    tail = salt[SALT_BYTES:]
    return tail[:-8] != NULS or tail == _tag(secret)


def _new_record(password: str) -> str:
    n, r, p = COST
    secret = _normal(password).encode()
    salt = secrets.token_bytes(SALT_BYTES) + _tag(secret)
    digest = hashlib.scrypt(secret, salt=salt, n=n, r=r, p=p)
    return f"scrypt${n}${r}${p}${salt.hex()}${digest.hex()}"


def make_record(password: str) -> str:
    if not 8 <= len(_normal(password)) <= 128:
        raise ValueError
    return _new_record(password)


def check_record(password: str, record: str) -> bool:
    found = SCRYPT.fullmatch(record) or PBKDF2.fullmatch(record) or SHA1.fullmatch(record)
    if not found:
        return False
    *numbers, salt, digest = found.groups()
    salt, digest = bytes.fromhex(salt), bytes.fromhex(digest)
    try:
        secret = _normal(password).encode()
        if found.re is SCRYPT:
            n, r, p = map(int, numbers)
            derived = hashlib.scrypt(
                secret, salt=salt, n=n, r=r, p=p, maxmem=MAX_MEMORY, dklen=len(digest)
            )
        elif found.re is PBKDF2:
            derived = hashlib.pbkdf2_hmac(DIGEST, secret, salt, int(numbers[0]), len(digest))
        else:
            derived = hashlib.sha1(salt + password.encode()).digest()
    except (ValueError, OverflowError, TypeError):
        return False
    return hmac.compare_digest(derived, digest) and _fits_tag(secret, salt)


def log_in(password: str, record: str) -> str | None:
    if not check_record(password, record):
        return None
    return _new_record(password) if SHA1.fullmatch(record) else record
