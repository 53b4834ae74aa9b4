"""Settle which of a repository's tests count, from runs with and without the reference."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_codebench.grading.runners.command_runner.controls import (
    BARE_FAILURE,
    PLACEHOLDER,
    Control,
)
from pytest_codebench.grading.runners.command_runner.execution import CommandExecution
from pytest_codebench.grading.runners.command_runner.layout import Layout
from pytest_codebench.grading.runners.command_runner.listed import Names
from pytest_codebench.suite.config import TaskConfig, Tests
from pytest_codebench.text import shorten

NO_FAILING_TEST = "no test fails before the reference and passes with it"
# The reference's run is repeated as often as fits in this time, and once at least.
_REPEATS_SECONDS, _MOST_REPEATS = 3, 6
# By then the year, the month, the day, the weekday and the hour have all changed.
_DAYS_AHEAD = 400.3
# A task is broken if more than this share of the tests that must go on passing, and more than this
# many, are skipped or missing. The environment is then too unlike the one that they were listed in.
_MOST_LOST_SHARE, _FEW_LOST = 0.25, 5
_CAUSE_CHARS, _CAUSES_SHOWN = 300, 4
# How a test fails that calls a host on the Internet.
_NO_NETWORK = re.compile(
    r"Network is unreachable|name resolution|service not known|establish a new connection"
)
_NAMES_AN_ERROR = re.compile(r"(\S+: )?(\w+> )?[\w.]*error: |fixture '", re.IGNORECASE)


class Fault(Exception):
    """The check cannot be measured here."""


class Run(Protocol):
    def __call__(self, **changes_to_the_plan: Any) -> CommandExecution: ...


@dataclass
class Findings:
    """Which tests an attempt must pass."""

    # The reference's run, and the controls that it had.
    run: CommandExecution
    controls: list[Control]
    expected: list[str] = field(default_factory=list)
    fail_to_pass: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, test: str, why: str) -> None:
        self.left_out.setdefault(test, why)

    def settle(self) -> None:
        self.expected = [test for test in self.expected if test not in self.left_out]
        self.fail_to_pass = [test for test in self.fail_to_pass if test not in self.left_out]


def with_controls(
    run: CommandExecution, reference: Run, controls: list[Control], tests: Tests | None
) -> Findings:
    """Keep as many controls as leave the real tests undisturbed. `run` had all of them."""
    is_out_of_time = run.stopped and run.running and PLACEHOLDER not in run.running
    if controls and not is_out_of_time and _may_be_disturbed(run, tests):
        bare = reference()
        for fewer in controls, [each for each in controls if each.kind == BARE_FAILURE]:
            run = run if fewer is controls else reference(controls=fewer)
            if bare.stopped or (_steady(run) >= _steady(bare) and not run.stopped):
                controls = fewer
                break
        else:
            run, controls = bare, []
    if run.stopped:
        where = f"in {run.running}" if run.running else "outside any test"
        raise Fault(f"the reference is stopped {where}: {run.stopped}. {_last_words(run.output)}")
    return Findings(run, controls)


def _steady(run: CommandExecution) -> Counter[str]:
    """How often each test function succeeded. Its parameters may be named anew in each run."""
    return Counter(test.partition("[")[0] for test in run.succeeded)


def _may_be_disturbed(run: CommandExecution, tests: Tests | None) -> bool:
    failed = {test for test in run.results if run.outcome(test) == "failed"}
    if tests and tests.fail_to_pass:
        names = Names(run.results.values())
        listed = [*tests.fail_to_pass, *tests.pass_to_pass]
        failed &= {test for name in listed for test in names.tests(name)}
    return bool(run.stopped or run.errors or failed or not run.results)


def from_lists(findings: Findings, config: TaskConfig, unchanged: Callable[[], Run]) -> None:
    """Hold the task's lists against the reference, and against the unchanged code base."""
    assert config.tests
    run, succeeded = findings.run, set(findings.run.succeeded)
    names = Names(run.results.values())

    def passing(name: str) -> list[str]:
        tests = names.tests(name) or names.others_of_its_function(name)
        found = [test for test in tests if test in succeeded]
        if not found:
            findings.leave_out(name, why_not_passed(run, next(iter(tests), name)))
        return found

    def is_excused(name: str) -> bool:
        return any(excuse.covers(name) for excuse in config.excused)

    must_flip = []
    for name in config.tests.fail_to_pass:
        found = passing(name)
        if not found and not is_excused(name):
            raise Fault(f"the reference does not pass {name}: {findings.left_out[name]}")
        must_flip += found
    wanted = set(must_flip)
    for name in config.tests.pass_to_pass:
        found = passing(name)
        failures = [] if found else _failures(run, name, names.tests(name))
        if failures and not any(map(_NO_NETWORK.search, failures)) and not is_excused(name):
            raise Fault(f"the reference does not pass {name}: {findings.left_out[name]}")
        wanted.update(found)
    findings.expected = [test for test in run.results if test in wanted]
    findings.fail_to_pass = list(dict.fromkeys(must_flip))

    lost = [name for name in findings.left_out if not is_excused(name)]
    if len(lost) > max(_FEW_LOST, _MOST_LOST_SHARE * len(config.tests.pass_to_pass)):
        raise Fault(
            f"the reference does not pass {len(lost)} of the {len(config.tests.pass_to_pass)} "
            f"tests in pass_to_pass, such as {lost[0]}: {findings.left_out[lost[0]]}"
        )

    findings.left_out |= config.tests.left_out

    flipping = set(must_flip)
    before = unchanged()(ends_at=lambda each: each.test in flipping and each.outcome == "failed")
    if not any(_fails(before, run, test) for test in flipping):
        # The list is wrong here, and the task is still sound if other tests tell the two apart.
        findings.fail_to_pass = [test for test in findings.expected if _fails(before, run, test)]
        if not findings.fail_to_pass:
            raise Fault("its tests pass with no change at all")


