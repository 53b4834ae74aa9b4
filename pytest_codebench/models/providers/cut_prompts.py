"""Notice from a reply's usage that the server dropped part of the prompt, as Ollama does.

The model's tokenizer is not at hand, so the count that the server reports is held against the
fewest tokens that the prompt could have.
"""

import re
from collections.abc import Sequence

from pytest_codebench.records import Message

# Tokenizers split text into pieces like these first, and join nothing across them.
_SIGN = r"[!-/:-@\[-`{-~]"
_PIECE = re.compile(rf"{_SIGN}?[^\s!-@\[-`{{-~]+|[0-9]+|{_SIGN}+")
# Chat templates leave the reasoning of earlier turns out.
_REASONING_MARK = re.compile(r"[<◁\[][^\s\]>]{0,12}(?:think|thought|channel)", re.IGNORECASE)
# No context window is this small: a lower count comes from a server that does not really count.
_SMALLEST_WINDOW = 250
# What Ollama counts for a prompt that fills its window: a power of two from 2,048, or one less.
_OLLAMA_WINDOWS = {2**power - less for power in range(11, 21) for less in (0, 1)}
# A count that is a multiple of this looks like the size of a window.
_WINDOW_STEP = 1024
# The least share of the pieces that an honest count reaches. Some servers only estimate their
# usage, so the narrow margin is for Ollama and for counts that look like a window.
_NARROW_MARGIN = 0.9
_WIDE_MARGIN = 0.5


def why_cut(
    messages: Sequence[Message], counted: int | None, fingerprint: str | None
) -> str | None:
    """What to tell the user if the server read only `counted` tokens of a longer prompt."""
    if not counted or not _was_cut(messages, counted, is_ollama=fingerprint == "fp_ollama"):
        return None
    return (
        f"cut the prompt short: it read only {counted} tokens; give the server a longer context "
        "window (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
    )


def _was_cut(messages: Sequence[Message], counted: int, *, is_ollama: bool) -> bool:
    # Ollama drops the oldest turns of a conversation whole, which may leave very little.
    may_drop_turns = is_ollama and any(message.role == "assistant" for message in messages)
    if counted < _SMALLEST_WINDOW and not may_drop_turns:
        return False
    if is_ollama and counted in _OLLAMA_WINDOWS:
        return True
    margin = _NARROW_MARGIN if is_ollama or counted % _WINDOW_STEP == 0 else _WIDE_MARGIN
    return counted < _fewest_tokens(messages) * margin


def _fewest_tokens(messages: Sequence[Message]) -> int:
    pieces = 0
    for message in messages:
        holds_reasoning = message.role == "assistant" and _REASONING_MARK.search(message.content)
        if not holds_reasoning:
            pieces += len(_PIECE.findall(message.content))
    return pieces
