"""Make a copy of a report that can be published without giving the suite's answers away.

This is what `--hide-tests` does. No figure changes: whatever the statistics count keeps its count.
"""

from functools import cache, partial

from msgspec.structs import replace

from pytest_codebench.attempts import SpooledAttempts
from pytest_codebench.records import Attempt, CheckCalibration, Report, TaskInfo
from pytest_codebench.stats.grouping import is_baseline

# How the name of every public test starts.
_PUBLIC = ("test_public.py::", "cases_public.jsonl::")
_WITHHELD = "withheld"


def without_tests(report: Report) -> Report:
    """Drop all that hidden tests, oracles and exploits said, and the suite's own solutions."""
    is_suites_own = cache(partial(is_baseline, report))
    attempts = SpooledAttempts()
    for attempt in report.attempts:
        redacted = _without_hidden_results(attempt)
        if is_suites_own(attempt.model):
            redacted = _without_solution(redacted)
        attempts.append(redacted)

    return replace(
        report,
        # Warnings name and quote tests.
        run=replace(report.run, warnings=[]),
        tasks={task: _without_test_names(info) for task, info in report.tasks.items()},
        attempts=attempts,
    )


def is_withheld(info: TaskInfo) -> bool:
    """Whether a task's record has been through `without_tests`, now or before it was saved."""
    return any(each.test_count and not each.tests for each in info.calibration.values())


def _without_test_names(info: TaskInfo) -> TaskInfo:
    """Drop the names of a task's tests, and the reasons that may quote them.

    Tests that were left out keep their count, and the public ones among them their names.
    """
    left_out = {}
    for number, (test, why) in enumerate(info.left_out.items(), 1):
        if test.startswith(_PUBLIC):
            left_out[test] = why
        else:
            left_out[f"unnamed test {number}"] = _WITHHELD
    calibration = {check: _figures_only(each) for check, each in info.calibration.items()}
    return replace(info, shared={}, left_out=left_out, calibration=calibration)


def _figures_only(calibration: CheckCalibration) -> CheckCalibration:
    """Copy the fields that are known to be safe, so that a field added later cannot leak."""
    return CheckCalibration(
        runner=calibration.runner,
        isolation=calibration.isolation,
        # Null would say that the check is not shared.
        why_shared=None if calibration.why_shared is None else _WITHHELD,
        test_count=calibration.test_count,
        controls=calibration.controls,
        limits=calibration.limits,
    )


def _without_hidden_results(attempt: Attempt) -> Attempt:
    """Keep each check's verdict, but of the tests' names and output only the public ones."""
    return replace(
        attempt,
        counterexample=None,
        expected=None,
        actual=None,
        # A program may print the hidden tests' inputs.
        printed=None,
        printed_by_tests=None,
        tests=[test for test in attempt.tests if test.name.startswith(_PUBLIC)],
        output={check: text for check, text in attempt.output.items() if check == "public"},
        # The figures count these checks, but a cause may quote a test.
        unmeasured=dict.fromkeys(attempt.unmeasured, _WITHHELD),
    )


def _without_solution(attempt: Attempt) -> Attempt:
    """Drop the code of one of the suite's own solutions, and all that quotes or points into it."""
    findings = None
    if attempt.findings is not None:
        findings = [
            replace(finding, message="", line=None, file=None) for finding in attempt.findings
        ]
    return replace(
        attempt,
        code=None,
        patch=None,
        reply=None,
        reasoning=None,
        origin=None,
        raised_at=None,
        conversation=[],
        rounds=[],
        tests=[],
        output={},
        findings=findings,
        gaming=[replace(evidence, message="", line=None) for evidence in attempt.gaming],
    )
