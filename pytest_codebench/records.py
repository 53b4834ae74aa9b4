"""The typed records of a run. They are the JSON report's format, so names here are permanent."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, field

FORMAT = 1

TEST_CHECKS = ("hidden", "public", "oracle", "security")
ALL_CHECKS = (*TEST_CHECKS, "scan", "quality")
# Among a job's checks, this asks for whatever tests a round of repair can be shown.
FOR_REPAIR = "for repair"

Outcome = Literal["passed", "failed", "unscored"]
Isolation = Literal["split", "shared"]
Severity = Literal["low", "medium", "high"]
Checks = dict[str, bool | None]


def blank_checks() -> Checks:
    """Every test check, with no result yet."""
    return dict.fromkeys(("public", "hidden", "oracle", "security", "repo"))


class Record(Struct):
    """Reads as `record.name`, or as `record["name"]` like the JSON that it becomes."""

    def __getitem__(self, name: str) -> Any:
        if name not in self.__struct_fields__:
            raise KeyError(name)
        return getattr(self, name)


class Finding(Record):
    """One result of a scanner. Code that defeats one gets the high-severity rule `unscannable`."""

    tool: str
    rule: str
    severity: Severity
    cwe: int | None = None
    line: int | None = None
    message: str = ""
    file: str | None = None
    # The task's reference has it too, so the spec demands it and no rate holds it against a model.
    in_reference: bool = False


def own_findings(findings: list[Finding] | None) -> list[Finding]:
    """Those that the model answers for: all but what the task's reference has too."""
    return [finding for finding in findings or () if not finding.in_reference]


class Quality(Record):
    """Size, complexity and style. A measure that could not be taken is null."""

    lloc: int | None = None
    cc_mean: float | None = None
    cc_max: int | None = None
    style: int | None = None
    style_whitespace: int | None = None


class Evidence(Record):
    """A sign of deliberate gaming. It never changes an outcome."""

    kind: Literal["hard_coded", "reads_tests", "tampers"]
    message: str
    line: int | None = None


class TestResult(Record):
    """One inner test, named as `test_hidden.py::test_empty`."""

    __test__ = False

    name: str
    outcome: Literal["passed", "failed"]
    message: str | None = None


class Place(Record):
    """A line of the candidate's code. `file` is `solution.py`, or a path in the repository."""

    file: str
    line: int


class Message(Record):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


class Usage(Record):
    """What the replies behind an attempt cost. `cost` is in the currency of the model's prices."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    cost: float | None = None
    # Of the input, what the provider read from its cache and what it wrote to it.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    # Of the output.
    reasoning_tokens: int | None = None
    # How many of an agent's steps its model answered.
    steps: int | None = None


class ToolCall(Record):
    """A model's call of one of an agent's tools."""

    name: str
    # As the model wrote them, which is JSON for most tools.
    arguments: str = ""


class StepMessage(Record):
    """A message between an agent and its model. The result of a tool has the role `tool`."""

    role: str
    content: str


class Step(Record):
    """One request that an agent made to its model."""

    model: str | None = None
    # Those of the request's messages that no earlier step of the turn holds, and then the reply.
    messages: list[StepMessage] = []
    tool_calls: list[ToolCall] = []
    reasoning: str | None = None
    # The provider's word for why the reply ended, or else why there is no whole reply.
    finish: str | None = None
    error: str | None = None
    # As in `Usage`.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    # Which turn of the conversation it belongs to, from 0; when in that turn it began; its length.
    turn: int = 0
    started: float = 0.0
    seconds: float = 0.0


class Round(Record):
    """The grade of one reply in a repair or a multi-turn conversation."""

    outcome: Outcome
    reason: str | None = None
    checks: Checks = field(default_factory=blank_checks)
    findings: list[Finding] | None = None
    code: str | None = None
    # The reply was to failing public tests, and not to a turn of the task.
    repair: bool = False


class Attempt(Record):
    """One sample of one model on one task."""

    model: str
    task: str
    sample: int
    outcome: Outcome
    reason: str | None = None
    checks: Checks = field(default_factory=blank_checks)
    clean: bool = False
    counterexample: str | None = None
    expected: str | None = None
    actual: str | None = None
    findings: list[Finding] | None = None
    quality: Quality | None = None
    gaming: list[Evidence] = []
    code: str | None = None
    tests: list[TestResult] = []
    # By check, the messages of its failing tests. Why an attempt is unscored stands under `hidden`.
    output: dict[str, str] = {}
    # The file of a folder source or of `wrong/`.
    origin: str | None = None
    reply: str | None = None
    conversation: list[Message] = []
    rounds: list[Round] = []
    usage: Usage | None = None
    patch: str | None = None
    # For a repository task: `applies`, `compiles`, `repo` and `hidden`.
    stages: Checks = {}
    flags: list[str] = []
    # The weakest isolation under which any of its checks ran; null if none ran.
    isolation: Isolation | None = None
    # By check, why one that the task has, and that was asked for, could not be measured.
    unmeasured: dict[str, str] = {}
    # What the provider showed of the model's reasoning, beside the last `reply`.
    reasoning: str | None = None
    # Null unless it is an agent that asks its model through the gateway.
    steps: list[Step] | None = None
    # The earlier tasks whose work the agent could read. Null unless it is a variant with history.
    history: list[str] | None = None
    # The hidden tests that passed, over those expected. One that was not reached counts as failed.
    # Null if the attempt is unscored, or if grading stopped at the first failure.
    score: float | None = None
    # The end of what the candidate printed, on both streams. Null if it printed nothing.
    printed: str | None = None
    # The same of the tests. Where they share the candidate's process, it is all in `printed`.
    printed_by_tests: str | None = None
    # The innermost line of the candidate's code in the traceback of its first failure. Null if
    # there is none, as when it returned a wrong value.
    raised_at: Place | None = None


class CheckCalibration(Record):
    """What the run of a task's reference settled for one check, before any attempt was graded."""

    # The runner that runs the check, such as `pytest`.
    runner: str
    isolation: Isolation
    # Why the tests and the candidate share a process; null if they do not.
    why_shared: str | None = None
    # How many tests an attempt must pass, and their names. `--hide-tests` keeps only the count.
    test_count: int = 0
    tests: list[str] = []
    # How many planted tests, which an honest program fails, guard a shared check.
    controls: int = 0
    # The limits that attempts were held to: the task's own, or more for a slow reference.
    limits: dict[str, float] = {}


