"""Check that a task's `turns.toml` can be read, and that its turns say what the tests need."""

import re
from collections.abc import Iterator

from pytest_codebench.audit.gaps import left_out_of_turns
from pytest_codebench.audit.records import Problem, Weakness
from pytest_codebench.audit.references import Reference
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.turns import read_turns
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.turn_marks import early_stages
from pytest_codebench.text import mentions

_FILE = "turns.toml"
_FORM = (
    "Write one or more of the tables [expansion], [editing] and [refactor], each with the key "
    'turns = ["first message", "second message"] and no blank message.'
)
# Between double quotes TOML reads `\b` and `\f` as these, where an author meant a backslash.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def check_turns(task: Task, reference: Reference) -> tuple[list[Problem], list[Weakness]]:
    """Nothing, for a task that has no such file."""
    if _FILE not in task.files and task.config.protocol == "single":
        return [], []
    try:
        conversations = read_turns(task)
        # A run does this too, and stops at a mark that is wrong.
        early_stages(task, conversations.get("expansion", []))
    except CodebenchError as error:
        why = str(error).removeprefix(f"{task.folder}/")
        message = f"{why}; a run with these turns would stop"
        return [Problem("invalid_turns", message, _FILE, _FORM)], []
    if not conversations:
        message = f"{_FILE} holds no conversation, so multi-turn runs leave the task out"
        return [Problem("invalid_turns", message, _FILE, _FORM)], []

    problems: list[Problem] = []
    weaknesses = []
    for protocol, turns in conversations.items():
        problems += _control_characters(protocol, turns)
        problems += _gaps(task, reference, protocol, turns)
        if len(turns) == 1:
            message = f"[{protocol}] in {_FILE} has one turn, so it measures no conversation"
            weaknesses.append(Weakness("single_turn", message, "Add a second turn."))
    return problems, weaknesses


def _control_characters(protocol: str, turns: list[str]) -> Iterator[Problem]:
    for number, turn in enumerate(turns, start=1):
        if found := _CONTROL_CHARACTER.search(turn):
            message = (
                f"turn {number} of [{protocol}] in {_FILE} would be sent with the control "
                f"character {found[0]!r}"
            )
            next_step = "Put the turn between ''' and ''', where a backslash stays a backslash."
            yield Problem("invalid_turns", message, _FILE, next_step)


def _gaps(task: Task, reference: Reference, protocol: str, turns: list[str]) -> Iterator[Problem]:
    next_step = f"Say it in one of the turns of [{protocol}], which are sent in place of spec.md."
    reported = set()
    for gap in left_out_of_turns(task, reference.files.values(), turns):
        reported.add(gap.text)
        message = f"{gap}, which spec.md gives and the turns of [{protocol}] in {_FILE} do not"
        yield Problem("turns_gap", message, _FILE, next_step)

    # The public tests may show a name, but every turn is graded, and they come with the last.
    said = "\n".join([*turns, task.starter or ""])
    for name in task.entry_points:
        if name not in reported and mentions(task.spec, name) and not mentions(said, name):
            message = f"the turns of [{protocol}] in {_FILE} never name the entry point {name!r}"
            if "public" in task.checks:
                message += ", and the public tests come only with the last turn"
            yield Problem("turns_gap", message, _FILE, next_step)
