"""What the HTTP APIs share: endpoints, keys, one request, and whose fault its failure is."""

import logging
import os
import re
import threading
from importlib import import_module
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.cut_prompts import why_cut
from pytest_codebench.models.providers.parameters import Parameters, change_for
from pytest_codebench.models.providers.provider import (
    Provider,
    Reply,
    Request,
    Spent,
    Unavailable,
    require_extra,
)
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.responses import Response
from pytest_codebench.models.providers.wire import (
    BadResponse,
    Body,
    BrokenOff,
    Silent,
    TooLarge,
    head,
)
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.text import shorten, storable

logger = logging.getLogger(__name__)

# Local servers take keys such as `EMPTY` and `ollama`, which a program may well hold.
_SHORTEST_SECRET = 12
# In an error, a shorter key is not masked, since it would match parts of ordinary words.
_SHORTEST_MASKED = 4
# How often one request's parameters are changed before its error stands.
_MOST_CHANGES = 12
_DEFAULT_CONCURRENCY = 8
_CONNECT_SECONDS = 10
# Users often paste a whole URL from a provider's page, where its base is asked for.
_ROUTE_AT_END = re.compile(r"/(?:chat/completions|completions|responses)$")
_LONGEST_DESCRIPTION = 600
# Of a longer reasoning, the start and the end are kept.
_LONGEST_REASONING = 200_000


class _Unreachable(BrokenOff):
    """No connection was made, so nothing was sent."""


class _Accepted(NamedTuple):
    """The parameters at which one request arrived, after any changes."""

    sent: Parameters
    # Without the changes that were made only to fit this prompt.
    usual: Parameters


