"""Have the audit's programs graded, on changed copies of a task, and read the grades."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Graded, Job
from pytest_codebench.records import Attempt
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite import names
from pytest_codebench.suite.cases import RowRules, case_file_of
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

T = TypeVar("T")

# Takes the tasks' results as they come and their number, shows how far it is, and lists them.
Progress = Callable[[Iterable[Any], int], list[Any]]

_MESSAGE_CHARACTERS = 300
# A hurried program may wait this many times as long as it may compute.
_IDLE_PER_CPU_SECOND = 4


def for_each_task(
    work: Callable[[Task], T], tasks: Sequence[Task], workers: int, progress: Progress
) -> list[T]:
    """The result of `work` on each task, in order.

    A few tasks run at once: enough to keep the workers busy while one task is between steps.
    """
    threads = ThreadPoolExecutor(workers + 1)
    try:
        return progress(threads.map(work, tasks), len(tasks))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def grade_all(jobs: Iterable[Job], engine: Engine) -> list[Graded]:
    """The grades, in order. All jobs are submitted first, so that they run side by side."""
    futures = [engine.submit(job) for job in jobs]
    return [future.result() for future in futures]


def grade_answers(
    task: Task, answers: Mapping[str, str], engine: Engine, checks: Sequence[str] = ("hidden",)
) -> dict[str, Graded]:
    """The grade of each answer, under the answer's name. Checks stop at their first failure."""
    jobs = [Job(task, answer, tuple(checks), fail_fast=True) for answer in answers.values()]
    return dict(zip(answers, grade_all(jobs, engine), strict=True))


def with_files(task: Task, texts: Mapping[str, str], time_factor: int = 1) -> Task:
    """The task with these files added or replaced, and its time limits multiplied.

    A test file takes the place of its check's cases.
    """
    limits = task.config.limits
    longer = replace(
        limits,
        cpu_seconds=time_factor * limits.cpu_seconds,
        idle_seconds=time_factor * limits.idle_seconds,
    )
    files = task.files | {name: text.encode() for name, text in texts.items()}

    case_files = {}
    for check, case_file in task.case_files.items():
        if case_file.name in texts:
            rules = RowRules(names.CHECKER in files, task.config.expected_from_reference)
            content = files.pop(case_file.name)
            case_files[check] = case_file_of(content, Path(task.folder), case_file.name, rules)
        elif f"test_{check}.py" not in texts:
            case_files[check] = case_file
    config = replace(task.config, limits=longer)
    return replace(task, files=files, case_files=case_files, config=config)


def hurried(task: Task, cpu_seconds: float) -> Task:
    """The task with short time limits, since mutants that never end would take most of an audit.

    Calibration still raises a limit to ten times what the reference needs.
    """
    limits = task.config.limits
    shorter = replace(
        limits,
        cpu_seconds=min(limits.cpu_seconds, cpu_seconds),
        idle_seconds=min(limits.idle_seconds, _IDLE_PER_CPU_SECOND * cpu_seconds),
    )
    return replace(task, config=replace(task.config, limits=shorter))


def scored(graded: Graded) -> Attempt:
    """The attempt. Raises if it is unscored, since it must count neither as caught nor missed."""
    attempt = graded.attempt
    if attempt.outcome == "unscored":
        why = shorten(attempt.output.get("hidden", ""), _MESSAGE_CHARACTERS)
        raise Unscored(f"a program could not be graded ({attempt.reason}): {why}")
    return attempt


def failed_checks(attempt: Attempt) -> list[str]:
    """The checks that caught an attempt. A failure before any test ran counts for `hidden`."""
    failed = [check for check, held in attempt.checks.items() if held is False]
    if not failed and attempt.outcome != "passed":
        return ["hidden"]
    return failed


def first_failure(attempt: Attempt, check: str) -> str:
    """One line on the first test of `check` that failed, or else on why none ran."""
    files = f"test_{check}.py", f"cases_{check}.jsonl"
    for test in attempt.tests:
        if test.outcome == "failed" and test.name.startswith(files):
            return gist(f"{test.name}\n{test.message or ''}")
    return gist(attempt.output.get(check) or attempt.reason or "")


def gist(output: str) -> str:
    """pytest's account of a failure as one line: its first line, and the start of the error."""
    first, *rest = output.strip().split("\n")
    # pytest marks the error's lines with an E.
    error_lines = [line.removeprefix("E") for line in rest if line.startswith("E ")]
    if not error_lines:
        error_lines = rest
    words = " ".join([first, *error_lines[:2]]).split()
    return shorten(" ".join(words), _MESSAGE_CHARACTERS)
