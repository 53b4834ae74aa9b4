"""Count a request's tokens from the `usage` of its response, in either API's terms."""

import re
from typing import Any

# Some servers send a count as a float or as a string.
_COUNT = re.compile(r"\d{1,12}(\.0)?")
# Anthropic counts what it writes to its cache, and what it reads from it, apart from the rest.
_ANTHROPIC_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class TokenCounts:
    """The counts that one response has stated so far. The readers of responses fill it."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def add(self, usage: dict[str, Any]) -> None:
        """A stream may state its usage more than once. The last figure counts, unless it is 0."""
        details = usage.get("completion_tokens_details") or {}
        stated = usage | {"reasoning_tokens": details.get("reasoning_tokens")}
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
