"""`turns.toml`: a task's spec, told over several turns."""

import re
from collections.abc import Callable
from typing import Annotated

import msgspec
import tomli_w
from msgspec import Meta, Struct

from pytest_codebench.answers.extraction.trimming import final_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import fence
from pytest_codebench.records import Message
from pytest_codebench.suite.config import parse_toml
from pytest_codebench.suite.task import Task

_SHAPES = {
    "expansion": "The first turn asks for a basic part of the task. Each later turn adds "
    "requirements, until together they say all that the task says.",
    "editing": "The first turn asks for the task with one requirement changed. Later turns revise "
    "it, and the last withdraws the change, so that what stands at the end is exactly the task.",
    "refactor": "The first turn asks for the whole task. Each later turn asks to restructure the "
    "code and leaves its names and behaviour as they are.",
}
_DRAFT = """\
Rewrite this programming task as three turns that a user sends, one after another, to an assistant.
{shape}
Keep every requirement, name and signature exactly{names}. Add no requirement, and no solution.

{spec}

Reply with the three turns only, each between <turn> and </turn>."""
_TRIES = 3


class _Conversation(Struct, forbid_unknown_fields=True):
    turns: Annotated[list[Annotated[str, Meta(pattern=r"\S")]], Meta(min_length=1)]


class _Turns(Struct, forbid_unknown_fields=True):
    expansion: _Conversation | None = None
    editing: _Conversation | None = None
    refactor: _Conversation | None = None


def read_turns(task: Task) -> dict[str, list[str]]:
    """The user's turns, by protocol."""
    path = f"{task.folder}/turns.toml"
    try:
        found = msgspec.convert(parse_toml(task.text("turns.toml") or "", path), _Turns)
    except msgspec.ValidationError as error:
        raise CodebenchError(f"{path}: {error}") from None
    return {name: table.turns for name, table in msgspec.structs.asdict(found).items() if table}


def draft_turns(task: Task, ask: Callable[[list[Message]], str]) -> str:
    """The text of a `turns.toml`, drafted from the spec alone."""
    tables = {name: {"turns": _draft(task, name, ask)} for name in _SHAPES}
    note = (
        "# Model-written. Review it: each conversation must end at all that spec.md asks for.\n\n"
    )
    return note + tomli_w.dumps(tables, multiline_strings=True)


def _draft(task: Task, protocol: str, ask: Callable[[list[Message]], str]) -> list[str]:
    # A name that only the starter or the tests give is shown to the model in every protocol.
    needed = [name for name in task.entry_points if _mentions(task.spec, name)]
    names = f", above all {', '.join(needed)}" if needed else ""
    spec = fence(task.spec, "markdown")
    messages = [Message("user", _DRAFT.format(shape=_SHAPES[protocol], names=names, spec=spec))]
    for _ in range(_TRIES):
        reply = ask(list(messages))
        parts = final_text(reply).split("<turn>")[1:]
        turns = [turn for part in parts if (turn := part.partition("</turn>")[0].strip())]
        lost = [name for name in needed if not _mentions("\n".join(turns), name)]
        if len(turns) >= 2 and not lost:
            return turns
        fault = f"never names {', '.join(lost)}" if len(turns) >= 2 else "has under two <turn>s"
        messages.append(Message("assistant", reply.strip() or "(no reply)"))
        messages.append(Message("user", f"That draft {fault}. Write it again."))
    raise CodebenchError(f"{task.id}: the model's {protocol} draft {fault}; try another model")


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
