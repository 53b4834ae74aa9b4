"""What a worker is asked, and what it answers."""

from msgspec import Struct, field

from pytest_codebench.decoding import without_mark
from pytest_codebench.records import Attempt, TaskInfo
from pytest_codebench.sandbox.host.probes import Protection
from pytest_codebench.suite.task import Task


class Settings(Struct, frozen=True):
    """What holds for every job of a run."""

    seed: int = 0
    # Go on where the sandbox confines nothing.
    unconfined: bool = False
    # Leave unscored the tasks that cannot run split.
    split_only: bool = False
    # An interpreter that already has what the tasks require.
    python: str | None = None
    # Folders and files that no candidate may read, besides its task's.
    secrets: tuple[str, ...] = ()
    # For the sandbox's own tests: see `Policy`.
    without: tuple[str, ...] = ()
    landlock_abi: int = 1000


class Job(Struct):
    task: Task
    # A program, or a repository task's patch.
    answer: str
    checks: tuple[str, ...] = ("hidden",)
    # Stop each check at its first failure.
    fail_fast: bool = False
    # A seed for the order of the tests.
    shuffle: int | None = None
    hash_seed: int = 0
    # If false the reference is not run first, and the answer runs in one process with the tests.
    calibrate: bool = True
    # Grade nothing, and only answer with `Graded.versions`.
    versions_only: bool = False

    def __post_init__(self) -> None:
        self.answer = without_mark(self.answer)


class Graded(Struct):
    attempt: Attempt
    task: TaskInfo = field(default_factory=TaskInfo)
    warnings: list[str] = []
    # What the tests gave to `record_property`.
    notes: dict[str, str] = {}
    # Whether the same job would always end the same way.
    reusable: bool = True
    protection: Protection | None = None
    # What the task's `requires` and their dependencies resolved to on the worker's host.
    versions: dict[str, str] = {}


def unscored(job: Job, reason: str, why: str) -> Graded:
    attempt = Attempt("", job.task.id, 0, "unscored", reason, output={"hidden": why})
    return Graded(attempt, reusable=False)
