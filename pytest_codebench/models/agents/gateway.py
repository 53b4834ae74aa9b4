"""The HTTP server through which an agent asks its model.

The agent is given the gateway's address and a password that is good for one turn. The gateway puts
the real key in its place, and passes each request on. It reads each response as it relays it, to
count the tokens and to tell a provider's fault from the agent's own failure.
"""

import json
import logging
import re
import secrets
import socket
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError

from pytest_codebench.decoding import decode_leniently
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.cut_prompts import why_cut
from pytest_codebench.models.providers.provider import Spent
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.responses import Response
from pytest_codebench.models.providers.wire import BadResponse, Body, BrokenOff, Silent, head
from pytest_codebench.records import Message

logger = logging.getLogger(__name__)

# Only routes that generate, count tokens or list models. The key opens an account's files too.
_ROUTE = re.compile(
    r"(?:/v1)*"
    r"(?P<path>/(?:chat/completions|completions|responses|messages(?:/count_tokens)?|models))"
    r"(?P<query>\?[\w=&]*)?"
)
# The headers that are passed on, in either direction.
_PASSED_HEADER = re.compile(
    r"content-type|accept|retry-after.*|anthropic-(?:beta|version)", re.IGNORECASE
)
_LARGEST_REQUEST_BYTES = 64 << 20
# No more of a Content-Length is read, since `int` refuses a number of thousands of digits.
_MOST_LENGTH_DIGITS = 12
_CHUNK_BYTES = 1 << 16
_POLL_SECONDS = 0.01


class Exchange(NamedTuple):
    """One request in which an agent asked for a reply, and how it went."""

    # None if the request names none. An agent may ask a second model, as for a title.
    model: str | None
    # None if the request was turned away.
    spent: Spent | None
    fault: Rejection | BadResponse | None = None
    # What to tell the user if the server read only part of the prompt.
    cut: str | None = None


class Gateway:
    """Serves one turn of one agent, in the controller. Each connection has a thread of its own."""

    def __init__(self, model: ApiProvider) -> None:
        self.model = model
        self.password = f"sk-{secrets.token_hex(16)}"
        # In the order in which they ended.
        self.exchanges: list[Exchange] = []
        # The connections whose requests have gone on to the model, until they are counted.
        self.in_flight: set[socket.socket] = set()

    def url(self, port: int) -> str:
        """The base URL for the agent's SDK. Anthropic's adds the `/v1` by itself."""
        url = f"http://127.0.0.1:{port}"
        return f"{url}/v1" if self.model.sdk == "openai" else url

    def variables(self, port: int) -> dict[str, str]:
        """The environment variables that lead the agent's SDK here."""
        prefix = self.model.sdk.upper()
        return {
            f"{prefix}_BASE_URL": self.url(port),
            f"{prefix}_API_BASE": self.url(port),
            f"{prefix}_API_KEY": self.password,
        }

    def serve(self, connection: socket.socket) -> None:
        """Answer the request on one of the agent's connections."""
        try:
            _Handler(connection, ("127.0.0.1", 0), self)  # type: ignore[arg-type]
        finally:
            self.in_flight.discard(connection)

    def forward(
        self, route: str, body: bytes | None, headers: dict[str, str]
    ) -> HTTPResponse | HTTPError:
        """Send a request on with the real key. Gives the response, whatever its status."""
        url = self.model.url
        key = self.model.key or "none"
        if self.model.sdk == "anthropic":
            url = url.removesuffix("/v1") + "/v1"
            credentials = {"x-api-key": key}
        else:
            credentials = {"Authorization": f"Bearer {key}"}

        headers = headers | credentials | {"User-Agent": "codebench"}
        request = urllib.request.Request(url + route, body, headers)
        opener = urllib.request.build_opener(_NoRedirects)
        try:
            response: HTTPResponse = opener.open(request, timeout=self.model.settings.timeout)
        except HTTPError as refusal:
            return refusal
        return response

    def wait(self, stop: threading.Event) -> bool:
        """Wait for the replies that outlast the agent, and say whether all have come."""
        deadline = time.monotonic() + self.model.settings.timeout
        while self.in_flight:
            if stop.wait(_POLL_SECONDS) or time.monotonic() >= deadline:
                return False
        return True

    def spent(self) -> Spent:
        """The sum over the requests that may be billed."""
        billed = [exchange.spent for exchange in self.exchanges if exchange.spent]
        return Spent(
            input_tokens=sum(spent.input_tokens for spent in billed),
            output_tokens=sum(spent.output_tokens for spent in billed),
            is_estimate=any(spent.is_estimate for spent in billed),
        )

    def was_answered(self) -> bool:
        """Whether any request got a whole reply, which shows that the key and the URL are right."""
        return any(exchange.fault is None for exchange in self.exchanges)

    def final_fault(self, *, has_agent_failed: bool) -> Rejection | BadResponse | None:
        """The fault that ended the agent's turn, if one did. That is its last request's.

        A fault that the agent got over does not count. Nor does one of a request to a second model,
        unless the agent asked no other.
        """
        exchanges = list(self.exchanges)
        to_own_model = [exchange for exchange in exchanges if exchange.model == self.model.model]
        faults = [exchange.fault for exchange in to_own_model or exchanges]
        if faults and faults[-1] is not None:
            return faults[-1]

        if has_agent_failed:
            # An agent that gives up on an error may still ask for a title before it exits.
            for fault in reversed(faults):
                if _is_permanent(fault):
                    return fault
        return None

    def why_prompt_was_cut(self) -> str | None:
        """What to tell the user if the server read only part of any prompt."""
        for exchange in self.exchanges:
            if exchange.cut:
                return exchange.cut
        return None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        """Follow no redirect, since it would take the key elsewhere."""


