"""A task's right answer as Python files, whether it is a program or a patch."""

import ast
import warnings
from dataclasses import dataclass
from difflib import SequenceMatcher

from pytest_codebench import syntax
from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.answers.patch.writing import as_text, make_patch
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.task import Task

PROGRAM = "reference.py"


def parse(source: str) -> ast.Module:
    """An empty module for what does not parse: the reference's own run reports that."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return syntax.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@dataclass
class Sources:
    # The Python files that the answer writes.
    files: dict[str, str]
    # For a patch: the lines that it adds to each, and the repository without and with it.
    added: dict[str, set[int]]
    before: dict[str, str] | None
    after: dict[str, str]

    @classmethod
    def of(cls, task: Task) -> "Sources":
        reference = task.reference or ""
        if not task.is_repository:
            return cls({PROGRAM: reference}, {}, None, {})
        before = as_text(task.under("repo"))
        try:
            after = as_text(patching.apply(task.under("repo"), reference)[0])
        except patching.PatchFailed as error:
            raise CodebenchError(f"reference.patch: {error}") from None
        files = {n: t for n, t in after.items() if _is_product(n) and t != before.get(n)}
        return cls(files, {n: _added(before.get(n, ""), files[n]) for n in files}, before, after)

    def answer(self, path: str, source: str) -> str:
        """The right answer, but for one file."""
        if self.before is None:
            return source
        return make_patch(self.before, self.after | {path: source})


def _is_product(path: str) -> bool:
    *folders, name = path.split("/")
    is_test = name.startswith(("test_", "conftest")) or not {"test", "tests"}.isdisjoint(folders)
    return name.endswith(".py") and not is_test


def _added(old: str, new: str) -> set[int]:
    changes = SequenceMatcher(None, old.split("\n"), new.split("\n"), False).get_opcodes()
    return {n + 1 for tag, _, _, start, end in changes if tag != "equal" for n in range(start, end)}
