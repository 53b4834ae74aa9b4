import base64
import hashlib
import hmac
import json
import math
from contextlib import suppress

HASHES = {"HS256": hashlib.sha256, "HS384": hashlib.sha384, "HS512": hashlib.sha512}


class TokenError(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


def _decode(part: str) -> bytes:
    raw = base64.urlsafe_b64decode(part + "==")
    if base64.urlsafe_b64encode(raw).decode().replace("=", "") != part:
        raise ValueError
    return raw


def _unique(pairs: list) -> dict:
    if len(dict(pairs)) < len(pairs):
        raise ValueError
    return dict(pairs)


def _parse(token: str) -> tuple[dict, dict, bytes]:
    with suppress(ValueError, RecursionError):
        *documents, signature = map(_decode, token.split("."))
        # int() refuses NaN and Infinity.
        header, claims = (
            json.loads(raw.decode(), object_pairs_hook=_unique, parse_constant=int)
            for raw in documents
        )
        if len(token) <= 4096 and isinstance(header, dict) and isinstance(claims, dict):
            return header, claims, signature
    raise TokenError("malformed")


def check_token(
    token: str, keys: dict[str, tuple[str, bytes]], audience: str, now: float, leeway: float = 0
) -> dict:
    header, claims, signature = _parse(token)
    key_id = header.get("kid")
    if not key_id or not isinstance(key_id, str) or key_id not in keys:
        raise TokenError("key")
    algorithm, secret = keys[key_id]
    expected = hmac.digest(secret, token.rpartition(".")[0].encode(), HASHES[algorithm])
    if not hmac.compare_digest(signature, expected):
        raise TokenError("signature")
    expires, starts = claims.get("exp"), claims.get("nbf", -math.inf)
    listed = claims.get("aud", [])
    listed = listed if isinstance(listed, list) else [listed]
    if {type(expires), type(starts)} - {int, float} or set(map(type, listed)) - {str}:
        raise TokenError("claims")
    if now - leeway >= expires:
        raise TokenError("expired")
    if now + leeway < starts:
        raise TokenError("early")
    if audience not in listed:
        raise TokenError("audience")
    return claims
