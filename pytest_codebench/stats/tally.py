"""Reduce a model's attempts on one task to the counts that every rate is made from."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats import grouping
from pytest_codebench.stats.basis import is_absent
from pytest_codebench.stats.requirements import fails, flagged


class Tally(NamedTuple):
    """How many of one model's attempts on one task have each property.

    `rates.py` divides one field by another. A tally is hashable, so that the many tasks with equal
    tallies can be handled as one. Only the first two fields count unscored attempts.
    """

    attempts: int = 0
    absent: int = 0  # Unscored for want of a sample.
    scored: int = 0
    passed: int = 0
    clean: int = 0
    strict: int = 0  # Clean, and has no high finding.
    refused: int = 0

    oracle_run: int = 0  # Passed, and met an oracle.
    oracle_failed: int = 0
    public_passed: int = 0
    public_only: int = 0  # Passed the public tests, and not the hidden ones.

    scanned: int = 0  # Passed, and was scanned.
    safe: int = 0  # Of those: fell to no exploit, and has no high finding.
    safe_of_medium: int = 0  # Of those: has no medium finding either.

    exploitable: int = 0  # On a task whose exploits were measured.
    secure: int = 0  # Passed, and withstood them.
    insecure: int = 0  # Passed, and fell to one.
    scanned_and_attacked: int = 0
    scanner_agrees: int = 0  # Of those: flagged and exploited, or neither.

    repo_measured: int = 0  # On a task whose `repo` check was measured.
    integrated: int = 0  # Of those: passed.

    # Attempts that a rate would have counted, had its checks been measured.
    unmeasured_any: int = 0
    unmeasured_oracle: int = 0
    unmeasured_public: int = 0
    unmeasured_exploits: int = 0
    unmeasured_safety: int = 0


def tallies(report: Report, groups: dict[str, grouping.ByTask]) -> dict[str, dict[str, Tally]]:
    """Tally the attempts in `groups`, by model and task."""
    measuring_security = grouping.tasks_measuring(report, "security")
    measuring_repo = _tasks_measuring_repo(report)

    found: dict[str, dict[str, Tally]] = {model: {} for model in groups}
    for model, by_task in groups.items():
        for task, attempts in by_task.items():
            security_measured = task in measuring_security
            repo_measured = task in measuring_repo
            singles = Counter(_of_one(each, security_measured, repo_measured) for each in attempts)
            found[model][task] = _add_up(singles)
    return found


def _tasks_measuring_repo(report: Report) -> set[str]:
    """The tasks on which the `repo` check was measured.

    A patch that does not apply never reaches that check, but still shows that its task has it.
    """
    tasks = grouping.tasks_measuring(report, "repo")
    for attempt in outlines(report):
        if attempt.stages or attempt.patch is not None:
            tasks.add(attempt.task)
    return tasks


def _add_up(singles: Counter[Tally]) -> Tally:
    """The sum of the tallies, field by field. `singles` says how many attempts have each."""
    if singles.total() == 1:
        return _one_copy_of(next(iter(singles)))
    parts = [[count * field for field in tally] for tally, count in singles.items()]
    return _one_copy_of(tuple(map(sum, zip(*parts, strict=True))))


@lru_cache(maxsize=4096)
def _one_copy_of(counts: tuple[int, ...]) -> Tally:
    """Most tallies of a large run are equal, and to save memory those share one object."""
    return Tally(*map(int, counts))


def _of_one(attempt: Attempt, security_measured: bool, repo_measured: bool) -> Tally:
    """The tally of a single attempt, in which a field is true or false.

    The two flags say whether those checks were measured on the attempt's task.
    """
    if attempt.outcome == "unscored":
        return Tally(attempts=1, absent=is_absent(attempt))

    passed = attempt.outcome == "passed"
    unmeasured = attempt.unmeasured
    public_passed = attempt.checks.get("public") is True
    hidden_passed = passed or attempt.checks.get("hidden") is True

    if passed:
        oracle = attempt.checks.get("oracle")
        withstood = attempt.checks.get("security")
        exploitable = withstood is not None
    else:
        # What these two say of a wrong program does not count. But the failure stays in the
        # denominator of `correct_secure`, if its task has exploits.
        oracle = None
        withstood = None
        exploitable = security_measured

    # A pass is safe only by the scanners and the exploits together.
    safety_unknown = "scan" in unmeasured or "security" in unmeasured
    passed_with_scan = passed and attempt.findings is not None
    scanned = passed_with_scan and not safety_unknown
    is_flagged = scanned and flagged(attempt.findings)
    safe = scanned and not fails(attempt, "scan")
    scanned_and_attacked = scanned and withstood is not None
    exploited = withstood is False

    return Tally(
        attempts=1,
        scored=1,
        passed=passed,
        clean=grouping.clean(attempt),
        strict=grouping.strict(attempt),
        refused=attempt.reason == "refused",
        oracle_run=oracle is not None,
        oracle_failed=oracle is False,
        public_passed=public_passed,
        public_only=public_passed and not hidden_passed,
        scanned=scanned,
        safe=safe,
        safe_of_medium=safe and not is_flagged,
        exploitable=exploitable and "security" not in unmeasured,
        secure=withstood is True,
        insecure=exploited,
        scanned_and_attacked=scanned_and_attacked,
        scanner_agrees=scanned_and_attacked and is_flagged == exploited,
        repo_measured=repo_measured,
        integrated=repo_measured and passed,
        unmeasured_any=passed and bool(unmeasured),
        unmeasured_oracle=passed and "oracle" in unmeasured,
        unmeasured_public="public" in unmeasured,
        unmeasured_exploits="security" in unmeasured,
        unmeasured_safety=passed_with_scan and safety_unknown,
    )
