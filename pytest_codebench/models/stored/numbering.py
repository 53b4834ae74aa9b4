"""Tell whether a file's bare numbers are those of this run's tasks.

MBPP's task 2 and HumanEval/2 share a number. Only what the samples say tells them apart.
"""

import ast
import builtins
import re
from collections import Counter
from typing import Any

from pytest_codebench.answers.extraction.outline import parse
from pytest_codebench.models.stored.sample import Sample
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

_SAMPLES_A_TASK = 5
_LONGEST_PARSED = 20_000
# A weak model misnames some of its functions. Another data set's samples fit only by chance.
_MISFITS_A_FIT = 3
_DEFINITION = re.compile(r"^(?:def|async def|class) +(\w+) *[(:]", re.MULTILINE)
# The keys by which a data set's row names its function: HumanEval's and MBPP's.
_NAMING_KEYS = ("entry_point", "test_list")


class NumberCheck:
    """Weighs the samples that were matched to a task by a bare number."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._fits = 0
        self._misfits = 0
        self._first_misfit = ""

    def add(self, line: int, name: str, task: Task, sample: Sample, row: dict[str, Any]) -> None:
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
            self._first_misfit = self._first_misfit or (
                f"{line}: the id {shorten(name, 80)!r} is only a number, and may be another data "
                f"set's: {task.id} asks for `{task.entry_points[0]}`, and this sample is for "
                "something else, as most are. Run the suite that the samples are for or, if it is "
                f"this one, write the ids in full, as {task.id!r}"
            )

    def doubt(self) -> str | None:
        """If the samples are for other tasks: the line of the first, and what to tell the user."""
        return self._first_misfit if self._misfits > _MISFITS_A_FIT * self._fits else None


def _fits(task: Task, sample: Sample, row: dict[str, Any]) -> bool | None:
    """Whether the sample was written for the task; None if nothing shows it either way."""
    for key in _NAMING_KEYS:
        if row.get(key):
            return _mentions(str(row[key]), task.entry_points)
    if _mentions(sample.text, task.entry_points):
        return True
    if sample.kind == "completion" and sample.text.lstrip("\r\n")[:1] in (" ", "\t"):
        return _body_fits(task.starter or "", sample.text)
    return False if _DEFINITION.search(sample.text) else None


def _mentions(text: str, names: list[str]) -> bool:
    """As code does. A function's name may also be a word, such as `add` or `search`."""
    either = "|".join(map(re.escape, names))
    return bool(re.search(rf"(?<![\w.])(?:{either})(?:\s?[(=]|\Z)|class (?:{either})\b", text))


def _body_fits(starter: str, body: str) -> bool | None:
    """A body that was written for another function reads that function's parameters."""
    tree = parse(starter + body) if len(body) <= _LONGEST_PARSED else None
    if tree is None:
        return None
    parameters: set[str] = set()
    assigned: set[str] = set()
    read: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg) and node.lineno <= starter.count("\n"):
            parameters.add(node.arg)
        elif isinstance(node, ast.Name) and node.lineno > starter.count("\n"):
            names = read if isinstance(node.ctx, ast.Load) else assigned
            names.add(node.id)
    if parameters & read:
        return True
    return False if read - assigned - set(dir(builtins)) else None
