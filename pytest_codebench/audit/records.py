"""The records of an audit. They are its JSON format, so names here are permanent."""

# msgspec copies an empty default for each record.
# ruff: noqa: RUF012

from typing import Literal, get_args

from msgspec import field

from pytest_codebench.records import Isolation, Record

Kind = Literal[
    "reference_fails",
    "flaky",
    "trivial_passes",
    "wrong_passes",
    "cannot_fail",
    "spec_gap",
    "invalid_turns",
    "turns_gap",
    "entry_points",
    "similar",
    "looks_broken",
    "incomplete",
]
KINDS: tuple[str, ...] = get_args(Kind)


class Problem(Record):
    """A defect of a task. It fails the audit, unless its kind is allowed."""

    kind: Kind
    message: str
    # The task's file to look at. Null if the audit cannot tell.
    file: str | None
    # What to do about it, in whole sentences.
    next_step: str


class Weakness(Record):
    """A way in which a task measures less than it could. It does not fail the audit."""

    kind: Literal[
        "survivors",
        "unreached",
        "vacuous_test",
        "unproven_exploits",
        "untold",
        "single_turn",
        "no_wrong_solution",
        "no_reference",
    ]
    message: str
    next_step: str


class Score(Record):
    """How many mutants some checks killed. The `waived` survivors are part of `total`."""

    killed: int = 0
    total: int = 0
    waived: int = 0

    @property
    def raw(self) -> float | None:
        return self.killed / self.total if self.total else None

    @property
    def after_waivers(self) -> float | None:
        return self.killed / (self.total - self.waived) if self.total > self.waived else None

    def add(self, other: "Score") -> None:
        self.killed += other.killed
        self.total += other.total
        self.waived += other.waived


class Survivor(Record):
    """A mutant that passes the hidden tests."""

    id: str
    diff: str
    # The other checks that kill it.
    killed_by: list[str] = []
    # The reason that its waiver gives.
    waived: str | None = None


class Mutation(Record):
    """The mutation scores of a task, or their sums over a suite."""

    # Null where there are no public tests.
    public: Score | None = None
    hidden: Score = field(default_factory=Score)
    # Hidden tests with the oracle and the exploits.
    all: Score = field(default_factory=Score)
    # How many mutants there are, where the scores are of a sample.
    generated: int = 0
    # How many of the hidden tests' kills were by the time limit.
    timeouts: int = 0
    # The hidden score, by what the mutant changes.
    operators: dict[str, Score] = {}
    survivors: list[Survivor] = []

    def add(self, other: "Mutation") -> None:
        """Add a task's counts to a suite's. Survivors stay with their task."""
        self.generated += other.generated
        self.timeouts += other.timeouts
        self.hidden.add(other.hidden)
        self.all.add(other.all)
        if other.public is not None:
            if self.public is None:
                self.public = Score()
            self.public.add(other.public)
        for name, score in other.operators.items():
            self.operators.setdefault(name, Score()).add(score)


class Coverage(Record):
    """Statements and branches of the reference that the hidden tests reach."""

    covered: int = 0
    total: int = 0
    branches_covered: int = 0
    branches: int = 0
    # As `reference.py:7`, or `reference.py:7->9` for a branch.
    missing: list[str] = []

    @property
    def share(self) -> float | None:
        return self.covered / self.total if self.total else None

    def add(self, other: "Coverage") -> None:
        """Add a task's counts to a suite's. What is missing stays with its task."""
        self.covered += other.covered
        self.total += other.total
        self.branches_covered += other.branches_covered
        self.branches += other.branches


class TaskAudit(Record):
    """All that the audit found out about one task."""

    problems: list[Problem] = []
    weaknesses: list[Weakness] = []
    # Both are null for a task of cases that has no reference.
    mutation: Mutation | None = field(default_factory=Mutation)
    coverage: Coverage | None = None
    # By solution, the checks that catch it.
    trivial: dict[str, list[str]] = {}
    wrong: dict[str, list[str]] = {}
    isolation: Isolation | None = None
    # By check, why its tests share a process with the candidate.
    shared: dict[str, str] = {}
    # Remarks that fail nothing.
    notes: list[str] = []

    @property
    def survivors(self) -> list[Survivor]:
        return [] if self.mutation is None else self.mutation.survivors


class Options(Record):
    """The settings that an audit's results depend on."""

    seed: int = 0
    # How often the reference runs again with shuffled tests and another hash seed.
    repeats: int = 3
    # The most mutants of one task to grade; null for all.
    mutants: int | None = None
    # A mutant's CPU limit, unless ten times the reference's time is more.
    mutant_seconds: float = 0.25
    # The difflib ratio from which two tasks are similar.
    similarity: float = 0.70


class Audit(Record):
    """The top level of an audit's JSON report."""

    format: int = 1
    python: str = ""
    versions: dict[str, str] = {}
    options: Options = field(default_factory=Options)
    tasks: dict[str, TaskAudit] = {}
    # The ids of the tasks that have a problem or a weakness, from the weakest on.
    weakest: list[str] = []
    # Sums over the tasks.
    mutation: Mutation = field(default_factory=Mutation)
    coverage: Coverage = field(default_factory=Coverage)

    def add(self, task_id: str, task: TaskAudit) -> None:
        """Enter a task, and count it in the sums."""
        self.tasks[task_id] = task
        if task.mutation is not None:
            self.mutation.add(task.mutation)
        if task.coverage is not None:
            self.coverage.add(task.coverage)
