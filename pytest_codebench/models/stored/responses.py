"""Take the samples out of a saved API response.

People save a response whole or in part, as JSON or as a printed object, and nothing says which
API it came from. This module tells the forms apart by their keys. What a message means is decided
in `providers/meaning.py`, as it is for a live one.
"""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers import meaning
from pytest_codebench.models.providers.meaning import Ending, Fault
from pytest_codebench.models.providers.usage import TokenCounts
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
_LONGEST_ERROR = 500


class SavedResponse(NamedTuple):
    """What a response gives to a samples file's reader."""

    # One for each choice, and never none.
    samples: list[Sample]
    # As the provider names it, or "".
    model: str = ""


def read_response(value: Any) -> SavedResponse | None:
    """A response, whether it was saved as JSON or as a string; None for any other value."""
    if not isinstance(value, str):
        return _response(value)
    if _RAISED.fullmatch(value):
        return SavedResponse([_failure(value)])
    if not _SAVED.match(value):
        return None
    parsed = _parsed(value)
    if isinstance(parsed, dict) and _is_models_own_error(parsed):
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
    if isinstance(error, str) and _RAISED.fullmatch(error):
        return _failure(error)
    return None


def _is_models_own_error(body: dict[str, Any]) -> bool:
    """Whether a text such as `{"error": "too hard"}` was written by the model, and not by an API.

    The model's must fail, while an API's is unscored. An API's error has a type, code or status.
    """
    error = body.get("error")
    if not error or "choices" in body or "object" in body:
        return False
    has_code = isinstance(error, dict) and _either(error, "type", "code", "status")
    return not has_code


def _parsed(text: str) -> Any:
    """The value that a string holds as JSON or as Python printed it, or else None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    if len(text) <= _LONGEST_PRINTED:
        with suppress(ValueError):
            return read_printed(text)
    return None


def _response(value: Any) -> SavedResponse | None:
    """The response in a parsed value, once any batch's wrapping is taken off."""
    if isinstance(value, list):
        return _from_list(value)
    if not isinstance(value, dict):
        return None

    # A row of OpenAI's batch output.
    if "status_code" in value and "body" in value:
        status = value["status_code"]
        response = _response(value["body"])
        if response is None and status not in (200, "200"):
            return SavedResponse([_failure(f"status {status}")])
        return response

    # A row of Anthropic's.
    if value.get("type") == "succeeded":
        return _response(value.get("message"))
    if value.get("type") in ("canceled", "expired"):
        return SavedResponse([_failure(value["type"])])

    samples = _samples(value)
    if not samples:
        return None
    model = _either(value, "model", "modelVersion", "model_version")
    return SavedResponse(samples, model if isinstance(model, str) else "")


def _from_list(values: list[Any]) -> SavedResponse | None:
    """A part of a response: its choices, a chat's messages, or its blocks of content."""
    if not values or not all(isinstance(value, dict) for value in values):
        return None
    if all("finish_reason" in value and "index" in value for value in values):
        return _response({"choices": values})
    if values[-1].get("role") == "assistant":
        return SavedResponse([_loose_message(values[-1])])
    if any(value.get("type") in ("text", "thinking") for value in values):
        return SavedResponse([_loose_message({"content": values})])
    return None


def _samples(body: dict[str, Any]) -> list[Sample]:
    """The samples of a response's body; none if it has no known shape."""
    if error := body.get("error"):
        return [_failure(error)]
    if body.get("object") == "error":
        return [_failure(body)]

    # OpenAI's chat and completions APIs.
    if isinstance(body.get("choices"), list):
        return _choices(body)

    # OpenAI's Responses API.
    if isinstance(body.get("output"), list) and "status" in body:
        return [_output(body)]

    # Gemini, with a reply or with a prompt that it blocked.
    if candidates := _objects(body.get("candidates")):
        return [_gemini_candidate(candidate) for candidate in candidates]
    feedback = _either(body, "promptFeedback", "prompt_feedback")
    if isinstance(feedback, dict):
        return [_loose_text("reply", "", _either(feedback, "blockReason", "block_reason"))]

    # Anthropic's response is a message. One with neither of these keys is only part of a response.
    if body.get("role") == "assistant":
        if "stop_reason" in body or "usage" in body:
            return [_sample("reply", _ending(body, body.get("stop_reason"), body.get("usage")))]
        return [_loose_message(body)]

    # LangChain's result.
    metadata = body.get("response_metadata")
    if "content" in body and isinstance(metadata, dict):
        reason = _either(metadata, "finish_reason", "stop_reason", "done_reason")
        return [_loose_message(body, reason)]

    # Ollama's own APIs, for a prompt and for a chat.
    if "done" in body and isinstance(body.get("response"), str):
        return [_loose_text("reply", body["response"], body.get("done_reason"))]
    if "done" in body and isinstance(body.get("message"), dict):
        return [_loose_message(body["message"], _either(body, "finish_reason", "done_reason"))]

    # One of OpenAI's choices, saved alone.
    if "finish_reason" in body or "done" in body:
        if sample := _choice(body):
            return [sample]
    return []


