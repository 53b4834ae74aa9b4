"""Write recorded cases as tests."""

import builtins
import hashlib
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from pytest_codebench import syntax
from pytest_codebench.audit.tracing import Case, Step

MAX_STEPS = 30

_REVIEW = "REVIEW: a guessed input, which may break a precondition that the spec leaves unsaid."


@dataclass
class Proposal:
    body: str
    guessed: bool
    # The faulty programs that it catches, by name.
    catches: list[str]

    def as_test(self) -> str:
        name = hashlib.sha256(self.body.encode()).hexdigest()[:8]
        # A name comes from a file or a report, and must not end the comment.
        caught = [re.sub(r"[^\w./:+\[\] -]", "?", each) for each in self.catches]
        more = f" and {len(caught) - 2} more" if len(caught) > 2 else ""
        lines = [f"# Catches {', '.join(caught[:2])}{more}."] if caught else []
        lines += [f"# {_REVIEW}"] if self.guessed else []
        body = textwrap.indent("\n".join([*lines, self.body]), "    ")
        return f"\n\ndef test_hardened_{name}(solution):\n{body}\n"


def as_body(case: Case, shown: str) -> str | None:
    """Statements that repeat a case, as far as it is plain data and its names are in `shown`."""
    lines: list[str] = []
    for number, step in enumerate(case[:MAX_STEPS]):
        owner, _, method = step.name.rpartition(".")
        if step.args is None or step.kwargs is None or (owner or method) not in shown:
            break
        if method == "__init__" and not number:
            target = f"subject = solution.{owner}"
        elif owner and number and not method.startswith("_") and method in shown:
            target = f"subject.{method}"
        elif not owner:
            target = f"solution.{method}"
        else:
            break
        line = _statement(f"{target}({_arguments(step)})", step, shown)
        if line is None:
            break
        lines.append(line)
    is_test = any(line.startswith(("assert", "with")) for line in lines)
    return "\n".join(lines) if is_test else None


def _arguments(step: Step) -> str:
    args, kwargs = syntax.literal_eval(step.args or "()"), syntax.literal_eval(step.kwargs or "{}")
    return ", ".join([*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())])


def _statement(call: str, step: Step, shown: str) -> str | None:
    if step.error:
        home = "" if hasattr(builtins, step.error) else "solution."
        raises = f"with pytest.raises({home}{step.error}):\n    {call.removeprefix('subject = ')}"
        return raises if step.error in shown else None
    # A method that returns nothing has often not promised to.
    if step.result is None or ("." in step.name and step.result == "None"):
        return call
    value = syntax.literal_eval(step.result)
    if not _has_float(value):
        return f"assert {call} {'is' if value is None else '=='} {step.result}"
    items = value.values() if isinstance(value, dict) else value
    if isinstance(value, float) or not any(isinstance(item, list | tuple | dict) for item in items):
        return f"assert {call} == pytest.approx({step.result}, abs=1e-6, rel=1e-6)"
    return call


def _has_float(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_has_float, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float)


def extended(tests: str, proposals: list[Proposal]) -> str:
    """A test file with the proposals at its end, in the file's own line ends."""
    added = "".join(proposal.as_test() for proposal in proposals)
    if "pytest." in added and not re.search(r"(?m)^import pytest\s*$", tests):
        added = f"\n\nimport pytest  # noqa: E402\n{added}"
    if added and not tests.endswith("\n"):
        added = f"\n{added}"
    return tests + (added.replace("\n", "\r\n") if "\r\n" in tests else added)
