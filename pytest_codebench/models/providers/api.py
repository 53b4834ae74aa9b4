"""What the two HTTP APIs share: endpoints, keys, and the meaning of their errors."""

import os
import re
import threading
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar
from urllib.parse import urlsplit

import msgspec

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.provider import (
    Provider,
    Reply,
    Request,
    Unavailable,
    require_extra,
)
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.records import Message
from pytest_codebench.text import shorten

_OVERFLOW = re.compile(
    r"context.(?:length|window|size|limit)|(?:prompt|input) is too long|maximum model length"
    r"|request_too_large|string_above_max_length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.(?:filter|policy|management)|invalid_prompt|flagged", re.I)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|deprecated|unknown|unrecogni[sz]ed|unexpected|not permitted"
    r"|not allowed|only be set|only the default|cannot both",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|invalid model|not a valid model", re.IGNORECASE)
# Local servers take keys such as `EMPTY` and `ollama`, which a program may well hold.
_SHORTEST_SECRET = 12


class ApiProvider(Provider):
    # The name of the SDK, of our extra and of the source's scheme.
    sdk: ClassVar[str]
    official_url: ClassVar[str]

    def __init__(self, model: str, settings: ModelSettings) -> None:
        require_extra(self.sdk, self.sdk)
        self.model = model
        self.settings = settings
        self.url = endpoint(self.sdk, settings) or self.official_url
        self.concurrency = settings.concurrency or 8
        self.retries = 0
        self.key = self._read_key()
        self._body = {k: v for k, v in self.parameters().items() if v is not None} | settings.extra
        self.identity = {"api": self.sdk, "base_url": self.url, "model": model, **self._body}
        self._dropped: list[str] = []
        self._has_answered = False
        self._client: Any = None
        self._lock = threading.Lock()

    def parameters(self) -> dict[str, Any]:
        """The request's body, but for the model and the messages."""
        raise NotImplementedError

    def connect(self, **options: Any) -> Any:
        raise NotImplementedError

    def send(self, client: Any, messages: list[Message], body: dict[str, Any]) -> Reply:
        raise NotImplementedError

    def reply(self, request: Request) -> Reply:
        sdk = self._load()
        while True:
            with self._lock:
                body, dropped = dict(self._body), list(self._dropped)
            try:
                unchecked = msgspec.structs.asdict(self.send(self._client, request.messages, body))
                reply = msgspec.convert(unchecked, Reply, strict=False)
            except sdk.APIStatusError as error:
                if not self._adapt(error.status_code, str(error), body):
                    return self._judge(error.status_code, self._quote(str(error)))
            except sdk.APIError as error:
                raise Unavailable(f"{self.url}: {self._quote(str(error))}") from None
            except (
                AttributeError,
                IndexError,
                KeyError,
                TypeError,
                ValueError,
                msgspec.ValidationError,
            ):
                # The SDKs do not check what comes with a 200, which may be a proxy's own page.
                raise Unavailable(f"{self.url} did not answer in its API's format") from None
            else:
                self._has_answered = True
                reply.dropped = dropped
                if len(self.key) >= _SHORTEST_SECRET:
                    reply.text = reply.text.replace(self.key, "[key]")
                return reply

    def _read_key(self) -> str:
        variable = key_variable(self.sdk, self.settings)
        key = os.environ.get(variable, "").strip()
        if not key and (self.settings.api_key_env or self.url == self.official_url):
            raise CodebenchError(f"{self.settings.source} needs a key; set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise CodebenchError(f"{variable} holds a character that no key has; set it again")
        return key

    def _load(self) -> ModuleType:
        """An SDK takes a second to import, which a run from the store need not pay."""
        with self._lock:
            sdk = import_module(self.sdk)
            self._client = self._client or self.connect(
                api_key=self.key or "none",
                base_url=self.url,
                timeout=sdk.Timeout(self.settings.timeout, connect=10),
                max_retries=self.settings.retries,
                http_client=sdk.DefaultHttpxClient(event_hooks={"request": [self._count]}),
            )
        return sdk

    def _count(self, request: Any) -> None:
        with self._lock:
            self.retries += request.headers.get("x-stainless-retry-count", "0") != "0"

    def _adapt(self, status: int, message: str, sent: dict[str, Any]) -> bool:
        """Leave out or rename a parameter that the endpoint does not take, and say if one was."""
        if status not in (400, 422) or not _UNSUPPORTED.search(message):
            return False
        with self._lock:
            if sent != self._body:
                return True
            for name in ("temperature", "top_p"):
                if name in message and name in self._body:
                    del self._body[name]
                    self._dropped.append(name)
                    return True
            names = ["max_tokens", "max_completion_tokens"]
            for old, new in (names, names[::-1]):
                is_first_change = old in self.identity and self.sdk == "openai"
                if old in message and old in self._body and is_first_change:
                    self._body[new] = self._body.pop(old)
                    return True
        return False

    def _judge(self, status: int, message: str) -> Reply:
        """Tell the model's failures from the provider's, and both from the user's."""
        is_passing = status in (408, 409, 429) or status >= 500
        said = f"{self.settings.source} at {self.url}: {message}"
        if status == 402 or _NO_CREDIT.search(message):
            raise CodebenchError(f"{said}; the account has no credit")
        if not is_passing and (status == 413 or _OVERFLOW.search(message)):
            return Reply("", "truncated")
        if status in (400, 403, 422) and _FILTERED.search(message):
            return Reply("", "refused")
        if status in (401, 403):
            raise CodebenchError(f"{said}; check {key_variable(self.sdk, self.settings)}")
        if status == 404 or _NO_MODEL.search(message):
            raise CodebenchError(f"{said}; check the model's name and the base URL")
        if is_passing or self._has_answered:
            raise Unavailable(said)
        raise CodebenchError(f"{said}; check the model's settings")

    def _quote(self, message: str) -> str:
        """Servers repeat the key that they refuse, whole or in part."""
        if len(self.key) > 3:
            message = re.sub(r"\S*\*{4,}\w*", "[key]", message.replace(self.key, "[key]"))
        return shorten(" ".join(message.split()), 400)


def key_variable(api: str, settings: ModelSettings) -> str:
    name = settings.api_key_env or f"{api.upper()}_API_KEY"
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise CodebenchError(f"{settings.source}: `api_key_env` is a variable's name, not the key")
    return name


def endpoint(api: str, settings: ModelSettings) -> str | None:
    """The base URL that the user chose, if any."""
    url = (settings.base_url or os.environ.get(f"{api.upper()}_BASE_URL", "")).strip()
    if not url:
        return None
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if "@" in url.partition("//")[2].partition("/")[0] or "?" in url:
        raise CodebenchError("a base URL is reported, so it may hold no password and no query")
    if not is_valid:
        raise CodebenchError(f"the base URL {url!r} must be like http://localhost:8000/v1")
    return url.rstrip("/").removesuffix("/chat/completions")
