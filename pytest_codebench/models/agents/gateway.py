"""Between an agent and its model: adds the key, which the agent never has, and counts tokens."""

import re
import secrets
import socket
import threading
import time
import urllib.request
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.error import HTTPError

from pytest_codebench.models.providers.api import ApiProvider

# Only what generates or counts: a key opens an account's files and settings too.
_ROUTE = re.compile(
    r"(?:/v1)*(/(?:chat/completions|completions|responses|messages(?:/count_tokens)?|models))"
    r"(\?[\w=&]*)?"
)
_PASSED = re.compile(r"content-type|accept|retry-after.*|anthropic-(?:beta|version)", re.I)
_COUNT = re.compile(rb'[{,]\s*"(\w+)_tokens":\s*(\d{1,12})')
_MOST_BYTES = 64 << 20


class _Stay(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        """A redirect would take the key elsewhere."""


class Gateway:
    """Serves one turn of one agent."""

    def __init__(self, model: ApiProvider) -> None:
        self.model = model
        self.password = f"sk-{secrets.token_hex(16)}"
        # The model's answers, in order; 502 where it could not be reached.
        self.statuses: list[int] = []
        self._usage: list[tuple[int, int] | None] = []
        # The connections whose requests have gone on to the model, until they are counted.
        self.in_flight: set[socket.socket] = set()

    def serve(self, connection: socket.socket) -> None:
        try:
            _Handler(connection, ("127.0.0.1", 0), self)  # type: ignore[arg-type]
        finally:
            self.in_flight.discard(connection)

    def tokens(self, stop: threading.Event) -> tuple[int | None, int | None]:
        """In and out, with the replies that outlast the agent. Unknown if any lacks its usage."""
        deadline = time.monotonic() + self.model.settings.timeout
        while self.in_flight:
            if stop.wait(0.01) or time.monotonic() >= deadline:
                return None, None
        known = [usage for usage in self._usage if usage]
        if len(known) < len(self._usage):
            return None, None
        return sum(usage[0] for usage in known), sum(usage[1] for usage in known)

    def forward(
        self, route: str, body: bytes | None, headers: dict[str, str]
    ) -> HTTPResponse | HTTPError:
        url, key = self.model.url, self.model.key or "none"
        if self.model.sdk == "anthropic":
            url, headers = f"{url.removesuffix('/v1')}/v1", headers | {"x-api-key": key}
        else:
            headers = headers | {"Authorization": f"Bearer {key}"}
        request = urllib.request.Request(url + route, body, headers | {"User-Agent": "codebench"})
        try:
            opener = urllib.request.build_opener(_Stay)
            response: HTTPResponse = opener.open(request, timeout=self.model.settings.timeout)
        except HTTPError as refusal:
            return refusal
        return response

    def count(self, body: bytes) -> None:
        """A stream repeats its usage as it grows, so the largest figures are the last."""
        counts: dict[bytes, int] = {}
        for name, number in _COUNT.findall(body):
            counts[name] = max(counts.get(name, 0), int(number))
        cached = counts.get(b"cache_creation_input", 0) + counts.get(b"cache_read_input", 0)
        sent = counts.get(b"prompt", counts.get(b"input", 0) + cached)
        received = counts.get(b"completion", counts.get(b"output"))
        self._usage.append(None if received is None else (sent, received))


class _Handler(BaseHTTPRequestHandler):
    server: Gateway  # type: ignore[assignment]

    def do_POST(self) -> None:
        gateway, route = self.server, _ROUTE.fullmatch(self.path)
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length[:12]) > _MOST_BYTES:
            return self.send_error(413)
        body = self.rfile.read(int(length)) if self.command == "POST" else None
        offered = f"{self.headers['Authorization']} {self.headers['x-api-key']}"
        if route is None or gateway.password not in offered:
            return self.send_error(403)
        headers = {name: value for name, value in self.headers.items() if _PASSED.fullmatch(name)}
        gateway.in_flight.add(self.connection)
        try:
            response = gateway.forward(route[1] + (route[2] or ""), body, headers)
        except (OSError, HTTPException):
            gateway.statuses.append(502)
            return self.send_error(502)
        with response:
            self._relay(response, body is not None and "count_tokens" not in route[1])

    do_GET = do_POST

    def _relay(self, response: HTTPResponse | HTTPError, generates: bool) -> None:
        gateway, status = self.server, response.status or 502
        if generates:
            gateway.statuses.append(status)
        if status == 401:
            # Its text may quote the key.
            return self.send_error(status)
        self.send_response(status)
        for name, value in response.headers.items():
            if _PASSED.fullmatch(name):
                self.send_header(name, value)
        lines = []
        try:
            # A reply is paid for whether or not the agent stays to read it.
            with suppress(OSError):
                self.end_headers()
            for line in response:
                lines.append(line)
                with suppress(OSError):
                    self.wfile.write(line)
        finally:
            if generates and status == 200:
                gateway.count(b"".join(lines))

    def log_message(self, format: str, *args: Any) -> None:
        """The agent's own transcript says what went wrong."""
