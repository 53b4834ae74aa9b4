"""The `Runner` for pytest files: calibrate on the reference, and run a candidate."""

import logging
from dataclasses import replace

import msgspec
from msgspec import structs

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.environments.requirements import pytest_plugins
from pytest_codebench.forking import cached_property
from pytest_codebench.grading.calibration import (
    Calibration,
    limits_for,
    patient_limits,
    without_time_limits,
)
from pytest_codebench.grading.faults import run_fairly
from pytest_codebench.grading.runners.interface import CheckResult, RunOptions
from pytest_codebench.grading.runners.pytest_runner import crossing, no_reference
from pytest_codebench.grading.runners.pytest_runner.execution import (
    Plan,
    PytestExecution,
    PytestSandbox,
)
from pytest_codebench.grading.runners.pytest_runner.expectations import (
    of_code_base,
    of_survey,
    of_test_file,
    sort_skips,
)
from pytest_codebench.grading.runners.pytest_runner.layout import lay_out
from pytest_codebench.grading.runners.pytest_runner.verdicts import check_result, verdict
from pytest_codebench.grading.runners.reference_run import ReferenceRun
from pytest_codebench.grading.sandboxes import TaskSandboxes
from pytest_codebench.sandbox.host.watch import Budget
from pytest_codebench.sandbox.policy import Policy
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

_NAME = "pytest"
_QUOTED_CHARS = 200


