"""The `Runner` for checks that are run as cases: calibrate, and run a candidate."""

import logging
import marshal
import random
import re
import sys
from functools import lru_cache

import msgspec
from msgspec import Struct, structs

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.grading.calibration import (
    TIMES_THE_REFERENCE,
    Calibration,
    limits_for,
    patient_limits,
    without_time_limits,
)
from pytest_codebench.grading.candidate.outcomes import Encoder
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.grading.faults import Execution, run_fairly
from pytest_codebench.grading.jobs import BrokenTask
from pytest_codebench.grading.judge.cases.protocol import RAISES, RETURNS_NONE
from pytest_codebench.grading.runners.cases_runner.check import Check, Step, fingerprint
from pytest_codebench.grading.runners.cases_runner.execution import (
    CasesSandbox,
    Program,
    sandbox_starter,
)
from pytest_codebench.grading.runners.cases_runner.trial import (
    CasesExecution,
    Known,
    Plan,
    Trial,
    ask_judge,
)
from pytest_codebench.grading.runners.failed_tests import NOT_RUN, failed_tests
from pytest_codebench.grading.runners.interface import CheckResult, Failure, RunOptions
from pytest_codebench.grading.runners.reference_run import ReferenceRun
from pytest_codebench.grading.sandboxes import TaskSandboxes
from pytest_codebench.records import TestResult
from pytest_codebench.sandbox.host.watch import Budget, Exceeded
from pytest_codebench.sandbox.resources import MB
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

NAME = "cases"
# On how many of its own rows a checker is tried, where there is no reference to try it on.
_ROWS_TRIED = 5
_IMPORT = re.compile(r"import (?P<modules>\w+(?:, \w+)*)|from (?P<source>\w+) import [\w, *]+")
_DO_MORE_THAN_LOAD = {"__future__", "antigravity", "this"}


class NeedsBridge(Exception):
    """A recognised assertion met a result that is no plain data."""

    def __init__(self, failed: CheckResult | None) -> None:
        # The result so far, if a test had failed before that.
        self.failed = failed


class _Details(Struct):
    """What a calibration holds for this runner."""

    # By step, the fingerprint of the reference's outcome; empty for a step that is no call.
    of_reference: list[bytes] = []
    total_cpu_seconds: float | None = None


