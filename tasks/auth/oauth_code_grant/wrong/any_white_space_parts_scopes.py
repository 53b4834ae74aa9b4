import base64
import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass
from urllib.parse import urlencode

WITH_PORT = re.compile(r"(http://127\.0\.0\.1):([1-9][0-9]{0,4})(/.*)")
CHALLENGE = re.compile("[A-Za-z0-9_-]{43}")
VERIFIER = re.compile("[A-Za-z0-9._~-]{43,128}")


class OAuthError(Exception):
    def __init__(self, error: str) -> None:
        self.error = error


@dataclass
class _Grant:
    user: str
    client: str
    scopes: set[str]
    redirect: str
    challenge: str
    issued: float
    used: bool = False
    token: str = ""


def _is_registered(uri: str, registered: list[str]) -> bool:
    found = WITH_PORT.fullmatch(uri)
    return uri in registered or bool(
        found and int(found[2]) <= 65535 and found[1] + found[3] in registered
    )


def _proves(verifier: str, challenge: str) -> bool:
    if not VERIFIER.fullmatch(verifier):
        return False
    encoded = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    return hmac.compare_digest(encoded.decode(), challenge + "=")


class AuthServer:
    def __init__(self, clients, clock) -> None:
        self._clients, self._clock = clients, clock
        self._codes: dict[str, _Grant] = {}
        self._tokens: dict[str, tuple[_Grant, float]] = {}

    def authorize(self, user, client_id, redirect_uri, scope, state, challenge) -> str:
        client = self._clients.get(client_id)
        if client is None or not _is_registered(redirect_uri, client["redirects"]):
            raise OAuthError("invalid_client")
        if not CHALLENGE.fullmatch(challenge):
            raise OAuthError("invalid_request")
        scopes = set(scope.split()) - {""}
        if not scopes or not scopes <= set(client["scopes"]):
            raise OAuthError("invalid_scope")
        code = secrets.token_urlsafe()
        self._codes[code] = _Grant(user, client_id, scopes, redirect_uri, challenge, self._clock())
        query = urlencode({"code": code, "state": state} if state else {"code": code})
        return redirect_uri + ("&" if "?" in redirect_uri else "?") + query

    def exchange(self, client_id, code, redirect_uri, verifier) -> str:
        if grant := self._codes.get(code):
            first, grant.used = not grant.used, True
            self._tokens.pop(grant.token, None)
            if (
                first
                and (client_id, redirect_uri) == (grant.client, grant.redirect)
                and self._clock() - grant.issued < 60
                and _proves(verifier, grant.challenge)
            ):
                grant.token = secrets.token_urlsafe()
                self._tokens[grant.token] = grant, self._clock()
                return grant.token
        raise OAuthError("invalid_grant")

    def introspect(self, token) -> dict | None:
        if token in self._tokens:
            grant, issued = self._tokens[token]
            if self._clock() - issued < 3600:
                return {"user": grant.user, "client": grant.client, "scopes": sorted(grant.scopes)}
        return None
