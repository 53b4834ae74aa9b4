"""Keep a record of the requests in one turn of an agent.

Each request repeats the whole conversation, so a step holds only the messages that are new.
"""

import hashlib
import threading
import time
from collections.abc import Callable

from pytest_codebench.models.providers.responses import Response
from pytest_codebench.records import Step, StepMessage, ToolCall
from pytest_codebench.text import shorten, storable

# Of a longer text the start and the end are kept. Once a turn's record is full, little of each is.
_LONGEST_TEXT = 30_000
_MOST_CHARACTERS = 4_000_000
_LONGEST_WHEN_FULL = 200
_LONGEST_NAME = 200
# An agent that is refused may try again without end, and at no cost.
_MOST_FAILED_STEPS = 1000


class StepLog:
    """The gateway's threads add to it, each as its request ends."""

    def __init__(self, hide: Callable[[str], str]) -> None:
        """`hide` takes secrets out of a text. It is applied first, so that none is cut in two."""
        self._hide = hide
        self._steps: list[Step] = []
        self._began = time.monotonic()
        self._characters = 0
        self._failed = 0
        # The hash of every start of a conversation that was recorded, and of the answered wholes.
        self._starts: set[bytes] = set()
        self._answered: set[bytes] = set()
        self._lock = threading.Lock()

    @property
    def steps(self) -> list[Step]:
        """In the order in which they began."""
        return sorted(self._steps, key=lambda step: step.started)

    def add(
        self,
        model: str | None,
        messages: list[StepMessage],
        response: Response,
        *,
        began: float,
        error: str | None,
    ) -> None:
        """Record a request that was sent at the monotonic time `began`, and has just ended."""
        content, counts = response.content, response.counts
        seconds = time.monotonic() - began
        with self._lock:
            self._failed += error is not None
            if error is not None and self._failed > _MOST_FAILED_STEPS:
                return
            new = self._new_among(messages, is_answered=error is None)
            if content.has_begun:
                new.append(StepMessage("assistant", content.text))
            step = Step(
                model=self._name(model),
                messages=[
                    StepMessage(self._name(each.role) or "", self._kept(each.content))
                    for each in new
                ],
                tool_calls=[
                    ToolCall(self._name(call.name) or "", self._kept(call.arguments))
                    for call in content.tool_calls
                ],
                reasoning=self._kept(content.reasoning) or None,
                finish=self._name(content.reason),
                error=error and self._kept(error),
                **counts.as_fields(),
                cost=response.cost,
                started=round(began - self._began, 3),
                seconds=round(seconds, 3),
            )
            self._steps.append(step)

    def _new_among(self, messages: list[StepMessage], *, is_answered: bool) -> list[StepMessage]:
        """The messages after the longest start that an earlier request had, and after its reply."""
        new = []
        start = b""
        is_in_reply = False
        for message in messages:
            is_in_reply = message.role == "assistant" and (is_in_reply or start in self._answered)
            text = f"{message.role}\0{message.content}"
            start = hashlib.sha256(start + storable(text).encode()).digest()
            if start not in self._starts and not is_in_reply:
                new.append(message)
            self._starts.add(start)
        if is_answered:
            self._answered.add(start)
        return new

    def _kept(self, text: str) -> str:
        limit = _LONGEST_TEXT if self._characters < _MOST_CHARACTERS else _LONGEST_WHEN_FULL
        kept = storable(shorten(self._hide(text), limit))
        self._characters += len(kept)
        return kept

    def _name(self, name: str | None) -> str | None:
        return name and storable(shorten(self._hide(name), _LONGEST_NAME))
