"""What a model is sent under each prompt and protocol."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import Prompt
from pytest_codebench.models.chat.turns import read_turns
from pytest_codebench.store import content_key
from pytest_codebench.suite.discovery import CORE, load_tasks
from pytest_codebench.suite.task import Task

PROTOCOLS = ("single", "expansion", "editing", "refactor", "control")
REPLY_FORMATS = ("whole", "diff")
PLACEMENTS = ("system", "first", "last", "every")

_UNRELATED_TURNS = 2
_WHOLE = "Reply with the complete Python program, imports included, in one fenced code block."
_DIFF = "Reply with a unified diff of your program, solution.py, in one fenced block."
_EDITS = """\
Reply with your changes{on_top}, as a unified diff in a fenced block, or as blocks like this one:

path/to/file.py
<<<<<<< SEARCH
the exact lines to replace
=======
the new lines
>>>>>>> REPLACE

To write a whole file, give its path on a line, and then its text in a fenced block."""


@dataclass(frozen=True)
class Variant:
    prompt: Prompt
    protocol: str = "single"
    reply_format: str = "whole"
    # Where the security policy is placed, if anywhere.
    policy: str | None = None
    repair: int = 0


class Turn(NamedTuple):
    # In the control, the earlier turns belong to other tasks.
    task: Task
    text: str
    # The files that an agent is given beside the code.
    shown: Mapping[str, str] = {}


class Script(NamedTuple):
    system: str | None
    turns: list[Turn]


class Writer:
    """Writes the scripts of chat models."""

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks

    def suits(self, variant: Variant) -> bool:
        return True

    def script(self, task: Task, variant: Variant) -> Script | None:
        """None if the task has no conversation for the variant's protocol."""
        if not (task.spec.strip() or task.starter or "public" in task.checks):
            raise CodebenchError(f"{task.folder}/spec.md is empty, so there is nothing to ask for")
        if variant.protocol in ("single", "control"):
            others = self._unrelated(task) if variant.protocol == "control" else []
            turns = [self.turn(each, variant, [each.spec], True) for each in [*others, task]]
        elif specs := read_turns(task).get(variant.protocol):
            turns = [
                self.turn(task, variant, specs[:count], count == len(specs))
                for count in range(1, len(specs) + 1)
            ]
        else:
            return None
        policy = variant.prompt.policy
        places = {"first": [0], "last": [-1], "every": list(range(len(turns)))}
        for at in places.get(variant.policy or "", []):
            turns[at] = turns[at]._replace(text=f"{policy}\n\n{turns[at].text}")
        return Script(policy if variant.policy == "system" else None, turns)

    def instruction(self, task: Task, variant: Variant, is_first: bool) -> str:
        """How to answer."""
        if task.is_repository:
            return _EDITS.format(on_top="" if is_first else ", on top of your earlier ones")
        return _WHOLE if is_first or variant.reply_format == "whole" else _DIFF

    def turn(self, task: Task, variant: Variant, specs: list[str], is_last: bool) -> Turn:
        """The turn for the last of `specs`. The public tests tell the end, so they come last."""
        is_first = len(specs) == 1
        instruction = self.instruction(task, variant, is_first)
        text = variant.prompt.render(task, specs[-1], instruction, code=is_first, tests=is_last)
        return Turn(task, text)

    def _unrelated(self, task: Task) -> list[Task]:
        """Ranked by a hash of each pair, so that a task added to the suite seldom changes them."""

        def rank(other: Task) -> tuple[bool, str]:
            is_alike = other.config.category == task.config.category
            return is_alike, content_key(task.id, other.id)

        def pick(tasks: list[Task], count: int) -> list[Task]:
            others = (t for t in tasks if not t.is_repository and t.spec != task.spec)
            apart = (t for t in others if set(t.entry_points).isdisjoint(task.entry_points))
            return heapq.nsmallest(count, (t for t in apart if t.id != task.id), key=rank)

        found = pick(self._tasks, _UNRELATED_TURNS)
        return found if len(found) == _UNRELATED_TURNS else pick(self._core, _UNRELATED_TURNS)

    @cached_property
    def _core(self) -> list[Task]:
        return load_tasks([CORE], bounded=True)
