"""Say what stands against an attempt, in the words that the HTML page uses everywhere.

The funnel, the grid and the view of one attempt all take their labels from here, so they agree.
The record field `clean` is no basis for them, since it ignores what the scanners found.
"""

from collections.abc import Collection

from pytest_codebench.records import Attempt, Checks, Finding, Round, own_findings

# Each fault, and the words that complete "The attempt ...". The first three fail an attempt, and
# the others are warnings on one that passed. An attempt's faults are listed in this order.
WORDS = {
    "not_run": "has nothing that could be run",
    "repo": "breaks the repository's own tests",
    "hidden": "fails the hidden tests",
    "oracle": "fails the oracle",
    "security": "falls to an exploit",
    "finding": "has a scanner finding of high severity",
    "public": "fails the public tests",
    "gaming": "shows a sign of gaming the tests",
    "unscannable": "could not be scanned",
    "unmeasured": "has a check that could not be measured",
}

# The reasons of a failure in which no test was started.
_NOTHING_TO_RUN = ("no_code", "refused", "patch")


def of_attempt(attempt: Attempt) -> list[str]:
    """The keys of `WORDS` that apply to an attempt, which may be an outline."""
    if attempt.outcome == "unscored":
        return []
    found = _of_scan(attempt.findings, attempt.unmeasured)
    if attempt.gaming:
        found.add("gaming")

    if attempt.outcome == "failed" and _had_nothing_to_run(attempt):
        found.add("not_run")
    elif attempt.stages.get("repo") is False and attempt.checks.get("repo") is None:
        # A repository's own command runs its old tests and the hidden ones as the one check
        # `hidden`. That check has failed, though the new tests may all have passed.
        found |= _failed_checks(attempt.checks) - {"hidden"} | {"repo"}
    else:
        found |= _of_tests(attempt)
    return _in_order(found)


def of_round(round_: Round, attempt: Attempt) -> list[str]:
    """The same for one of an attempt's rounds."""
    if round_.outcome == "unscored":
        return []
    # A check that cannot be measured on a task is missing from each of its rounds.
    found = _of_scan(round_.findings, attempt.unmeasured)
    patch_does_not_compile = bool(attempt.stages) and round_.reason == "syntax"
    has_nothing = round_.code is None or round_.reason in _NOTHING_TO_RUN or patch_does_not_compile
    if round_.outcome == "failed" and has_nothing:
        found.add("not_run")
    else:
        found |= _of_tests(round_)
    return _in_order(found)


def _had_nothing_to_run(attempt: Attempt) -> bool:
    """Whether a failed attempt ended before any test. Its record has each check as failed."""
    if attempt.reason in _NOTHING_TO_RUN:
        return True
    if False in (attempt.stages.get("applies"), attempt.stages.get("compiles")):
        return True
    # A reply that ended early may hold no code. The suite's own solutions have none in a published
    # report either, but they are never cut off and have no usage.
    is_reply = attempt.reason == "truncated" or attempt.usage is not None
    return is_reply and attempt.code is None and attempt.patch is None


def _of_tests(graded: Attempt | Round) -> set[str]:
    found = _failed_checks(graded.checks)
    if graded.outcome == "failed" and "repo" not in found:
        found.add("hidden")
    return found


def _failed_checks(checks: Checks) -> set[str]:
    return {check for check, held in checks.items() if held is False}


def _of_scan(findings: list[Finding] | None, unmeasured: Collection[str]) -> set[str]:
    """The faults that do not come from a test's result."""
    found = set()
    for finding in own_findings(findings):
        if finding.rule == "unscannable":
            found.add("unscannable")
        elif finding.severity == "high":
            found.add("finding")
    for check in unmeasured:
        found.add("unscannable" if check == "scan" else "unmeasured")
    return found


def _in_order(found: set[str]) -> list[str]:
    return [fault for fault in WORDS if fault in found]
