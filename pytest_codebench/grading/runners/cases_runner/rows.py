"""Make a `Check` of a task's case file."""

import marshal
import os

from pytest_codebench.grading.judge.cases.protocol import Rules
from pytest_codebench.grading.runners.cases_runner.check import Check, Step
from pytest_codebench.suite.names import CHECKER
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import Tree


def check_of_rows(task: Task, check: str, reference: str | None) -> Check:
    """`reference` is the task's, with its prelude."""
    case_file, config = task.case_files[check], task.config
    steps = []
    for case in case_file.cases():
        # An oracle has hundreds of rows, which a report would list for every attempt.
        test = case_file.name if check == "oracle" else f"{case_file.name}::{case.name}"
        rest = dict(case.row)
        given = marshal.dumps(rest.pop("args")) if case.is_call else rest.pop("stdin").encode()
        place = f"{case_file.name}:{case.line}"
        steps.append(Step(test, place, case.is_call, given, marshal.dumps(rest)))

    checker = task.text(CHECKER)
    if not config.expected_from_reference:
        reference = None
    folders: tuple[str, ...] = ()
    files = None
    if checker is not None or reference is not None:
        folders, files = _judges_files(task)
    return Check(
        steps,
        rules=Rules(config.tolerance, folders, checker, reference, task.called or ""),
        judge_files=files,
        total_cpu_seconds=config.total_cpu_seconds,
    )


def _judges_files(task: Task) -> tuple[tuple[str, ...], Tree]:
    """The task's folder and those above it, and the files in them that a checker may use."""
    depth = task.support_depth
    folder = "suite/" * depth + "task"
    files = {
        os.path.normpath(f"{folder}/{name}"): content
        for name, content in (task.files | task.support).items()
        if not name.startswith("wrong/")
    }
    folders = [os.path.normpath(folder + "/.." * up) for up in range(depth + 1)]
    return tuple(folders), files
