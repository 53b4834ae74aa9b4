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
    "spec_gap",
    "similar",
    "looks_broken",
    "incomplete",
]
KINDS: tuple[str, ...] = get_args(Kind)


class Problem(Record):
    kind: Kind
    message: str


class Score(Record):
    """Mutants that some checks killed. `waived` survivors are part of `total`."""

    killed: int = 0
    total: int = 0
    waived: int = 0

    @property
    def raw(self) -> float | None:
        return self.killed / self.total if self.total else None

    @property
    def after_waivers(self) -> float | None:
        return self.killed / (self.total - self.waived) if self.total > self.waived else None


class Survivor(Record):
    """A mutant that passes the hidden tests."""

    id: str
    diff: str
    # The other checks that kill it.
    killed_by: list[str] = []
    waived: str | None = None


class Mutation(Record):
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


class TaskAudit(Record):
    problems: list[Problem] = []
    mutation: Mutation = field(default_factory=Mutation)
    coverage: Coverage | None = None
    # By solution, the checks that catch it.
    trivial: dict[str, list[str]] = {}
    wrong: dict[str, list[str]] = {}
    isolation: Isolation | None = None
    shared: dict[str, str] = {}
    notes: list[str] = []


class Options(Record):
    seed: int = 0
    repeats: int = 3
    # The most mutants of one task to grade; null for all.
    mutants: int | None = None
    mutant_seconds: float = 0.25
    similarity: float = 0.70


class Audit(Record):
    format: int = 1
    python: str = ""
    versions: dict[str, str] = {}
    options: Options = field(default_factory=Options)
    tasks: dict[str, TaskAudit] = {}
    # Sums over the tasks.
    mutation: Mutation = field(default_factory=Mutation)
    coverage: Coverage = field(default_factory=Coverage)
