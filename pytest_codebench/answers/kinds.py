"""Tell which kind of answer a task takes."""

from pytest_codebench.answers.interface import AnswerKind
from pytest_codebench.answers.patch.in_environment import EnvironmentPatchKind
from pytest_codebench.answers.patch.kind import PatchKind
from pytest_codebench.answers.program import ProgramKind
from pytest_codebench.suite.task import Task


def kind_of(task: Task) -> AnswerKind:
    """The object is cheap to make, and holds nothing but the task."""
    if task.repository is None:
        return ProgramKind(task)
    return EnvironmentPatchKind(task) if task.config.environment else PatchKind(task)
