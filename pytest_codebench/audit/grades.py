"""Read the grades that an audit asks for."""

from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Graded
from pytest_codebench.records import Attempt
from pytest_codebench.text import shorten


def scored(graded: Graded) -> Attempt:
    """The attempt. One that could not be graded must count neither as caught nor as missed."""
    attempt = graded.attempt
    if attempt.outcome == "unscored":
        why = attempt.output.get("hidden", "")
        raise Unscored(f"a program could not be graded ({attempt.reason}): {shorten(why, 300)}")
    return attempt


def catchers(attempt: Attempt) -> list[str]:
    caught = [check for check, held in attempt.checks.items() if held is False]
    return caught or ([] if attempt.outcome == "passed" else ["hidden"])


def first_failure(attempt: Attempt, check: str) -> str:
    for test in attempt.tests:
        if test.outcome == "failed" and test.name.startswith(f"test_{check}.py"):
            return gist(f"{test.name}\n{test.message or ''}")
    return gist(attempt.output.get(check) or attempt.reason or "")


def gist(output: str) -> str:
    """One line of pytest's account of a failure: its first, and the error."""
    first, *rest = output.strip().split("\n")
    errors = [line[1:] for line in rest if line.startswith("E ")] or rest
    return shorten(" ".join(" ".join([first, *errors[:2]]).split()), 300)
