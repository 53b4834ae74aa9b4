"""What a run has spent on replies, and its caps."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pytest_codebench.models.providers.provider import Spent, Unavailable


class Meter:
    """Shared by all of a run's models. Replies from the store cost nothing."""

    def __init__(
        self,
        warn: Callable[[str], None],
        max_tokens: int | None = None,
        max_cost: float | None = None,
    ) -> None:
        self.replies = 0
        self.stored = 0
        self.tokens = 0
        self.cost: float | None = None
        self._warn = warn
        self._warned: set[str] = set()
        self._caps = max_tokens, max_cost
        self._in_flight = 0
        self._requests = 0
        self._has_estimates = False
        self._changed = threading.Condition()

    def warn(self, message: str) -> None:
        with self._changed:
            if message not in self._warned:
                self._warned.add(message)
                self._warn(message)

    @contextmanager
    def admitted(self) -> Iterator[None]:
        """Hold a request back while those in flight may reach a cap, and refuse it once they do."""
        with self._changed:
            self._changed.wait_for(lambda: not self._in_flight or not self._may_reach_cap())
            if self._reaches_cap(1):
                why = "the cap on tokens or cost was reached; run again to ask for the rest"
                self.warn(why)
                raise Unavailable(why)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def add(self, spent: Spent | None, cost: float | None, *, is_reply: bool) -> None:
        """Count a request that may be billed, whether or not it brought a reply."""
        with self._changed:
            self._requests += 1
            self.replies += is_reply
            if cost is not None:
                self.cost = (self.cost or 0) + cost
            if spent is not None:
                self.tokens += spent.input_tokens + spent.output_tokens
                self._has_estimates |= spent.is_estimate
            elif any(self._caps):
                self.warn("a model reports no usage, so its replies do not count towards the cap")

    def add_stored(self) -> None:
        with self._changed:
            self.stored += 1

    def line(self, retries: int) -> str:
        parts = [f"{self.replies} replies", f"{self.stored} from the store", f"{retries} retries"]
        about = "about " if self._has_estimates else ""
        parts.append(f"{about}{self.tokens:,} tokens")
        return ", ".join(parts if self.cost is None else [*parts, f"cost {self.cost:.4f}"])

    def _may_reach_cap(self) -> bool:
        if not self._requests:
            return self._caps != (None, None)
        return self._reaches_cap(1 + self._in_flight / self._requests)

    def _reaches_cap(self, growth: float) -> bool:
        pairs = zip((self.tokens, self.cost or 0), self._caps, strict=True)
        return any(cap is not None and spent * growth >= cap for spent, cap in pairs)
