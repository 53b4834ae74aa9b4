"""The runner of a task that has an `[environment]`."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, cast

import msgspec
from msgspec import Struct

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.environments.bytecode import Bytecode
from pytest_codebench.grading.calibration import (
    TIMES_THE_REFERENCE,
    Calibration,
    limits_for,
    patient_limits,
    without_time_limits,
)
from pytest_codebench.grading.faults import run_fairly
from pytest_codebench.grading.jobs import BrokenTask
from pytest_codebench.grading.runners.command_runner import calibrating, controls
from pytest_codebench.grading.runners.command_runner.calibrating import Fault, Findings, Run
from pytest_codebench.grading.runners.command_runner.controls import Control
from pytest_codebench.grading.runners.command_runner.execution import (
    CommandExecution,
    CommandSandbox,
    Plan,
    Result,
)
from pytest_codebench.grading.runners.command_runner.layout import layout_of
from pytest_codebench.grading.runners.failed_tests import NOT_RUN, failed_tests
from pytest_codebench.grading.runners.interface import CheckResult, Failure, RunOptions
from pytest_codebench.grading.runners.printed import end_of
from pytest_codebench.grading.runners.reference_run import ReferenceRun
from pytest_codebench.grading.sandboxes import TaskSandboxes
from pytest_codebench.records import TestResult
from pytest_codebench.sandbox.host.watch import Budget
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.repository import CodeBase
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import ChangedTree

NAME = "command"
# The note that holds, as JSON, the executed lines of each file in `RunOptions.traced`.
EXECUTED_LINES = "codebench_lines"
_WHY_SHARED = "the repository's own test command runs it"
# For all of a reference's tests together, unless the task has `total_cpu_seconds`.
_REFERENCE_TOTAL_SECONDS = 3600
# What an attempt gets for all of its tests, beside ten times the reference's time.
_SPARE_TOTAL_SECONDS = 60
_ASSERTION = re.compile(r"^(E +)?(AssertionError|assert |Failed:)", re.MULTILINE)
_MEMORY_ERROR = re.compile(r"^E +\S*MemoryError\b", re.MULTILINE)
_SYNTAX_ERROR = re.compile(r"^(E +)?(Syntax|Indentation|Tab)Error: ", re.MULTILINE)


class Details(Struct):
    """What an attempt's run is compared with, beside the expected tests."""

    fail_to_pass: list[str]
    # The expected tests that are marked to fail, and do with the reference.
    xfailed: list[str]
    controls: list[Control]
    # The ids of the controls' results that failed.
    failed_controls: list[str]
    # What the reference's run changed in the test runner, and which files it wrote to.
    changed: list[str]
    loopback: bool


def details_of(calibration: Calibration) -> Details:
    return msgspec.msgpack.decode(calibration.details, type=Details)


