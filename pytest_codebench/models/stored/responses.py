"""Take the samples out of a saved API response. Reasoning in fields of its own is left out."""

import json
import re
from typing import Any, Literal, NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.responses import finish_of
from pytest_codebench.models.stored.printed import read_printed
from pytest_codebench.models.stored.sample import Sample
from pytest_codebench.text import shorten

# How a dict, a list of them, or an SDK's object starts when it is saved as a string.
_SAVED = re.compile(
    r"""\s*+(?:(?:response|event: \w++\s++data|data):\s*+)?(?:\[\s*+)?"""
    r"""(?:\{\s*+["']|[A-Z]\w*+(?:\[\w++\])?\(\s*+\w++=|<OpenAIObject """
    r"""|(?:id|model)=["']|content=["'\[]|candidates=\[|sdk_http_response=)"""
)
# What marks such a string as a response, even if it cannot be read.
_SIGNATURE = re.compile(
    r"""\b(?:choices|candidates)["']?(?:=|: ?)\[\s*+(?:\{|<OpenAI|\w*(?:Choice|Candidate)s?\()"""
    r"""|\bid["']?(?:=|: ?)["'](?:chatcmpl-|cmpl-|msg_|resp_)|\b(?:Text|Thinking)Block\("""
    r"""|["'](?:generated_text|stopReason|tokens_predicted)["']:"""
)
# How the SDKs of OpenAI and Anthropic print the exception for a failed request.
_RAISED = re.compile(r"(?:[\w.]++: ?)?Error code: [45]\d\d - \[?\{.*\}\]?")
# A list of values that fills a row takes many times its size in memory.
_LONGEST_PRINTED = 16 << 20

# OpenAI's Responses API has words of its own for how a reply ended.
_USUAL_REASONS = {"completed": "stop", "max_output_tokens": "length"}


class Response(NamedTuple):
    # One for each choice, and never none.
    samples: list[Sample]
    # As the provider names it, or "".
    model: str = ""


def read_response(value: Any) -> Response | None:
    """A response, whether it was saved as JSON or as a string; None for any other value."""
    if not isinstance(value, str):
        return _response(value)
    if _RAISED.fullmatch(value):
        return Response([_failure(value)])
    if not _SAVED.match(value):
        return None
    parsed = _parsed(value)
    if isinstance(parsed, dict) and _is_own_excuse(parsed):
        return None
    response = _response(parsed)
    if response is None and _SIGNATURE.search(value):
        raise CodebenchError(
            "the sample is an API response saved as a string, which is cut off or of an unknown "
            "form; save the response as JSON (`response.model_dump()`), or only its text"
        )
    return response


def read_error(error: Any) -> Sample | None:
    """The failed request that a row's `error` tells of; None if it may be a grader's verdict."""
    if isinstance(error, dict) and _either(error, "code", "status", "status_code"):
        return _failure(error)
    return _failure(error) if isinstance(error, str) and _RAISED.fullmatch(error) else None


def _is_own_excuse(body: dict[str, Any]) -> bool:
    """Whether a text such as `{"error": "too hard"}` is a model's, which fails, and no API's."""
    error = body.get("error")
    if not error or "choices" in body or "object" in body:
        return False
    has_code = isinstance(error, dict) and _either(error, "type", "code", "status")
    return not has_code


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        return read_printed(text) if len(text) <= _LONGEST_PRINTED else None
    except ValueError:
        return None


def _response(value: Any) -> Response | None:
    if isinstance(value, list):
        return _from_list(value)
    if not isinstance(value, dict):
        return None
    # A row of OpenAI's batch output wraps the response in one way, and Anthropic's in another.
    if "status_code" in value and "body" in value:
        status = value["status_code"]
        response = _response(value.get("body"))
        if response is None and status not in (200, "200"):
            return Response([_failure(f"status {status}")])
        return response
    if value.get("type") == "succeeded":
        return _response(value.get("message"))
    if value.get("type") in ("canceled", "expired"):
        return Response([_failure(value["type"])])
    if samples := _samples(value):
        model = _either(value, "model", "modelVersion", "model_version")
        return Response(samples, model if isinstance(model, str) else "")
    return None


def _from_list(values: list[Any]) -> Response | None:
    """A part of a response: its choices, its blocks of content, or a chat's messages."""
    if not values or not all(isinstance(value, dict) for value in values):
        return None
    if all("finish_reason" in value and "index" in value for value in values):
        return _response({"choices": values})
    if values[-1].get("role") == "assistant":
        return Response([_message(values[-1], None)])
    if any(value.get("type") in ("text", "thinking") for value in values):
        return Response([_ended("reply", _text(values), None)])
    return None


