"""The calls that tests make to a program, and the programs that record or imitate them.

This is the controller's side of `inside/spy.py`. It writes source text and runs none of it.
"""

from collections import Counter
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pytest_codebench.audit.inside import spy


class Step(NamedTuple):
    """One call. Its values are source text, or None where they are not small plain data."""

    # `function` or `Class.method`.
    name: str
    args: str | None
    kwargs: str | None
    result: str | None = None
    # The name of the exception class that it raised.
    error: str | None = None

    @property
    def call(self) -> spy.Call:
        """What was asked, without what came of it."""
        return self.name, self.args, self.kwargs

    @property
    def has_plain_arguments(self) -> bool:
        return self.args is not None and self.kwargs is not None


# One call of a function, or all the calls of one object.
Case = tuple[Step, ...]
# What an imitation answers, as a result and an error. A key is a function's name, which stands for
# all its calls, or the `spy.key` of one call.
AnswerTable = dict[str, tuple[str | None, str | None]]


@cache
def shipped(module: str) -> str:
    """The text of a module in `inside/`."""
    return files(__package__).joinpath(f"inside/{module}.py").read_text(encoding="utf-8")


def recording(program: str, with_coverage: bool) -> str:
    """A program that acts as `program` does, and records its calls. It needs `codebench_spy.py`."""
    return f"__import__('codebench_spy').record(globals(), {program!r}, {with_coverage})\n"


def imitation(program: str, table: AnswerTable, echo: bool = False) -> str:
    """A program with the names, signatures and constants of `program`, and none of its logic.

    A call that is not in `table` returns None or, with `echo`, its first argument. The spy's text
    is part of the program, so that it can be graded on the unchanged task.
    """
    arguments = f"globals(), {program!r}, {table!r}, {echo}"
    return f"_spy = {{}}\nexec({shipped('spy')!r}, _spy)\n_spy['imitate']({arguments})\n"


def commonest_answers(cases: list[Case]) -> AnswerTable:
    """For each function, the answer that it gave most often: the best constant that it could be."""
    counts = Counter((step.name, step.result, step.error) for case in cases for step in case)
    table: AnswerTable = {}
    for (name, result, error), _ in counts.most_common():
        table.setdefault(name, (result, error))
    return table


def recorded_answers(cases: list[Case]) -> AnswerTable:
    """The answer to each of these calls, and to no other."""
    table: AnswerTable = {}
    for case in cases:
        history = []
        for step in case:
            history.append(step.call)
            if step.has_plain_arguments:
                table[spy.key(history)] = (step.result, step.error)
    return table
