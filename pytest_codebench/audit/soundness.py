"""The reference must pass every check, whatever the order of tests and the hash seed."""

from dataclasses import dataclass

from msgspec.structs import replace

from pytest_codebench.audit.grades import catchers, first_failure, gist, scored
from pytest_codebench.audit.records import Problem
from pytest_codebench.grading.jobs import Graded, Job
from pytest_codebench.records import TaskInfo
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task


@dataclass
class Soundness:
    problems: list[Problem]
    # The checks that the reference passed every time.
    checks: list[str]
    info: TaskInfo


def check_reference(task: Task, repeats: int, seed: int, pool: Pool) -> Soundness:
    if task.reference is None:
        problem = Problem("reference_fails", "there is no reference.py or reference.patch")
        return Soundness([problem], [], TaskInfo())
    jobs = _ways(Job(task, task.reference, tuple(task.checks)), repeats, seed)
    grades = [future.result() for future in list(map(pool.submit, jobs))]
    failures = list(map(_failures, jobs, grades))
    problems, failing = [], sorted({check for failed in failures for check in failed})
    for check in failing:
        job, why = next((j, f[check]) for j, f in zip(jobs, failures, strict=True) if check in f)
        passed = any(graded.attempt.checks.get(check) for graded in grades)
        if passed or _passes_afresh(jobs, check, pool):
            message = f"the reference fails `{check}` only at times, as {_describe(job)}: {why}"
            problems.append(Problem("flaky", message))
        else:
            problems.append(Problem("reference_fails", f"the reference fails `{check}`: {why}"))
    sound = [c for c in task.checks if c not in failing and {"hidden", "repo"}.isdisjoint(failing)]
    return Soundness(problems, sound, grades[0].task)


def _ways(job: Job, repeats: int, seed: int) -> list[Job]:
    rounds = range(1, repeats + 1)
    seeded = [replace(job, shuffle=seed + n, hash_seed=n) for n in rounds]
    # Two tests keep their order in half of all shuffles, and hidden tests are cheap to run again.
    more = [replace(job, checks=("hidden",), shuffle=seed + repeats + n) for n in rounds]
    return [job, *seeded, *more]


def _describe(job: Job) -> str:
    if job.shuffle is None:
        return "in its first run"
    return "with tests shuffled" + (f" and PYTHONHASHSEED={job.hash_seed}" if job.hash_seed else "")


def _failures(job: Job, graded: Graded) -> dict[str, str]:
    if graded.attempt.reason == "broken_task":
        why = first_failure(graded.attempt, "hidden")
        return {"hidden": why.removeprefix("the reference fails ")}
    attempt = scored(graded)
    failures = {check: first_failure(attempt, check) for check in catchers(attempt)}
    for check in job.checks:
        # The grader leaves out, with a warning, a check that the reference fails.
        if attempt.outcome == "passed" and attempt.checks.get(check) is None:
            why = " ".join(warning for warning in graded.warnings if warning.startswith(check))
            failures[check] = gist(why.rpartition("the reference fails ")[2])
    return failures


def _passes_afresh(jobs: list[Job], check: str, pool: Pool) -> bool:
    """The grader keeps the verdict of the reference's first run, so ask without it.

    A task that must run split is not sound for passing in one process.
    """
    if jobs[0].task.config.isolation == "split":
        return False
    again = [replace(job, checks=("hidden", check), calibrate=False) for job in jobs[1:]]
    return any(f.result().attempt.checks.get(check) for f in list(map(pool.submit, again)))
