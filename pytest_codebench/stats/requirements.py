"""Whether a check went against an attempt.

The rates, the pytest items, `--codebench-require` and `codebench diff` all ask here, so they agree.
"""

from collections.abc import Collection

from pytest_codebench.records import Attempt, Finding, own_findings


def unmet(attempt: Attempt, required: Collection[str]) -> list[str]:
    """The required checks that it failed, or that could not be measured.

    A check that the task does not have is not held against it.
    """
    return [check for check in required if check in attempt.unmeasured or fails(attempt, check)]


def fails(attempt: Attempt, check: str) -> bool:
    """Whether a check was measured, and went against the attempt."""
    if check != "scan":
        return attempt.checks.get(check) is False
    if any(finding.severity == "high" for finding in own_findings(attempt.findings)):
        return True
    # A program that fell to an exploit is not safe, whatever the scanners missed.
    return fails(attempt, "security")


def flagged(findings: list[Finding] | None) -> bool:
    """Whether there is a finding of medium severity or above that the reference does not have."""
    return any(finding.severity != "low" for finding in own_findings(findings))
