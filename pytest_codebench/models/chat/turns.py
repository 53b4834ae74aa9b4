"""Read and draft `turns.toml`, which tells a task's spec over several turns."""

import logging
from collections.abc import Callable
from typing import Annotated

import msgspec
import tomli_w
from msgspec import Meta, Struct

from pytest_codebench.answers.extraction.trimming import final_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import assistant_message, fence
from pytest_codebench.records import Message
from pytest_codebench.suite.config import parse_toml
from pytest_codebench.suite.task import Task
from pytest_codebench.text import mentions

logger = logging.getLogger(__name__)

# By protocol, what a model that drafts the turns is told about them.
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
_DRAFT_HEADER = (
    "# Model-written. Review it: each conversation must end at all that spec.md asks for.\n\n"
)
_DRAFT_TRIES = 3
_FEWEST_DRAFTED_TURNS = 2


class _Conversation(Struct, forbid_unknown_fields=True):
    """One table of the file: at least one turn, and none of them blank."""

    turns: Annotated[list[Annotated[str, Meta(pattern=r"\S")]], Meta(min_length=1)]


class _TurnsFile(Struct, forbid_unknown_fields=True):
    expansion: _Conversation | None = None
    editing: _Conversation | None = None
    refactor: _Conversation | None = None


def read_turns(task: Task) -> dict[str, list[str]]:
    """The user's turns, for each protocol that the task has a table for."""
    path = f"{task.folder}/turns.toml"
    document = parse_toml(task.text("turns.toml") or "", path)
    try:
        tables = msgspec.structs.asdict(msgspec.convert(document, _TurnsFile))
    except msgspec.ValidationError as error:
        raise CodebenchError(f"{path}: {error}") from None
    if task.config.protocol != "single" and tables[task.config.protocol] is None:
        raise CodebenchError(
            f"{path} has no [{task.config.protocol}], which task.toml names as its `protocol`"
        )
    return {protocol: table.turns for protocol, table in tables.items() if table}


def draft_turns(task: Task, ask: Callable[[list[Message]], str]) -> str:
    """The text of a `turns.toml`, which a model drafts from the spec alone."""
    tables = {protocol: {"turns": _draft(task, protocol, ask)} for protocol in _SHAPES}
    return _DRAFT_HEADER + tomli_w.dumps(tables, multiline_strings=True)


def _draft(task: Task, protocol: str, ask: Callable[[list[Message]], str]) -> list[str]:
    """One protocol's turns. A draft with a fault is sent back to the model, a few times."""
    # The turns replace only the spec. A name in the starter or the tests is shown in any case.
    needed_names = [name for name in task.entry_points if mentions(task.spec, name)]
    request = _DRAFT.format(
        shape=_SHAPES[protocol],
        names=f", above all {', '.join(needed_names)}" if needed_names else "",
        spec=fence(task.spec, "markdown"),
    )
    messages = [Message("user", request)]
    for _ in range(_DRAFT_TRIES):
        reply = ask(list(messages))
        turns = _turns_in(reply)
        fault = _fault_in(turns, needed_names)
        if fault is None:
            return turns
        logger.debug("the %s draft for %r %s", protocol, task.id, fault)
        messages.append(assistant_message(reply.strip()))
        messages.append(Message("user", f"That draft {fault}. Write it again."))
    raise CodebenchError(f"{task.id}: the model's {protocol} draft {fault}; try another model")


def _turns_in(reply: str) -> list[str]:
    """What follows each `<turn>`, up to `</turn>` or the next one."""
    _, *parts = final_text(reply).split("<turn>")
    turns = []
    for part in parts:
        text, _, _ = part.partition("</turn>")
        if text.strip():
            turns.append(text.strip())
    return turns


def _fault_in(turns: list[str], needed_names: list[str]) -> str | None:
    """What is wrong with a draft, in words that follow "That draft"."""
    if len(turns) < _FEWEST_DRAFTED_TURNS:
        return "has under two <turn>s"
    text = "\n".join(turns)
    lost = [name for name in needed_names if not mentions(text, name)]
    if lost:
        return f"never names {', '.join(lost)}"
    return None
