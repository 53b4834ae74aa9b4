"""Pass one of an agent's requests on to its model, and read the response as it is relayed."""

import itertools
import json
import re
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError

from pytest_codebench.models.agents import requests
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.responses import Response
from pytest_codebench.models.providers.wire import BadResponse, Body, BrokenOff, Silent, head

GEMINI_ROUTES = "/v1beta/"

# The headers that are passed on, in either direction.
_PASSED_HEADER = re.compile(
    r"content-type|accept|retry-after.*|anthropic-(?:beta|version)|openai-beta", re.IGNORECASE
)
# What follows the host in the base URL of a server that has Gemini's API beside OpenAI's.
_VERSION_AT_END = re.compile(r"/(?:v1beta/openai|v1beta|v1)$")
_CHUNK_BYTES = 1 << 16

_Upstream = HTTPResponse | HTTPError


class Relayed(NamedTuple):
    """How a request went."""

    response: Response
    fault: Rejection | BadResponse | None = None
    # False if it was turned away, or never sent.
    may_be_billed: bool = True


class Relay:
    """One request, whose response is written to the `agent`'s connection."""

    def __init__(self, model: ApiProvider, route: str, agent: BaseHTTPRequestHandler) -> None:
        self._model = model
        self._route = route
        self._agent = agent

    def run(self, request: requests.Request | None) -> Relayed:
        """Send the request, or with None a GET.

        OpenAI's streams have no usage unless it is asked for. So it is asked for here, and kept
        from an agent that does not expect it.
        """
        if request is not None and self._lacks_usage(request):
            options = (request.get("stream_options") or {}) | {"include_usage": True}
            relayed = self._send(request | {"stream_options": options}, has_added_usage=True)
            if not (isinstance(relayed.fault, Rejection) and relayed.fault.refuses_usage):
                return relayed
        return self._send(request, has_added_usage=False)

    def _lacks_usage(self, request: requests.Request) -> bool:
        if not self._route.partition("?")[0].endswith("/completions") or not request.get("stream"):
            return False
        options = request.get("stream_options") or {}
        return isinstance(options, dict) and not options.get("include_usage")

    def _send(self, request: requests.Request | None, *, has_added_usage: bool) -> Relayed:
        timeout = self._model.settings.timeout
        response = Response()
        try:
            upstream = self._open(request)
        except (OSError, HTTPException) as error:
            with suppress(OSError):
                self._agent.send_error(HTTPStatus.BAD_GATEWAY)
            # urllib wraps the errors that come before the request is sent, which cost nothing.
            return Relayed(response, _as_fault(error, timeout), not isinstance(error, URLError))

        with upstream:
            chunks: Iterator[bytes] = iter(lambda: upstream.read1(_CHUNK_BYTES), b"")
            try:
                if upstream.status != HTTPStatus.OK:
                    rejection = Rejection(_status_of(upstream), head(chunks))
                    if not (has_added_usage and rejection.refuses_usage):
                        self._relay_rejection(upstream, rejection)
                    return Relayed(response, rejection, rejection.may_be_billed)
                self._relay_headers(upstream)
                relayed = self._relayed(chunks, has_added_usage)
                response.read(Body(relayed, timeout))
                # Only a model's reply has a finish reason that can be checked here.
                if response.content.has_begun:
                    response.finish()
            except (Rejection, BadResponse) as error:
                return Relayed(response, error)
            except (OSError, HTTPException) as error:
                return Relayed(response, _as_fault(error, timeout))
        return Relayed(response)

    def _open(self, request: requests.Request | None) -> _Upstream:
        """Send a request on with the real key. Gives the response, whatever its status."""
        url = self._model.url
        key = self._model.key or "none"
        if self._route.startswith(GEMINI_ROUTES):
            url = _VERSION_AT_END.sub("", url)
            credentials = {"x-goog-api-key": key}
        elif self._model.sdk == "anthropic":
            url = url.removesuffix("/v1") + "/v1"
            credentials = {"x-api-key": key}
        else:
            credentials = {"Authorization": f"Bearer {key}"}

        headers = _passed(self._agent.headers.items()) | credentials | {"User-Agent": "codebench"}
        # What was checked is what is sent: another parser might read the agent's bytes otherwise.
        body = None if request is None else json.dumps(request).encode()
        opener = urllib.request.build_opener(_NoRedirects)
        try:
            response: HTTPResponse = opener.open(
                urllib.request.Request(url + self._route, body, headers),
                timeout=self._model.settings.timeout,
            )
        except HTTPError as refusal:
            return refusal
        return response

    def _relay_rejection(self, upstream: _Upstream, rejection: Rejection) -> None:
        # The text of this error may quote the key, whole or in part.
        if upstream.status == HTTPStatus.UNAUTHORIZED:
            with suppress(OSError):
                self._agent.send_error(HTTPStatus.UNAUTHORIZED)
            return
        self._relay_headers(upstream)
        self._write(self._model.without_key(rejection.text).encode(errors="replace"))

    def _relay_headers(self, upstream: _Upstream) -> None:
        with suppress(OSError):
            self._agent.send_response(_status_of(upstream))
            for name, value in _passed(upstream.headers.items()).items():
                self._agent.send_header(name, value)
            self._agent.end_headers()

    def _relayed(self, chunks: Iterable[bytes], has_added_usage: bool) -> Iterator[bytes]:
        """Yield the response's body, and pass it on to the agent."""
        # The start of a line that is held back until it is known not to be the usage.
        held = bytearray()
        for chunk in itertools.chain(chunks, [b""]):
            if not has_added_usage:
                self._write(chunk)
            else:
                held += chunk
                if b"\n" in chunk or not chunk:
                    end = held.rfind(b"\n") + 1 if chunk else len(held)
                    lines = held[:end].splitlines(keepends=True)
                    del held[:end]
                    self._write(b"".join(line for line in lines if not _is_only_usage(line)))
            yield chunk

    def _write(self, data: bytes) -> None:
        """The reading goes on if the agent hangs up, since the reply is paid for all the same."""
        with suppress(OSError):
            self._agent.wfile.write(data)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        """Follow no redirect, since it would take the key elsewhere."""


def _passed(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name: value for name, value in headers if _PASSED_HEADER.fullmatch(name)}


def _is_only_usage(line: bytearray) -> bool:
    if not line.startswith(b"data:") or b'"usage"' not in line:
        return False
    event = requests.parse(bytes(line.removeprefix(b"data:"))) or {}
    return bool(event.get("usage")) and not event.get("choices")


def _status_of(upstream: _Upstream) -> int:
    return upstream.status or HTTPStatus.BAD_GATEWAY.value


def _as_fault(error: Exception, timeout: float) -> BadResponse:
    if isinstance(error, TimeoutError):
        return Silent(timeout)
    return BrokenOff(f"could not be reached, or broke off its reply: {error!r}")
