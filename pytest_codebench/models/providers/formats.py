"""Read one event of a stream, or one whole response, in the format of each API.

A document of an unexpected shape raises `AttributeError`, `KeyError` or `TypeError`.
"""

from typing import Any

from pytest_codebench.models.providers import meaning
from pytest_codebench.models.providers.content import Content

Document = dict[str, Any]

# The events of the Responses API that end a stream.
LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_REASONING_EVENTS = ("response.reasoning_summary_text.delta", "response.reasoning_text.delta")
# The keys under which the Responses API gives the arguments of its various calls.
_ARGUMENT_KEYS = ("arguments", "input", "action", "operation")


def read(document: Document, content: Content) -> None:
    """Add what a document holds of the reply. Many events hold nothing of it."""
    if "choices" in document:
        _read_choices(document["choices"] or [], content)
    elif "candidates" in document or "promptFeedback" in document:
        _read_gemini(document, content)
    elif isinstance(document.get("output"), list):
        _read_output(document, content)
    elif str(document.get("type")).startswith("response."):
        _read_response_event(document, content)
    else:
        _read_anthropic(document, content)


def arguments_of(item: Document) -> object:
    """The arguments of a call in the Responses API."""
    return next((item[key] for key in _ARGUMENT_KEYS if key in item), "")


def _read_choices(choices: list[Document], content: Content) -> None:
    """OpenAI's chat completions, and its completions of a text. Only the first choice counts."""
    for choice in choices:
        if choice.get("index"):
            continue
        message = choice.get("delta") or choice.get("message") or {}
        if not message and isinstance(choice.get("text"), str):
            content.is_completion = True
            content.add_text(choice["text"])
        content.add_parts(meaning.parts_of(message))
        content.add_reasoning(meaning.reasoning_of(message))
        if message.get("refusal"):
            content.has_refused = True
        for call in message.get("tool_calls") or ():
            function = call.get("function") or call.get("custom") or {}
            # In a stream, the pieces of one call have the same index.
            place = call.get("index") if "delta" in choice else None
            content.add_call(function.get("name"), arguments_of(function), place)
        content.end(meaning.reason_of(choice))
    content.has_begun = True


def _read_anthropic(document: Document, content: Content) -> None:
    kind = document.get("type")
    if kind == "message_start":
        content.has_begun = True
    elif kind == "content_block_start":
        _read_block(document["content_block"], document.get("index"), content)
    elif kind == "content_block_delta":
        _read_block(document["delta"], document.get("index"), content)
    elif kind == "message_delta":
        content.end(document["delta"].get("stop_reason"))
    elif kind == "message" or "stop_reason" in document:
        content.has_begun = True
        for index, block in enumerate(meaning.parts_of(document)):
            _read_block(block, index, content)
        content.end(document.get("stop_reason"))


def _read_block(block: Document, index: int | None, content: Content) -> None:
    """One of Anthropic's blocks of content, or more of the one at `index`."""
    kind = str(block.get("type"))
    if kind.endswith("tool_use"):
        content.add_call(block.get("name"), block.get("input"), index)
    elif kind == "input_json_delta":
        content.add_call(None, block["partial_json"], index)
    else:
        content.add_parts([block])


def _read_response_event(event: Document, content: Content) -> None:
    """An event of the Responses API. The last one repeats the whole reply, on most servers."""
    content.has_begun = True
    kind = event["type"]
    if kind == "response.output_text.delta":
        content.add_text(event["delta"])
    elif kind == "response.refusal.delta":
        content.has_refused = True
        content.add_text(event["delta"])
    elif kind in _REASONING_EVENTS:
        content.add_reasoning(event["delta"])
    elif kind == "response.output_item.done":
        _read_streamed_item(event["item"], content)
    elif kind in LAST_EVENTS:
        status = kind.removeprefix("response.")
        _read_output({"status": status} | event["response"], content)


def _read_streamed_item(item: Document, content: Content) -> None:
    """An item that is complete. Its text may have come in pieces already."""
    kind = item.get("type")
    if kind == "message" and content.text:
        return
    if kind == "reasoning" and content.reasoning:
        return
    _read_item(item, content)


def _read_output(response: Document, content: Content) -> None:
    """A whole response of the Responses API."""
    content.has_begun = True
    if response.get("output"):
        content.clear()
        for item in response["output"]:
            _read_item(item, content)
    details = response.get("incomplete_details") or {}
    content.end(details.get("reason") or response.get("status"))


def _read_item(item: Document, content: Content) -> None:
    kind = str(item.get("type"))
    if kind == "reasoning":
        parts = item.get("content") or item.get("summary") or []
        content.add_reasoning("\n\n".join(part["text"] for part in parts))
    elif kind == "message":
        if content.text:
            content.add_text("\n\n")
        for part in meaning.parts_of(item):
            if part.get("type") == "refusal":
                content.has_refused = True
                content.add_text(part.get("refusal") or "")
            else:
                content.add_parts([part])
    elif kind.endswith("_call"):
        content.add_call(item.get("name") or kind.removesuffix("_call"), arguments_of(item))


def _read_gemini(document: Document, content: Content) -> None:
    """Gemini's own API, which only an agent uses."""
    content.has_begun = True
    content.end((document.get("promptFeedback") or {}).get("blockReason"))
    for candidate in (document.get("candidates") or [])[:1]:
        for part in (candidate.get("content") or {}).get("parts") or ():
            if call := part.get("functionCall"):
                content.add_call(call.get("name"), call.get("args"))
            else:
                content.add_parts([part])
        content.end(candidate.get("finishReason"))
