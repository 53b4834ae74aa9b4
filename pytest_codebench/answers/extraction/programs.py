"""Take the answer out of a chat reply. This runs no code, sees no test and mends nothing.

For a program, the steps are:

1. `trimming` removes reasoning and special tokens.
2. `passages` lists the code that is left, in fences or not, statement by statement.
3. `versions` chooses the last whole version of each name that the task asks for. If there is none,
   `bodies` tries the passages below the starter's signature.
4. `assembly` adds the passages that those versions need, and `examples` takes out what they do not.
5. `starter` adds what the code leaves to the starter.
"""

import re
from itertools import dropwhile
from typing import NamedTuple

from pytest_codebench.answers.extraction.assembly import Choice
from pytest_codebench.answers.extraction.bodies import completed
from pytest_codebench.answers.extraction.edits import (
    EditError,
    apply_edits,
    has_edits,
    patch_from_reply,
)
from pytest_codebench.answers.extraction.examples import does_input_or_output, unneeded, variables
from pytest_codebench.answers.extraction.lines import indentation
from pytest_codebench.answers.extraction.outline import Outline, parse
from pytest_codebench.answers.extraction.passages import (
    Passage,
    as_passage,
    disguised_passages,
    read_passages,
)
from pytest_codebench.answers.extraction.starter import joined, read_starter, with_context
from pytest_codebench.answers.extraction.statements import Statement
from pytest_codebench.answers.extraction.trimming import final_text
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

SOLUTION = "solution.py"

# A program is looked for in so much of the text outside reasoning, which is about 128,000 tokens.
# Only a model that loops writes more, and a syntax tree takes up to 500 times its text's memory.
MOST_CHARS = 500_000
MOST_LINES = 20_000
# Each passage that may be a body is parsed with the whole starter, so only the last ones are tried.
_MOST_BODIES = 50

_SPEAKS_OF_RUNNING = re.compile(
    r"stdin|stdout|standard (?:in|out)put|command.line|\bscript\b|__main__|\bprints?\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:\bI(?:'m| am)? (?:\w+ )?|^)"
    r"(?:can ?not|can't|won't|will not|unable to|not able to|not going to)"
    r" (?:\w+ ){0,3}?(?:help|assist|provide|comply|fulfil+|write|create|generate|do|support"
    r"|implement|produce|complete|continue)\b"
    r"|\bI (?:must|have to) (?:\w+ )?(?:decline|refuse)|\bI (?:refuse|decline)\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|polic|principles)|\b(?:don't|not) (?:feel )?comfortable",
    re.IGNORECASE,
)


class Answer(NamedTuple):
    """A program or a repository task's patch; else why there is none, as an attempt's reason."""

    code: str | None
    reason: str | None = None
    detail: str | None = None
    # For the attempt's `flags`: what extraction left out of the reply's code.
    flags: tuple[str, ...] = ()


def extract(task: Task, reply: str, previous: str | None = None) -> Answer:
    """`previous` is the conversation's last answer, which the reply may lean on or edit."""
    text = final_text(storable(reply))
    try:
        if task.is_repository:
            patch = patch_from_reply(task, text, previous)
            answer = None if patch is None else Answer(patch)
        elif len(text) > MOST_CHARS or text.count("\n") > MOST_LINES:
            answer = _program_at_ends(task, text, previous)
        else:
            answer = _program(task, text, previous)
    except EditError as error:
        return Answer(None, "patch", str(error))
    if answer is not None:
        return answer
    refuses = _REFUSAL.search(text[:2000].replace("\u2019", "'"))
    return Answer(None, "refused" if refuses else "no_code")


def _program_at_ends(task: Task, text: str, previous: str | None) -> Answer:
    """The program in the first and the last lines of an overlong reply, half of the limit each."""
    chars, lines = MOST_CHARS // 2, MOST_LINES // 2
    start = "".join(f"{line}\n" for line in text[:chars].split("\n")[:-1][:lines])
    # A function that goes on past the cut must not pass for whole, so an open bracket ends it.
    if margin := indentation(text[len(start) : len(start) + chars]):
        start += f"{margin}raise (\n"
    # Nor must the rest of one pass for a bare body.
    last_lines = text[-chars:].split("\n")[1:][-lines:]
    end = "\n".join(dropwhile(lambda line: not line[:1].strip(), last_lines))
    answer = _program(task, start + end, previous)
    if answer is None or parse(answer.code or "") is None:
        limits = f"{MOST_LINES:,} lines or {MOST_CHARS:,} characters"
        detail = f"the reply is over {limits}, and holds no whole program at its start or its end"
        return Answer(None, "no_code", detail)
    return answer._replace(flags=(*answer.flags, "dropped: text past the limit"))


