"""Check that the reference passes every check, whatever the order of tests and the hash seed."""

import logging
from dataclasses import dataclass

from msgspec.structs import replace

from pytest_codebench.audit.grades import failed_checks, first_failure, gist, grade_all, scored
from pytest_codebench.audit.records import Options, Problem
from pytest_codebench.errors import Unscored
from pytest_codebench.grading.calibration import TaskCalibration
from pytest_codebench.grading.jobs import Graded, Job, Unscorable
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# How the grader starts its account of a reference that fails calibration.
_CALIBRATION_FAILED = "the reference fails "
_NO_TEST_WAS_RUN = "no test was run"
_MEND_REFERENCE = (
    "Run pytest on the task's folder to see the whole failure, and mend the reference or the test."
)
_MEND_FLAKY = (
    "Make each test independent of the others, of the clock and of the order of sets and hashes."
)
MEND_INCOMPLETE = "Mend the cause that the message names, and audit the task again."


@dataclass
class Soundness:
    """What the reference's runs showed."""

    problems: list[Problem]
    # The checks that it passed every time. Empty if it failed one that decides the outcome.
    checks: list[str]
    calibration: TaskCalibration


def check_reference(task: Task, options: Options, engine: Engine) -> Soundness:
    """Run the reference several times, and tell a check that always fails from a flaky one."""
    if task.reference is None and "hidden" in task.case_files:
        return _without_reference(task, engine)
    if task.reference is None:
        message = "there is no reference.py or reference.patch"
        problem = Problem("reference_fails", message, "reference.py", "Write a correct solution.")
        return Soundness([problem], [], TaskCalibration())

    jobs = _variations(Job(task, task.reference, tuple(task.checks)), options)
    grades = grade_all(jobs, engine)
    # By check, the first job that failed it, and why.
    failing: dict[str, tuple[Job, str]] = {}
    for job, graded in zip(jobs, grades, strict=True):
        for check, why in _failures(job, graded).items():
            failing.setdefault(check, (job, why))
    logger.debug("%r: in %d runs the reference fails %s", task.id, len(jobs), sorted(failing))

    problems = []
    for check in sorted(failing):
        job, why = failing[check]
        passed_once = any(graded.attempt.checks.get(check) for graded in grades)
        file = task.file_of(check) if check in task.checks else None
        if why.endswith(_NO_TEST_WAS_RUN) and check != "hidden":
            message = f"{file} has no test that runs, so `{check}` is never measured"
            next_step = "Write a function whose name starts with `test_`, and do not skip it."
            problems.append(Problem("cannot_fail", message, file, next_step))
        elif passed_once or _passes_uncalibrated(jobs, check, engine):
            message = f"the reference fails `{check}` only at times, as {_describe(job)}: {why}"
            problems.append(Problem("flaky", message, file, _MEND_FLAKY))
        else:
            message = f"the reference fails `{check}`: {why}"
            problems.append(Problem("reference_fails", message, file, _MEND_REFERENCE))

    if "hidden" in failing or "repo" in failing:
        sound = []
    else:
        sound = [check for check in task.checks if check not in failing]
    return Soundness(problems, sound, grades[0].calibration)


def _without_reference(task: Task, engine: Engine) -> Soundness:
    """Cases need no reference. Their checks can judge a program if they can be run at all."""
    try:
        calibration = engine.calibrate(task)
    except Unscorable as error:
        raise Unscored(gist(error.why)) from None
    problems = []
    for check, each in calibration.checks.items():
        if each.fault:
            message = f"`{check}` is not measured: {gist(each.fault)}"
            problems.append(Problem("incomplete", message, task.file_of(check), MEND_INCOMPLETE))
    return Soundness(problems, list(calibration.measured), calibration)


def _variations(job: Job, options: Options) -> list[Job]:
    """The job as it is, then with shuffled tests and other hash seeds."""
    rounds = range(1, options.repeats + 1)
    jobs = [job]
    for number in rounds:
        jobs.append(replace(job, shuffle=options.seed + number, hash_seed=number))
    # Two tests keep their order in half of all shuffles, and hidden tests are cheap to run again.
    for number in rounds:
        shuffle = options.seed + options.repeats + number
        jobs.append(replace(job, checks=("hidden",), shuffle=shuffle))
    return jobs


def _describe(job: Job) -> str:
    if job.shuffle is None:
        return "in its first run"
    if job.hash_seed:
        return f"with tests shuffled and PYTHONHASHSEED={job.hash_seed}"
    return "with tests shuffled"


def _failures(job: Job, graded: Graded) -> dict[str, str]:
    """By check that the reference failed in one run, a line on why."""
    if graded.attempt.reason == "broken_task":
        why = first_failure(graded.attempt, "hidden")
        return {"hidden": why.removeprefix(_CALIBRATION_FAILED)}

    attempt = scored(graded)
    failures = {check: first_failure(attempt, check) for check in failed_checks(attempt)}
    for check in job.checks:
        # The grader leaves out, with a warning, a check that the reference failed in calibration.
        if attempt.outcome == "passed" and attempt.checks.get(check) is None:
            warnings = " ".join(each for each in graded.warnings if each.startswith(check))
            _, _, why = warnings.rpartition(_CALIBRATION_FAILED)
            failures[check] = gist(why)
    return failures


def _passes_uncalibrated(jobs: list[Job], check: str, engine: Engine) -> bool:
    """Whether the reference passes `check` in a shuffled run that skips calibration.

    Calibration runs the reference once, and its verdict stands for every later job. A flaky check
    that failed that one run would thus seem to fail always.
    """
    first, *shuffled = jobs
    # Such runs are in one process, which proves nothing for a task that must run split.
    if first.task.config.isolation == "split":
        return False
    again = [replace(job, checks=("hidden", check), calibrate=False) for job in shuffled]
    return any(graded.attempt.checks.get(check) for graded in grade_all(again, engine))
