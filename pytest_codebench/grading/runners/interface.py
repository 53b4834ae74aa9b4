"""The two steps that every runner has: calibrate on the reference, and run a candidate."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.grading.calibration import Calibration
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.records import Isolation, TestResult


class RunOptions(NamedTuple):
    """How one run of a check differs from the reference's."""

    # Stop at the first failure.
    fail_fast: bool = False
    # A seed for the order of the tests. None keeps their own order.
    shuffle: int | None = None
    hash_seed: int = 0
    # The files whose executed lines are wanted. Only the command runner records them.
    traced: tuple[str, ...] = ()
    # Go on after a failure, even in a check of cases, which otherwise stops there.
    partial: bool = False
    # In place of the run's seed, for what tests draw at random. Only the pytest runner has such.
    seed: int | None = None
    debug: Debug | None = None


class Failure(NamedTuple):
    """The first thing that went wrong in a check."""

    # One of an attempt's reasons, such as `assertion` or `timeout`.
    reason: str
    # The failing tests' messages.
    output: str
    # The input on which it failed, what was wanted and what came, where those are known.
    counterexample: str | None = None
    expected: str | None = None
    actual: str | None = None


@dataclass
class CheckResult:
    """What one candidate did on one check."""

    # None only if there is a pass for every test that the calibration expects.
    failure: Failure | None
    tests: list[TestResult]
    isolation: Isolation
    # What the tests recorded for the audit.
    notes: dict[str, str] = field(default_factory=dict)
    # False if the clock or the state of the machine may have decided it.
    is_repeatable: bool = True
    # Stages of the attempt that the same run has settled.
    stages: dict[str, bool] = field(default_factory=dict)
    # Whether the runner chose to stop at a failure, so that the other tests say nothing.
    stopped_at_failure: bool = False
    # False if the check was shared, and its guard did not confirm the passes among `tests`.
    passes_are_confirmed: bool = True
    # The end of what the candidate printed, and the tests if they have a process of their own.
    printed: str | None = None
    printed_by_tests: str | None = None

    def score(self, expected: list[str]) -> float | None:
        """The share of the `expected` tests that passed. To end the check early never raises it."""
        if self.failure is None:
            return 1.0
        if self.stopped_at_failure:
            return None
        if not self.passes_are_confirmed:
            return 0.0
        passed = Counter(test.name for test in self.tests if test.outcome == "passed")
        # A failure that belongs to no one test, as after the last, counts as that of one.
        count = min((passed & Counter(expected)).total(), len(expected) - 1)
        return count / len(expected)


class Runner(Protocol):
    """Runs one check of one task, in a worker. It may keep files and processes between runs.

    Both steps raise `SandboxFault` or `Shortage` for a fault of the machine. Whatever a candidate
    can cause must come back as a `Failure`, so that it cannot choose to go unscored.
    """

    def calibrate(self) -> Calibration:
        """Settle the tests to expect, the isolation and the limits, by running the reference."""

    def run(
        self, candidate: Candidate, calibration: Calibration | None, options: RunOptions
    ) -> CheckResult:
        """Hold a candidate to a calibration, which another worker or an earlier run may have made.

        With none, every test runs unguarded under the task's own limits: see `Job.calibrate`.
        """
