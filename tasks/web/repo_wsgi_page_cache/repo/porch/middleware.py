"""Middleware that most applications want."""

import hmac

from .messages import HTTPError


def default_headers(headers):
    def middleware(request, call_next):
        response = call_next(request)
        for name, value in headers.items():
            response.headers.setdefault(name.lower(), value)
        return response

    return middleware


def require_token(token):
    def middleware(request, call_next):
        given = request.header("authorization") or ""
        if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
            raise HTTPError(401, {"www-authenticate": "Bearer"})
        return call_next(request)

    return middleware
