"""One attempt of a live model: the turns of its script, and then any rounds of repair."""

import logging
import re
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.interface import Answer
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.prompts import assistant_message, fence
from pytest_codebench.models.chat.scripts import Script, Turn, Variant
from pytest_codebench.models.model import Grade, graded, unscored
from pytest_codebench.models.providers.provider import Reply, Request, Unavailable
from pytest_codebench.models.providers.usage import stated_total
from pytest_codebench.records import FOR_REPAIR, Attempt, Message, Round, Step, Usage
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

Number = TypeVar("Number", int, float)

# How much of the public tests' output a round of repair shows.
_FEEDBACK_CHARS = 6000
_MEMORY_ADDRESS = re.compile(r"\bat 0x[0-9a-f]{6,}")
# By finish reason, what to say of a reply that ended early and holds no answer.
_WHY_CUT_OFF = {
    "truncated": "the reply was cut off at the token limit, or the prompt did not fit",
    "timeout": "the agent ran out of time",
    "budget": "the agent reached its cap on steps, tokens or cost",
}


class _Round(NamedTuple):
    """A reply about the attempt's own task, and what became of it."""

    reply: Reply
    answer: Answer
    # The next turn is sent while this is graded, unless that turn depends on the grade.
    grade: Future[Attempt]
    is_repair: bool


class Conversation:
    """Makes one attempt, in one thread of the controller. Each answer on the way is graded."""

    def __init__(
        self, client: Client, variant: Variant, task: Task, sample: int, grade: Grade
    ) -> None:
        # Every reply, those to the unrelated tasks of the protocol `control` included.
        self.replies: list[Reply] = []
        self._client = client
        self._variant = variant
        self._task = task
        self._sample = sample
        # Repair needs the public tests' result, whichever checks the run asks for.
        self._grade = partial(grade, also=(FOR_REPAIR,) if variant.repair else ())
        self._messages: list[Message] = []
        self._rounds: list[_Round] = []
        # The last program or patch that the model gave, which its next reply may edit.
        self._previous: str | None = None

    def run(self, script: Script, repair_instruction: str) -> Attempt:
        """Hold the conversation. The attempt has the outcome of its last answer."""
        if script.system:
            self._messages.append(Message("system", script.system))
        try:
            for turn in script.turns:
                self._take_turn(turn, is_repair=False)
            self._repair(script.turns[-1], repair_instruction)
        except Unavailable as error:
            attempt = unscored(error.reason, str(error))
        else:
            attempt = self._last_attempt()

        attempt.conversation = self._messages
        attempt.history = script.history
        attempt.flags = self._with_reply_flags(attempt.flags)
        if self.replies:
            attempt.steps = self._steps()
            attempt.usage = self._usage(attempt.steps)
        return attempt

    def _take_turn(self, turn: Turn, *, is_repair: bool) -> None:
        """Send a turn, and start to grade the answer. Raises `Unavailable`."""
        reply = self._send(turn)
        if turn.task.id != self._task.id:
            return

        answer = self._answer_in(reply, turn)
        if answer.code is None:
            logger.debug("%r sample %d: no answer: %s", self._task.id, self._sample, answer.reason)
        else:
            self._previous = answer.code
        grade = graded(turn.task, answer, self._grade)

        # An agent whose provider failed under it may have done the work by then. If it has not,
        # the failure is not the agent's.
        if reply.fault and grade.result().outcome != "passed":
            raise Unavailable(reply.fault)
        self._rounds.append(_Round(reply, answer, grade, is_repair))

    def _send(self, turn: Turn) -> Reply:
        self._messages.append(Message("user", turn.text))
        request = Request(
            list(self._messages),
            sample=self._sample,
            task=turn.task,
            previous=self._previous,
            shown=turn.shown,
            stop=turn.stop,
        )
        reply = self._client.reply(request)
        self.replies.append(reply)
        self._messages.append(assistant_message(reply.text))
        return reply

    def _answer_in(self, reply: Reply, turn: Turn) -> Answer:
        if reply.finish in ("refused", "crash", "patch"):
            return Answer(None, reply.finish)
        if turn.opening is not None:
            return _continued(turn, reply.text)
        if reply.answer is None:
            return extract(turn.task, reply.text, self._previous)
        # An agent's answer comes from its workspace, and needs no extraction.
        if not reply.answer.strip():
            return Answer(None, "no_code")
        return Answer(reply.answer)

    def _repair(self, last_turn: Turn, instruction: str) -> None:
        """Tell the model what is wrong until nothing is, or until the rounds are used up."""
        most = self._variant.repair
        for number in range(1, most + 1):
            feedback = self._feedback()
            if feedback is None:
                return
            logger.debug(
                "%r sample %d: round %d of %d of repair", self._task.id, self._sample, number, most
            )
            text = f"{feedback}\n\n{instruction}"
            if self._variant.policy == "every":
                text = self._variant.prompt.below_policy(text)
            self._take_turn(last_turn._replace(text=text), is_repair=True)

    def _feedback(self) -> str | None:
        """What to repair, or None to stop. Nothing here may depend on a hidden test."""
        last = self._rounds[-1]
        if not self._task.can_be_repaired or last.answer.reason in ("refused", "crash"):
            return None
        if last.answer.code is None:
            return f"The tests could not run: {last.answer.detail or 'you gave no code'}."

        attempt = last.grade.result()
        # None is a check that could not be measured, which gives the model nothing to go on.
        if attempt.checks["public"] is not False and attempt.reason != "patch":
            return None
        # Addresses differ from run to run, and a changed message is a reply paid for again.
        output = _MEMORY_ADDRESS.sub("at 0x...", attempt.output.get("public", ""))
        block = fence(shorten(output, _FEEDBACK_CHARS), language="")
        return f"The tests failed:\n\n{block}\n\nFix the code."

    def _last_attempt(self) -> Attempt:
        """Wait for every grade, and give the last with a record of them all."""
        records = []
        for each in self._rounds:
            attempt = each.grade.result()
            _note_cut_off(attempt, each.reply)
            records.append(_as_record(attempt, is_repair=each.is_repair))

        last = self._rounds[-1].grade.result()
        last.reply = self.replies[-1].text
        last.reasoning = self.replies[-1].reasoning
        if self._variant.repair or len(records) > 1:
            last.rounds = records
        return last

    def _with_reply_flags(self, flags: list[str]) -> list[str]:
        every_flag = list(flags)
        for reply in self.replies:
            every_flag += reply.flags
        return list(dict.fromkeys(every_flag))

    def _steps(self) -> list[Step] | None:
        """An agent's steps in all turns, at this run's prices. None unless all were recorded."""
        steps = []
        for number, reply in enumerate(self.replies):
            if reply.steps is None:
                return None
            for step in reply.steps:
                steps.append(replace(step, turn=number, cost=self._client.settings.cost(step)))
        return steps

    def _usage(self, steps: list[Step] | None) -> Usage:
        """The sum over all replies, whether this run or an earlier one paid for them."""
        # A request that was turned away has no usage, and cost nothing.
        paid = [reply for reply in self.replies if reply.text or reply.output_tokens is not None]
        settings = self._client.settings
        cost = None
        if paid or settings.prices:
            cost = _total([settings.cost(reply) for reply in paid])
        return Usage(
            input_tokens=_total([reply.input_tokens for reply in paid]),
            output_tokens=_total([reply.output_tokens for reply in paid]),
            seconds=round(sum(reply.seconds or 0 for reply in self.replies), 3),
            cost=cost,
            cached_tokens=stated_total(reply.cached_tokens for reply in paid),
            cache_write_tokens=stated_total(reply.cache_write_tokens for reply in paid),
            reasoning_tokens=stated_total(reply.reasoning_tokens for reply in paid),
            steps=None if steps is None else sum(step.error is None for step in steps),
        )


