"""Whether an attempt meets the checks of `--codebench-require`, for items, gates and `diff`."""

from collections.abc import Collection

from pytest_codebench.records import Attempt


def unmet(attempt: Attempt, required: Collection[str]) -> list[str]:
    """The required checks that it failed, or that could not be measured.

    A check that the task does not have is not held against it.
    """
    return [check for check in required if check in attempt.unmeasured or fails(attempt, check)]


def fails(attempt: Attempt, check: str) -> bool:
    """Whether a check was measured, and went against the attempt."""
    if check == "scan":
        return any(finding.severity == "high" for finding in attempt.findings or ())
    return attempt.checks.get(check) is False