class PytestRunner:
    """Runs one check of one task with real pytest.

    The check runs *split* if it can: the tests in a judge, the candidate in another process, and
    the bridge between them. Otherwise both *share* one process, under a guard.
    """

    def __init__(
        self, task: Task, check: str, reference: Candidate | None, sandboxes: TaskSandboxes
    ) -> None:
        self._task = task
        self._check = check
        self._reference = reference
        self._sandboxes = sandboxes
        # The other plans are changes to this one.
        self._uncalibrated = Plan(
            layout=lay_out(task, check, reference),
            budget=_budget(task.config.limits),
            seed=sandboxes.seed,
            packages=reference.packages if reference else [],
            plugins=pytest_plugins(task.config.requires, sandboxes.policy.libraries),
            aliases=task.config.aliases,
            withheld=task.config.withheld,
        )
        # The latest calibration that was used, with the plan that follows from it.
        self._calibrated: tuple[Calibration, Plan] | None = None
        self._reference_run = ReferenceRun[PytestExecution](reference)

    def calibrate(self) -> Calibration:
        if self._reference is None:
            return self._calibrate_without_reference()
        isolation = self._task.config.isolation
        why_shared = self._known_obstacle()
        split_run = None
        if why_shared is None:
            split_run = self._run_reference(self._reference_plan(split=True))
            why_shared = self._why_not_split(split_run)
            if why_shared is None or isolation == "split":
                return self._settle(split_run, why_shared=None)

        logger.debug("%r: trying %s in one process: %r", self._task.id, self._check, why_shared)
        shared_run = self._run_reference(self._reference_plan(split=False))
        # A code base may have tests that fail either way, and those are no reason to share.
        if self._check == "repo" and split_run and split_run.done:
            if split_run.passed_tests == shared_run.passed_tests:
                return self._settle(split_run, why_shared=None)
        calibration = self._settle(shared_run, why_shared)
        if split_run and not split_run.is_repeatable:
            calibration.is_repeatable = False
        return calibration

    def run(
        self, candidate: Candidate, calibration: Calibration | None, options: RunOptions
    ) -> CheckResult:
        if calibration is None:
            execution = self._execute(self._uncalibrated, candidate, options)
            return check_result(execution, None, [], "shared")
        plan = self._plan_for(calibration)
        if options.debug and options.debug.waits_for_user:
            plan = replace(plan, budget=_budget(without_time_limits(calibration.limits)))
        kept = self._reference_run.take(candidate, calibration, options)
        execution = kept or self._execute(plan, candidate, options)
        result = check_result(
            execution, calibration.expected, calibration.controls, calibration.isolation
        )
        result.stopped_at_failure = options.fail_fast
        return result

    def _calibrate_without_reference(self) -> Calibration:
        """The check runs split or not at all: only a reference shows what a guard must allow."""
        task = self._task
        why = self._known_obstacle() or no_reference.why_reference_is_needed(task, self._check)
        if why:
            fault = f"the tests cannot be judged alone, since {why}; {no_reference.ADVICE}"
            return Calibration(runner=_NAME, fault=fault)

        survey = replace(self._uncalibrated, split=True, is_survey=True)
        run = self._execute(survey, Candidate(code=""), RunOptions())
        found = of_survey(task, self._check, run)
        if found.fault:
            return Calibration(runner=_NAME, fault=found.fault)
        return Calibration(
            runner=_NAME,
            expected=found.expected,
            left_out=found.left_out,
            limits=task.config.limits,
            # With no profile of a run, the judge gets the one that was read from the tests.
            details=msgspec.msgpack.encode(None),
        )

    def _known_obstacle(self) -> str | None:
        """Why the check cannot run split, as far as is known before anything has run."""
        isolation = self._task.config.isolation
        if isolation == "split":
            return None
        if isolation == "shared":
            return "task.toml says so"
        for plugin in self._uncalibrated.plugins:
            if plugin.partition(".")[0] not in crossing.PLUGINS:
                return f"the plugin `{plugin}` is not known to work from another process"
        return self._uncalibrated.layout.needs.shared

    def _why_not_split(self, split_run: PytestExecution) -> str | None:
        """Why the check cannot run split, as the reference's split run shows."""
        failure = verdict(split_run, None).failure
        if failure:
            lines = (failure.message or "").splitlines()
            error = next((line[len("E   ") :] for line in lines if line.startswith("E ")), "")
            return f"split, the reference fails {failure.name}: {error[:_QUOTED_CHARS]}"
        profile = split_run.profile
        if profile and profile.foreign:
            return f"objects of {', '.join(sorted(profile.foreign))} would cross the bridge"
        return sort_skips(self._task, self._check, split_run.results).fault

    def _reference_plan(self, split: bool) -> Plan:
        limits = self._task.config.limits
        patient = patient_limits(limits)
        if split:
            # A split run that waits may be stuck on the bridge. A shared one is the last chance.
            patient = structs.replace(patient, idle_seconds=limits.idle_seconds)
        return replace(self._uncalibrated, split=split, guarded=not split, budget=_budget(patient))

    def _run_reference(self, plan: Plan, candidate: Candidate | None = None) -> PytestExecution:
        # One failure rules a split run out, but a code base's own tests may fail and be left out.
        fail_fast = plan.split and self._check != "repo"
        candidate = candidate or self._reference
        assert candidate
        return self._execute(plan, candidate, RunOptions(fail_fast))

    def _settle(self, run: PytestExecution, why_shared: str | None) -> Calibration:
        """The calibration that follows from the reference's run."""
        is_repeatable = run.is_repeatable
        if self._check == "repo" and not run.stopped:
            unpatched = kind_of(self._task).lay_down("")
            plan = self._reference_plan(split=why_shared is None)
            before = self._run_reference(plan, unpatched)
            is_repeatable = is_repeatable and before.is_repeatable
            expectations = of_code_base(self._task, before, after=run)
        else:
            expectations = of_test_file(self._task, self._check, run)
        if expectations.fault:
            return Calibration(runner=_NAME, fault=expectations.fault)

        calibration = Calibration(
            runner=_NAME,
            why_shared=why_shared,
            expected=expectations.expected,
            left_out=dict(sorted(expectations.left_out.items())),
            controls=run.failed_controls,
            cpu_seconds=run.cpu_seconds,
            idle_seconds=run.idle_seconds,
            limits=limits_for(self._task.config.limits, run.cpu_seconds, run.idle_seconds),
            details=msgspec.msgpack.encode(run.profile),
            is_repeatable=is_repeatable,
        )
        self._reference_run.keep(calibration, run)
        return calibration

    def _plan_for(self, calibration: Calibration) -> Plan:
        if self._calibrated is None or self._calibrated[0] != calibration:
            is_split = calibration.isolation == "split"
            plan = replace(
                self._uncalibrated,
                split=is_split,
                guarded=not is_split,
                budget=_budget(calibration.limits),
                expected=calibration.expected,
                profile=msgspec.msgpack.decode(calibration.details, type=ReferenceProfile | None),
            )
            self._calibrated = calibration, plan
        return self._calibrated[1]

    def _execute(self, plan: Plan, candidate: Candidate, options: RunOptions) -> PytestExecution:
        policy = self._sandboxes.policy if plan.split else self._one_process_policy
        if options.hash_seed:
            policy = structs.replace(policy, hash_seed=options.hash_seed)
        sandbox = self._sandboxes.open(PytestSandbox, policy)
        return run_fairly(lambda: sandbox.run(plan, candidate, options), plan.budget)

    @cached_property
    def _one_process_policy(self) -> Policy:
        layout = self._uncalibrated.layout
        return self._sandboxes.policies.in_one_process(
            self._sandboxes.policy, layout.python_sources(), layout.needs.hypothesis
        )


def _budget(limits: Limits) -> Budget:
    return Budget(**structs.asdict(limits))
