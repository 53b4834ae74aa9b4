"""Put a response of any API together, from its stream's events or from one whole document."""

import json
import math
import re
from typing import Any

from pytest_codebench.models.providers import formats, meaning
from pytest_codebench.models.providers.content import Content
from pytest_codebench.models.providers.meaning import Ending, Fault, Finish
from pytest_codebench.models.providers.provider import Spent
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.usage import TokenCounts
from pytest_codebench.models.providers.wire import (
    DONE,
    MAX_DOCUMENT_MB,
    BadResponse,
    Body,
    BrokenOff,
    NotInFormat,
    TooLarge,
)
from pytest_codebench.records import Message
from pytest_codebench.text import storable

# The finish reasons for faults that may well be gone on the next try.
_TRANSIENT = re.compile(r"error|abort|cancel|timeout|failed|insufficient_system_resource")
_CHARACTERS_A_TOKEN = 4
_LONGEST_NAME = 200


class Response:
    """What has arrived so far. After an exception it still tells what the request has cost.

    `ApiProvider` makes one for each request, and so does an agent's gateway for each that it
    relays. Call `read`, and then `finish`.
    """

    def __init__(self) -> None:
        self.content = Content()
        self.counts = TokenCounts()
        # The model's name and the server's `system_fingerprint`, as the response gives them.
        self.served: str | None = None
        self.fingerprint: str | None = None
        self.cost: float | None = None
        # Whether the end of the response was seen.
        self._is_whole = False

    def read(self, body: Body) -> None:
        """Take in the whole body. Raises `Rejection` for an error in it, or `BadResponse`."""
        last: dict[str, Any] = {}
        for document in body:
            if document is DONE:
                # A proxy may close a broken stream with this event, but gives no usage before it.
                self._is_whole = bool(last.get("usage")) and not last.get("choices")
                return
            last = document
            try:
                self._add(document)
            except (AttributeError, KeyError, TypeError):
                raise NotInFormat(json.dumps(document)) from None
            if self.content.characters > MAX_DOCUMENT_MB << 20:
                raise TooLarge(MAX_DOCUMENT_MB)
            if not body.is_stream:
                self._is_whole = True
                if not self.content.has_begun and self.counts.is_empty:
                    raise NotInFormat(json.dumps(document))
            if document.get("type") in ("message_stop", *formats.LAST_EVENTS):
                return

    def spent(self, messages: list[Message]) -> Spent:
        """The usage, or an estimate from the lengths of the texts where that is not final."""
        counts, content = self.counts, self.content
        sent = counts.input_tokens
        received = counts.output_tokens
        was_broken_off = content.has_begun and not content.reason and not self._is_whole
        is_estimate = sent is None or received is None or was_broken_off

        if sent is None:
            sent = _estimated_tokens(sum(len(message.content) for message in messages))
        if received is None or is_estimate:
            received = max(received or 0, _estimated_tokens(content.characters))
        return Spent(
            sent, received, self.cost, is_estimate, counts.cached_tokens, counts.cache_write_tokens
        )

    def finish(self) -> Finish:
        """How the model ended its reply. Raise `BadResponse` if it was not the model that did."""
        content = self.content
        wrote_no_token = self.counts.output_tokens == 0 and not content.characters
        ending = Ending(
            content.reason,
            content.text,
            has_refused=content.has_refused,
            has_called_tool=bool(content.tool_calls),
            # A base model may go straight to a stop sequence, which some servers do not count.
            wrote_no_token=wrote_no_token and not content.is_completion,
            is_whole=self._is_whole,
        )
        finish = meaning.meaning_of(ending)
        if not isinstance(finish, Fault):
            return finish
        if finish is Fault.BROKEN_OFF:
            raise BrokenOff("broke off its reply, with no finish reason")
        if finish is Fault.NO_TOKEN:
            raise BrokenOff("answered without running the model: it wrote no token")
        message = f"ended its reply with the finish reason `{content.reason}`"
        if _TRANSIENT.search(str(content.reason).lower()):
            raise BrokenOff(message)
        raise BadResponse(message)

    def _add(self, document: dict[str, Any]) -> None:
        """Take in one event of a stream, or a whole response."""
        kind = document.get("type")
        # The first event of Anthropic's streams, and the last of OpenAI's Responses API, hold the
        # details one level down. Groq has a key of its own for the usage.
        inner = document.get("message" if kind == "message_start" else "response")
        for holder in (document, inner, document.get("x_groq")):
            if isinstance(holder, dict):
                self._add_details(holder)
        if kind == "error" or document.get("object") == "error":
            raise Rejection.inside_response(document)

        formats.read(document, self.content)
        for choice in document.get("choices") or ():
            if not choice.get("index"):
                self._add_details(choice)

    def _add_details(self, holder: dict[str, Any]) -> None:
        """Take in what may stand beside the content: the model's name, the usage, an error."""
        self.served = _name(holder.get("model") or holder.get("modelVersion")) or self.served
        self.fingerprint = _name(holder.get("system_fingerprint")) or self.fingerprint
        if usage := holder.get("usage") or holder.get("usageMetadata"):
            self.counts.add(usage)
            # OpenRouter states what it charged.
            if isinstance(usage.get("cost"), int | float):
                self.cost = usage["cost"]
        if error := holder.get("error"):
            raise Rejection.inside_response(error)


def _name(value: object) -> str | None:
    return storable(value[:_LONGEST_NAME]) if isinstance(value, str) else None


def _estimated_tokens(characters: int) -> int:
    return math.ceil(characters / _CHARACTERS_A_TOKEN)
