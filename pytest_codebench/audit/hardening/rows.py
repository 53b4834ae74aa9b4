"""Write recorded calls as rows, for a task whose hidden tests are cases."""

from typing import Any

from pytest_codebench import syntax
from pytest_codebench.audit.calls import Case
from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.names import CHECKER
from pytest_codebench.suite.task import Task


def as_row(case: Case, task: Task) -> dict[str, Any] | None:
    """The row that repeats a case; None if a row cannot make its call, or check it fairly."""
    if len(case) != 1:
        return None
    (step,) = case
    if step.name != task.called or step.kwargs != "{}" or None in (step.args, step.result):
        return None

    try:
        row = {
            "args": list(syntax.literal_eval(step.args or "")),
            "expected": _as_expected(syntax.literal_eval(step.result or ""), task),
        }
        as_line(row)
    except (TypeError, ValueError):
        # JSON has no bytes, for one.
        return None
    if task.config.expected_from_reference:
        del row["expected"]
    return row


def _as_expected(value: Any, task: Task) -> Any:
    """The value with its tuples as lists, which either passes for.

    Raises `ValueError` for a float that would be compared exactly, since a right program may round
    in another way.
    """
    if isinstance(value, float) and not task.config.tolerance and CHECKER not in task.files:
        raise ValueError("a float needs a tolerance")
    if isinstance(value, list | tuple):
        return [_as_expected(item, task) for item in value]
    if isinstance(value, dict):
        return {key: _as_expected(item, task) for key, item in value.items()}
    return value
