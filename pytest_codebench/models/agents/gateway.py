"""The HTTP server through which an agent asks its model.

The agent is given the gateway's address and a password that is good for one turn. The gateway puts
the real key in its place, and passes on each request that is within the caps and asks for no
search. It records each as a step, and tells a provider's fault from the agent's own failure.
"""

import json
import logging
import re
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple

from pytest_codebench.models.agents import requests
from pytest_codebench.models.agents.caps import Caps
from pytest_codebench.models.agents.hosted_tools import hosted_tool_in
from pytest_codebench.models.agents.relay import GEMINI_ROUTES, Relay
from pytest_codebench.models.agents.steps import StepLog
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.cut_prompts import why_cut
from pytest_codebench.models.providers.provider import Spent
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.responses import Response
from pytest_codebench.models.providers.usage import stated_total
from pytest_codebench.models.providers.wire import BadResponse
from pytest_codebench.records import Message, StepMessage

logger = logging.getLogger(__name__)

# Only routes that generate, count tokens or list models. The key opens an account's files too.
_ROUTE = re.compile(
    r"(?:/v1)*"
    r"(?P<path>/(?:chat/completions|completions|models"
    r"|responses(?:/compact|/input_tokens)?|messages(?:/count_tokens)?)"
    rf"|{GEMINI_ROUTES}models/(?P<model>[\w.-]+):(?:streamGenerateContent|generateContent|countTokens))"
    r"(?P<query>\?[\w=&]*)?"
)
_PASSWORD_HEADERS = ("Authorization", "x-api-key", "x-goog-api-key")
_LARGEST_REQUEST_BYTES = 64 << 20
# No more of a Content-Length is read, since `int` refuses a number of thousands of digits.
_MOST_LENGTH_DIGITS = 12
_POLL_SECONDS = 0.01


class Exchange(NamedTuple):
    """One request that went on to the model and asked for a reply, and how it went."""

    # None if the request names none. An agent may ask a second model, as for a title.
    model: str | None
    # None if the request was turned away.
    spent: Spent | None
    fault: Rejection | BadResponse | None
    # What to tell the user if the server read only part of the prompt.
    cut: str | None
    # As the response gave them.
    served: str | None
    fingerprint: str | None


class Gateway:
    """Serves one turn of one agent, in the controller. Each connection has a thread of its own."""

    def __init__(
        self, model: ApiProvider, caps: Caps, hide: Callable[[str], str], *, may_search: bool
    ) -> None:
        """`hide` takes the values of the agent's variables out of a text."""
        self.model = model
        self.caps = caps
        self.may_search = may_search
        self.password = f"sk-{secrets.token_hex(16)}"
        self.log = StepLog(lambda text: hide(model.without_key(text)))
        # In the order in which they ended.
        self.exchanges: list[Exchange] = []
        # The first of the provider's own tools that a request asked for, whether refused or not.
        self.hosted_tool: str | None = None
        # The connections whose requests have gone on to the model, until they are counted.
        self.in_flight: set[socket.socket] = set()

    def origin(self, port: int) -> str:
        return f"http://127.0.0.1:{port}"

    def url(self, port: int) -> str:
        """The base URL for the agent's SDK. Anthropic's adds the `/v1` by itself."""
        origin = self.origin(port)
        return f"{origin}/v1" if self.model.sdk == "openai" else origin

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
        costs = [spent.cost for spent in billed if spent.cost is not None]
        return Spent(
            input_tokens=sum(spent.input_tokens for spent in billed),
            output_tokens=sum(spent.output_tokens for spent in billed),
            cost=sum(costs) if costs and len(costs) == len(billed) else None,
            is_estimate=any(spent.is_estimate for spent in billed),
            cached_tokens=stated_total(spent.cached_tokens for spent in billed),
            cache_write_tokens=stated_total(spent.cache_write_tokens for spent in billed),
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
        offered = " ".join(self.headers.get(name, "") for name in _PASSWORD_HEADERS)
        if route is None or gateway.password not in offered:
            logger.debug("refused an agent's request: a wrong password, or a route that is closed")
            self.send_error(HTTPStatus.FORBIDDEN)
            return

        gateway.in_flight.add(self.connection)
        relay = Relay(gateway.model, route["path"] + (route["query"] or ""), self)
        if body is None:
            relay.run(None)
        elif (request := requests.parse(body)) is None:
            self._refuse(HTTPStatus.BAD_REQUEST, "the request is not a JSON object")
        else:
            self._ask(relay, route, request)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing. The agent's own transcript says what went wrong."""

    def _ask(self, relay: Relay, route: re.Match[str], request: requests.Request) -> None:
        """Pass a request on unless it is to be refused, and record how that went."""
        gateway = self.server
        model = route["model"] or request.get("model")
        model = model if isinstance(model, str) else None
        messages = requests.messages_of(request)

        if tool := hosted_tool_in(request, model, gateway.model.model):
            gateway.hosted_tool = gateway.hosted_tool or tool
            if not gateway.may_search:
                why = f"refused, since the provider would look things up: {tool}"
                gateway.log.add(model, messages, Response(), began=time.monotonic(), error=why)
                self._refuse(HTTPStatus.FORBIDDEN, why)
                return
        only_counts = route["path"].lower().endswith("tokens")
        if only_counts:
            relay.run(request)
            return

        with gateway.caps.admitted() as is_admitted:
            if not is_admitted:
                self._refuse(HTTPStatus.BAD_REQUEST, "the cap on steps, tokens or cost is reached")
                return
            began = time.monotonic()
            response, fault, may_be_billed = relay.run(request)
            spent = response.spent(_as_prompt(messages)) if may_be_billed else None
            gateway.caps.add(spent, is_answered=fault is None)

            # The other APIs may clear old results of tools on the server, and rightly count less.
            if not route["path"].endswith("/completions"):
                prompt = _as_prompt([each for each in messages if each.role in ("system", "user")])
            else:
                prompt = _as_prompt(messages)
            cut = why_cut(prompt, response.counts.input_tokens, response.fingerprint)
            gateway.exchanges.append(
                Exchange(model, spent, fault, cut, response.served, response.fingerprint)
            )
            error = None if fault is None else gateway.model.describe(fault)
            gateway.log.add(model, messages, response, began=began, error=error)
        # A fault's text is not logged, since it may quote the key.
        logger.debug(
            "relayed an agent's request for %s: spent %s, failed: %s",
            route["path"],
            spent,
            fault is not None,
        )

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        """Answer with an error that the SDK of each API can read, and does not try again."""
        logger.debug("refused an agent's request with the status %d", status)
        error = {"type": "invalid_request_error", "code": status, "message": f"codebench: {why}"}
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())


def _as_prompt(messages: list[StepMessage]) -> list[Message]:
    return [
        Message("assistant" if each.role == "assistant" else "user", each.content)
        for each in messages
    ]


def _is_permanent(fault: Exception | None) -> bool:
    """Whether it is an error that sending the same request again does not mend."""
    return isinstance(fault, Rejection) and fault.kind not in ("rate_limit", "outage")
