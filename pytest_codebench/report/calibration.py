"""A task's calibration as text, for `codebench show --calibration`."""

from collections.abc import Iterator

from pytest_codebench.grading.calibration import Calibration, TaskCalibration
from pytest_codebench.report.figures import plural


def describe(calibration: TaskCalibration) -> Iterator[str]:
    """Lines that are not yet escaped: they quote the tests' names and messages."""
    for check, each in calibration.checks.items():
        if each.fault:
            yield f"{check}: not measured: {each.fault}"
        else:
            yield from _describe_check(check, each)


def _describe_check(check: str, calibration: Calibration) -> Iterator[str]:
    tests = plural(len(calibration.expected), "test")
    yield f"{check}: {tests}, {calibration.isolation}, by the {calibration.runner} runner"
    if calibration.why_shared:
        yield f"  shared because: {calibration.why_shared}"
        yield f"  guarded by {plural(len(calibration.controls), 'control')}"
    yield (
        f"  the reference took {calibration.cpu_seconds:.2f} s of CPU "
        f"and waited {calibration.idle_seconds:.2f} s"
    )
    limits = calibration.for_report().limits
    yield "  limits: " + ", ".join(f"{name} {value:g}" for name, value in limits.items())
    for test in calibration.expected:
        yield f"  expects {test}"
    for test, why in calibration.left_out.items():
        yield f"  leaves out {test}: {why}"
