"""Put a response of either API together, from its stream's events or from one whole document."""

import io
import json
import math
import re
from typing import Any

from pytest_codebench.models.providers import meaning
from pytest_codebench.models.providers.meaning import Ending, Fault, Finish
from pytest_codebench.models.providers.provider import MAX_REPLY_MB, Spent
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

# The finish reasons for faults that may well be gone on the next try.
_TRANSIENT = re.compile(r"error|abort|cancel|timeout|insufficient_system_resource")
_CHARACTERS_A_TOKEN = 4
_LONGEST_MODEL_NAME = 200


class Response:
    """What has arrived so far. After an exception it still tells what the request has cost.

    `ApiProvider` makes one for each request, and so does an agent's gateway for each that it
    relays. Call `read`, and then `finish`.
    """

    def __init__(self) -> None:
        # The model's name and the server's `system_fingerprint`, as the response gives them.
        self.served: str | None = None
        self.fingerprint: str | None = None
        self.cost: float | None = None
        # The provider's own word for why the reply ended.
        self.reason: str | None = None
        # Whether any of it was a chat completion or a message.
        self.has_begun = False
        # The length of the answer and the reasoning together.
        self.characters = 0
        self._text = io.StringIO()
        self._has_refused = False
        self._has_called_tool = False
        # Whether the end of the response was seen.
        self._is_whole = False
        self._counts = TokenCounts()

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
            if self.characters > MAX_DOCUMENT_MB << 20:
                raise TooLarge(MAX_DOCUMENT_MB)
            if not body.is_stream:
                self._is_whole = True
                if not self.has_begun and self._counts.is_empty:
                    raise NotInFormat(json.dumps(document))
            if document.get("type") == "message_stop":
                return

    @property
    def text(self) -> str:
        # The two halves of a surrogate pair may come in two events.
        halves = self._text.getvalue().encode("utf-16", "surrogatepass")
        return halves.decode("utf-16", "surrogatepass")

    @property
    def input_tokens(self) -> int | None:
        return self._counts.input_tokens

    @property
    def output_tokens(self) -> int | None:
        return self._counts.output_tokens

    def spent(self, messages: list[Message]) -> Spent:
        """The usage, or an estimate from the lengths of the texts where that is not final."""
        sent = self.input_tokens
        received = self.output_tokens
        was_broken_off = self.has_begun and not self.reason and not self._is_whole
        if sent is not None and received is not None and not was_broken_off:
            return Spent(sent, received, self.cost)

        if sent is None:
            sent = _estimated_tokens(sum(len(message.content) for message in messages))
        received = max(received or 0, _estimated_tokens(self.characters))
        return Spent(sent, received, self.cost, is_estimate=True)

    def finish(self) -> Finish:
        """How the model ended its reply. Raise `BadResponse` if it was not the model that did."""
        ending = Ending(
            self.reason,
            self.text,
            has_refused=self._has_refused,
            has_called_tool=self._has_called_tool,
            wrote_no_token=self.output_tokens == 0 and not self.characters,
            is_whole=self._is_whole,
        )
        finish = meaning.meaning_of(ending)
        if not isinstance(finish, Fault):
            return finish
        if finish is Fault.BROKEN_OFF:
            raise BrokenOff("broke off its reply, with no finish reason")
        if finish is Fault.NO_TOKEN:
            raise BrokenOff("answered without running the model: it wrote no token")
        message = f"ended its reply with the finish reason `{self.reason}`"
        if _TRANSIENT.search(str(self.reason).lower()):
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

        if "choices" in document:
            self._add_choices(document["choices"] or [])
        else:
            self._add_anthropic(document)

    def _add_choices(self, choices: list[dict[str, Any]]) -> None:
        """OpenAI's format. Only the first choice is the reply."""
        for choice in choices:
            if choice.get("index"):
                continue
            message = choice.get("delta") or choice.get("message") or {}
            self._add_parts(meaning.parts_of(message))
            self.characters += len(meaning.reasoning_of(message))
            if message.get("refusal"):
                self._has_refused = True
            if message.get("tool_calls"):
                self._has_called_tool = True
            self._add_reason(meaning.reason_of(choice))
            self._add_details(choice)
        self.has_begun = True

    def _add_anthropic(self, document: dict[str, Any]) -> None:
        """Anthropic's format. Events of any other type carry nothing of the reply."""
        kind = document.get("type")
        if kind == "message_start":
            self.has_begun = True
        elif kind == "content_block_start":
            self._add_parts([document["content_block"]])
        elif kind == "content_block_delta":
            self._add_parts([document["delta"]])
        elif kind == "message_delta":
            self._add_reason(document["delta"].get("stop_reason"))
        elif kind == "message" or "stop_reason" in document:
            self.has_begun = True
            self._add_parts(meaning.parts_of(document))
            self._add_reason(document.get("stop_reason"))

    def _add_reason(self, reason: object) -> None:
        # A later event, such as the one with the usage, may say `stop` whatever happened.
        if reason and self.reason in (None, "stop"):
            self.reason = str(reason)

    def _add_parts(self, parts: list[dict[str, Any]]) -> None:
        for part in parts:
            self.characters += len(meaning.written_in(part))
            if meaning.is_answer(part):
                if self._text.tell() + len(part["text"]) > MAX_REPLY_MB << 20:
                    raise TooLarge(MAX_REPLY_MB)
                self._text.write(part["text"])

    def _add_details(self, holder: dict[str, Any]) -> None:
        """Take in what may stand beside the content: the model's name, the usage, an error."""
        model = holder.get("model")
        if model and isinstance(model, str):
            self.served = model[:_LONGEST_MODEL_NAME]
        if fingerprint := holder.get("system_fingerprint"):
            self.fingerprint = fingerprint
        if usage := holder.get("usage"):
            self._counts.add(usage)
            # OpenRouter states what it charged.
            if isinstance(usage.get("cost"), int | float):
                self.cost = usage["cost"]
        if error := holder.get("error"):
            raise Rejection.inside_response(error)


def _estimated_tokens(characters: int) -> int:
    return math.ceil(characters / _CHARACTERS_A_TOKEN)
