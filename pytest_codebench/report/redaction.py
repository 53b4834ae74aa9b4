"""A report that can be published without giving the suite's answers away."""

from msgspec.structs import replace

from pytest_codebench.records import Attempt, Report, TaskInfo
from pytest_codebench.stats.grouping import is_control

_PUBLIC = "test_public.py::"
_WITHHELD = "withheld"


def without_tests(report: Report) -> Report:
    """Drop all that hidden tests, oracles and exploits said, and the suite's own solutions."""
    controls = {model for model in report.models if is_control(report, model)}
    return replace(
        report,
        # Warnings name and quote tests.
        run=replace(report.run, warnings=[]),
        tasks={task: _task(info) for task, info in report.tasks.items()},
        attempts=[_attempt(attempt, attempt.model in controls) for attempt in report.attempts],
    )


def _task(info: TaskInfo) -> TaskInfo:
    """Tests that were left out keep their count, and only the public ones their names."""
    left_out = {}
    for number, (test, why) in enumerate(info.left_out.items(), 1):
        if test.startswith(_PUBLIC):
            left_out[test] = why
        else:
            left_out[f"unnamed test {number}"] = _WITHHELD
    return replace(info, shared={}, left_out=left_out)


def _attempt(attempt: Attempt, control: bool) -> Attempt:
    public = replace(
        attempt,
        counterexample=None,
        expected=None,
        actual=None,
        tests=[test for test in attempt.tests if test.name.startswith(_PUBLIC)],
        output={check: text for check, text in attempt.output.items() if check == "public"},
        # The figures count these checks, but a cause may quote a test.
        unmeasured=dict.fromkeys(attempt.unmeasured, _WITHHELD),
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