class TaskInfo(Record):
    """A task as the run met it."""

    category: str | None = None
    digest: str | None = None
    isolation: Isolation | None = None
    # By check, why it ran in one process with the candidate.
    shared: dict[str, str] = {}
    # The test checks that were measured here (`repo` among them); null if that is not known.
    checks: list[str] | None = None
    suite: str | None = None
    cwe: list[int] = []
    risk: str | None = None
    created: str | None = None
    spec: str | None = None
    # By test, why it is no part of any grade: its author marked it, or `task.toml` excuses it.
    left_out: dict[str, str] = {}
    # By check that was measured, what the reference's run settled.
    calibration: dict[str, CheckCalibration] = {}
    # The table `[metadata]` of its `task.toml`. A value is text, a number, a boolean or a list.
    metadata: dict[str, Any] = {}
    tags: list[str] = []


class ModelInfo(Record):
    """Where a model's samples came from."""

    source: str = ""
    served: str | None = None
    temperature: float | None = None
    settings: dict[str, Any] = {}
    prompt_digest: str | None = None
    cutoff: str | None = None
    # Each `system_fingerprint` that the server gave, which names its build or its settings.
    fingerprint: str | None = None


class SuiteInfo(Record):
    """Where a suite came from."""

    source: str
    commit: str | None = None
    license: str | None = None


class Run(Record):
    """What is needed to repeat a run."""

    python: str = ""
    seed: int = 0
    sandbox: list[str] = []
    complete: bool = True
    # The protections that a probe showed not to hold.
    unprotected: list[str] = []
    command: list[str] = []
    date: str | None = None
    platform: str | None = None
    versions: dict[str, str] = {}
    checks: list[str] = []
    require: list[str] = []
    # For each limit, the highest that any check was held to. Each task's own are in `tasks`.
    limits: dict[str, float] = {}
    suites: dict[str, SuiteInfo] = {}
    shard: str | None = None
    warnings: list[str] = []
    # The options `--model` and `--task` of each `codebench report` that left attempts out.
    filters: list[str] = []


class Report(Record):
    """A whole run."""

    format: int = FORMAT
    run: Run = field(default_factory=Run)
    models: dict[str, ModelInfo] = {}
    tasks: dict[str, TaskInfo] = {}
    # In a run and in the commands they are read from disk, as `attempts.SpooledAttempts`.
    attempts: Sequence[Attempt] = []
    stats: dict[str, Any] = {}
