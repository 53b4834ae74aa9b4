"""Count a request's tokens from the `usage` of its response, in any API's terms."""

import re
from collections.abc import Iterable
from typing import Any, TypedDict

# Some servers send a count as a float or as a string.
_COUNT = re.compile(r"\d{1,12}(\.0)?")
# Anthropic counts what it writes to its cache, and what it reads from it, apart from the rest.
_ANTHROPIC_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
# The tables in which OpenAI's APIs say how much of a count was cached, or was reasoning.
_DETAILS = (
    *("prompt_tokens_details", "completion_tokens_details"),
    *("input_tokens_details", "output_tokens_details"),
)
_IN_DETAILS = ("cached_tokens", "cache_write_tokens", "reasoning_tokens")
_GEMINI_NAMES = {
    "promptTokenCount": "prompt_tokens",
    "candidatesTokenCount": "completion_tokens",
    "totalTokenCount": "total_tokens",
    "thoughtsTokenCount": "reasoning_tokens",
    "cachedContentTokenCount": "cached_tokens",
}


class TokenFields(TypedDict):
    """The counts that a `Reply` and an agent's `Step` both have."""

    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    reasoning_tokens: int | None


class TokenCounts:
    """The counts that one response has stated so far. The readers of responses fill it."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def add(self, usage: dict[str, Any]) -> None:
        """A stream may state its usage more than once. The last figure counts, unless it is 0."""
        stated = {_GEMINI_NAMES.get(name, name): value for name, value in usage.items()}
        for table in _DETAILS:
            details = usage.get(table) or {}
            stated |= {name: details[name] for name in _IN_DETAILS if name in details}
        for name, value in stated.items():
            if not name.endswith("_tokens") or not _COUNT.fullmatch(str(value)):
                continue
            count = int(float(str(value)))
            if count or name not in self._counts:
                self._counts[name] = count

    @property
    def is_empty(self) -> bool:
        return not self._counts

    @property
    def input_tokens(self) -> int | None:
        """All tokens of the prompt, whether cached or not."""
        counts = self._counts
        if "prompt_tokens" in counts:
            return counts["prompt_tokens"]
        if "input_tokens" in counts:
            return sum(counts.get(name, 0) for name in _ANTHROPIC_INPUTS)
        return None

    @property
    def output_tokens(self) -> int | None:
        """The tokens of the answer and of the reasoning, each counted once."""
        counts = self._counts
        output = counts.get("completion_tokens", counts.get("output_tokens"))
        if output is None:
            return None
        # xAI and Gemini leave reasoning out of `completion_tokens`, but not out of the total.
        if "total_tokens" in counts and self.input_tokens is not None:
            output = max(output, counts["total_tokens"] - self.input_tokens)
        # A count that is below the reasoning alone cannot include it.
        reasoning = counts.get("reasoning_tokens", 0)
        if reasoning > output:
            return output + reasoning
        return output

    @property
    def cached_tokens(self) -> int | None:
        """Those of the input that were read from the provider's cache. The last is DeepSeek's."""
        return self._first("cache_read_input_tokens", "cached_tokens", "prompt_cache_hit_tokens")

    @property
    def cache_write_tokens(self) -> int | None:
        return self._first("cache_creation_input_tokens", "cache_write_tokens")

    @property
    def reasoning_tokens(self) -> int | None:
        return self._first("reasoning_tokens")

    def as_fields(self) -> TokenFields:
        return TokenFields(
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            cached_tokens=self.cached_tokens,
            cache_write_tokens=self.cache_write_tokens,
            reasoning_tokens=self.reasoning_tokens,
        )

    def _first(self, *names: str) -> int | None:
        return next((self._counts[name] for name in names if name in self._counts), None)


def stated_total(counts: Iterable[int | None]) -> int | None:
    """The sum of a count that many servers leave out where it is 0. None if it is never stated."""
    stated = [count for count in counts if count is not None]
    return sum(stated) if stated else None
