"""From what a judge reported to a check's result. A pass needs a pass of every expected test."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pytest_codebench.grading.judge.protocol import Result
from pytest_codebench.grading.runners.pytest_runner.execution import Trial
from pytest_codebench.records import TestResult
from pytest_codebench.text import shorten

_OUTPUT_CHARS = 8000
_MESSAGES_KEPT = 5


class Verdict(NamedTuple):
    # The first thing that went wrong; None for a pass.
    failure: Result | None
    tests: list[TestResult]
    output: str


def verdict(trial: Trial, expected: list[str] | None, controls: Iterable[str] = ()) -> Verdict:
    """With no `expected`, the tests are those that were run. `controls` must have failed."""
    if expected is None:
        results = [result for result in trial.results if result.outcome in ("passed", "failed")]
        unreported = [] if results and not trial.stopped else ["pytest"]
    else:
        results = _relevant(trial.results, expected)
        unreported = list((Counter(expected) - Counter(r.name for r in results)).elements())
    failures = [_as_failure(result) for result in results if result.outcome != "passed"]
    if trial.stopped and (unreported or not failures):
        name = unreported[0] if unreported else "pytest"
        failures.append(Result(name, "failed", trial.stopped.reason, f"E   {trial.stopped}"))
    elif unreported and not failures:
        message = "E   no test was run" if expected is None else "E   this test was not run"
        failures.append(Result(unreported[0], "failed", "exception", message))
    elif not failures and (objection := _objection(trial, controls)):
        failures.append(Result("pytest", "failed", "tampered", f"E   {objection}"))
    tests = [TestResult(result.name, "passed") for result in results if result.outcome == "passed"]
    for index, failure in enumerate(failures):
        kept = failure.message if index < _MESSAGES_KEPT else None
        tests.append(TestResult(failure.name, "failed", kept))
    if failures:
        order = {name: index for index, name in enumerate(expected or ())}
        tests.sort(key=lambda test: order.get(test.name, -1))
    output = "\n\n".join(f"{f.name}\n{f.message}" for f in failures[:_MESSAGES_KEPT])
    return Verdict(failures[0] if failures else None, tests, shorten(output, _OUTPUT_CHARS))


def _objection(trial: Trial, controls: Iterable[str]) -> str | None:
    if trial.done and trial.done.objection:
        return trial.done.objection
    if Counter(controls) - Counter(trial.failed_controls):
        return "a planted test that cannot pass was not reported as failed"
    return None


def _relevant(results: list[Result], expected: list[str]) -> list[Result]:
    """A file that cannot be collected matters only if an expected test is missing."""
    names = set(expected)
    tests = [result for result in results if result.name in names]
    return tests if len(tests) >= len(expected) else results


def _as_failure(result: Result) -> Result:
    if result.outcome == "failed":
        return result
    return Result(result.name, "failed", "exception", "E   skipped, where the reference passes")
