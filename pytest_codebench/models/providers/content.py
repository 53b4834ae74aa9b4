"""What a model has written in one response, whichever API it came by."""

import io
import json
from dataclasses import dataclass, field
from typing import Any

from pytest_codebench.models.providers import meaning
from pytest_codebench.models.providers.provider import MAX_REPLY_MB
from pytest_codebench.models.providers.wire import TooLarge
from pytest_codebench.records import ToolCall


@dataclass
class _PartialCall:
    name: str = ""
    pieces: list[str] = field(default_factory=list)


class Content:
    """The answer, the reasoning and the tool calls. The readers in `formats.py` add the pieces."""

    def __init__(self) -> None:
        # The provider's own word for why the reply ended.
        self.reason: str | None = None
        # Whether any part of the response was in one of the APIs' formats.
        self.has_begun = False
        # Whether it continues a text, and is no chat message.
        self.is_completion = False
        self.clear()

    def clear(self) -> None:
        """Forget the pieces, since the whole that they add up to has arrived."""
        # The length of all that the model wrote.
        self.characters = 0
        self.has_refused = False
        self._text = io.StringIO()
        self._reasoning = io.StringIO()
        self._calls: dict[object, _PartialCall] = {}

    @property
    def text(self) -> str:
        return _joined(self._text.getvalue())

    @property
    def reasoning(self) -> str:
        return _joined(self._reasoning.getvalue())

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [ToolCall(call.name, _joined("".join(call.pieces))) for call in self._calls.values()]

    def add_text(self, text: str) -> None:
        if self._text.tell() + len(text) > MAX_REPLY_MB << 20:
            raise TooLarge(MAX_REPLY_MB)
        self.characters += self._text.write(text)

    def add_reasoning(self, reasoning: Any) -> None:
        # Mistral gives its reasoning as a list of parts.
        if isinstance(reasoning, list):
            reasoning = "".join(part.get("text") or "" for part in reasoning)
        if isinstance(reasoning, str):
            self.characters += self._reasoning.write(reasoning)

    def add_parts(self, parts: list[dict[str, Any]]) -> None:
        """Add the parts of a message, each to the answer or to the reasoning."""
        for part in parts:
            if meaning.is_answer(part):
                self.add_text(part["text"])
            else:
                self.add_reasoning(meaning.written_in(part))

    def add_call(self, name: object, arguments: object, place: object = None) -> None:
        """Add a tool call or, with a `place` that was given before, more of its arguments."""
        call = self._calls.setdefault(object() if place is None else place, _PartialCall())
        if name:
            call.name = str(name)
        if arguments:
            call.pieces.append(as_text(arguments))
            self.characters += len(call.pieces[-1])

    def end(self, reason: object) -> None:
        # A later event, such as the one with the usage, may say `stop` whatever happened.
        if reason and self.reason in (None, "stop"):
            self.reason = str(reason)


def as_text(value: object) -> str:
    """A text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _joined(text: str) -> str:
    """The two halves of a surrogate pair may come in two events."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
