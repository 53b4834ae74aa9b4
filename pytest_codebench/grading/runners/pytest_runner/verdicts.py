"""From what a judge reported to a check's result.

A pass needs positive evidence: a pass of every expected test, and a failure of every control. So a
candidate gains nothing by exiting early, by skipping a test, or by making one vanish.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pytest_codebench.grading.judge.protocol import Result
from pytest_codebench.grading.runners.failed_tests import NOT_RUN, failed_tests
from pytest_codebench.grading.runners.interface import CheckResult, Failure
from pytest_codebench.grading.runners.pytest_runner.execution import PytestExecution
from pytest_codebench.records import Isolation, TestResult

# The name of a failure that belongs to no one test.
_WHOLE_RUN = "pytest"


class Verdict(NamedTuple):
    # The first thing that went wrong; None for a pass.
    failure: Result | None
    tests: list[TestResult]
    output: str


def check_result(
    run: PytestExecution, expected: list[str] | None, controls: list[str], isolation: Isolation
) -> CheckResult:
    """The verdict, in the form that all runners share."""
    first, tests, output = verdict(run, expected, controls)
    failure = None
    if first:
        failure = Failure(
            reason=first.reason or "exception",
            output=output,
            counterexample=first.counterexample,
            expected=first.expected,
            actual=first.actual,
        )
    notes = run.done.notes if run.done else {}
    result = CheckResult(failure, tests, isolation, notes, run.is_repeatable)
    result.printed, result.printed_by_tests = run.printed, run.printed_by_tests
    if isolation == "shared":
        result.passes_are_confirmed = run.done is not None and not _objection(run, controls)
    return result


def verdict(
    run: PytestExecution, expected: list[str] | None, controls: Iterable[str] = ()
) -> Verdict:
    """With no `expected`, the tests are those that were run. `controls` must have failed."""
    if expected is None:
        results = [result for result in run.results if result.outcome in ("passed", "failed")]
        is_whole = bool(results) and not run.stopped
        unreported = [] if is_whole else [_WHOLE_RUN]
    else:
        results = _relevant(run.results, expected)
        reported = Counter(result.name for result in results)
        unreported = list((Counter(expected) - reported).elements())

    failures = [_as_failure(result) for result in results if result.outcome != "passed"]
    if run.stopped and (unreported or not failures):
        # The first test without a result is the one that was running.
        name = unreported[0] if unreported else _WHOLE_RUN
        failures.append(Result(name, "failed", run.stopped.reason, f"E   {run.stopped}"))
    elif unreported and not failures:
        message = "E   no test was run" if expected is None else NOT_RUN
        failures.append(Result(unreported[0], "failed", "exception", message))
    elif not failures:
        objection = _objection(run, controls)
        if objection:
            failures.append(Result(_WHOLE_RUN, "failed", "tampered", f"E   {objection}"))

    tests = [TestResult(result.name, "passed") for result in results if result.outcome == "passed"]
    if not failures:
        return Verdict(None, tests, "")
    failed, output = failed_tests([(each.name, each.message) for each in failures])
    tests += failed
    order = {name: index for index, name in enumerate(expected or ())}
    tests.sort(key=lambda test: order.get(test.name, -1))
    return Verdict(failures[0], tests, output)


def _objection(run: PytestExecution, controls: Iterable[str]) -> str | None:
    """Why a run in which every test passed is not to be believed."""
    if run.done and run.done.objection:
        return run.done.objection
    if Counter(controls) - Counter(run.failed_controls):
        return "a planted test that cannot pass was not reported as failed"
    return None


def _relevant(results: list[Result], expected: list[str]) -> list[Result]:
    """The expected tests' results. If one is missing, all results, since one may say why."""
    names = set(expected)
    tests = [result for result in results if result.name in names]
    return tests if len(tests) >= len(expected) else results


def _as_failure(result: Result) -> Result:
    if result.outcome == "failed":
        return result
    return Result(result.name, "failed", "exception", "E   skipped, where the reference passes")
