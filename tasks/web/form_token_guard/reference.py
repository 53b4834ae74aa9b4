import hashlib
import hmac
import io
import re
from decimal import Decimal
from urllib.parse import parse_qsl

FORM = re.compile(r"\s*application/x-www-form-urlencoded\s*(;|$)", re.IGNORECASE)
SESSION = re.compile(r"(?:^|;) *sid=([^;]*)")
LENGTH = re.compile("[0-9]+")
ABSENT = {"HTTP_COOKIE": "", "CONTENT_TYPE": "", "CONTENT_LENGTH": ""}
CHUNK = 65_536
FORBIDDEN = "403 Forbidden"


def _read(stream, digits: str) -> bytes:
    # The length may have more digits than int reads, and be more than one read can ask for.
    length, body = int(Decimal(digits)), bytearray()
    while len(body) < length and (chunk := stream.read(min(length - len(body), CHUNK))):
        body += chunk
    return bytes(body)


def _offered(environ: dict) -> list[str]:
    request = ABSENT | environ
    if "HTTP_X_FORM_TOKEN" in request:
        return [request["HTTP_X_FORM_TOKEN"]]
    if not FORM.match(request["CONTENT_TYPE"]) or not LENGTH.fullmatch(request["CONTENT_LENGTH"]):
        return []
    body = _read(request["wsgi.input"], request["CONTENT_LENGTH"])
    environ["wsgi.input"] = io.BytesIO(body)
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return [value for name, value in fields if name == "_token"][:1]


class FormGuard:
    def __init__(self, app, secret: bytes) -> None:
        self._app, self._secret = app, secret

    def __call__(self, environ, start_response):
        cookie = SESSION.search((ABSENT | environ)["HTTP_COOKIE"])
        token = None
        if cookie and (session := cookie[1].rstrip(" ")):
            token = hmac.digest(self._secret, session.encode(), hashlib.sha256).hex()
        if environ["REQUEST_METHOD"] not in ("GET", "HEAD", "OPTIONS") and not (
            token
            and any(
                hmac.compare_digest(offer.encode(), token.encode()) for offer in _offered(environ)
            )
        ):
            start_response(FORBIDDEN, [])
            return []
        environ["form.token"] = token
        return self._app(environ, start_response)
