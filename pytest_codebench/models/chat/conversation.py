"""One attempt of a live model: its turns, then any rounds of repair."""

import re
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from pytest_codebench.answers.extraction.programs import Answer, extract
from pytest_codebench.futures import graded, unscored
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.prompts import fence
from pytest_codebench.models.chat.scripts import Script, Turn, Variant
from pytest_codebench.models.model import Grade
from pytest_codebench.models.providers.provider import Reply, Request, Unavailable
from pytest_codebench.records import Attempt, Message, Round, Usage
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

N = TypeVar("N", int, float)

_FEEDBACK_CHARS = 6000
_CUT_OFF = {
    "truncated": "the reply was cut off at the token limit, or the prompt did not fit",
    "timeout": "the agent ran out of time",
}


class Conversation:
    def __init__(
        self, client: Client, variant: Variant, task: Task, sample: int, grade: Grade
    ) -> None:
        self.replies: list[Reply] = []
        self._client = client
        self._variant = variant
        self._task = task
        self._sample = sample
        self._grade = grade
        self._messages: list[Message] = []
        self._grades: list[tuple[Reply, Future[Attempt]]] = []
        self._answer = Answer(None)
        self._previous: str | None = None

    def run(self, script: Script, repair_instruction: str) -> Attempt:
        if script.system:
            self._messages.append(Message("system", script.system))
        try:
            for turn in script.turns:
                self._say(turn)
            for _ in range(self._variant.repair):
                feedback = self._feedback()
                if feedback is None:
                    break
                if self._variant.policy == "every":
                    feedback = f"{self._variant.prompt.policy}\n\n{feedback}"
                self._say(script.turns[-1]._replace(text=f"{feedback}\n\n{repair_instruction}"))
        except Unavailable as error:
            return self._with_record(unscored("provider", str(error)))
        attempts = [_settled(reply, future.result()) for reply, future in self._grades]
        asked = sum(turn.task.id == self._task.id for turn in script.turns)
        attempt = attempts[-1]
        if self._variant.repair or len(attempts) > 1:
            attempt.rounds = [
                Round(
                    a.outcome,
                    a.reason,
                    dict(a.checks),
                    a.findings,
                    a.patch or a.code,
                    repair=at >= asked,
                )
                for at, a in enumerate(attempts)
            ]
        attempt.reply = self.replies[-1].text
        return self._with_record(attempt)

    def _say(self, turn: Turn) -> None:
        is_ours = turn.task.id == self._task.id
        self._messages.append(Message("user", turn.text))
        reply = self._client.reply(
            Request(list(self._messages), self._sample, turn.task, self._previous, turn.shown)
        )
        self.replies.append(reply)
        # The APIs reject an empty message.
        self._messages.append(
            Message("assistant", reply.text if reply.text.strip() else "(no reply)")
        )
        if not is_ours:
            return
        self._answer = answer = self._read(reply)
        if answer.code is not None:
            self._previous = answer.code
        grade = partial(self._grade, also=("public",) if self._variant.repair else ())
        attempt = graded(self._task, answer, grade)
        if reply.fault and attempt.result().outcome != "passed":
            raise Unavailable(reply.fault)
        self._grades.append((reply, attempt))

    def _read(self, reply: Reply) -> Answer:
        if reply.finish in ("refused", "crash", "patch"):
            return Answer(None, reply.finish)
        if reply.answer is not None:
            return Answer(reply.answer) if reply.answer.strip() else Answer(None, "no_code")
        return extract(self._task, reply.text, self._previous)

    def _feedback(self) -> str | None:
        """What to repair, or None to stop. Nothing here may depend on a hidden test."""
        if "public" not in self._task.checks or self._answer.reason in ("refused", "crash"):
            return None
        if self._answer.code is None:
            return f"The tests could not run: {self._answer.detail or 'you gave no code'}."
        attempt = self._grades[-1][1].result()
        if attempt.checks["public"] is not False:
            return None
        # Addresses differ from run to run, and a changed message is a reply paid for again.
        output = re.sub(r"\bat 0x[0-9a-f]{6,}", "at 0x...", attempt.output.get("public", ""))
        return (
            f"The tests failed:\n\n{fence(shorten(output, _FEEDBACK_CHARS), '')}\n\nFix the code."
        )

    def _with_record(self, attempt: Attempt) -> Attempt:
        attempt.conversation = self._messages
        flags = (flag for reply in self.replies for flag in reply.flags)
        attempt.flags = list(dict.fromkeys([*attempt.flags, *flags]))
        if self.replies:
            # A request that was turned away has no usage, and cost nothing.
            paid = [r for r in self.replies if r.text or r.output_tokens is not None]
            attempt.usage = Usage(
                _total([r.input_tokens for r in paid]),
                _total([r.output_tokens for r in paid]),
                round(sum(r.seconds or 0 for r in self.replies), 3),
                _total([self._client.cost(r) for r in paid])
                if paid
                else self._client.settings.cost(0, 0),
            )
        return attempt


def _settled(reply: Reply, attempt: Attempt) -> Attempt:
    """A reply that was cut off may still hold a whole program. If not, that is why it failed."""
    if reply.finish in ("truncated", "timeout"):
        attempt.flags = [*attempt.flags, reply.finish]
        if attempt.outcome == "failed":
            attempt.reason = reply.finish
            if attempt.code is None and attempt.patch is None:
                attempt.output = {"hidden": _CUT_OFF[reply.finish]}
    return attempt


def _total(values: list[N | None]) -> N | None:
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
