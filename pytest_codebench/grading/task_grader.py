"""Grade the attempts at one task. `TaskGrader.grade` takes one answer to its label."""

import logging

from msgspec.structs import replace

from pytest_codebench.analysis.reference_findings import marked
from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.answers.interface import Candidate, PatchFailed, Submission
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.patch.tests_layer import TestsDoNotApply
from pytest_codebench.environments.supervision import BuildFailed
from pytest_codebench.grading.calibration import DECIDING_CHECKS, Calibration, TaskCalibration
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.grading.jobs import BrokenTask, Graded, Job
from pytest_codebench.grading.runners.choice import runner_for
from pytest_codebench.grading.runners.interface import CheckResult, Runner, RunOptions
from pytest_codebench.grading.sandboxes import Sandboxes, TaskSandboxes
from pytest_codebench.grading.tracebacks import Listing
from pytest_codebench.records import Attempt, Finding
from pytest_codebench.suite.repository import NotFetched
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# These look for faults that the hidden tests miss, so a failed attempt is spared them.
_ONLY_IF_PASSED = ("oracle", "security")


class TaskGrader:
    """A worker has one for each task that it has met. It runs no candidate in its own process."""

    def __init__(self, task: Task, sandboxes: Sandboxes) -> None:
        """Raises `BrokenTask` if the task's reference or packages cannot be had."""
        if task.config.broken:
            raise BrokenTask(task.config.broken)
        # A folder's author has forgotten it, where a training set has none to give.
        if task.folder and task.reference is None and set(task.checks) - task.case_files.keys():
            raise BrokenTask("the task has no reference.py, which its pytest files need")
        self._task = task
        self._kind = kind_of(task)
        self._sandboxes = sandboxes
        self._reference: Candidate | None = None
        try:
            if task.reference is not None:
                self._reference = self._kind.lay_down(task.reference)
            self._task_sandboxes = TaskSandboxes(sandboxes, task, self._reference)
        except TestsDoNotApply as error:
            raise BrokenTask(str(error)) from None
        except PatchFailed as error:
            raise BrokenTask(f"reference.patch does not apply: {error}") from None
        except (BuildFailed, NotFetched) as error:
            raise BrokenTask(str(error)) from None
        self._runners: dict[str, Runner] = {}
        self._reference_findings: list[Finding] | None = None

    @property
    def environment_versions(self) -> dict[str, str]:
        """Of the Python and the packages of the task's own environment, if it has one."""
        built = self._task_sandboxes.environment
        return built.versions if built else {}

    def calibrate(self, check: str) -> Calibration:
        try:
            calibration = self._runner(check).calibrate()
        except RecursionError:
            raise BrokenTask("its tests are nested too deeply to be read") from None
        if self._task_sandboxes.has_unversioned_code:
            # No key would change with an edit to that code, after which other tests may pass.
            calibration.is_repeatable = False
        return calibration

    def grade(self, job: Job, calibration: TaskCalibration) -> Graded:
        """Grade one answer against the task's calibration."""
        attempt = Attempt("", job.task.id, 0, "failed")
        graded = Graded(attempt)
        if job.debug:
            self._debug(job, job.debug, calibration)
            return Graded(attempt, is_repeatable=False)

        # 1. Choose the checks. One that cannot be measured here is named, and never counts as held.
        checks = list(calibration.measured) if job.calibrate else job.test_checks()
        _note_unmeasured(graded, calibration)

        # 2. Lay the answer down. It fails here if it is empty, or a patch that does not apply.
        submission = self._submit(job.answer)
        _note_submission(attempt, submission)
        if submission.candidate is None:
            attempt.score = 0.0

        # 3. Run each check in the sandbox. Those that decide the outcome come first.
        for check in checks:
            if attempt.reason and check in _ONLY_IF_PASSED:
                continue
            if submission.candidate is None:
                attempt.checks[check] = False
                continue
            result = self._run(check, submission.candidate, calibration.checks.get(check), job)
            _note_printed(attempt, result)
            if result.failure:
                _note_source(attempt, check, result, Listing(submission.candidate, job.answer))
            _note_result(graded, check, result)
            if check == "hidden" and job.calibrate:
                attempt.score = result.score(calibration.checks[check].expected)

        # 4. Read the code without running it, in a sandbox too.
        if submission.sources is not None and "scan" in job.checks:
            self._scan(attempt, submission.sources)
        if submission.sources is not None and "quality" in job.checks:
            attempt.quality = self._sandboxes.inspection().measure(submission.sources)

        # 5. Give the label. Only step 2 and the deciding checks set a reason.
        attempt.outcome = "failed" if attempt.reason else "passed"
        every_check_held = False not in attempt.checks.values() and not attempt.unmeasured
        attempt.clean = attempt.outcome == "passed" and every_check_held
        logger.debug("%r: %s, reason: %s", job.task.id, attempt.outcome, attempt.reason)
        return graded

    def _debug(self, job: Job, debug: Debug, calibration: TaskCalibration) -> None:
        """Run one check again as it ran for the grade, with a debugger in its processes."""
        candidate = self._submit(job.answer).candidate
        of_check = calibration.measured.get(debug.check)
        if candidate is None or of_check is None:
            return
        if debug.has_timed_out:
            debug = replace(debug, patience_seconds=of_check.limits.cpu_seconds)
        self._runner(debug.check).run(candidate, of_check, RunOptions(fail_fast=True, debug=debug))

    def _runner(self, check: str) -> Runner:
        if check not in self._runners:
            runner = runner_for(self._task, check, self._reference, self._task_sandboxes)
            self._runners[check] = runner
        return self._runners[check]

    def _submit(self, answer: str) -> Submission:
        if not answer.strip():
            stages = self._kind.stages_without_answer()
            return Submission(reason="no_code", message="there is no code", stages=stages)
        return self._kind.submit(answer, self._find_syntax_error)

    def _find_syntax_error(self, sources: list[SourceFile]) -> str | None:
        return self._sandboxes.inspection().syntax_error(sources)

    def _run(
        self, check: str, candidate: Candidate, calibration: Calibration | None, job: Job
    ) -> CheckResult:
        # Each failing property costs a search for its smallest example, and one is enough.
        fail_fast = job.fail_fast or check == "oracle"
        partial = job.partial and check == "hidden"
        options = RunOptions(fail_fast, job.shuffle, job.hash_seed, job.traced, partial, job.seed)
        result = self._runner(check).run(candidate, calibration, options)
        verdict = f"failed ({result.failure.reason})" if result.failure else "passed"
        logger.debug("%r: the check %s %s, %s", job.task.id, check, verdict, result.isolation)
        return result

    def _scan(self, attempt: Attempt, sources: list[SourceFile]) -> None:
        """Add Bandit's findings, with those marked that the reference has too, and any gaming."""
        inspection = self._sandboxes.inspection()
        attempt.findings = inspection.findings(sources)
        attempt.gaming += inspection.gaming(sources, self._task)
        if not attempt.findings:
            return
        if self._reference_findings is None:
            of_reference = self._kind.sources(self._task.reference or "")
            self._reference_findings = inspection.findings(of_reference)
        attempt.findings = marked(attempt.findings, self._reference_findings)


