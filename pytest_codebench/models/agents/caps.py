"""Hold one turn of an agent to its own caps on steps, tokens and cost, and to the run's."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from pytest_codebench.models.agents.settings import AgentSettings
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.providers.provider import Spent
from pytest_codebench.models.settings import ModelSettings

# How long an agent whose requests are refused has, to end by itself.
_GRACE_SECONDS = 3


class Caps:
    """The gateway's threads ask it before each request, and tell it what each has spent.

    A request goes ahead while no cap is reached, so the last one may pass a cap on tokens or cost.
    """

    def __init__(self, agent: AgentSettings, prices: ModelSettings, meter: Meter) -> None:
        # Whose cap a request was refused for.
        self.reached: Literal["turn", "run"] | None = None
        self._agent = agent
        self._prices = prices
        self._meter = meter
        self._steps = 0
        self._tokens = 0
        self._cost = 0.0
        self._in_flight = 0
        # When a request was first refused, or one in flight ended after that.
        self._idle_since = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def admitted(self) -> Iterator[bool]:
        """Whether a request may go ahead. It first waits for any that could reach a cap."""
        with self._changed:
            self._changed.wait_for(self._is_certain)
            if self.reached is None:
                self.reached = self._reached_now()
                self._idle_since = time.monotonic()
            is_admitted = self.reached is None
            self._in_flight += is_admitted
        try:
            yield is_admitted
        finally:
            if is_admitted:
                with self._changed:
                    self._in_flight -= 1
                    self._idle_since = time.monotonic()
                    self._changed.notify_all()

    def add(self, spent: Spent | None, *, is_answered: bool) -> None:
        """Count a request that was admitted. One that failed is no step, but may be billed."""
        with self._changed:
            self._steps += is_answered
            if spent:
                self._tokens += spent.input_tokens + spent.output_tokens
                self._cost += self._prices.cost(spent) or 0
                self._meter.set_running(self, self._tokens, self._cost)

    def must_end(self) -> bool:
        """Whether the agent has been refused, and has had its time to end."""
        if self.reached is None or self._in_flight:
            return False
        return time.monotonic() - self._idle_since > _GRACE_SECONDS

    def close(self) -> None:
        """From now on the turn's reply counts toward the run's caps, and not its requests."""
        self._meter.end_running(self)

    def _is_certain(self) -> bool:
        """What a request spends is known only at its end, so under such a cap they go singly."""
        agent = self._agent
        if self._in_flight == 0:
            return True
        if agent.token_cap is not None or agent.cost_cap is not None:
            return False
        return agent.step_cap is None or self._steps + self._in_flight < agent.step_cap

    def _reached_now(self) -> Literal["turn", "run"] | None:
        agent = self._agent
        for used, cap in (
            (self._steps, agent.step_cap),
            (self._tokens, agent.token_cap),
            (self._cost, agent.cost_cap),
        ):
            if cap is not None and used >= cap:
                return "turn"
        return "run" if self._meter.is_spent() else None
