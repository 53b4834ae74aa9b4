"""The reference must pass every check, whatever the order of tests and the hash seed."""

from dataclasses import dataclass

from pytest_codebench.audit.records import Problem
from pytest_codebench.audit.runs import catchers, first_failure
from pytest_codebench.grading.jobs import Graded, Job
from pytest_codebench.grading.pool import Pool
from pytest_codebench.records import TaskInfo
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
    checks = tuple(task.checks)
    ways = {"as written": Job(task, task.reference, checks)}
    for n in range(1, repeats + 1):
        way = f"with tests shuffled and PYTHONHASHSEED={n}"
        ways[way] = Job(task, task.reference, checks, shuffle=seed + n, hash_seed=n)
    running = {way: pool.submit(job) for way, job in ways.items()}
    grades = {way: future.result() for way, future in running.items()}
    failures = {way: _failures(graded, checks) for way, graded in grades.items()}
    problems, failing = [], sorted({check for failed in failures.values() for check in failed})
    for check in failing:
        bad = [way for way in ways if check in failures[way]]
        why = failures[bad[0]][check]
        if len(bad) < len(ways) or _ever_passes(task, check, repeats, seed, pool):
            message = f"the reference fails `{check}` only at times, such as {bad[0]}: {why}"
            problems.append(Problem("flaky", message))
        else:
            problems.append(Problem("reference_fails", f"the reference fails `{check}`: {why}"))
    sound = [] if {"hidden", "repo"} & set(failing) else [c for c in checks if c not in failing]
    return Soundness(problems, sound, grades["as written"].task)


def _failures(graded: Graded, checks: tuple[str, ...]) -> dict[str, str]:
    attempt = graded.attempt
    if attempt.outcome == "unscored":
        return {"hidden": first_failure(attempt, "hidden")}
    failures = {check: first_failure(attempt, check) for check in catchers(attempt)}
    for check in checks:
        # The grader leaves out, with a warning, a check that the reference fails.
        if attempt.outcome == "passed" and attempt.checks.get(check) is None:
            failures[check] = " ".join(w for w in graded.warnings if check in w)
    return failures


def _ever_passes(task: Task, check: str, repeats: int, seed: int, pool: Pool) -> bool:
    """The grader keeps the verdict of the reference's first run, so ask without it."""
    jobs = [
        Job(
            task,
            task.reference or "",
            ("hidden", check),
            shuffle=seed + n,
            hash_seed=n,
            calibrate=False,
        )
        for n in range(1, repeats + 1)
    ]
    return any(future.result().attempt.checks.get(check) for future in list(map(pool.submit, jobs)))