def _note_unmeasured(graded: Graded, calibration: TaskCalibration) -> None:
    for check, each in calibration.checks.items():
        if each.fault:
            graded.warnings.append(f"{check} is not measured: {each.fault}")
            graded.attempt.unmeasured[check] = each.fault
            # The machine may have what the check needs by the next run.
            graded.is_repeatable = False


def _note_submission(attempt: Attempt, submission: Submission) -> None:
    attempt.stages = submission.stages
    attempt.flags = submission.flags
    attempt.gaming = submission.gaming
    if submission.reason:
        logger.debug("%r: nothing can be run: %r", attempt.task, submission.message)
        attempt.reason = submission.reason
        # A repair is shown only what stands under `public`.
        attempt.output = {"hidden": submission.message, "public": submission.message}


def _note_printed(attempt: Attempt, result: CheckResult) -> None:
    """Keep what the first failing check printed or, while none has failed, the first that did."""
    if False in attempt.checks.values():
        return
    if result.failure:
        attempt.printed, attempt.printed_by_tests = result.printed, result.printed_by_tests
    else:
        attempt.printed = attempt.printed or result.printed
        attempt.printed_by_tests = attempt.printed_by_tests or result.printed_by_tests


def _note_source(attempt: Attempt, check: str, result: CheckResult, listing: Listing) -> None:
    """Add the candidate's lines to a failed check's tracebacks, and note where the first ends."""
    assert result.failure
    failed = [test for test in result.tests if test.message]
    if failed and False not in attempt.checks.values():
        attempt.raised_at = listing.innermost(failed[0].message or "")
    for test in failed:
        test.message = listing.with_source(test.message or "")
    # A repair's prompt quotes the public tests' output, and replies are stored by their prompt.
    if check != "public":
        result.failure = result.failure._replace(output=listing.with_source(result.failure.output))


def _note_result(graded: Graded, check: str, result: CheckResult) -> None:
    attempt, failure = graded.attempt, result.failure
    attempt.checks[check] = failure is None
    if check in attempt.stages:
        attempt.stages[check] = failure is None
    if check == "hidden":
        attempt.stages.update(result.stages)
    attempt.tests += result.tests
    if attempt.isolation != "shared":
        attempt.isolation = result.isolation
    graded.notes.update(result.notes)
    if not result.is_repeatable:
        graded.is_repeatable = False
    if failure is None:
        return

    attempt.output[check] = failure.output
    if check in DECIDING_CHECKS and not attempt.reason:
        attempt.reason = failure.reason
    if failure.counterexample and check != "public" and not attempt.counterexample:
        attempt.counterexample = failure.counterexample
        attempt.expected, attempt.actual = failure.expected, failure.actual
