"""Write a task's script: the messages that a model is sent, whatever it replies.

The protocol decides the turns. `single` is the spec in one turn. `expansion`, `editing` and
`refactor` take theirs from the task's `turns.toml`. `control` is `single` after two unrelated
tasks, which shows what a long conversation costs a model by its length alone.
"""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import Prompt
from pytest_codebench.models.chat.turns import read_turns
from pytest_codebench.store import content_key
from pytest_codebench.suite.discovery import CORE, load_tasks
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.turn_marks import early_stages

PROTOCOLS = ("single", "expansion", "editing", "refactor", "control")
REPLY_FORMATS = ("whole", "diff")
PLACEMENTS = ("system", "first", "last", "every")
HISTORIES = ("repo", "unrelated")

# How many other tasks come before the task itself in the protocol `control`.
_UNRELATED_TASKS = 2


@dataclass(frozen=True)
class Variant:
    """One way of asking a model. The report has a row for each, such as `m+secure+repair`."""

    prompt: Prompt
    protocol: str = "single"
    # How the model is to revise an earlier answer: by writing it whole, or as a diff.
    reply_format: str = "whole"
    # Where the security policy is placed, if anywhere.
    policy: str | None = None
    # The most rounds of repair.
    repair: int = 0
    # Whose earlier tasks an agent may read its work on: one of `HISTORIES`.
    history: str | None = None
    # Whether a task's own `protocol` takes the place of this one, as in a run that names none.
    follows_tasks: bool = field(default=False, compare=False)


class Turn(NamedTuple):
    """One message of the user's."""

    # What it asks for. In the protocol `control`, the earlier turns ask for other tasks. Where
    # tests are marked by turn, they ask for a part of the task.
    task: Task
    text: str
    # By name, the files that an agent is given beside the code.
    shown: Mapping[str, str] = {}
    # For a base model: where its reply ends, and the end of `text` that is part of the answer. That
    # is the start of the program or, with `is_block`, the line that opens a code block.
    stop: tuple[str, ...] = ()
    opening: str | None = None
    is_block: bool = False


class Script(NamedTuple):
    """All that is said to a model before any round of repair."""

    system: str | None
    turns: list[Turn]
    # The ids of the earlier tasks whose work an agent is shown, in a variant with history.
    history: list[str] | None = None


class Writer:
    """Writes the scripts of chat models, for a run and for `codebench show`.

    `AgentWriter` and `CompletionWriter` override the wording, and keep the order of the turns.
    """

    # What to tell the user of the variants that it does not suit. None for nothing.
    limitation: str | None = None

    def __init__(self, tasks: list[Task], system: str | None = None) -> None:
        """The protocol `control` picks from `tasks`. `system` is the model's own system prompt."""
        self._tasks = tasks
        self.system = system

    def suits(self, variant: Variant) -> bool:
        """Whether this writer's models can be asked in that way."""
        return variant.history is None

    def script(self, task: Task, variant: Variant) -> Script | None:
        """The task's script, or None if it has no turns for the variant's protocol."""
        if not (task.spec.strip() or task.starter or "public" in task.checks):
            raise CodebenchError(f"{task.folder}/spec.md is empty, so there is nothing to ask for")
        turns = self._turns(task, variant)
        if not turns:
            return None
        script = _with_policy(turns, variant)
        system = "\n\n".join(text for text in (self.system, script.system) if text)
        return script._replace(system=system or None)

    def completed(self, script: Script, variant: Variant, sample: int) -> Script:
        """The script with all that is known only during the run. Raises `Unavailable`."""
        return script

    def instruction(self, task: Task, variant: Variant, *, is_first: bool) -> str:
        """The sentences that say how to answer, in the first turn or in a later one."""
        return kind_of(task).instruction(is_first, variant.reply_format)

    def turn(self, task: Task, variant: Variant, specs: list[str], *, is_last: bool) -> Turn:
        """The turn that asks for the last of `specs`, of which the others were asked for before.

        The public tests would give away what later turns ask for. So they come only with a turn
        that `is_last`, which means that it completes `task`.
        """
        is_first = len(specs) == 1
        instruction = self.instruction(task, variant, is_first=is_first)
        text = variant.prompt.render(
            task, specs[-1], instruction, with_code=is_first, with_tests=is_last
        )
        return Turn(task, text)

    def protocol(self, task: Task, variant: Variant) -> str:
        """The protocol by which the task is told."""
        return task.config.protocol if variant.follows_tasks else variant.protocol

    def _turns(self, task: Task, variant: Variant) -> list[Turn]:
        protocol = self.protocol(task, variant)
        if protocol == "single":
            return [self.turn(task, variant, [task.spec], is_last=True)]
        if protocol == "control":
            tasks = [*self._unrelated_tasks(task), task]
            return [self.turn(each, variant, [each.spec], is_last=True) for each in tasks]

        specs = read_turns(task).get(protocol, [])
        stages = early_stages(task, specs) if protocol == "expansion" else []
        turns = []
        for count in range(1, len(specs) + 1):
            if count <= len(stages):
                turns.append(self.turn(stages[count - 1], variant, specs[:count], is_last=True))
            else:
                turns.append(self.turn(task, variant, specs[:count], is_last=count == len(specs)))
        return turns

    def _unrelated_tasks(self, task: Task) -> list[Task]:
        """Tasks of the run or, if it has too few, of the core suite."""
        picked = _pick_unrelated(task, self._tasks)
        if len(picked) < _UNRELATED_TASKS:
            return _pick_unrelated(task, self._core_tasks)
        return picked

    @cached_property
    def _core_tasks(self) -> list[Task]:
        return load_tasks([CORE], bounded=True)


def _with_policy(turns: list[Turn], variant: Variant) -> Script:
    """The script of these turns, with the security policy where the variant places it."""
    if variant.policy == "system":
        return Script(variant.prompt.policy, turns)

    placed = []
    for number, turn in enumerate(turns, start=1):
        has_policy = (
            variant.policy == "every"
            or (variant.policy == "first" and number == 1)
            or (variant.policy == "last" and number == len(turns))
        )
        if has_policy:
            turn = turn._replace(text=variant.prompt.below_policy(turn.text))
        placed.append(turn)
    return Script(None, placed)


def _pick_unrelated(task: Task, others: list[Task]) -> list[Task]:
    """Pick the tasks that come before `task`, from another category where there is one.

    They are ranked by a hash of the two ids, and not by their place in the suite. Adding a task
    then seldom changes the pick, which would mean paying for the replies again.
    """

    def rank(other: Task) -> tuple[bool, str]:
        is_same_category = other.config.category == task.config.category
        return is_same_category, content_key(task.id, other.id)

    unrelated = [other for other in others if _is_unrelated(other, task)]
    return heapq.nsmallest(_UNRELATED_TASKS, unrelated, key=rank)


def _is_unrelated(other: Task, task: Task) -> bool:
    """Whether `other` asks for a program that cannot be taken for an answer to `task`."""
    return (
        kind_of(other).is_module
        and other.id != task.id
        and other.spec != task.spec
        and set(other.entry_points).isdisjoint(task.entry_points)
    )
