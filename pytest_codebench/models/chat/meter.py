"""Count what a run spends on replies, and hold it to its caps on tokens and cost."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pytest_codebench.models.providers.provider import Spent, Unavailable

logger = logging.getLogger(__name__)

CAP_REACHED = "the cap on tokens or cost was reached; run again to ask for the rest"


class Meter:
    """The totals of a run, which all of its clients add to from their threads.

    Replies from the store cost nothing.
    """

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
        self._max_tokens = max_tokens
        self._max_cost = max_cost
        self._in_flight = 0
        self._counted_requests = 0
        self._has_estimates = False
        # By agent's turn that is under way, the tokens and the cost of its requests so far.
        self._running: dict[object, tuple[int, float]] = {}
        # Guards all of the above, and is notified when a request ends.
        self._changed = threading.Condition()

    def warn(self, message: str) -> None:
        """Pass a warning on once, however many models and attempts give it."""
        with self._changed:
            if message not in self._warned:
                self._warned.add(message)
                self._warn(message)

    @contextmanager
    def admitted(self) -> Iterator[None]:
        """Let one request go ahead, or raise `Unavailable` if a cap has been reached.

        What a request costs is known only when it ends, so 32 at once could pass a cap by 32
        replies. A request therefore waits for as long as those in flight may reach the cap.
        """
        with self._changed:
            while self._in_flight and self._may_reach_cap():
                self._changed.wait()
            if self._reaches_cap(growth=1):
                logger.debug("refused a request at %d tokens and cost %s", self.tokens, self.cost)
                self.warn(CAP_REACHED)
                raise Unavailable(CAP_REACHED)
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
            self._counted_requests += 1
            if is_reply:
                self.replies += 1
            if cost is not None:
                self.cost = (self.cost or 0) + cost

            if spent is not None:
                self.tokens += spent.input_tokens + spent.output_tokens
                if spent.is_estimate:
                    self._has_estimates = True
            elif self._max_tokens or self._max_cost:
                self.warn("a model reports no usage, so its replies do not count towards the cap")

    def set_running(self, turn: object, tokens: int, cost: float) -> None:
        """Note what an agent's turn has spent so far. It is added once the turn has ended."""
        with self._changed:
            self._running[turn] = tokens, cost

    def end_running(self, turn: object) -> None:
        with self._changed:
            self._running.pop(turn, None)

    def is_spent(self) -> bool:
        """Whether a cap is reached, with what the agents' turns that are under way have spent."""
        with self._changed:
            tokens = self.tokens + sum(tokens for tokens, _ in self._running.values())
            cost = (self.cost or 0) + sum(cost for _, cost in self._running.values())
        return self._reaches(tokens, cost)

    def add_stored(self) -> None:
        """Count a reply that was found in the store."""
        with self._changed:
            self.stored += 1

    def line(self, retries: int) -> str:
        """The totals, for the terminal."""
        about = "about " if self._has_estimates else ""
        parts = [
            f"{self.replies} replies",
            f"{self.stored} from the store",
            f"{retries} retries",
            f"{about}{self.tokens:,} tokens",
        ]
        if self.cost is not None:
            parts.append(f"cost {self.cost:.4f}")
        return ", ".join(parts)

    def _may_reach_cap(self) -> bool:
        """Whether a cap is reached if each request in flight spends the average so far."""
        if self._counted_requests == 0:
            # There is no average yet, so the first request goes alone.
            return self._max_tokens is not None or self._max_cost is not None
        return self._reaches_cap(growth=1 + self._in_flight / self._counted_requests)

    def _reaches_cap(self, growth: float) -> bool:
        """Whether the totals, multiplied by `growth`, reach a cap."""
        return self._reaches(self.tokens * growth, (self.cost or 0) * growth)

    def _reaches(self, tokens: float, cost: float) -> bool:
        if self._max_tokens is not None and tokens >= self._max_tokens:
            return True
        return self._max_cost is not None and cost >= self._max_cost
