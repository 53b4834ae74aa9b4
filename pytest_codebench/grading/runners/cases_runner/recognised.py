"""The `Runner` for a pytest file that `assertions` has recognised.

It runs as cases for as long as every result is plain data, since the assertions then hold exactly
if they hold under pytest. A program that returns anything else, such as a `Counter` or an object
with an `==` of its own, is graded afresh over the bridge. Both ways are split.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import msgspec
from msgspec.structs import replace

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.grading.calibration import Calibration
from pytest_codebench.grading.runners.cases_runner.runner import NAME, CasesRunner, NeedsBridge
from pytest_codebench.grading.runners.interface import CheckResult, Runner, RunOptions

logger = logging.getLogger(__name__)


class RecognisedRunner:
    """Chooses between two runners of the same check. The second is made only if it is needed."""

    def __init__(self, as_cases: CasesRunner, make_pytest_runner: Callable[[], Runner]) -> None:
        self._as_cases = as_cases
        self._with_pytest = cache(make_pytest_runner)

    def calibrate(self) -> Calibration:
        """If the reference does not pass as cases, pytest has the last word on why."""
        with suppress(NeedsBridge):
            calibration = self._as_cases.calibrate()
            if not calibration.fault:
                return calibration
        return self._with_pytest().calibrate()

    def run(
        self, candidate: Candidate, calibration: Calibration | None, options: RunOptions
    ) -> CheckResult:
        if calibration is None or calibration.runner != NAME:
            return self._with_pytest().run(candidate, calibration, options)
        failed = None
        # Only pytest can shuffle the tests, and has their frames to show to a debugger.
        if options.shuffle is None and options.debug is None:
            try:
                return self._as_cases.run(candidate, calibration, options)
            except NeedsBridge as needs:
                logger.debug("a result is no plain data, so the check runs over the bridge")
                failed = needs.failed
        # A reference that returns only plain data leaves nothing in its profile.
        without_profile = replace(calibration, details=msgspec.msgpack.encode(None))
        result = self._with_pytest().run(candidate, without_profile, options)
        if failed:
            _keep_failures(failed, result)
        return result


def _keep_failures(first: CheckResult, second: CheckResult) -> None:
    """Change the second run's result, so that it is no second guess at what the first failed."""
    failures = {test.name: test for test in first.tests if test.outcome == "failed"}
    second.tests = list(({test.name: test for test in second.tests} | failures).values())
    second.failure = first.failure