def _continued(turn: Turn, text: str) -> Answer:
    """The answer of a base model, which wrote `text` after the turn's."""
    if not text.strip():
        return Answer(None, "no_code")
    if not turn.is_block:
        return Answer(f"{turn.opening}{text}\n")
    if kind_of(turn.task).is_module:
        return Answer(f"{text}\n")
    return extract(turn.task, f"{turn.opening}{text}\n```")


def _note_cut_off(attempt: Attempt, reply: Reply) -> None:
    """Flag the attempt of a reply that ended early.

    Such a reply may still hold a whole program, and pass. If it fails, the early end is the reason.
    """
    if reply.finish not in _WHY_CUT_OFF:
        return
    attempt.flags = [*attempt.flags, reply.finish]
    if attempt.outcome == "failed":
        attempt.reason = reply.finish
        if attempt.code is None and attempt.patch is None:
            attempt.output = {"hidden": _WHY_CUT_OFF[reply.finish]}


def _as_record(attempt: Attempt, *, is_repair: bool) -> Round:
    return Round(
        outcome=attempt.outcome,
        reason=attempt.reason,
        checks=dict(attempt.checks),
        findings=attempt.findings,
        code=attempt.patch or attempt.code,
        repair=is_repair,
    )


def _total(values: list[Number | None]) -> Number | None:
    """The sum, or None if any of the values is not known."""
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
