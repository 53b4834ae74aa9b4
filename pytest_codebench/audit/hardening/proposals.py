"""Write recorded calls as tests."""

import builtins
import hashlib
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from pytest_codebench import syntax
from pytest_codebench.audit.calls import Case, Step
from pytest_codebench.suite.cases import as_line

# The most calls in one test.
_MAX_STEPS = 30
# The most suspects that a test's comment names.
_MAX_NAMED = 2
_HASH_DIGITS = 8
_REVIEW = "REVIEW: a guessed input, which may break a precondition that the spec leaves unsaid."
# How a test of an object starts.
_ASSIGN_SUBJECT = "subject = "


@dataclass
class Proposal:
    """One new hidden test."""

    # Its statements, not indented.
    body: str
    # Whether its input was guessed, and so may be invalid.
    guessed: bool
    # The names of the suspects that fail it.
    catches: list[str] = field(default_factory=list)
    # The same test as a case, where the hidden tests are cases.
    row: dict[str, Any] | None = None

    def as_text(self) -> str:
        """What is added to the file of hidden tests: a row, or a function."""
        remarks = []
        if self.catches:
            remarks.append(f"Catches {self._caught()}.")
        if self.guessed:
            remarks.append(_REVIEW)
        if self.row is not None:
            return as_line(self.row | {"note": " ".join(remarks)})

        lines = [*(f"# {remark}" for remark in remarks), self.body]

        name = hashlib.sha256(self.body.encode()).hexdigest()[:_HASH_DIGITS]
        body = textwrap.indent("\n".join(lines), "    ")
        return f"\n\ndef test_hardened_{name}(solution):\n{body}\n"

    def _caught(self) -> str:
        # A name comes from a file or a report, and must not end the comment.
        names = [re.sub(r"[^\w./:+\[\] -]", "?", name) for name in self.catches]
        text = ", ".join(names[:_MAX_NAMED])
        if len(names) > _MAX_NAMED:
            text += f" and {len(names) - _MAX_NAMED} more"
        return text


def as_body(case: Case, shown: str) -> str | None:
    """Statements that repeat a case; None if they would check nothing.

    They stop before the first call that is not plain data, or that needs a name which is not in
    `shown`, the text that a model sees.
    """
    statements = []
    for position, step in enumerate(case[:_MAX_STEPS]):
        callee = _callee(step, is_first=position == 0, shown=shown)
        if callee is None or not step.has_plain_arguments:
            break
        if step.error and step.error not in shown:
            break
        statements.append(_statement(f"{callee}({_arguments(step)})", step))

    if any(statement.startswith(("assert", "with")) for statement in statements):
        return "\n".join(statements)
    return None


def _callee(step: Step, is_first: bool, shown: str) -> str | None:
    """What stands before the call's bracket. None if a fair test cannot make the call."""
    owner, _, name = step.name.rpartition(".")
    if not owner:
        return f"solution.{name}" if name in shown else None

    if owner not in shown:
        return None
    if is_first:
        # Without its constructor's call there is no object to call a method on.
        return f"{_ASSIGN_SUBJECT}solution.{owner}" if name == "__init__" else None
    if name.startswith("_") or name not in shown:
        return None
    return f"subject.{name}"


def _arguments(step: Step) -> str:
    args = syntax.literal_eval(step.args or "()")
    kwargs = syntax.literal_eval(step.kwargs or "{}")
    keywords = [f"{name}={value!r}" for name, value in kwargs.items()]
    return ", ".join([*map(repr, args), *keywords])


def _statement(call: str, step: Step) -> str:
    """A statement that makes the call and, where it can, checks what comes of it."""
    if step.error:
        error = step.error if hasattr(builtins, step.error) else f"solution.{step.error}"
        return f"with pytest.raises({error}):\n    {call.removeprefix(_ASSIGN_SUBJECT)}"
    if step.result is None:
        return call

    value = syntax.literal_eval(step.result)
    if value is None:
        # A method that returns nothing has often not promised to.
        is_method = "." in step.name
        return call if is_method else f"assert {call} is None"
    if not _has_float(value):
        return f"assert {call} == {step.result}"

    # `pytest.approx` takes no nested containers.
    if any(isinstance(item, list | tuple | dict) for item in _items(value)):
        return call
    return f"assert {call} == pytest.approx({step.result}, abs=1e-6, rel=1e-6)"


def compares_floats(body: str) -> bool:
    return "approx" in body


def _has_float(value: Any) -> bool:
    return isinstance(value, float) or any(map(_has_float, _items(value)))


def _items(value: Any) -> list[Any]:
    """What a list, a tuple or a dictionary holds. Anything else holds nothing."""
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return list(value)
    return []


def with_proposals(tests: str, proposals: list[Proposal]) -> str:
    """A file of tests or of cases with the proposals at its end, in the file's own line ends."""
    added = "".join(proposal.as_text() for proposal in proposals)
    needs_pytest = any("pytest." in each.body and each.row is None for each in proposals)
    if needs_pytest and not re.search(r"(?m)^import pytest\s*$", tests):
        added = f"\n\nimport pytest  # noqa: E402\n{added}"
    if added and not tests.endswith("\n"):
        added = f"\n{added}"
    if "\r\n" in tests:
        added = added.replace("\n", "\r\n")
    return tests + added
