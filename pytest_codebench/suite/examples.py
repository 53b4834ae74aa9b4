"""Write a task's cases as Python assertions, for those who read tests and do not run them.

A prompt shows the public cases in this form. The search for hard-coded examples and the audit's
search for gaps in a spec read it too, as they read a test file.

    assert solution.double(2) == 4
    assert output_of('1 2\\n') == '3\\n'
"""

import math
import re
from typing import Any

from pytest_codebench.suite.cases import Case
from pytest_codebench.suite.names import CHECKER
from pytest_codebench.suite.task import Task

# How many characters of public cases a prompt shows.
PROMPT_CHARS = 4000

_WHAT_OUTPUT_OF_IS = (
    "# `output_of(text)` runs your program with `text` as its standard input, and gives what it "
    "prints."
)


def public_tests(task: Task, budget: int = PROMPT_CHARS) -> str:
    """The text of `test_public.py`, or else as many public cases as fit in `budget` characters."""
    case_file = task.case_files.get("public")
    if case_file is None:
        source = task.text("test_public.py") or ""
        # The tests of later turns have left their lines empty.
        return re.sub(r"\n{4,}", "\n\n\n", source) if task.turn else source

    statements = []
    left_out = 0
    for case in case_file.cases():
        statement = as_statement(task, case, budget)
        if statement is None:
            left_out += 1
        else:
            statements.append(statement)
            budget -= len(statement) + 1
    if not statements:
        return ""

    lines = []
    if case_file.has_stdin:
        lines.append(_WHAT_OUTPUT_OF_IS)
    if task.config.tolerance:
        lines.append(f"# Numbers may differ by {task.config.tolerance:g}.")
    if CHECKER in task.files:
        lines.append("# Where several answers are right, any of them passes.")
    lines += statements
    if left_out:
        lines.append(f"# Not shown: {left_out} more.")
    return "\n".join(lines) + "\n"


def as_statement(task: Task, case: Case, most_chars: int) -> str | None:
    """One case as a line of Python; None if that would be longer than `most_chars`.

    A row that leaves its answer to a checker or to the reference becomes the call alone.
    """
    row = case.row
    try:
        if case.is_call:
            arguments = _items(row["args"], most_chars)
            statement = f"solution.{_callee(task)}({arguments})"
            answer_key = "expected"
        else:
            statement = f"output_of({_literal(row['stdin'], most_chars)})"
            answer_key = "stdout"
        if answer_key in row:
            statement = f"assert {statement} == {_literal(row[answer_key], most_chars)}"
    except (ValueError, RecursionError):
        return None
    return statement if len(statement) <= most_chars else None


def _callee(task: Task) -> str:
    """`double` for a function, and `Solution().two_sum` for a method."""
    owner, _, name = (task.called or "").rpartition(".")
    return f"{owner}().{name}" if owner else name


def _literal(value: Any, most_chars: int) -> str:
    """Source text for a value. Raises `ValueError` for one that is plainly too long.

    Unlike `repr`, it is the same under every hash seed, since stored replies are keyed by prompts.
    """
    if isinstance(value, str | list | tuple | set | dict) and len(value) > most_chars:
        raise ValueError("too long")
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return f"[{_items(value, most_chars)}]"
    if isinstance(value, tuple):
        comma = "," if len(value) == 1 else ""
        return f"({_items(value, most_chars)}{comma})"
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(_literal(item, most_chars) for item in value)) + "}"
    if isinstance(value, dict):
        pairs = [f"{_literal(k, most_chars)}: {_literal(v, most_chars)}" for k, v in value.items()]
        return "{" + ", ".join(pairs) + "}"
    return repr(value)


def _items(values: list[Any] | tuple[Any, ...], most_chars: int) -> str:
    return ", ".join(_literal(value, most_chars) for value in values)