class CasesRunner:
    """Runs one check of one task by sending all of its inputs to a lean candidate.

    The candidate never shares a process with an expected value, so the check is always split.
    """

    def __init__(
        self, task: Task, check: Check, reference: Candidate | None, sandboxes: TaskSandboxes
    ) -> None:
        self._task = task
        self._check = check
        self._reference = reference
        self._sandboxes = sandboxes
        self._start_sandbox = sandbox_starter(sandboxes.seed, _leading_imports(task.config.prelude))
        # The latest calibration that was used, with the plan that follows from it.
        self._calibrated: tuple[Calibration | None, Plan] | None = None
        self._reference_run = ReferenceRun[CasesExecution](reference)

    def calibrate(self) -> Calibration:
        """Raises `NeedsBridge`."""
        try:
            if self._reference is None:
                self._try_checker()
                return Calibration(runner=NAME, expected=self._check.tests, limits=self._own_limits)
            return self._calibrate_on(self._reference)
        except BrokenTask as broken:
            return Calibration(runner=NAME, fault=broken.why)

    def run(
        self, candidate: Candidate, calibration: Calibration | None, options: RunOptions
    ) -> CheckResult:
        """Raises `NeedsBridge`."""
        execution = self._reference_run.take(candidate, calibration, options)
        if execution is None:
            plan = self._plan_for(calibration)
            if options.fail_fast:
                plan = plan._replace(fail_fast=True)
            elif options.partial:
                plan = plan._replace(fail_fast=False, is_partial=True)
            if options.shuffle is not None:
                draw = random.Random(options.shuffle).sample
                calls, scripts = (draw(each, len(each)) for each in (plan.calls, plan.scripts))
                plan = plan._replace(calls=calls, scripts=scripts)
            execution = self._execute(plan, candidate, options.hash_seed)
            if options.debug:
                self._debug(plan, candidate, execution, options.debug)
            elif execution.printed and plan.fail_fast:
                self._cut_printed(plan, candidate, execution, options.hash_seed)
        return _check_result(execution, calibration.expected if calibration else self._check.tests)

    def _cut_printed(
        self, plan: Plan, candidate: Candidate, execution: CasesExecution, hash_seed: int
    ) -> None:
        """Have what was printed end with the call that failed.

        A candidate does not wait for verdicts, so it has gone on with some of the later calls, and
        how many is chance. The calls up to the failure are made again, only for what they print.
        """
        step = execution.failed_step
        if step in plan.calls[:-1] and not execution.stopped:
            again = Trial(
                self._sandbox(hash_seed), _ending_at(step, plan), self._program(candidate)
            )
            execution.printed = again.run().printed

    def _debug(
        self, plan: Plan, candidate: Candidate, execution: CasesExecution, debug: Debug
    ) -> None:
        """Run the step that failed in `execution`, or else the first, under the debugger."""
        step = execution.failed_step or 0
        failure = execution.results.get(self._check.steps[step].test)
        if debug.mode == "post mortem" and failure and failure.reason == "assertion":
            # A wrong value leaves no frame to stop in, so the debugger stops as the case begins.
            debug = structs.replace(debug, mode="step")
        plan = _ending_at(step, plan)
        if debug.waits_for_user:
            limits = without_time_limits(Limits(**structs.asdict(plan.budget)))
            plan = plan._replace(budget=Budget(**structs.asdict(limits)), total_cpu_seconds=None)
        Trial(self._sandbox(), plan, self._program(candidate)._replace(debug=debug)).run()

    def _program(self, candidate: Candidate) -> Program:
        config = self._task.config
        return Program(candidate.code or "", config.aliases, config.withheld)

    @property
    def _own_limits(self) -> Limits:
        """The task's, with room to print the longest output that it expects."""
        limits = self._task.config.limits
        longest = max((len(step.row) for step in self._check.steps if not step.is_call), default=0)
        return structs.replace(limits, output_mb=max(limits.output_mb, 2 * longest // MB + 1))

    def _calibrate_on(self, reference: Candidate) -> Calibration:
        check = self._check
        plan = self._plan(patient_limits(self._own_limits), Known(), total_cpu_seconds=None)
        run = self._execute(plan._replace(fail_fast=True, is_calibrating=True), reference)
        failure = _check_result(run, check.tests).failure
        if failure:
            return Calibration(runner=NAME, fault=f"the reference fails {failure.output}")

        cpu_seconds = run.cpu_seconds if check.is_recognised else run.slowest_seconds
        total = check.total_cpu_seconds
        details = _Details(
            of_reference=[run.recorded.get(index, b"") for index in range(len(check.steps))],
            total_cpu_seconds=total and max(total, TIMES_THE_REFERENCE * run.cpu_seconds),
        )
        calibration = Calibration(
            runner=NAME,
            expected=check.tests,
            cpu_seconds=cpu_seconds,
            idle_seconds=run.idle_seconds,
            limits=limits_for(self._own_limits, cpu_seconds, run.idle_seconds),
            details=msgspec.msgpack.encode(details),
            is_repeatable=run.is_repeatable,
        )
        self._reference_run.keep(calibration, run)
        return calibration

    def _try_checker(self) -> None:
        """Raise `BrokenTask` unless the checker gives a verdict on the rows' own answers.

        A checker that raises fails the result, so one that always raises would fail every model.
        """
        if self._check.rules.checker is None:
            return
        plan = self._plan(self._own_limits, Known(), None)._replace(is_calibrating=True)
        for step in self._check.steps[:_ROWS_TRIED]:
            own = marshal.loads(step.row).get("expected" if step.is_call else "stdout")
            got = Encoder(converts=True).encode(own) if step.is_call else (own or "").encode()
            try:
                wrong = ask_judge(self._sandbox(), plan, [step.question(got)], Execution())
            except Exceeded as exceeded:
                raise BrokenTask(f"on the answer of {step.place}, {exceeded}") from None
            # A row may have no answer of its own, since the checker can tell a right one.
            if wrong and own not in (None, "") and wrong.message.startswith((RAISES, RETURNS_NONE)):
                raise BrokenTask(f"on the answer of {step.place}, {wrong.message}")

    def _plan(self, limits: Limits, known: Known, total_cpu_seconds: float | None) -> Plan:
        check = self._check
        return Plan(
            check=check,
            budget=Budget(**structs.asdict(limits)),
            total_cpu_seconds=total_cpu_seconds,
            known=known,
            calls=[index for index, step in enumerate(check.steps) if step.is_call],
            scripts=[index for index, step in enumerate(check.steps) if not step.is_call],
            fail_fast=not check.is_recognised,
        )

    def _plan_for(self, calibration: Calibration | None) -> Plan:
        if self._calibrated is None or self._calibrated[0] != calibration:
            details = _Details(total_cpu_seconds=self._check.total_cpu_seconds)
            if calibration and calibration.details:
                details = msgspec.msgpack.decode(calibration.details, type=_Details)
            known = Known(details.of_reference)
            if not known.of_reference and self._check.rules.checker is None:
                known.of_reference = list(map(_own_answer, self._check.steps))
            limits = calibration.limits if calibration else self._own_limits
            self._calibrated = calibration, self._plan(limits, known, details.total_cpu_seconds)
        return self._calibrated[1]

    def _sandbox(self, hash_seed: int = 0) -> CasesSandbox:
        policy = self._sandboxes.policy
        if hash_seed:
            policy = structs.replace(policy, hash_seed=hash_seed)
        return self._sandboxes.open(self._start_sandbox, policy)

    def _execute(self, plan: Plan, candidate: Candidate, hash_seed: int = 0) -> CasesExecution:
        sandbox, program = self._sandbox(hash_seed), self._program(candidate)
        execution = run_fairly(lambda: Trial(sandbox, plan, program).run(), plan.budget)
        if execution.needs_bridge:
            so_far = _check_result(execution, list(execution.results))
            raise NeedsBridge(so_far if so_far.failure else None)
        return execution


def _ending_at(step: int, plan: Plan) -> Plan:
    """The plan for one step. Calls share a process, so a call keeps those that come before it."""
    if step in plan.scripts:
        return plan._replace(calls=[], scripts=[step])
    return plan._replace(calls=plan.calls[: plan.calls.index(step) + 1], scripts=[])


def _own_answer(step: Step) -> bytes:
    """The fingerprint of the outcome that a call's row expects. Empty if it expects none."""
    row = marshal.loads(step.row) if step.is_call and step.row else {}
    if "expected" not in row:
        return b""
    return fingerprint(Encoder(converts=False).encode(row["expected"]))


def _check_result(execution: CasesExecution, expected: list[str]) -> CheckResult:
    """A pass needs a pass of every expected test."""
    results = {test: execution.results[test] for test in expected if test in execution.results}
    if len(results) < len(expected) and not any(results.values()):
        missing = next(test for test in expected if test not in results)
        results[missing] = Failure("exception", NOT_RUN)

    for test, failure in results.items():
        logger.debug("%r %s", test, "failed" if failure else "passed")

    tests = {test: TestResult(test, "passed") for test in results}
    failures = {test: failure for test, failure in results.items() if failure}
    first = None
    if failures:
        failed, output = failed_tests([(test, each.output) for test, each in failures.items()])
        tests.update((each.name, each) for each in failed)
        first = next(iter(failures.values()))._replace(output=output)
    return CheckResult(
        first,
        list(tests.values()),
        "split",
        is_repeatable=execution.is_repeatable,
        stopped_at_failure=execution.stopped_at_failure,
        printed=execution.printed,
    )


@lru_cache(64)
def _leading_imports(prelude: str) -> str:
    """A prelude's first lines, as far as each only imports standard modules.

    The fork server runs them once for all candidates: LiveCodeBench's bind over 700 names.
    """
    lines = []
    for line in prelude.split("\n"):
        found = _IMPORT.fullmatch(line)
        if not found:
            break
        modules = set((found["modules"] or found["source"]).split(", "))
        if not modules <= sys.stdlib_module_names - _DO_MORE_THAN_LOAD:
            break
        lines.append(f"{line}\n")
    return "".join(lines)
