"""A report that can be published without giving the suite's answers away."""

from msgspec.structs import replace

from pytest_codebench.records import Attempt, Report
from pytest_codebench.stats.grouping import is_control


def without_tests(report: Report) -> Report:
    """Drop all that hidden tests, oracles and exploits said, and the suite's own solutions."""
    controls = {model for model in report.models if is_control(report, model)}
    return replace(
        report,
        # Warnings, and the reasons for `shared`, name and quote tests.
        run=replace(report.run, warnings=[]),
        tasks={task: replace(info, shared={}) for task, info in report.tasks.items()},
        attempts=[_attempt(attempt, attempt.model in controls) for attempt in report.attempts],
    )


def _attempt(attempt: Attempt, control: bool) -> Attempt:
    public = replace(
        attempt,
        counterexample=None,
        expected=None,
        actual=None,
        tests=[test for test in attempt.tests if test.name.startswith("test_public.py::")],
        output={check: text for check, text in attempt.output.items() if check == "public"},
    )
    if not control:
        return public
    return replace(
        public,
        code=None,
        patch=None,
        reply=None,
        origin=None,
        conversation=[],
        rounds=[],
        tests=[],
        output={},
        findings=attempt.findings and [replace(each, message="") for each in attempt.findings],
        gaming=[replace(each, message="") for each in attempt.gaming],
    )
