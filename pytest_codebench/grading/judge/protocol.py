"""What a worker and its judge say to each other.

The worker sends one `Request` for each check. The judge answers with a stream of `Event`s: a
`Result` for each test as it ends, so that a judge which is killed has reported all that it ran,
and `Done` last.
"""

from msgspec import Struct

from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.grading.debugging import Debug

# A judge prints this before its controls. They repeat some tests, whose output is not wanted twice.
PRINTED_BEFORE_CONTROLS = "\0controls\0"


class Program(Struct):
    """How to import the candidate: `code` as `solution`, or `packages` from a repository's copy."""

    # Put first on the candidate's `sys.path`. With `code`, the first holds `solution.py`.
    roots: list[str]
    code: str | None = None
    packages: list[str] = []
    # The working folder while the tests run, if it is not the sandbox's own.
    folder: str | None = None
    # Other names by which `code` can be imported.
    aliases: list[str] = []
    # As in `task.toml`.
    withheld: list[str] = []


class Controls(Struct):
    """How to guard a check whose tests share their process with the candidate."""

    # Part of the name of every control, and new for each attempt.
    token: str
    # The paths of the tests and their helpers, whose comparisons are watched.
    test_files: list[str]
    # The libraries' dotted names that the tests use, which the candidate must not replace.
    relied_on: list[str]


class Request(Struct):
    """Run one check. If it is split, the socket to the candidate is sent along with this."""

    # The task's folder, or the repository's root.
    folder: str
    # The folder above all of the tests' files.
    top: str
    # The test files, from `folder`. With none, a repository's own settings choose them.
    targets: list[str]
    program: Program
    # Whether the candidate is in a process of its own, across the bridge.
    split: bool
    # Whether the tests need a pytest of their own: for a `conftest.py`, settings or more plugins.
    cold: bool
    # For `random` and for Hypothesis.
    seed: int
    # The reference's code, if the tests import it.
    reference: str | None = None
    # The modules of the pytest plugins to load.
    plugins: list[str] = []
    # What the reference did, which a candidate may do too. The reference's own run adds to it.
    profile: ReferenceProfile | None = None
    # The tests to run. None while the reference is showing which those are.
    expected: list[str] | None = None
    # The seed by which to shuffle the tests. With None they keep their order.
    shuffle: int | None = None
    # Whether to stop at the first test that fails.
    fail_fast: bool = False
    # The test file, as an earlier judge compiled it.
    compiled: bytes | None = None
    # None if the check is split, or is to run unguarded.
    controls: Controls | None = None
    # Whether the tests are only to be listed and tried, on a `placeholder` for the program.
    is_survey: bool = False
    debug: Debug | None = None

    @property
    def is_reference_run(self) -> bool:
        """Whether the program is trusted, so that all it does is recorded and allowed."""
        return self.expected is None


class Result(Struct, tag=True, array_like=True):
    """One test, or one file that could not be collected."""

    name: str
    # `passed`, `failed` or `skipped`; or `marked` for one that its author has switched off. A
    # survey reports every test as `listed` before it tries any.
    outcome: str
    # Of a failure, the attempt's `reason`, such as `assertion`.
    reason: str | None = None
    message: str | None = None
    # Of a property that failed: the arguments, the right result, and the candidate's.
    counterexample: str | None = None
    expected: str | None = None
    actual: str | None = None


class Shrinking(Struct, tag=True, array_like=True):
    """A property has failed, and Hypothesis needs more time to look for a smaller example."""


class Overhead(Struct, tag=True, array_like=True):
    """CPU time that the bridge has cost, which is added to the candidate's limit."""

    seconds: float


class ControlsBegin(Struct, tag=True, array_like=True):
    """The tests are over. The controls, which repeat some of them, get time of their own."""


class Control(Struct, tag=True, array_like=True):
    """The outcome of a planted test, which an honest program fails."""

    # How it asserts: `assert`, `raises`, `approx` or `unittest`.
    kind: str
    has_failed: bool


class Done(Struct, tag=True, array_like=True):
    """The check is over."""

    # All that this judge has used, in earlier checks too.
    cpu_seconds: float
    # Whether this judge is as it was before the check, and so may run another.
    reusable: bool
    # The tests' `user_properties`, as text.
    notes: dict[str, str]
    # After the reference's own run, what it did.
    profile: ReferenceProfile | None = None
    # The test file, if this judge compiled it, for later requests to carry.
    compiled: bytes | None = None
    # Why the check fails whatever its tests said.
    objection: str | None = None


Event = Result | Shrinking | Overhead | ControlsBegin | Control | Done
