"""Tell whether a file's bare numbers are those of this run's tasks.

MBPP's task 2 and HumanEval/2 share a number. Only what the samples say tells them apart.
"""

import ast
import builtins
import re
from collections import Counter
from typing import Any

from pytest_codebench.answers.extraction.outline import parse
from pytest_codebench.models.stored.ids import LONGEST_QUOTED
from pytest_codebench.models.stored.sample import Sample
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

# Weighing a sample may mean parsing it, so only the first few of a task are, and no long one.
_SAMPLES_A_TASK = 5
_LONGEST_PARSED = 20_000
# A weak model misnames some of its functions. Another data set's samples fit only by chance.
_MISFITS_A_FIT = 3
_DEFINITION = re.compile(r"^(?:def|async def|class) +(\w+) *[(:]", re.MULTILINE)
# The keys by which a data set's row names its function: HumanEval's and MBPP's.
_NAMING_KEYS = ("entry_point", "test_list")


class NumberCheck:
    """Weighs the samples of one file that were matched to a task by a bare number."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._fits = 0
        self._misfits = 0
        self._first_misfit = ""

    def add(self, line: int, name: str, task: Task, sample: Sample, row: dict[str, Any]) -> None:
        """Weigh one sample. `name` is the row's id as it was written."""
        if sample.kind == "error" or self._seen[task.id] >= _SAMPLES_A_TASK:
            return
        if not task.entry_points:
            return
        self._seen[task.id] += 1
        fits = _fits(task, sample, row)
        if fits:
            self._fits += 1
        elif fits is False:
            self._misfits += 1
            if not self._first_misfit:
                self._first_misfit = f"{line}: {_misfit_message(name, task)}"

    def doubt(self) -> str | None:
        """If the samples are for other tasks: the line of the first, and what to tell the user."""
        if self._misfits > _MISFITS_A_FIT * self._fits:
            return self._first_misfit
        return None


def _misfit_message(name: str, task: Task) -> str:
    return (
        f"the id {shorten(name, LONGEST_QUOTED)!r} is only a number, and may be another data "
        f"set's: {task.id} asks for `{task.entry_points[0]}`, and this sample is for "
        "something else, as most are. Run the suite that the samples are for or, if it is "
        f"this one, write the ids in full, as {task.id!r}"
    )


def _fits(task: Task, sample: Sample, row: dict[str, Any]) -> bool | None:
    """Whether the sample was written for the task; None if nothing shows it either way."""
    for key in _NAMING_KEYS:
        if row.get(key):
            return _mentions(str(row[key]), task.entry_points)
    if _mentions(sample.text, task.entry_points):
        return True
    if sample.kind == "completion" and sample.text.lstrip("\r\n").startswith((" ", "\t")):
        return _body_fits(task.starter or "", sample.text)
    if _DEFINITION.search(sample.text):
        return False
    return None


def _mentions(text: str, names: list[str]) -> bool:
    """Whether a text uses one of the names as code does: `add(`, `add =`, `class add`, or last.

    A function's name may also be an ordinary word of a comment or a reply, which shows nothing.
    """
    either = "|".join(map(re.escape, names))
    return bool(re.search(rf"(?<![\w.])(?:{either})(?:\s?[(=]|\Z)|class (?:{either})\b", text))


def _body_fits(starter: str, body: str) -> bool | None:
    """Whether a function's body continues this starter; None if nothing shows it either way.

    It does if it reads one of the starter's parameters. If instead it reads names that it never
    assigns, those are likely the parameters of another function.
    """
    if len(body) > _LONGEST_PARSED:
        return None
    tree = parse(starter + body)
    if tree is None:
        return None

    starter_lines = starter.count("\n")
    parameters: set[str] = set()
    assigned: set[str] = set()
    read: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg) and node.lineno <= starter_lines:
            parameters.add(node.arg)
        elif isinstance(node, ast.Name) and node.lineno > starter_lines:
            if isinstance(node.ctx, ast.Load):
                read.add(node.id)
            else:
                assigned.add(node.id)

    if parameters & read:
        return True
    if read - assigned - set(dir(builtins)):
        return False
    return None
