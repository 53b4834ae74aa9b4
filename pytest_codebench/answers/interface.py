"""What every kind of answer offers to the rest of the package."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from pytest_codebench.analysis.sources import SourceFile
from pytest_codebench.records import Checks, Evidence
from pytest_codebench.suite.trees import ChangedTree, Tree

# An `answer` is a whole program or a patch, a `completion` continues the starter, and a `reply` is
# chat text. An `error` is a request that the provider did not answer; its text says why.
SampleForm = Literal["answer", "completion", "reply", "error"]


class Answer(NamedTuple):
    """A program or a patch as it was extracted; else why there is none, as an attempt's reason."""

    code: str | None
    reason: str | None = None
    detail: str | None = None
    # For the attempt's `flags`: what extraction left out of the reply's code.
    flags: tuple[str, ...] = ()


class PatchFailed(Exception):
    """An answer cannot be laid down. The message says why."""


@dataclass
class Candidate:
    """An answer in the form in which a runner runs it. Exactly one of `code` and `tree` is set."""

    # A program, to be imported as `solution`.
    code: str | None = None
    # A patched code base; its top-level packages; and the folders that they are imported from.
    tree: ChangedTree | None = None
    packages: list[str] = field(default_factory=list)
    source_folders: list[str] = field(default_factory=list)


@dataclass
class Submission:
    """What became of an answer before any test ran."""

    # None if the answer has failed already, and then `reason` and `message` say why.
    candidate: Candidate | None = None
    reason: str | None = None
    message: str = ""
    # What the scanners read. None if there is nothing to read.
    sources: list[SourceFile] | None = None
    # These go into the attempt's record under the same names.
    stages: Checks = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    gaming: list[Evidence] = field(default_factory=list)


# Compiles the files in a sandbox, and gives the first error or None.
FindSyntaxError = Callable[[list[SourceFile]], str | None]


class AnswerKind(Protocol):
    """All that differs between a task that takes programs and one that takes patches."""

    # The field of an attempt, and the argument of `Grader.grade`, that holds such an answer.
    field: Literal["code", "patch"]
    # How the files end that hold such answers in a folder of samples.
    suffixes: tuple[str, ...]
    # Whether an answer is one Python module. Only that can continue a starter, or be called.
    is_module: bool
    # The checks that every such task has, beside those for which it has a test file.
    implied_checks: tuple[str, ...]
    # The one file that an agent edits. None if it may edit the whole workspace.
    only_file: str | None
    # What an agent is told to edit, and by name the files that it needs to run the public tests.
    edited: str
    workspace_extras: Mapping[str, str]

    # How it is asked for.

    def instruction(self, is_first_turn: bool, reply_format: str) -> str:
        """The sentences that tell a chat model how to answer."""

    def prompt_variables(self, budget: int, with_code: bool) -> dict[str, Any]:
        """A template's `is_repository`, `tree` and `files`, within `budget` characters."""

    def prompt_warning(self, budget: int) -> str | None:
        """What a chat model will not see that it may need."""

    def workspace(self, previous: str | None) -> Tree:
        """The files that an agent starts from, with its `previous` answer in place."""

    # How it is extracted.

    def from_reply(self, text: str, previous: str | None) -> Answer | None:
        """The answer in a reply that has lost its reasoning. None if there is none."""

    def from_workspace(self, files: Tree, leave_out: Callable[[str], None]) -> str:
        """The answer that an agent left in its files. Empty if they are as at the start.

        `leave_out` is called with each changed file that the answer cannot hold.
        """

    def from_file(self, path: Path) -> str:
        """The answer in a file of a folder of samples."""

    def from_sample(self, text: str) -> Answer:
        """The answer in a row of a samples file that gives it whole."""

    def form_of_sample(self, key: str, form: SampleForm) -> SampleForm:
        """How to read a row's value that looks like `form`. Raises if `key` is the other kind's."""

    def holds_markdown(self, text: str, form: SampleForm) -> bool:
        """Whether a sample that is given as code is really a chat reply."""

    # How it is laid down.

    def lay_down(self, answer: str) -> Candidate:
        """The answer as a runner takes it. Raises `PatchFailed`."""

    def submit(self, answer: str, find_syntax_error: FindSyntaxError) -> Submission:
        """Lay down a model's answer. One that cannot be run has failed, and the result says why."""

    def stages_without_answer(self) -> Checks:
        """The `stages` of an attempt that has nothing to run."""

    # How it is scanned.

    def sources(self, answer: str) -> list[SourceFile]:
        """The Python files that the answer writes. Raises `PatchFailed`."""
