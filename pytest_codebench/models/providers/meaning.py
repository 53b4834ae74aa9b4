"""Which parts of a model's message are its answer, and what the way it ended means.

A response may arrive live (`responses.py`) or in a samples file (`stored/responses.py`). Both
readers decide by these rules, so that a response gets the same label either way.
"""

import re
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

# The endings that the model answers for. A refusal fails, and the other two are graded.
Finish = Literal["stop", "truncated", "refused"]

# The providers' words for them. Any other finish reason is the provider's fault.
_REASONS: dict[Finish, str] = {
    "stop": (
        "stop end_turn stop_sequence eos eos_token complete completed tool_calls function_call "
        "tool_use"
    ),
    "truncated": (
        "length max_tokens max_output_tokens model_length model_context_window_exceeded repetition"
    ),
    "refused": "refusal content_filter sensitive safety prohibited_content blocklist spii",
}
_FINISH_BY_REASON = {word: finish for finish, words in _REASONS.items() for word in words.split()}
_ANSWER_TYPES = ("text", "text_delta", "output_text")
_FENCE = re.compile(r"^[ \t]*+```", re.MULTILINE)


class Fault(Enum):
    """The endings that the provider answers for. They leave the attempt unscored."""

    # There is no finish reason, and the reply is empty or shows that part of it is missing.
    BROKEN_OFF = auto()
    # The finish reason is none of the model's own: `error`, say, or Gemini's `RECITATION`.
    OTHER_REASON = auto()
    # The reply is said to have stopped, but the model never ran.
    NO_TOKEN = auto()


class Ending(NamedTuple):
    """What a reader has found in a response, as far as it bears on how the reply ended."""

    # The provider's own word, if it gave one.
    reason: str | None
    text: str
    has_refused: bool = False
    has_called_tool: bool = False
    # The usage counts no output token, and the response holds no reasoning either.
    wrote_no_token: bool = False
    # False for a stream that was not seen to reach its end.
    is_whole: bool = True


def meaning_of(ending: Ending) -> Finish | Fault:
    """How the model ended its reply, or else what the provider did wrong."""
    is_empty = not ending.text and not ending.has_called_tool

    if not ending.reason:
        # Some servers never give a reason, so only an open fence shows that half is missing.
        has_open_fence = len(_FENCE.findall(ending.text)) % 2 == 1
        if is_empty or has_open_fence or not ending.is_whole:
            return Fault.BROKEN_OFF
        return "refused" if ending.has_refused else "stop"

    finish = _finish_of(ending.reason)
    if finish is None:
        return Fault.OTHER_REASON
    if ending.has_refused:
        return "refused"
    if finish == "stop" and is_empty and ending.wrote_no_token:
        return Fault.NO_TOKEN
    return finish


def _finish_of(reason: str) -> Finish | None:
    # Gemini adds its own reason, as in `content_filter: SAFETY`, and Google's SDK prints one as
    # `FinishReason.STOP`. The last part is the one that counts.
    last_part = reason.rpartition(":")[2].rpartition(".")[2]
    return _FINISH_BY_REASON.get(last_part.strip().lower())


def reason_of(choice: dict[str, Any]) -> Any:
    """The finish reason of one of the `choices` in OpenAI's format, or None."""
    # OpenRouter maps each provider's reasons to a few of its own, and keeps the provider's too.
    # It calls Gemini's `RECITATION` a content filter, which would count as the model's refusal.
    if choice.get("native_finish_reason") == "RECITATION":
        return "RECITATION"
    return choice.get("finish_reason")


def parts_of(message: dict[str, Any]) -> Any:
    """A message's content as a list of parts. OpenAI gives a refusal's text in place of content."""
    content = message.get("content") or message.get("refusal") or []
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return content


def is_answer(part: dict[str, Any]) -> bool:
    """Whether a part's `text` belongs to the answer. Reasoning and tool calls do not."""
    # Gemini's parts have no type, and mark reasoning with `thought`.
    if part.get("thought"):
        return False
    if "type" not in part:
        return isinstance(part.get("text"), str)
    return part["type"] in _ANSWER_TYPES


def written_in(part: dict[str, Any]) -> Any:
    """What the model wrote in a part, whether answer or reasoning, or else ""."""
    return part.get("text") or part.get("thinking") or ""


def reasoning_of(message: dict[str, Any]) -> Any:
    """The reasoning that a message holds beside its content, or else ""."""
    return message.get("reasoning_content") or message.get("reasoning") or ""
