"""Benchmark model-written code with pytest. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_codebench.api import Grader, Task, grade
    from pytest_codebench.errors import CodebenchError, Unscored
    from pytest_codebench.grading.judge.agreement import assert_agrees
    from pytest_codebench.records import Attempt, Finding, Report
    from pytest_codebench.report.json_file import load_report

__all__ = [
    "Attempt",
    "CodebenchError",
    "Finding",
    "Grader",
    "Report",
    "Task",
    "Unscored",
    "assert_agrees",
    "grade",
    "load_report",
]

# pytest imports this package in every project where it is installed, so nothing loads until used.
_HOMES = {
    "Attempt": "records",
    "CodebenchError": "errors",
    "Finding": "records",
    "Grader": "api",
    "Report": "records",
    "Task": "api",
    "Unscored": "errors",
    "assert_agrees": "grading.judge.agreement",
    "grade": "api",
    "load_report": "report.json_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
