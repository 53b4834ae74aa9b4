"""The contract of a provider: what it is asked, what it gives, and how it fails."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Message, Step
from pytest_codebench.suite.task import Task

# The limit on a reply's text, as for a stored sample. 128,000 tokens are about half a megabyte.
MAX_REPLY_MB = 2


class Request(NamedTuple):
    """One turn's question to a model or an agent."""

    messages: list[Message]
    # Which of the task's samples this is. Each gets a reply of its own.
    sample: int = 0
    # For an agent's workspace: the task, its last answer, and the spec and tests shown so far.
    task: Task | None = None
    previous: str | None = None
    shown: Mapping[str, str] = {}
    # For a base model: the texts before which its reply ends.
    stop: tuple[str, ...] = ()


class Spent(NamedTuple):
    """What one request counts for toward the run's caps on tokens and cost."""

    input_tokens: int
    output_tokens: int
    # As the provider itself reported it.
    cost: float | None = None
    is_estimate: bool = False
    # Those of the input tokens that have prices of their own.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Reply(Struct, omit_defaults=True):
    """What a model or an agent answered. The store keeps it, so its fields are a file format."""

    text: str
    # Each but `stop` is the reason of an attempt that fails. The last four are an agent's.
    finish: Literal["stop", "truncated", "refused", "timeout", "budget", "crash", "patch"] = "stop"
    # The model's name as the provider gave it, which may be more exact than the one asked for.
    served: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    # As the provider itself reported it.
    cost: float | None = None
    # The settings that the endpoint would not take.
    dropped: list[str] = []
    # An agent's program or patch; its `text` is only a transcript.
    answer: str | None = None
    flags: list[str] = []
    # The settings that the endpoint took in another form, as they were sent.
    changed: dict[str, Any] = {}
    # The `max_tokens` that was asked for did not fit in the context window beside the prompt.
    has_lower_limit: bool = False
    # The finish reason was checked. Version 0.1.0 took any unknown one for `stop`.
    is_checked: bool = False
    # A provider's fault that ended an agent's turn, so that its answer counts only if it passes.
    fault: str | None = None
    # What to count where the provider reported no usage.
    estimate: Spent | None = None
    # As in the report's `Usage`, `Attempt` and `ModelInfo`.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    reasoning: str | None = None
    steps: list[Step] | None = None
    fingerprint: str | None = None

    @property
    def is_lasting(self) -> bool:
        """Whether to store the reply.

        Not if a change to the set-up may give another: after a provider's fault, a prompt that did
        not fit in the context window, or an agent that did not start.
        """
        if self.fault:
            return False
        if self.output_tokens:
            return True
        if self.finish == "crash":
            return False
        if self.finish == "truncated":
            # An agent's text is its transcript, which it has even if its model wrote nothing.
            is_agent = self.answer is not None
            return bool(self.text) and not is_agent
        return True


class Unavailable(Exception):
    """No reply this time. The attempt is unscored, and the next run asks again."""

    def __init__(
        self,
        message: str,
        *,
        spent: Spent | None = None,
        retry: Literal["outage", "rate_limit"] | None = None,
        delay: float | None = None,
        is_about_prompt: bool = False,
        reason: Literal["provider", "broken_task"] = "provider",
    ) -> None:
        super().__init__(message)
        # That of the unscored attempt.
        self.reason = reason
        # None if the request was turned away, or never sent.
        self.spent = spent
        # Why it is worth sending again in this run, and after how many seconds if the server said.
        self.retry = retry
        self.delay = delay
        # Other prompts will fare better, so this is no reason to give the model up.
        self.is_about_prompt = is_about_prompt


class Provider(Protocol):
    """One way of getting replies. A chat client calls it from several threads of the controller.

    The client does the storing, the retrying and the counting. Only `reply` has no default.
    """

    # The settings to report. With the request, they are all that a reply depends on.
    identity: dict[str, Any]
    # How many requests may be in flight at once.
    concurrency: int
    # How many requests were sent again. The client counts them.
    retries: int
    # Whether it continues the text of one message, where others answer a conversation.
    is_base_model: bool = False

    def context(self, request: Request) -> object:
        """What a reply depends on besides the identity, the messages and the sample's number."""
        return None

    def earlier_identity(self) -> dict[str, Any] | None:
        """The identity that version 0.1.0 gave these settings, if that was another.

        A reply that is stored under it is used again, unless it was cut off at its token limit.
        """
        return None

    def prepare(self) -> None:
        """Do slow set-up, such as loading a library, so that it is not timed as part of a reply."""
        return None

    def reply(self, request: Request) -> Reply:
        """Ask once, and block until there is a reply.

        Raise `Unavailable` if there is none this time, and `CodebenchError` if none can ever come.
        """

    def to_store(self, reply: Reply) -> Reply:
        """The reply as the store is to keep it."""
        return reply

    def from_store(self, reply: Reply, request: Request) -> Reply | None:
        """Undo `to_store`. None if the reply cannot be used, so that the request is made again."""
        return reply

    def close(self) -> None:
        """Stop any work that would outlive the run."""
        return None


def require_extra(extra: str, *modules: str) -> None:
    """Tell the user which extra to install if one of these modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise CodebenchError(
                f"`{extra}:` models need {module}; run: pip install 'pytest-codebench[{extra}]'"
            )
