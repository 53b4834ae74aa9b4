"""Choose the runner of a check."""

from pytest_codebench.answers.interface import Candidate
from pytest_codebench.grading.runners.interface import Runner
from pytest_codebench.grading.runners.pytest_runner.runner import PytestRunner
from pytest_codebench.grading.sandboxes import TaskSandboxes
from pytest_codebench.suite.task import Task


def runner_for(task: Task, check: str, reference: Candidate, sandboxes: TaskSandboxes) -> Runner:
    """Every check that a task can have is a pytest file, or a repository's pytest suite."""
    return PytestRunner(task, check, reference, sandboxes)