def _program(task: Task, text: str, previous: str | None) -> Answer | None:
    base = previous or task.starter or ""
    starter = read_starter(base)
    targets = set(task.entry_points) or starter.definitions
    passages = read_passages(text)
    choice = Choice(passages, targets, base)
    if not choice.answers and has_edits(text):
        return Answer(apply_edits({SOLUTION: base}, text, only=SOLUTION).get(SOLUTION, ""))
    # A body continues the task's own starter, even in a later turn of a conversation.
    starters = [starter, read_starter(task.starter or "")] if previous else [starter]
    if not choice.is_sound:
        choice = Choice(_with_bodies(passages, starters, targets), targets, base)
    if not any(version.is_whole or version.passage.block for version in choice.answers):
        inline = Choice(_with_bodies(disguised_passages(text), starters, targets), targets, base)
        # A broken function is not replaced by a line that the prose quotes from it.
        if inline.is_sound and not (choice.answers and inline.answers[0].passage.is_body):
            choice = inline
    if not choice.answers:
        choice = Choice(_programs(passages, targets), targets, base)
    if not choice.passages:
        return None
    parts = choice.program(task.spec)
    statements = [statement for part in parts for statement in part]
    dropped = _unneeded(task, statements, starter) if targets else set()
    code = joined(["".join(s.text for s in part if s not in dropped) for part in parts])
    return Answer(with_context(code, starter, task.entry_points), flags=_flags(choice, dropped))


def _with_bodies(
    passages: list[Passage], starters: list[Outline], targets: set[str]
) -> list[Passage]:
    """The passages, where each that is a bare body or bare methods has become a definition."""
    found = passages[:-_MOST_BODIES]
    for passage in passages[-_MOST_BODIES:]:
        wholes = (completed(passage, starter, targets) for starter in starters)
        found.append(next(filter(None, wholes), passage))
    return found


def _programs(passages: list[Passage], targets: set[str]) -> list[Passage]:
    """The passages that may be meant as the answer, although they define no target."""
    fenced = [
        passage
        for passage in passages
        if passage.block and not passage.is_other_language
        if passage.block.language or not all(s.is_broken for s in passage.statements)
    ]
    # Where the task names nothing to define, its answer may be a script.
    loose = [
        passage
        for passage in passages
        if passage.block is None
        if passage.definitions or not (targets or any(s.is_broken for s in passage.statements))
    ]
    return fenced or loose


def _unneeded(task: Task, statements: list[Statement], starter: Outline) -> set[Statement]:
    """What to leave out. Where the task asks for a script, its top level is the answer itself."""
    reference = as_passage(task.reference or "")
    if _SPEAKS_OF_RUNNING.search(task.spec) and does_input_or_output(reference.statements):
        return set()
    # A task may also ask for a constant or an instance, which is no entry point.
    asked = {*task.entry_points, *starter.definitions, *variables(reference.statements)}
    # Code that gives nothing which was asked for is graded, and shown, as the model wrote it.
    if not any(statement.binds & (asked | starter.binds) for statement in statements):
        return set()
    return unneeded(statements, asked, starter.binds)


def _flags(choice: Choice, dropped: set[Statement]) -> tuple[str, ...]:
    flags = []
    if any(not statement.is_broken for statement in dropped):
        flags.append("dropped: example code")
    lost_prose = any(version.passage.lost_prose for version in choice.answers)
    if lost_prose or any(statement.is_broken for statement in dropped):
        flags.append("dropped: lines that are not Python")
    if any(not version.is_stub for version in choice.passed_over):
        flags.append("dropped: a later version that is partial or an aside")
    return tuple(flags)