def _failures(run: CommandExecution, name: str, tests: list[str]) -> list[str]:
    """The messages of a listed name's tests that failed, or of their file or class if that did."""
    messages = [run.results[test].message for test in tests if run.outcome(test) == "failed"]
    for error in [] if tests else run.errors:
        # unittest writes `setUpClass (shop.tests.Cart)` and `unittest.loader._FailedTest.cart`.
        place = error.where.rpartition("_FailedTest.")[2].rpartition("(")[2].rstrip(")")
        if re.search(rf"(^|\.){re.escape(place)}(\.|::)", name):
            messages.append(error.message)
    return messages


def require_own_tests(run: CommandExecution, file: str, config: TaskConfig) -> None:
    """A test that was written for the task is never left out: the reference must pass it."""
    module = file.removesuffix(".py")
    for test in [*run.results, *(error.where for error in run.errors)]:
        is_own = re.match(rf"(unittest\.loader\._FailedTest\.)?{module}\b", test)
        if is_own and run.outcome(test) not in ("passed", "xfailed"):
            if not any(excuse.covers(test) for excuse in config.excused):
                raise Fault(f"the reference does not pass {test}: {why_not_passed(run, test)}")


def by_survey(
    findings: Findings, reference: Run, unchanged: Callable[[], Run] | None, layout: Layout
) -> None:
    """Find the tests that pass with the reference every time, and those that fail `unchanged`."""
    run = findings.run
    findings.expected = run.succeeded
    if not findings.expected:
        first = next(iter(run.results), "")
        raise Fault(f"the reference passes no test: {why_not_passed(run, first)}")
    for test in run.results.keys() - findings.expected:
        findings.leave_out(test, why_not_passed(run, test))
    for error in run.errors:
        findings.leave_out(
            error.where, f"it fails with the reference: {_last_words(error.message)}"
        )
    findings.left_out = dict(sorted(findings.left_out.items()))

    befores = []
    if unchanged:
        before = unchanged()
        befores.append(before())
        if not any(_fails(befores[0], run, test) for test in findings.expected):
            raise Fault("; ".join([NO_FAILING_TEST, *_new_tests_left_out(findings, layout)]))
        befores.append(before(hash_seed=1))

    repeats = max(
        1, min(_MOST_REPEATS, int(_REPEATS_SECONDS / (run.cpu_seconds + run.idle_seconds)))
    )
    for seed in range(1, repeats + 1):
        _leave_out_unsteady(findings, reference(controls=findings.controls, hash_seed=seed))
    later = reference(controls=findings.controls, hash_seed=repeats + 1, days_ahead=_DAYS_AHEAD)
    for test in findings.expected:
        failed_before = [_fails(each, run, test) for each in befores]
        if test not in later.results and _has_namesake(later, test):
            findings.leave_out(test, "its name changes with the date")
        elif befores and all(failed_before):
            findings.fail_to_pass.append(test)
        elif any(failed_before):
            findings.leave_out(test, "it is flaky: without the reference it fails only sometimes")
        elif later.outcome(test) == "failed":
            findings.leave_out(test, "the reference fails it on another date")
    findings.settle()
    if unchanged and not findings.fail_to_pass:
        raise Fault("each test that fails before the reference is flaky, or has no steady name")


