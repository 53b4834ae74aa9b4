"""Grade the attempts at one task."""

from functools import partial

from msgspec.structs import replace

from pytest_codebench.analysis.inspection import Sources, changed_sources
from pytest_codebench.analysis.reference_findings import ReferenceFindings
from pytest_codebench.answers.patch import applying as patching
from pytest_codebench.answers.patch.applying import PatchFailed, Tree
from pytest_codebench.environments import requirements as environments
from pytest_codebench.grading import calibration as baseline
from pytest_codebench.grading import faults
from pytest_codebench.grading.calibration import Baseline
from pytest_codebench.grading.jobs import Graded, Job, Settings, unscored
from pytest_codebench.grading.policies import Benches
from pytest_codebench.grading.prelude import with_prelude
from pytest_codebench.grading.runners.pytest_runner.execution import Plan, Trial
from pytest_codebench.grading.runners.pytest_runner.verdicts import verdict
from pytest_codebench.records import Attempt, Evidence, TaskInfo
from pytest_codebench.suite.task import Task

_DECIDING = ("repo", "hidden")
_ONLY_IF_PASSED = ("oracle", "security")


class BrokenTask(Exception):
    pass


class Examiner:
    def __init__(self, task: Task, settings: Settings, benches: Benches) -> None:
        self._task = task
        self._settings = settings
        self._benches = benches
        self._baselines: dict[str, Baseline] = {}
        self._repository = task.under("repo") if task.is_repository else None
        self._answer = task.reference
        self._reference_findings = ReferenceFindings(task)
        try:
            self._policy = benches.policy(task)
            if self._answer is None:
                raise BrokenTask("the task has no reference.py")
            self._reference = self._program(self._answer)[0]
        except environments.BuildFailed as error:
            raise BrokenTask(str(error)) from None
        except PatchFailed as error:
            raise BrokenTask(f"reference.patch does not apply: {error}") from None
        self._plugins = environments.pytest_plugins(task.config.requires, self._policy.libraries)

    def grade(self, job: Job) -> Graded:
        graded = Graded(Attempt("", job.task.id, 0, "failed"))
        attempt = graded.attempt
        plans = self._plans(job, graded)
        if graded.task.isolation == "shared" and self._settings.split_only:
            check, why = next(iter(graded.task.shared.items()))
            why = f"`{check}` cannot run split: {why}"
            return replace(unscored(job, "shared", why), task=graded.task)
        program, sources = self._admit(job, attempt)
        for check, plan in plans.items():
            if check in _ONLY_IF_PASSED and attempt.reason:
                continue
            if program is None:
                attempt.checks[check] = False
            else:
                self._check(job, check, plan, program, graded)
        if self._repository is not None:
            attempt.stages |= {c: None if program is None else attempt.checks[c] for c in _DECIDING}
        if sources is not None and "scan" in job.checks:
            self._benches.inspection().scan(attempt, job.task, sources)
            self._reference_findings.mark(attempt, self._benches.inspection())
        if sources is not None and "quality" in job.checks:
            attempt.quality = self._benches.inspection().measure(sources)
        attempt.outcome = "failed" if attempt.reason else "passed"
        has_held = False not in attempt.checks.values() and not attempt.unmeasured
        attempt.clean = attempt.outcome == "passed" and has_held
        return graded

    def _plans(self, job: Job, graded: Graded) -> dict[str, Plan]:
        """The checks that can be measured here, those that decide the outcome first."""
        task = self._task
        if task.config.network == "loopback":
            if "namespaces" not in self._benches.bench(self._policy).cell.mechanisms:
                raise BrokenTask("it needs a loopback of its own, and so a network namespace")
        checks = ["repo"] * task.is_repository + [
            c for c in task.checks if c in ("hidden", *job.checks)
        ]
        if not job.calibrate:
            return {
                c: baseline.uncalibrated(task, c, self._reference, self._plugins) for c in checks
            }
        plans: dict[str, Plan] = {}
        shared: dict[str, str] = {}
        left_out: dict[str, str] = {}
        for check in checks:
            if check not in self._baselines:
                self._baselines[check] = baseline.calibrate(
                    task, check, self._reference, self._plugins, self._run_reference
                )
            plan, why = self._baselines[check].plan, self._baselines[check].why or ""
            if plan is None and check in _DECIDING:
                raise BrokenTask(why)
            left_out |= self._baselines[check].left_out
            if plan is None:
                graded.warnings.append(f"{check} is not measured: {why}")
                graded.attempt.unmeasured[check] = why
                # The machine may have what the check needs by the next run.
                graded.reusable = False
            elif plan.expected:
                plans[check] = plan
                if why:
                    shared[check] = why
        graded.task = TaskInfo(
            isolation="shared" if shared else "split",
            shared=shared,
            checks=list(plans),
            left_out=left_out,
        )
        return plans

    def _program(self, answer: str) -> tuple[str | Tree, list[str]]:
        if self._repository is None:
            return with_prelude(self._task.config.prelude, answer), []
        return patching.apply(self._repository, answer)

    def _admit(self, job: Job, attempt: Attempt) -> tuple[str | Tree | None, Sources | None]:
        """The program to test, unless the answer has failed already; and what to inspect of it."""

        def fail(reason: str, message: str) -> None:
            attempt.reason, attempt.output = reason, {"hidden": message, "public": message}

        if self._repository is not None:
            attempt.stages = {"applies": False, "compiles": None}
        if not job.answer.strip():
            fail("no_code", "there is no code")
            return None, None
        try:
            program, dropped = self._program(job.answer)
        except PatchFailed as error:
            fail("patch", f"the patch does not apply: {error}")
            return None, None
        if isinstance(program, str):
            return program, {None: (job.answer, None)}
        attempt.flags = [f"dropped: {path}" for path in dropped]
        attempt.gaming = [
            Evidence("tampers", f"changes {path}, which belongs to the judge")
            for path in dropped
            if path in (self._repository or ()) or not patching.is_new_test(path)
        ]
        sources = changed_sources(self._repository or {}, program)
        error_text = self._benches.inspection().syntax_error(sources)
        attempt.stages = {"applies": True, "compiles": error_text is None}
        if error_text:
            fail("syntax", error_text)
        return None if error_text else program, sources

    def _check(self, job: Job, check: str, plan: Plan, program: str | Tree, graded: Graded) -> None:
        attempt, trial = graded.attempt, None
        if (
            job.answer == self._answer
            and job.calibrate
            and job.shuffle is None
            and not job.hash_seed
        ):
            trial, self._baselines[check].trial = self._baselines[check].trial, None
        fail_fast = job.fail_fast or check == "oracle"
        trial = trial or self._run(plan, program, job.hash_seed, job.shuffle, fail_fast)
        failure, tests, output = verdict(trial, plan.expected, plan.controls)
        if attempt.isolation != "shared":
            attempt.isolation = "split" if plan.split else "shared"
        attempt.checks[check] = failure is None
        attempt.tests += tests
        graded.notes |= trial.done.notes if trial.done else {}
        graded.reusable &= not (trial.stopped and trial.stopped.by_clock) and not trial.is_in_doubt
        if failure:
            attempt.output[check] = output
            if check in _DECIDING:
                attempt.reason = attempt.reason or failure.reason or "exception"
            if failure.counterexample and check != "public" and not attempt.counterexample:
                attempt.counterexample = failure.counterexample
                attempt.expected, attempt.actual = failure.expected, failure.actual

    def _run_reference(self, plan: Plan, program: str | Tree) -> Trial:
        return self._run(plan, program, 0, None, plan.split and not self._task.is_repository)

    def _run(
        self, plan: Plan, program: str | Tree, hash_seed: int, shuffle: int | None, fail_fast: bool
    ) -> Trial:
        policy = self._benches.for_check(self._policy, plan)
        bench = self._benches.bench(replace(policy, hash_seed=hash_seed) if hash_seed else policy)
        run = partial(bench.run, plan, program, self._settings.seed, shuffle, fail_fast)
        return faults.run_fairly(run, plan.budget)
