"""How a task's right answer is mutated, traced, imitated and compared.

`reference_of` is the one place where the audit asks whether a task takes a program or a patch.
"""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple, Protocol

from pytest_codebench import syntax
from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.patch.writing import as_text, make_patch
from pytest_codebench.audit import calls
from pytest_codebench.audit.calls import Case
from pytest_codebench.audit.trivial_rows import answers_from_rows
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.task import Task

# An empty patch fails before any test runs. This one applies, and changes no behaviour.
NO_CHANGE = make_patch({}, {"codebench-unchanged.txt": "unchanged\n"})

_FUTURE_IMPORT = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(?!\+\+)(.*)", re.MULTILINE)


class Instrumented(NamedTuple):
    """An answer and a test file that have been changed to run under the spy."""

    answer: str
    tests: str


class Reference(Protocol):
    """A task's right answer, as the audit's steps use it in the controller."""

    task: Task

    @property
    def why_not_hardened(self) -> str | None:
        """Why `harden` can do nothing for the task; None if it can."""

    @property
    def files(self) -> dict[str, str]:
        """By path, the Python files that it writes, other than tests. Raises `CodebenchError`."""

    def own_lines(self, path: str) -> set[int] | None:
        """The lines of one of `files` that mutation and coverage keep to. None means all."""

    def with_file(self, path: str, source: str) -> str:
        """The answer with one of `files` replaced, as by a mutant."""

    def instrumented(self, tests: str, with_coverage: bool) -> Instrumented:
        """The answer and `tests`, changed so that the spy sees what the tests reach."""

    def trivial_answers(
        self, hidden: list[Case], trace_public: Callable[[], list[Case]]
    ) -> dict[str, str]:
        """Answers that know nothing, which the hidden tests must fail, by what each one does.

        `hidden` holds the hidden tests' calls. `trace_public` runs the public tests to get theirs.
        """

    def words(self) -> list[str]:
        """The words of its code, in order, for comparing it with other tasks' references."""


def reference_of(task: Task) -> Reference:
    """Cheap to make: nothing is decoded, and no code base is read, before it is needed."""
    if kind_of(task).is_module:
        return ProgramReference(task)
    return PatchReference(task)


class ProgramReference:
    """The `Reference` of a task that takes a program. One of cases may have no `reference.py`."""

    def __init__(self, task: Task) -> None:
        self.task = task

    @property
    def why_not_hardened(self) -> str | None:
        task = self.task
        if task.reference is None:
            return "it has no reference to give the results of new inputs"
        if task.reads_stdin:
            return "inputs are searched for functions, and not for programs that read their input"
        if "hidden" in task.case_files and "." in (task.called or ""):
            return "inputs are searched for functions, and its cases call a method"
        return None

    @property
    def _program(self) -> str:
        return self.task.reference or ""

    @property
    def files(self) -> dict[str, str]:
        return {"reference.py": self._program}

    def own_lines(self, path: str) -> set[int] | None:
        return None

    def with_file(self, path: str, source: str) -> str:
        return source

    def instrumented(self, tests: str, with_coverage: bool) -> Instrumented:
        return Instrumented(calls.recording(self._program, with_coverage), tests)

    def trivial_answers(
        self, hidden: list[Case], trace_public: Callable[[], list[Case]]
    ) -> dict[str, str]:
        program = self._program
        answers = {"is empty": "pass\n"}
        if self.task.starter is not None:
            answers["is the starter"] = self.task.starter

        rows = self.task.case_files.get("hidden")
        if rows and (rows.has_stdin or self.task.reference is None):
            return answers | answers_from_rows(self.task)

        # A reference of constants and fields alone would be its own imitation.
        if hidden or "def " in program:
            answers["does nothing"] = calls.imitation(program, {})
            answers["returns its first argument"] = calls.imitation(program, {}, echo=True)

        if hidden:
            constants = calls.commonest_answers(hidden)
            answers["returns a constant"] = calls.imitation(program, constants)

        public = trace_public()
        if public:
            examples = calls.recorded_answers(public)
            answers["knows only the public examples"] = calls.imitation(program, examples)
        return answers

    def words(self) -> list[str]:
        tokens = tokenize.generate_tokens(io.StringIO(self._program).readline)
        try:
            return [t.string for t in tokens if t.type in (tokenize.NAME, tokenize.NUMBER)]
        except (SyntaxError, tokenize.TokenError):
            return []


class _ChangedFiles(NamedTuple):
    """The text files that a patch touches, by path."""

    before: dict[str, str]
    after: dict[str, str]


class PatchReference:
    """The `Reference` of a task with a `reference.patch`. It holds only the files that change."""

    why_not_hardened: str | None = "a repository task has no function to search inputs for"

    def __init__(self, task: Task) -> None:
        self.task = task

    @property
    def _patch(self) -> str:
        return self.task.reference or ""

    @cached_property
    def _changed(self) -> _ChangedFiles:
        try:
            tree = kind_of(self.task).lay_down(self._patch).tree
        except PatchFailed as error:
            raise CodebenchError(f"reference.patch: {error}") from None
        assert tree is not None
        before = {path: tree.base[path] for path in tree.changes if path in tree.base}
        after = {path: tree[path] for path in tree.changes if path in tree}
        return _ChangedFiles(as_text(before), as_text(after))

    @property
    def files(self) -> dict[str, str]:
        before, after = self._changed
        return {
            path: text
            for path, text in after.items()
            if path.endswith(".py") and text != before.get(path)
        }

    def own_lines(self, path: str) -> set[int] | None:
        old = self._changed.before.get(path, "").split("\n")
        new = self._changed.after[path].split("\n")
        added: set[int] = set()
        for tag, _, _, start, end in SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes():
            if tag != "equal":
                added.update(range(start + 1, end + 1))
        return added

    def with_file(self, path: str, source: str) -> str:
        return make_patch(self._changed.before, self._changed.after | {path: source})

    def instrumented(self, tests: str, with_coverage: bool) -> Instrumented:
        """A code base's calls are not recorded; only its coverage is measured."""
        if with_coverage:
            # Before the tests import the code base, but `__future__` imports must stay first.
            start = max((found.end() for found in _FUTURE_IMPORT.finditer(tests)), default=0)
            tests = f"{tests[:start]}__import__('codebench_spy').cover()\n{tests[start:]}"
        return Instrumented(self._patch, tests)

    def trivial_answers(
        self, hidden: list[Case], trace_public: Callable[[], list[Case]]
    ) -> dict[str, str]:
        return {"changes nothing": NO_CHANGE}

    def words(self) -> list[str]:
        added = "\n".join(_ADDED_LINE.findall(self._patch))
        return re.findall(r"\w+", added.lower())


def parse_or_empty(source: str | bytes) -> ast.Module:
    """An empty module for code that does not parse. Running that code is what reports the error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return syntax.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])
