"""What a task's reference settles, as a record that is stored, sent to workers and reported.

Before any attempt at a task is graded, its reference runs on each check. That shows which tests a
right answer passes here, whether they work from another process than the candidate's, and how long
they take. A runner makes the record, and `run.calibrations` sees to it that this happens once.
"""

import math

from msgspec import Struct, field, structs

from pytest_codebench.records import TEST_CHECKS, CheckCalibration, Isolation, TaskInfo
from pytest_codebench.suite.config import MOST_SECONDS, Limits

# An attempt passes if it passes these. The other checks are reported beside the outcome.
DECIDING_CHECKS = ("repo", "hidden")
_ORDER = ("repo", *TEST_CHECKS)
TIMES_THE_REFERENCE = 10
# The reference may take this long whatever the task's limits, since they follow from its times.
_REFERENCE_CPU_SECONDS = 60
_REFERENCE_IDLE_SECONDS = 30


class Calibration(Struct, kw_only=True):
    """The calibration of one check of one task."""

    # The name of the runner that made it.
    runner: str
    # Why the check cannot be measured here. If it is set, the rest is empty.
    fault: str | None = None
    # Why the tests and the candidate must share a process. None if they run split.
    why_shared: str | None = None
    # The tests that an attempt must pass.
    expected: list[str] = []
    # By test, why it is no part of the check.
    left_out: dict[str, str] = {}
    # The kinds of planted test that the reference failed, as every honest program must.
    controls: list[str] = []
    # What the reference took, and the limits that follow from that.
    cpu_seconds: float = 0.0
    idle_seconds: float = 0.0
    limits: Limits = field(default_factory=Limits)
    # Whatever else the runner learned, in an encoding of its own.
    details: bytes = b""
    # False if something that its key does not cover may have had a say in it.
    is_repeatable: bool = True

    @property
    def isolation(self) -> Isolation:
        return "shared" if self.why_shared else "split"

    @property
    def may_be_stored(self) -> bool:
        """A failed one is made again, since the machine may have what it needs by the next run."""
        return self.fault is None and self.is_repeatable

    def for_report(self) -> CheckCalibration:
        """Without the reference's times, so that two runs of one suite give the same report."""
        return CheckCalibration(
            runner=self.runner,
            isolation=self.isolation,
            why_shared=self.why_shared,
            test_count=len(self.expected),
            tests=self.expected,
            controls=len(self.controls),
            limits=structs.asdict(self.limits),
        )


class TaskCalibration(Struct):
    """The calibrations of the checks that one job runs, in the order in which it runs them."""

    checks: dict[str, Calibration] = {}
    # By check, the key under which its calibration is stored.
    keys: dict[str, str] = {}

    @property
    def measured(self) -> dict[str, Calibration]:
        """The checks that can be measured here, and that have any test to run."""
        return {check: each for check, each in self.checks.items() if each.expected}

    @property
    def why_shared(self) -> dict[str, str]:
        return {check: each.why_shared for check, each in self.measured.items() if each.why_shared}

    @property
    def left_out(self) -> dict[str, str]:
        return {test: why for each in self.checks.values() for test, why in each.left_out.items()}

    @property
    def isolation(self) -> Isolation | None:
        """The weakest of its checks'. None if nothing was calibrated."""
        if not self.checks:
            return None
        return "shared" if self.why_shared else "split"

    def include(self, other: "TaskCalibration") -> None:
        """Add another job's checks. Where hosts differ on a check, the weaker isolation is kept."""
        for check, calibration in other.checks.items():
            known = self.checks.get(check)
            if known is None or (calibration.why_shared and not known.why_shared):
                self.checks[check] = calibration

    def describe(self, info: TaskInfo) -> None:
        """Add it to a report's record of its task."""
        info.isolation = self.isolation
        info.shared = self.why_shared
        info.checks = [check for check in _ORDER if check in self.measured]
        info.calibration = {check: self.checks[check].for_report() for check in info.checks}
        info.left_out = self.left_out


def patient_limits(own: Limits) -> Limits:
    """The limits of the reference's run."""
    return structs.replace(
        own,
        cpu_seconds=max(own.cpu_seconds, _REFERENCE_CPU_SECONDS),
        idle_seconds=max(own.idle_seconds, _REFERENCE_IDLE_SECONDS),
    )


def without_time_limits(limits: Limits) -> Limits:
    """The limits of a run that waits for the user of a debugger."""
    return structs.replace(limits, cpu_seconds=MOST_SECONDS, idle_seconds=MOST_SECONDS)


def limits_for(own: Limits, cpu_seconds: float, idle_seconds: float) -> Limits:
    """A task's own limits, raised where the reference took more than a tenth of one."""

    def allowed(limit: float, taken: float) -> float:
        in_tenths = math.ceil(10 * TIMES_THE_REFERENCE * taken) / 10
        return min(max(limit, in_tenths), MOST_SECONDS)

    return structs.replace(
        own,
        cpu_seconds=allowed(own.cpu_seconds, cpu_seconds),
        idle_seconds=allowed(own.idle_seconds, idle_seconds),
    )