def _samples(body: dict[str, Any]) -> list[Sample]:
    """The samples of a response's body; none if it has no known shape."""
    if error := body.get("error"):
        return [_failure(error)]
    if body.get("object") == "error":
        return [_failure(body)]
    # OpenAI's chat and completions APIs.
    if isinstance(body.get("choices"), list):
        choices = [_choice(choice) for choice in _objects(body["choices"])]
        if not body["choices"]:
            return [_failure("the response holds no choice")]
        return [] if None in choices else [choice for choice in choices if choice]
    # OpenAI's Responses API.
    if isinstance(body.get("output"), list) and "status" in body:
        return [_output(body)]
    # Gemini.
    if candidates := _objects(body.get("candidates")):
        return [_candidate(candidate) for candidate in candidates]
    feedback = _either(body, "promptFeedback", "prompt_feedback")
    if isinstance(feedback, dict):
        return [_ended("reply", "", _either(feedback, "blockReason", "block_reason"))]
    # Anthropic's response is a message, and LangChain's result is one with its metadata.
    if body.get("role") == "assistant":
        return [_message(body, body.get("stop_reason"))]
    if "content" in body and isinstance(metadata := body.get("response_metadata"), dict):
        return [_message(body, _either(metadata, "finish_reason", "stop_reason", "done_reason"))]
    # Ollama's own API.
    if "done" in body and isinstance(body.get("response"), str):
        return [_ended("reply", body["response"], body.get("done_reason"))]
    choice = _choice(body) if "finish_reason" in body or "done" in body else None
    return [choice] if choice else []


def _choice(choice: dict[str, Any]) -> Sample | None:
    reason = _either(choice, "finish_reason", "done_reason")
    if error := choice.get("error"):
        return _failure(error)
    if isinstance(choice.get("message"), dict):
        return _message(choice["message"], reason)
    if isinstance(choice.get("text"), str):
        return _ended("completion", choice["text"], reason)
    if reason and "index" in choice and "delta" not in choice:
        # Azure and Gemini leave out the message of a reply that they filtered.
        return _ended("reply", "", reason)
    return None


def _message(message: dict[str, Any], reason: Any) -> Sample:
    if refusal := message.get("refusal"):
        return Sample("reply", str(refusal), finish="refused")
    return _ended("reply", _text(message.get("content")), reason)


def _output(body: dict[str, Any]) -> Sample:
    messages = [item for item in _objects(body["output"]) if item.get("type") == "message"]
    parts = [part for message in messages for part in _objects(message.get("content"))]
    for part in parts:
        if part.get("type") == "refusal":
            return Sample("reply", str(part.get("refusal") or ""), finish="refused")
    details = body.get("incomplete_details")
    reason = details.get("reason") if isinstance(details, dict) else None
    text = "\n\n".join(_text(message.get("content")) for message in messages)
    return _ended("reply", text, reason or body["status"])


def _candidate(candidate: dict[str, Any]) -> Sample:
    content = candidate.get("content")
    text = _text(content.get("parts")) if isinstance(content, dict) else ""
    return _ended("reply", text, _either(candidate, "finishReason", "finish_reason"))


def _text(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    texts = []
    for part in _objects(content):
        is_answer = part.get("type", "text") in ("text", "output_text") and not part.get("thought")
        if is_answer and isinstance(part.get("text"), str):
            texts.append(part["text"])
    return "".join(texts)


def _ended(kind: Literal["reply", "completion"], text: str, reason: Any) -> Sample:
    """The sample that a text makes, given the provider's reason for ending it."""
    if reason is None:
        return Sample(kind, text) if text else _failure("the response is empty")
    # Google's SDK prints a reason as `FinishReason.STOP`.
    word = str(reason).rpartition(".")[2]
    finish = finish_of(_USUAL_REASONS.get(word, word))
    if finish is None:
        return _failure(f"the reply ended with {reason!r}")
    return Sample(kind, text, finish=finish)


def _failure(error: Any) -> Sample:
    while isinstance(error, dict) and (inner := _either(error, "error", "message", "code", "type")):
        error = inner
    return Sample("error", f"the saved request failed: {shorten(str(error), 500)}")


def _either(fields: dict[str, Any], *keys: str) -> Any:
    """The first value that is set. The APIs spell one field in several ways."""
    return next((fields[key] for key in keys if fields.get(key)), None)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