class ApiProvider(Provider):
    """A model behind an HTTP API. A subclass fills in `parameters`, `connect` and `arguments`.

    The SDK only sends a request: the response is read by `wire.py`. An agent's gateway uses the
    same object for its endpoint, its key and the wording of errors.
    """

    # The name of the SDK, of our extra and of the source's scheme.
    sdk: ClassVar[str]
    official_url: ClassVar[str]
    # The API takes no request without `max_tokens`.
    needs_limit: ClassVar[bool]
    # Which of the SDK's APIs it uses, unless that is the one for chat.
    endpoint_name: ClassVar[str | None] = None

    def __init__(self, model: str, settings: ModelSettings) -> None:
        require_extra(self.sdk, self.sdk)
        self.model = model
        self.settings = settings
        self.url = endpoint(self.sdk, settings) or self.official_url
        self.concurrency = settings.concurrency or _DEFAULT_CONCURRENCY
        self.retries = 0
        self.key = self._read_key()
        stated = {name: value for name, value in self.parameters().items() if value is not None}
        # The parameters that the user's settings give.
        self._chosen = stated | settings.extra
        self.identity = {"api": self.sdk, "base_url": self.url, "model": model, **self._chosen}
        if self.endpoint_name:
            self.identity["endpoint"] = self.endpoint_name
        # What is sent: the chosen parameters and our defaults, less what the endpoint has refused.
        self._body: Parameters = {}
        self._has_answered = False
        # The SDK's function that opens a response, once `prepare` has run.
        self._create: Any = None
        self._lock = threading.Lock()

    def parameters(self) -> Parameters:
        """The part of the request's body that the user's settings decide."""
        raise NotImplementedError

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        """The SDK's function that opens a raw response, and the defaults for a request's body."""
        raise NotImplementedError

    def arguments(self, request: Request, body: Parameters) -> dict[str, Any]:
        """The arguments that the SDK's function requires, other than the model."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Import the SDK and make its client. That takes a second, which stored replies save."""
        with self._lock:
            if self._create is None:
                logger.debug("connecting to %s for %r", self.sdk, self.model)
                sdk = import_module(self.sdk)
                self._create, defaults = self.connect(
                    api_key=self.key or "none",
                    base_url=self.url,
                    # This bounds the wait for each piece of a response, and not the whole.
                    timeout=sdk.Timeout(self.settings.timeout, connect=_CONNECT_SECONDS),
                    # The client retries, so that the caps see every request.
                    max_retries=0,
                    http_client=sdk.DefaultHttpxClient(event_hooks={"response": [_check_status]}),
                )
                self._body = defaults | self._chosen

    def reply(self, request: Request) -> Reply:
        self.prepare()
        response = Response()
        try:
            accepted = self._ask(request, response)
            finish = response.finish()
        except Rejection as rejection:
            spent = None
            if response.content.has_begun or rejection.may_be_billed:
                spent = response.spent(request.messages)
            return self.after_rejection(rejection, spent)
        except BadResponse as fault:
            spent = None if isinstance(fault, _Unreachable) else response.spent(request.messages)
            raise Unavailable(
                self.describe(fault),
                spent=spent,
                retry="outage" if isinstance(fault, BrokenOff) else None,
                is_about_prompt="recitation" in (response.content.reason or "").lower(),
            ) from None
        self._has_answered = True
        spent = response.spent(request.messages)
        counts = response.counts
        if why := why_cut(request.messages, counts.input_tokens, response.fingerprint):
            raise Unavailable(self.describe(why), spent=spent, is_about_prompt=True)
        return Reply(
            self.without_key(response.content.text),
            finish,
            reasoning=shorten(self.without_key(response.content.reasoning), _LONGEST_REASONING)
            or None,
            served=response.served,
            fingerprint=response.fingerprint,
            **counts.as_fields(),
            cost=response.cost,
            dropped=self._dropped(accepted.sent),
            changed=self._changed(accepted.sent),
            has_lower_limit=accepted.sent != accepted.usual,
            is_checked=True,
            estimate=spent if spent.is_estimate else None,
        )

    def from_store(self, reply: Reply, request: Request) -> Reply | None:
        """Set aside the providers' faults that version 0.1.0 stored as replies.

        Two kinds can still be told: an empty reply, and one to a prompt that was cut short.
        """
        if reply.is_checked:
            return reply
        if reply.finish == "stop" and not reply.text.strip():
            return None
        # That version's count for Anthropic lacked cached tokens, so a low one proves nothing.
        if self.sdk == "openai" and why_cut(request.messages, reply.input_tokens, None):
            return None
        return reply

    def describe(self, fault: Exception | str) -> str:
        """One line about a fault, without the key, which servers repeat whole or in part."""
        said = " ".join(storable(str(fault)).split())
        if len(self.key) >= _SHORTEST_MASKED:
            said = said.replace(self.key, "[key]")
            said = " ".join("[key]" if "****" in word else word for word in said.split())
        return f"{self.settings.source} at {self.url} {shorten(said, _LONGEST_DESCRIPTION)}"

    def check_setup(self, rejection: Rejection) -> None:
        """Stop the run if no request can succeed until the user acts."""
        advice = {
            "no_credit": "the account has no credit",
            "key": f"check {key_variable(self.sdk, self.settings)}",
            "model": "check the model's name and the base URL, and --codebench-api",
        }
        if rejection.kind in advice:
            raise CodebenchError(f"{self.describe(rejection)}; {advice[rejection.kind]}")

    def without_key(self, text: str) -> str:
        if len(self.key) < _SHORTEST_SECRET:
            return text
        return text.replace(self.key, "[key]")

    def _dropped(self, sent: Parameters) -> list[str]:
        """The user's sampling settings that the endpoint would not take."""
        sampling = ("temperature", "top_p")
        return [name for name in sampling if name in self._chosen and name not in sent]

    def _changed(self, sent: Parameters) -> Parameters:
        """The user's settings that the endpoint took only in another form."""
        if sent.get("thinking") == self._chosen.get("thinking"):
            return {}
        return {"thinking": sent["thinking"]}

    def _read_key(self) -> str:
        """The key from the environment. A server other than the official one may need none."""
        variable = key_variable(self.sdk, self.settings)
        key = os.environ.get(variable, "").strip()
        if not key and (self.settings.api_key_env or self.url == self.official_url):
            raise CodebenchError(f"{self.settings.source} needs a key; set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise CodebenchError(f"{variable} holds a character that no key has; set it again")
        return key

    def _ask(self, request: Request, response: Response) -> _Accepted:
        """Send the request, with other parameters each time that the endpoint refuses one."""
        usual = sent = self._body
        for _ in range(_MOST_CHANGES):
            try:
                self._send(request, sent, response)
                return _Accepted(sent=sent, usual=usual)
            except Rejection as rejection:
                change = change_for(
                    rejection, sent, chosen=self._chosen, needs_limit=self.needs_limit
                )
                if change is None or response.content.has_begun:
                    raise
                logger.debug("%r refused a request; changing %s", self.model, list(change.values))
                sent = change.applied(sent)
                if change.is_for_all:
                    usual = change.applied(usual)
                    with self._lock:
                        self._body = change.applied(self._body)
        self._send(request, sent, response)
        return _Accepted(sent=sent, usual=usual)

    def _send(self, request: Request, body: Parameters, response: Response) -> None:
        """Send one request, and read what comes back into `response`."""
        arguments = self.arguments(request, body)
        if body.get("stream"):
            arguments["stream"] = True
        try:
            with self._create(model=self.model, extra_body=body, **arguments) as raw:
                response.read(Body(raw.iter_bytes(), self.settings.timeout))
        except (Rejection, TooLarge):
            raise
        except Exception as error:
            # Once the finish reason is here, only the usage can be missing.
            if not response.content.reason:
                raise self._cause(error) from None

    def _cause(self, error: Exception) -> Exception:
        """What went wrong beneath the SDK's own exception.

        Errors are known by name, since an SDK's version decides if they are httpx's or httpx2's.
        """
        cause: BaseException | None = error
        deepest: BaseException = error
        while cause is not None:
            name = type(cause).__name__
            if isinstance(cause, Rejection | BadResponse):
                return cause
            if name in ("ConnectError", "ConnectTimeout", "ProxyError"):
                return _Unreachable(f"could not be reached: {cause}")
            if name in ("ReadTimeout", "WriteTimeout"):
                return Silent(self.settings.timeout)
            deepest = cause
            cause = cause.__cause__
        return BrokenOff(f"broke off its reply: {deepest!r}")

    def after_rejection(self, rejection: Rejection, spent: Spent | None) -> Reply:
        """Decide whose fault a rejection is.

        The model's gives a reply that fails, the provider's raises `Unavailable`, and the user's
        raises `CodebenchError`, which stops the run.
        """
        kind = rejection.kind
        logger.debug("%r answered %d, which means %s", self.model, rejection.status, kind)
        self.check_setup(rejection)
        said = self.describe(rejection)
        if rejection.is_prompt_too_long:
            return Reply("", "truncated", estimate=spent)
        if kind == "filtered":
            # A filter may stop a reply that has begun, and is billed.
            reply = Reply("", "refused", estimate=spent)
            if spent:
                reply.input_tokens = spent.input_tokens
                reply.output_tokens = spent.output_tokens
            return reply
        if kind == "outage" or kind == "rate_limit":
            raise Unavailable(said, spent=spent, retry=kind, delay=rejection.delay)
        if kind == "over_allowance":
            advice = (
                "the request, with its `max_tokens`, is more than the account or a proxy allows"
            )
            raise Unavailable(f"{said}; {advice}", is_about_prompt=True)
        # Settings that have worked, or that the endpoint began to work on, are not the cause.
        if self._has_answered or spent is not None:
            raise Unavailable(said, spent=spent)
        advice = "set another `max_tokens`" if kind == "overflow" else "check the model's settings"
        raise CodebenchError(f"{said}; {advice}")


def _check_status(response: Any) -> None:
    """Take an error before the SDK does, which would read a body of any size."""
    if response.status_code >= 400:
        raise Rejection(response.status_code, head(response.iter_bytes()), response.headers)


def key_variable(api: str, settings: ModelSettings) -> str:
    """The name of the environment variable that holds the key."""
    name = settings.api_key_env or f"{api.upper()}_API_KEY"
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise CodebenchError(f"{settings.source}: `api_key_env` is a variable's name, not the key")
    return name


def endpoint(api: str, settings: ModelSettings) -> str | None:
    """The base URL that the user chose, if any."""
    url = (settings.base_url or os.environ.get(f"{api.upper()}_BASE_URL", "")).strip()
    if not url:
        return None
    _, _, after_scheme = url.partition("//")
    host, _, _ = after_scheme.partition("/")
    if "@" in host or "?" in url:
        raise CodebenchError("a base URL is reported, so it may hold no password and no query")
    if not _is_http_url(url):
        raise CodebenchError(f"the base URL {url!r} must be like http://localhost:8000/v1")
    return _ROUTE_AT_END.sub("", url.rstrip("/"))


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # Reading `port` raises if it is no number, or out of range.
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
