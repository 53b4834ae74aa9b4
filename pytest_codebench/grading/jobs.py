"""What a worker is asked, and what it answers."""

from msgspec import Struct, field

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.decoding import without_mark
from pytest_codebench.grading.calibration import TaskCalibration
from pytest_codebench.grading.debugging import Debug
from pytest_codebench.records import FOR_REPAIR, Attempt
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
    # Let a program that fills memory run past its CPU limit, to learn which of the two ends it.
    # That changes a failure's reason and never an outcome, so a reward does without.
    memory_grace: bool = True
    # Folders and files that no candidate may read, besides its task's. The engine sets these.
    secrets: tuple[str, ...] = ()
    # Which of its host's cores a worker keeps to. Only a worker's own copy has it set.
    core: int | None = None
    # For the sandbox's own tests: see `Policy`.
    without: tuple[str, ...] = ()
    landlock_abi: int = 1000


class Job(Struct):
    """One answer to grade."""

    task: Task
    # A program, or a repository task's patch.
    answer: str
    checks: tuple[str, ...] = ("hidden",)
    # Stop each check at its first failure.
    fail_fast: bool = False
    # Run every hidden test, even where a runner would stop at the first failure.
    partial: bool = False
    # A seed for the order of the tests.
    shuffle: int | None = None
    hash_seed: int = 0
    # See `RunOptions`.
    seed: int | None = None
    traced: tuple[str, ...] = ()
    # If false the reference is not run first, and the answer runs unguarded in one process with
    # the tests. That is for the audit's own programs, and never for a model's.
    calibrate: bool = True
    # If it is set, the job runs one check for the debugger, and its result is no grade.
    debug: Debug | None = None

    def __post_init__(self) -> None:
        self.answer = without_mark(self.answer)

    def test_checks(self) -> list[str]:
        """The checks that run tests for this job, with those that decide the outcome first."""
        chosen = [check for check in self.task.checks if check == "hidden" or check in self.checks]
        if FOR_REPAIR in self.checks and self.task.can_be_repaired and "public" not in chosen:
            chosen.append("public")
        return [*kind_of(self.task).implied_checks, *chosen]


class Graded(Struct):
    """The result of a job."""

    attempt: Attempt
    warnings: list[str] = []
    # What the tests gave to `record_property`.
    notes: dict[str, str] = {}
    # Whether the same job would always end the same way, so that the grade may be stored.
    is_repeatable: bool = True
    protection: Protection | None = None
    # What the task's `requires` and their dependencies resolved to on the worker's host.
    versions: dict[str, str] = {}
    # What the attempt was held to. The engine sets it, since the worker got it from there.
    calibration: TaskCalibration = field(default_factory=TaskCalibration)


class Unscorable(Exception):
    """No attempt at a task can be scored now. `reason` is the attempt's, and `why` explains it."""

    def __init__(self, reason: str, why: str) -> None:
        super().__init__(reason, why)
        self.reason = reason
        self.why = why


class BrokenTask(Unscorable):
    """The fault is the task's, as when its reference fails its own tests."""

    def __init__(self, why: str) -> None:
        super().__init__("broken_task", why)


def unscored(job: Job, reason: str, why: str) -> Graded:
    attempt = Attempt("", job.task.id, 0, "unscored", reason, output={"hidden": why})
    return Graded(attempt, is_repeatable=False)