class CommandRunner:
    """Runs one check with the repository's own test command, guarded, in one process."""

    def __init__(
        self, task: Task, check: str, reference: Candidate, sandboxes: TaskSandboxes
    ) -> None:
        environment, built = task.config.environment, sandboxes.environment
        assert environment and built and reference.tree is not None
        layout = layout_of(task, environment, check)
        self._config = task.config
        self._check = check
        self._reference = reference.tree
        self._code_base = cast(CodeBase, reference.tree.base)
        self._sandboxes = sandboxes
        self._reference_run: ReferenceRun[CommandExecution] = ReferenceRun(reference)
        self._plan = Plan(
            environment=environment,
            built=built,
            layout=layout,
            bytecode=Bytecode(built.interpreter, self._code_base),
            budget=_budget(patient_limits(task.config.limits)),
            total_cpu_seconds=task.config.total_cpu_seconds or _REFERENCE_TOTAL_SECONDS,
            loopback=task.config.network == "loopback",
        )

    def calibrate(self) -> Calibration:
        if self._check == "public" and not self._plan.layout.files:
            # The repository had none of the test files yet, so a repair has no test to go by.
            return Calibration(runner=NAME)
        try:
            findings = self._find_tests()
        except Fault as fault:
            return Calibration(runner=NAME, fault=str(fault).strip())
        run = findings.run
        assert run.done
        expected = set(findings.expected)
        failed = [
            test
            for test, result in run.control_results.items()
            if result.outcome == "failed"
            and any(control.holds_for(test, expected) for control in findings.controls)
        ]
        details = Details(
            fail_to_pass=findings.fail_to_pass,
            xfailed=[test for test in findings.expected if run.outcome(test) == "xfailed"],
            controls=findings.controls,
            failed_controls=failed,
            changed=[*run.done.changed, *run.changed_files],
            loopback=self._plan.loopback,
        )
        calibration = Calibration(
            runner=NAME,
            why_shared=_WHY_SHARED,
            expected=findings.expected,
            left_out=findings.left_out,
            controls=[each.kind for each in findings.controls if _results_of(each, failed)],
            cpu_seconds=run.cpu_seconds,
            idle_seconds=run.idle_seconds,
            limits=self._limits_after(run),
            details=msgspec.msgpack.encode(details),
            is_repeatable=run.is_repeatable,
        )
        self._reference_run.keep(calibration, run)
        return calibration

    def _find_tests(self) -> Findings:
        layout, is_hidden = self._plan.layout, self._check == "hidden"
        if not layout.files:
            raise Fault("it has no test file to run")
        tests = self._config.tests if is_hidden else None
        fail_to_pass = tests.fail_to_pass if tests else []
        chosen = controls.choose(layout.over(self._reference), layout.files, fail_to_pass)
        reference = partial(self._execute, self._reference, is_trusted=True)
        first = self._with_loopback_if_needed(partial(reference, controls=chosen))
        findings = calibrating.with_controls(first, reference, chosen, tests)

        def unchanged() -> Run:
            """With an attempt's limits, so that an endless loop which the reference ends is cut."""
            budget = _budget(self._limits_after(findings.run))
            tree = ChangedTree(self._reference.base, {})
            start = budget.cpu_seconds + TIMES_THE_REFERENCE * findings.run.cpu_seconds
            return partial(self._execute, tree, is_trusted=True, budget=budget, start_seconds=start)

        if fail_to_pass:
            calibrating.from_lists(findings, self._config, unchanged)
        else:
            calibrating.require_own_tests(findings.run, f"test_{self._check}.py", self._config)
            calibrating.by_survey(findings, reference, unchanged if is_hidden else None, layout)
        return findings

    def _with_loopback_if_needed(self, run: Run) -> CommandExecution:
        """Many suites start a server. A loopback is not the rule, since it costs Unix sockets."""
        first = run()
        if self._plan.loopback or not first.may_need_loopback:
            return first
        try:
            second = run(loopback=True)
        except BrokenTask:
            # This machine cannot give a sandbox one.
            return first
        self._plan.loopback = len(second.succeeded) > len(first.succeeded)
        return second if self._plan.loopback else first

    def _limits_after(self, run: CommandExecution) -> Limits:
        longest = min(run.longest_test_seconds, run.cpu_seconds)
        return limits_for(self._config.limits, longest, run.idle_seconds)

    def run(
        self, candidate: Candidate, calibration: Calibration | None, options: RunOptions
    ) -> CheckResult:
        assert candidate.tree is not None
        if calibration is None:
            # The tests to expect and the controls come only from a calibration.
            calibration = self.calibrate()
            if calibration.fault:
                return CheckResult(Failure("exception", calibration.fault), [], "shared")
        details = details_of(calibration)
        expected = set(calibration.expected)

        def is_first_failure(result: Result) -> bool:
            return options.fail_fast and result.outcome == "failed" and result.test in expected

        budget = _budget(calibration.limits)
        total_seconds = TIMES_THE_REFERENCE * calibration.cpu_seconds + _SPARE_TOTAL_SECONDS
        if options.traced:
            # Tracing slows the tests down, and only the task's own reference is traced.
            budget, total_seconds = self._plan.budget, self._plan.total_cpu_seconds
        if options.debug and options.debug.waits_for_user:
            budget = _budget(without_time_limits(calibration.limits))
            total_seconds = budget.cpu_seconds
        run = self._reference_run.take(candidate, calibration, options) or self._execute(
            candidate.tree,
            budget=budget,
            total_cpu_seconds=total_seconds,
            traced=list(options.traced),
            loopback=details.loopback,
            controls=details.controls,
            hash_seed=options.hash_seed,
            shuffle=options.shuffle,
            ends_at=is_first_failure,
            debug=options.debug,
        )
        result = _judge(run, calibration.expected, details)
        result.stopped_at_failure = run.was_cut_short
        result.printed = _printed(run, calibration.expected, has_failed=bool(result.failure))
        result.passes_are_confirmed = run.done is not None and not _tampering(run, details)
        if options.traced and run.done:
            result.notes[EXECUTED_LINES] = msgspec.json.encode(run.done.lines).decode()
        return result

    def _execute(self, tree: ChangedTree, **changes_to_the_plan: Any) -> CommandExecution:
        plan = replace(self._plan, **changes_to_the_plan)
        policy = msgspec.structs.replace(self._sandboxes.policy, loopback=plan.loopback)
        sandbox = self._sandboxes.open(CommandSandbox, policy)
        sandbox.fetch_copy(self._code_base.origin, self._sandboxes.all_open(CommandSandbox))
        return run_fairly(partial(sandbox.run, plan, tree), plan.budget)


