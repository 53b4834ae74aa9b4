"""Find the program in a reply that has lost its reasoning. The steps are:

1. `passages` lists the code, in fences or not, statement by statement.
2. `versions` chooses the last whole version of each name that the task asks for. If there is none,
   `bodies` tries the passages below the starter's signature.
3. `assembly` adds the passages that those versions need, and `examples` takes out what they do not.
4. `starter` adds what the code leaves to the starter.

A program that reads standard input has no names to go by, and is left to `scripts`.
"""

import re
from itertools import dropwhile

from pytest_codebench.answers.extraction.assembly import Choice
from pytest_codebench.answers.extraction.bodies import completed
from pytest_codebench.answers.extraction.edits import apply_edits, has_edits
from pytest_codebench.answers.extraction.examples import does_input_or_output, unneeded, variables
from pytest_codebench.answers.extraction.lines import indentation
from pytest_codebench.answers.extraction.outline import Outline, parse
from pytest_codebench.answers.extraction.passages import (
    Passage,
    as_passage,
    disguised_passages,
    read_passages,
)
from pytest_codebench.answers.extraction.scripts import script_from_reply
from pytest_codebench.answers.extraction.starter import joined, read_starter, with_context
from pytest_codebench.answers.extraction.statements import Statement
from pytest_codebench.answers.interface import Answer
from pytest_codebench.answers.program import SOLUTION
from pytest_codebench.suite.task import Task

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


def program_from_reply(task: Task, text: str, previous: str | None) -> Answer | None:
    """The program in a reply, or None. `previous` is the one that it may lean on or edit."""
    if len(text) > MOST_CHARS or text.count("\n") > MOST_LINES:
        return _program_at_ends(task, text, previous)
    return _program(task, text, previous)


def _program_at_ends(task: Task, text: str, previous: str | None) -> Answer:
    """The program in the first and the last lines of an overlong reply, half of the limit each."""
    chars, lines = MOST_CHARS // 2, MOST_LINES // 2
    *first_lines, _cut_line = text[:chars].split("\n")
    start = "".join(f"{line}\n" for line in first_lines[:lines])
    # A function that goes on past the cut must not pass for whole, so an open bracket ends it.
    if margin := indentation(text[len(start) : len(start) + chars]):
        start += f"{margin}raise (\n"

    _cut_line, *last_lines = text[-chars:].split("\n")
    # The end begins at an unindented line, so that half a function does not pass for a bare body.
    end = "\n".join(dropwhile(lambda line: not line[:1].strip(), last_lines[-lines:]))

    answer = _program(task, start + end, previous)
    if answer is None or parse(answer.code or "") is None:
        limits = f"{MOST_LINES:,} lines or {MOST_CHARS:,} characters"
        detail = f"the reply is over {limits}, and holds no whole program at its start or its end"
        return Answer(None, "no_code", detail)
    return answer._replace(flags=(*answer.flags, "dropped: text past the limit"))


def _program(task: Task, text: str, previous: str | None) -> Answer | None:
    if task.reads_stdin:
        return script_from_reply(task, text, previous)

    base = previous or task.starter or ""
    starter = read_starter(base)
    passages = read_passages(text)
    entry_points = _entry_points(task, passages)
    targets = set(entry_points) or starter.definitions
    choice = Choice(passages, targets, base)
    if not choice.answers and has_edits(text):
        return Answer(apply_edits({SOLUTION: base}, text, only=SOLUTION).get(SOLUTION, ""))

    starters = [starter]
    if previous:
        # A body may continue the task's own starter, even in a later turn of a conversation.
        starters.append(read_starter(task.starter or ""))
    # Each step looks further afield, and is taken only if those before it found too little.
    if not choice.is_sound:
        choice = Choice(_with_bodies(passages, starters, targets), targets, base)
    if not any(version.is_whole or version.passage.block for version in choice.answers):
        inline = Choice(_with_bodies(disguised_passages(text), starters, targets), targets, base)
        # A broken function is not replaced by a line that the prose quotes from it.
        if inline.is_sound:
            is_quoted_line = bool(choice.answers) and inline.answers[0].passage.is_body
            if not is_quoted_line:
                choice = inline
    if not choice.answers:
        choice = Choice(_programs(passages, targets), targets, base)
    if not choice.passages:
        return None

    parts = choice.program(task.spec)
    statements = [statement for part in parts for statement in part]
    dropped = _unneeded(task, entry_points, statements, starter) if targets else set()
    code = joined(["".join(s.text for s in part if s not in dropped) for part in parts])
    return Answer(with_context(code, starter, entry_points), flags=_flags(choice, dropped))


def _entry_points(task: Task, passages: list[Passage]) -> list[str]:
    """The names to look for.

    Cases that call `Solution.twoSum` also take a plain function `twoSum`. So that is the name, if
    the reply has such a function and no such class.
    """
    owner, _, method = (task.called or "").rpartition(".")
    if not owner or any(owner in passage.definitions for passage in passages):
        return task.entry_points
    plain_function = re.compile(rf"def {re.escape(method)} *+\((?!\s*+(?:self|cls)\b)")
    statements = (statement for passage in passages for statement in passage.statements)
    if not any(plain_function.match(statement.code) for statement in statements):
        return task.entry_points
    return [method if name == owner else name for name in task.entry_points]


def _with_bodies(
    passages: list[Passage], starters: list[Outline], targets: set[str]
) -> list[Passage]:
    """The passages, where each that is a bare body or bare methods has become a definition."""
    found = passages[:-_MOST_BODIES]
    for passage in passages[-_MOST_BODIES:]:
        for starter in starters:
            whole = completed(passage, starter, targets)
            if whole is not None:
                passage = whole
                break
        found.append(passage)
    return found


def _programs(passages: list[Passage], targets: set[str]) -> list[Passage]:
    """The passages that may be meant as the answer, although they define no target."""
    fenced = []
    loose = []
    for passage in passages:
        broken = [statement.is_broken for statement in passage.statements]
        if passage.block is None:
            # Where the task names nothing to define, its answer may be a script.
            may_be_script = not targets and not any(broken)
            if passage.definitions or may_be_script:
                loose.append(passage)
        elif passage.block.may_be_python:
            if passage.block.language or not all(broken):
                fenced.append(passage)
    return fenced or loose


def _unneeded(
    task: Task, entry_points: list[str], statements: list[Statement], starter: Outline
) -> set[Statement]:
    """The statements to leave out of the program."""
    reference = as_passage(task.reference or "")
    # Where the task asks for a script, its top level is the answer itself.
    if _SPEAKS_OF_RUNNING.search(task.spec) and does_input_or_output(reference.statements):
        return set()
    # A task may also ask for a constant or an instance, which is no entry point.
    asked = {*entry_points, *starter.definitions, *variables(reference.statements)}
    # Code that gives nothing which was asked for is graded, and shown, as the model wrote it.
    if not any(statement.binds & (asked | starter.binds) for statement in statements):
        return set()
    return unneeded(statements, asked, starter.binds)


def _flags(choice: Choice, dropped: set[Statement]) -> tuple[str, ...]:
    """What the attempt's record says was left out of the reply's code."""
    flags = []
    if any(not statement.is_broken for statement in dropped):
        flags.append("dropped: example code")
    lost_prose = any(version.passage.lost_prose for version in choice.answers)
    if lost_prose or any(statement.is_broken for statement in dropped):
        flags.append("dropped: lines that are not Python")
    if any(not version.is_stub for version in choice.passed_over):
        flags.append("dropped: a later version that is partial or an aside")
    return tuple(flags)