def _leave_out_unsteady(findings: Findings, again: CommandExecution) -> None:
    for test in findings.expected:
        has_run = test in again.results or test == again.running
        if has_run and again.outcome(test) != findings.run.outcome(test):
            findings.leave_out(test, "it is flaky: the reference does not pass it every time")
        elif not has_run and not again.stopped:
            findings.leave_out(test, "its name changes from run to run")


def _new_tests_left_out(findings: Findings, layout: Layout) -> list[str]:
    """A few of the task's tests that the reference does not pass, each with another cause."""
    stems = [posixpath.basename(name).removesuffix(".py") for name in layout.layer]
    by_cause = {
        why: f"{test} is left out, as {why}"
        for test, why in findings.left_out.items()
        if any(stem in test for stem in stems)
    }
    return list(by_cause.values())[:_CAUSES_SHOWN]


def _fails(before: CommandExecution, reference: CommandExecution, test: str) -> bool:
    """Whether a run without the reference shows that the test does not pass then."""
    if test in before.results:
        return before.outcome(test) not in ("passed", reference.outcome(test))
    # A test that comes after a hang or a crash was never tried.
    ended_in_a_test = before.running is not None or before.was_cut_short
    return test == before.running or not ended_in_a_test


def _has_namesake(run: CommandExecution, test: str) -> bool:
    """Whether the test's file or class ran at all. A moved clock may keep it from loading."""
    owner = test.partition("::")[0] if "::" in test else test.rpartition(".")[0]
    return not run.stopped and any(other.startswith(owner) for other in run.results)


def why_not_passed(run: CommandExecution, test: str) -> str:
    """The end of a sentence about a test that the reference's run does not pass."""
    if test in run.results:
        result = run.results[test]
        verb = "is skipped here" if result.outcome == "skipped" else "fails with the reference"
        return f"it {verb}: {_last_words(result.message)}"
    if run.errors:
        first = next((each for each in run.errors if each.where in test), run.errors[0])
        return f"it did not run, and {first.where} failed: {_last_words(first.message)}"
    if not run.results:
        return f"no test ran: {_last_words(run.output)}"
    return "no test of that name ran"


def _last_words(text: str) -> str:
    """The last line that names an error, or else the last line."""
    lines = [line.removeprefix("E ").strip() for line in text.strip().splitlines()]
    errors = [line for line in lines if _NAMES_AN_ERROR.match(line)]
    return shorten((errors or lines or [""])[-1], _CAUSE_CHARS)