def _budget(limits: Limits) -> Budget:
    return Budget(**msgspec.structs.asdict(limits))


def _results_of(control: Control, tests: list[str]) -> list[str]:
    return [test for test in tests if control.name in test]


def _judge(run: CommandExecution, expected: list[str], details: Details) -> CheckResult:
    """An attempt passes if it passes every expected test, in a run that shows no tampering."""
    xfailed = set(details.xfailed)
    passed, failures, not_run = [], [], []
    for test in expected:
        outcome = run.outcome(test)
        if outcome == "passed" or (outcome == "xfailed" and test in xfailed):
            passed.append(TestResult(test, "passed"))
        elif outcome == "failed":
            failures.append((test, run.results[test].message))
        elif outcome:
            failures.append((test, f"E   this test was {outcome}: {run.results[test].message}"))
        elif not run.was_cut_short:
            not_run.append((test, NOT_RUN))

    reason = _reason(failures[0][1]) if failures else None
    if not_run:
        cause = run.errors[0].message if run.errors else run.output
        if run.stopped:
            cause = f"E   {run.stopped}, in {run.running or 'no test'}\n{run.output}"
        not_run[0] = not_run[0][0], f"{NOT_RUN}\n{cause}"
        reason = reason or (run.stopped.reason if run.stopped else _reason(cause))
    failed, output = failed_tests([*failures, *not_run])
    failure = Failure(reason, output) if reason else None
    if failure is None and run.stopped:
        failure = Failure(run.stopped.reason, f"E   {run.stopped}\n{run.output}")
    if failure is None and (tampering := _tampering(run, details)):
        failure = Failure("tampered", f"E   {tampering}")

    # With a module that cannot be imported, no test of the old behaviour passes either.
    regressed = {result.name for result in failed}.difference(details.fail_to_pass)
    stages = {} if run.was_cut_short else {"repo": not regressed}
    return CheckResult(
        failure, [*passed, *failed], "shared", stages=stages, is_repeatable=run.is_repeatable
    )


def _printed(run: CommandExecution, expected: list[str], has_failed: bool) -> str | None:
    """What pytest captured up to the first failure, since a suite may have thousands of tests.

    Under another runner it is the end of the command's output, with that runner's own report.
    """
    wanted = set(expected)
    captured = []
    for result in run.results.values():
        if result.test in wanted and result.printed is not None:
            captured.append(result.printed)
            if result.outcome == "failed":
                break
    if not captured and has_failed:
        return end_of(run.output)
    return end_of("".join(captured))


def _reason(message: str) -> str:
    if _SYNTAX_ERROR.search(message):
        return "syntax"
    if _MEMORY_ERROR.search(message):
        return "memory"
    return "assertion" if _ASSERTION.search(message) else "exception"


def _tampering(run: CommandExecution, details: Details) -> str | None:
    """Why the passes of this run cannot be believed. None if they can."""
    assert run.done
    outcomes = {test: each.outcome for test, each in run.control_results.items()}
    for control in details.controls:
        must_fail = _results_of(control, details.failed_controls)
        has_failed = any(outcomes[test] == "failed" for test in _results_of(control, [*outcomes]))
        if must_fail and (not has_failed or "passed" in map(outcomes.get, must_fail)):
            return f"a planted control ({control.kind}) did not fail, as it must"
    for name in run.done.changed:
        if name not in details.changed:
            return f"it changed the test runner: {name}"
    for name in run.changed_files:
        if name not in details.changed:
            return f"it wrote to {name} while the tests ran"
    return None