def _choices(body: dict[str, Any]) -> list[Sample]:
    """A sample for each of OpenAI's choices, or none if any has no known shape."""
    if not body["choices"]:
        return [_failure("the response holds no choice")]
    samples = []
    for choice in _objects(body["choices"]):
        sample = _choice(choice, body.get("usage"))
        if sample is None:
            return []
        samples.append(sample)
    return samples


def _choice(choice: dict[str, Any], usage: Any = None) -> Sample | None:
    if error := choice.get("error"):
        return _failure(error)
    reason = meaning.reason_of(choice) or choice.get("done_reason")
    if isinstance(choice.get("message"), dict):
        return _sample("reply", _ending(choice["message"], reason, usage))
    if isinstance(choice.get("text"), str):
        return _loose_text("completion", choice["text"], reason)
    # Azure and Gemini leave out the message of a reply that they filtered.
    if reason and "index" in choice and "delta" not in choice:
        return _sample("reply", _ending({}, reason, usage))
    return None


def _output(body: dict[str, Any]) -> Sample:
    """The one sample of OpenAI's Responses API, whose reply may be several messages."""
    messages = [item for item in _objects(body["output"]) if item.get("type") == "message"]
    for message in messages:
        for part in _objects(message.get("content")):
            if part.get("type") == "refusal":
                return Sample("reply", str(part.get("refusal") or ""), finish="refused")

    reason = body["status"]
    details = body.get("incomplete_details")
    if isinstance(details, dict) and details.get("reason"):
        reason = details["reason"]
    text = "\n\n".join(_answer(message) for message in messages)
    return _loose_text("reply", text, reason)


def _gemini_candidate(candidate: dict[str, Any]) -> Sample:
    content = candidate.get("content")
    parts = content.get("parts") if isinstance(content, dict) else None
    return _loose_message({"content": parts}, _either(candidate, "finishReason", "finish_reason"))


def _loose_message(message: dict[str, Any], reason: Any = None) -> Sample:
    """The sample of a message in a form that is never read live. See `_assuming_stop`."""
    return _sample("reply", _assuming_stop(_ending(message, reason)))


def _loose_text(kind: Literal["reply", "completion"], text: str, reason: Any) -> Sample:
    """The same for a bare text."""
    return _sample(kind, _assuming_stop(Ending(str(reason) if reason else None, text)))


def _assuming_stop(ending: Ending) -> Ending:
    """Take a text that has no finish reason for one that the model ended.

    In a whole chat response, an open fence with no reason shows a reply that was broken off. In
    other forms the reason may simply not have been saved, and the model must answer for its fence.
    """
    if ending.text and not ending.reason:
        return ending._replace(reason="stop")
    return ending


def _ending(message: dict[str, Any], reason: Any, usage: Any = None) -> Ending:
    text = _answer(message)
    return Ending(
        str(reason) if reason else None,
        text,
        has_refused=bool(message.get("refusal")),
        has_called_tool=bool(message.get("tool_calls")),
        wrote_no_token=not text and _wrote_no_token(message, usage),
    )


def _answer(message: dict[str, Any]) -> str:
    texts = [part.get("text") for part in _parts(message) if meaning.is_answer(part)]
    return "".join(text for text in texts if isinstance(text, str))


def _wrote_no_token(message: dict[str, Any], usage: Any) -> bool:
    if meaning.reasoning_of(message) or any(map(meaning.written_in, _parts(message))):
        return False
    counts = TokenCounts()
    # A usage that is missing, or of another shape, shows nothing.
    with suppress(AttributeError, TypeError):
        counts.add(usage)
    return counts.output_tokens == 0


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    return _objects(meaning.parts_of(message))


def _sample(kind: Literal["reply", "completion"], ending: Ending) -> Sample:
    """The sample to grade, or an error if it was the provider that ended the reply."""
    finish = meaning.meaning_of(ending)
    if not isinstance(finish, Fault):
        return Sample(kind, ending.text, finish=finish)
    if finish is Fault.OTHER_REASON:
        return _failure(f"the reply ended with {ending.reason!r}")
    if finish is Fault.NO_TOKEN:
        return _failure("the model wrote no token")
    if ending.text:
        return _failure("the reply ends inside a fence, with no finish reason")
    return _failure("the response is empty")


def _failure(error: Any) -> Sample:
    """The sample for a failed request, with the innermost message of its error."""
    while isinstance(error, dict):
        inner = _either(error, "error", "message", "code", "type")
        if not inner:
            break
        error = inner
    return Sample("error", f"the saved request failed: {shorten(str(error), _LONGEST_ERROR)}")


def _either(fields: dict[str, Any], *keys: str) -> Any:
    """The first value that is set, or None. The APIs spell one field in several ways."""
    for key in keys:
        if value := fields.get(key):
            return value
    return None


def _objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list. Any other value has none."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]
