"""Read the messages of an agent's request, in any API's format, as roles and plain text."""

import json
from collections.abc import Iterator
from typing import Any

from pytest_codebench.decoding import decode_leniently
from pytest_codebench.models.providers.content import as_text
from pytest_codebench.models.providers.formats import arguments_of
from pytest_codebench.records import StepMessage

Request = dict[str, Any]

_SYSTEM_KEYS = ("system", "instructions", "systemInstruction")
_CONVERSATION_KEYS = ("messages", "input", "contents", "prompt")
_REASONING_TYPES = ("reasoning", "thinking", "redacted_thinking")


def parse(body: bytes) -> Request | None:
    """The request, or None if the body is no JSON object."""
    try:
        request = json.loads(decode_leniently(body))
    except (ValueError, RecursionError):
        return None
    return request if isinstance(request, dict) else None


def messages_of(request: Request) -> list[StepMessage]:
    """The system prompt and the conversation. What is of no known shape is shown as its JSON."""
    messages = []
    for key in _SYSTEM_KEYS:
        if system := request.get(key):
            content = system.get("parts") if isinstance(system, dict) else system
            messages.append(StepMessage("system", _text_of(content)))
    for key in _CONVERSATION_KEYS:
        for item in as_list(request.get(key)):
            messages += _messages_in(item)
    return messages


def as_list(value: Any) -> list[Any]:
    """The APIs take one value in many places where they take a list."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _messages_in(item: Any) -> Iterator[StepMessage]:
    """Anthropic and Gemini put the results of tools in a user's message. Each gets its own here."""
    if not isinstance(item, dict):
        yield StepMessage("user", as_text(item))
        return

    # The Responses API has items that are no messages.
    kind = str(item.get("type"))
    if kind.endswith("_output"):
        yield StepMessage("tool", _text_of(item.get("output")))
        return
    if kind.endswith("_call"):
        yield StepMessage("assistant", _call(item.get("name") or kind, arguments_of(item)))
        return
    if kind in _REASONING_TYPES:
        return

    role = "assistant" if item.get("role") == "model" else str(item.get("role") or "user")
    parts = as_list(item.get("content") or item.get("parts")) + as_list(item.get("tool_calls"))
    others = []
    for part in parts:
        result = _tool_result(part)
        if result is None:
            others.append(part)
        else:
            yield StepMessage("tool", result)
    if others or not parts:
        yield StepMessage(role, _text_of(others))


def _tool_result(part: Any) -> str | None:
    match part:
        case {"type": "tool_result"}:
            return _text_of(part.get("content"))
        case {"functionResponse": {"response": {"output": output}} | {"response": output}}:
            return as_text(output)
    return None


def _text_of(content: Any) -> str:
    return "\n".join(filter(None, map(_text_of_part, as_list(content))))


def _text_of_part(part: Any) -> str:
    match part:
        case {"thought": True}:
            return ""
        case {"text": str(text)}:
            return text
        case {"function": dict(call)} | {"custom": dict(call)}:
            return _call(call.get("name"), arguments_of(call))
        case {"type": "tool_use"}:
            return _call(part.get("name"), part.get("input"))
        case {"functionCall": dict(call)}:
            return _call(call.get("name"), call.get("args"))
        case {"type": str(kind)}:
            # Such as an image, whose bytes would only fill the report.
            return "" if kind in _REASONING_TYPES else f"[{kind}]"
    return as_text(part)


def _call(name: object, arguments: object) -> str:
    return f"{name}({as_text(arguments)})"
