"""The answer to most tasks: one Python program, which the tests import as `solution`."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.answers.interface import (
    Answer,
    Candidate,
    FindSyntaxError,
    SampleForm,
    Submission,
)
from pytest_codebench.decoding import decode_leniently, decode_python
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Checks
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import Tree

SOLUTION = "solution.py"

_ASK_FOR_WHOLE = (
    "Reply with the complete Python program, imports included, in one fenced code block."
)
READS_STDIN = "The program must read standard input and write its answer to standard output."
_ASK_FOR_DIFF = "Reply with a unified diff of your program, solution.py, in one fenced block."

# Gives the public tests, in an agent's workspace, the fixture that they get from the judge.
_CONFTEST = """\
import importlib

import pytest


@pytest.fixture
def solution():
    return importlib.import_module("solution")
"""

_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
# A longer sample with a fence is not parsed, since a syntax tree takes far more memory than text.
_LONGEST_PARSED = 100_000

# A pattern and not the parser, since a hostile program could exhaust the worker that parsed it.
_FUTURE_IMPORT = re.compile(r"^from +__future__ +import *(?:\([\w\s,]*\))?.*\n", re.MULTILINE)
# Below one of these, a line that looks like a `__future__` import can only be part of a string.
_FIRST_CODE = re.compile(r"^(?:class|def|import) |^\w+ *=", re.MULTILINE)


class ProgramKind:
    """The `AnswerKind` of a task whose reference is `reference.py`."""

    field: Literal["code", "patch"] = "code"
    suffixes: tuple[str, ...] = (".py",)
    is_module = True
    implied_checks: tuple[str, ...] = ()
    only_file: str | None = SOLUTION
    edited = SOLUTION
    workspace_extras: Mapping[str, str] = {"conftest.py": _CONFTEST}

    def __init__(self, task: Task) -> None:
        self._task = task

    def instruction(self, is_first_turn: bool, reply_format: str) -> str:
        if is_first_turn and self._task.reads_stdin:
            return f"{READS_STDIN} {_ASK_FOR_WHOLE}"
        if is_first_turn or reply_format == "whole":
            return _ASK_FOR_WHOLE
        return _ASK_FOR_DIFF

    def prompt_variables(self, budget: int, with_code: bool) -> dict[str, Any]:
        return {"is_repository": False, "tree": "", "files": {}}

    def prompt_warning(self, budget: int) -> str | None:
        return None

    def workspace(self, previous: str | None) -> Tree:
        return {SOLUTION: (previous or self._task.starter or "").encode()}

    def from_reply(self, text: str, previous: str | None) -> Answer | None:
        # Workers import this module too, and extraction would add to their start-up.
        from pytest_codebench.answers.extraction.programs import program_from_reply

        return program_from_reply(self._task, text, previous)

    def from_workspace(self, files: Tree, leave_out: Callable[[str], None]) -> str:
        content = files.get(SOLUTION, b"")
        if content == self.workspace(None)[SOLUTION]:
            return ""
        return decode_leniently(content)

    def from_file(self, path: Path) -> str:
        return decode_python(path.read_bytes(), path)

    def from_sample(self, text: str) -> Answer:
        return Answer(text)

    def form_of_sample(self, key: str, form: SampleForm) -> SampleForm:
        if form in ("answer", "completion") and key.endswith("patch"):
            raise CodebenchError(
                f"{self._task.id} takes a `solution`, `completion` or `reply`, not a `{key}`"
            )
        return form

    def holds_markdown(self, text: str, form: SampleForm) -> bool:
        if form == "reply" or "```" not in text or not _FENCE.search(text):
            return False
        from pytest_codebench.answers.extraction.outline import parse

        # A program that parses has its fence in a string, and is fine.
        starter = self._task.starter if form == "completion" else None
        return len(text) > _LONGEST_PARSED or parse((starter or "") + text) is None

    def lay_down(self, answer: str) -> Candidate:
        return Candidate(code=with_prelude(self._task.config.prelude, answer))

    def submit(self, answer: str, find_syntax_error: FindSyntaxError) -> Submission:
        # A syntax error needs no look of its own: it shows when the tests import the program.
        return Submission(self.lay_down(answer), sources=self.sources(answer))

    def stages_without_answer(self) -> Checks:
        return {}

    def sources(self, answer: str) -> list[SourceFile]:
        return [SourceFile(None, answer, None)]


def with_prelude(prelude: str, program: str) -> str:
    """The program below the task's `prelude`. Its `__future__` imports must stay first."""
    if not prelude:
        return program
    head = _FIRST_CODE.split(program, maxsplit=1)[0]
    start = max((found.end() for found in _FUTURE_IMPORT.finditer(head)), default=0)
    return f"{program[:start]}{prelude.rstrip()}\n{program[start:]}"