class _Handler(BaseHTTPRequestHandler):
    """Handles one request of the agent's, as it is made."""

    server: Gateway  # type: ignore[assignment]

    def do_POST(self) -> None:
        gateway = self.server
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length[:_MOST_LENGTH_DIGITS]) > _LARGEST_REQUEST_BYTES:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            return
        body = self.rfile.read(int(length)) if self.command == "POST" else None

        route = _ROUTE.fullmatch(self.path)
        offered = f"{self.headers['Authorization']} {self.headers['x-api-key']}"
        if route is None or gateway.password not in offered:
            logger.debug("refused an agent's request: a wrong password, or a route that is closed")
            self.send_error(HTTPStatus.FORBIDDEN)
            return

        gateway.in_flight.add(self.connection)
        exchange = self._exchange(route["path"] + (route["query"] or ""), body)
        # A fault's text is not logged, since it may quote the key.
        logger.debug(
            "relayed an agent's request for %s: spent %s, failed: %s",
            route["path"],
            exchange.spent,
            exchange.fault is not None,
        )
        asks_for_reply = body is not None and "count_tokens" not in route["path"]
        if asks_for_reply:
            gateway.exchanges.append(exchange)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing. The agent's own transcript says what went wrong."""

    def _exchange(self, route: str, body: bytes | None) -> Exchange:
        """Pass the request on, relay the response, and say how that went."""
        timeout = self.server.model.settings.timeout
        model, messages = _read_request(body)
        headers = {
            name: value for name, value in self.headers.items() if _PASSED_HEADER.fullmatch(name)
        }
        response = Response()
        try:
            upstream = self.server.forward(route, body, headers)
        except (OSError, HTTPException) as error:
            with suppress(OSError):
                self.send_error(HTTPStatus.BAD_GATEWAY)
            # urllib wraps the errors that come before the request is sent, which cost nothing.
            spent = None if isinstance(error, URLError) else response.spent(messages)
            return Exchange(model, spent, _as_fault(error, timeout))

        fault: Rejection | BadResponse | None = None
        with upstream:
            chunks = self._relay(upstream)
            try:
                if upstream.status != HTTPStatus.OK:
                    rejection = Rejection(_status_of(upstream), head(chunks))
                    spent = response.spent(messages) if rejection.may_be_billed else None
                    return Exchange(model, spent, rejection)
                response.read(Body(chunks, timeout))
                # Only a chat reply has a finish reason that can be checked here.
                if response.has_begun:
                    response.finish()
            except (Rejection, BadResponse) as error:
                fault = error
            except (OSError, HTTPException) as error:
                fault = _as_fault(error, timeout)
        cut = why_cut(messages, response.input_tokens, response.fingerprint)
        return Exchange(model, response.spent(messages), fault, cut)

    def _relay(self, upstream: HTTPResponse | HTTPError) -> Iterator[bytes]:
        """Yield the response's body, and pass each chunk on to the agent.

        The reading goes on if the agent hangs up, since the reply is paid for all the same.
        """
        # The text of this error may quote the key.
        is_withheld = upstream.status == HTTPStatus.UNAUTHORIZED
        with suppress(OSError):
            if is_withheld:
                self.send_error(HTTPStatus.UNAUTHORIZED)
            else:
                self._relay_headers(upstream)

        while chunk := upstream.read1(_CHUNK_BYTES):
            if not is_withheld:
                with suppress(OSError):
                    self.wfile.write(chunk)
            yield chunk

    def _relay_headers(self, upstream: HTTPResponse | HTTPError) -> None:
        self.send_response(_status_of(upstream))
        for name, value in upstream.headers.items():
            if _PASSED_HEADER.fullmatch(name):
                self.send_header(name, value)
        self.end_headers()


def _status_of(upstream: HTTPResponse | HTTPError) -> int:
    return upstream.status or HTTPStatus.BAD_GATEWAY.value


def _read_request(body: bytes | None) -> tuple[str | None, list[Message]]:
    """The model that a request names, and the text of its messages. The body may be anything."""
    try:
        request = json.loads(decode_leniently(body or b"{}"))
        messages = []
        for message in request.get("messages", ()):
            content = message.get("content") or ""
            if not isinstance(content, str):
                content = "\n".join(str(block.get("text", "")) for block in content)
            messages.append(Message(message.get("role"), content))
        return request.get("model"), messages
    except (AttributeError, TypeError, ValueError, RecursionError):
        return None, []


def _as_fault(error: Exception, timeout: float) -> BadResponse:
    if isinstance(error, TimeoutError):
        return Silent(timeout)
    return BrokenOff(f"could not be reached, or broke off its reply: {error!r}")


def _is_permanent(fault: Exception | None) -> bool:
    """Whether it is an error that sending the same request again does not mend."""
    return isinstance(fault, Rejection) and fault.kind not in ("rate_limit", "outage")
