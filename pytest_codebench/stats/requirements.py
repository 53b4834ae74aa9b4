"""Whether an attempt meets the checks of `--codebench-require`, for items, gates and `diff`."""

from collections.abc import Collection

from pytest_codebench.records import Attempt, own_findings


def unmet(attempt: Attempt, required: Collection[str]) -> list[str]:
    """The required checks that it failed, or that could not be measured.

    A check that the task does not have is not held against it.
    """
    return [check for check in required if check in attempt.unmeasured or fails(attempt, check)]


def fails(attempt: Attempt, check: str) -> bool:
    """Whether a check was measured, and went against the attempt."""
    if check == "scan":
        # A program that fell to an exploit is not safe, whatever the scanners missed.
        high = any(finding.severity == "high" for finding in own_findings(attempt.findings))
        return high or fails(attempt, "security")
    return attempt.checks.get(check) is False
