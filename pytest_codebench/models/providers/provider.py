"""What a provider is asked, and what it gives."""

from importlib.util import find_spec
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Message
from pytest_codebench.suite.task import Task


class Request(NamedTuple):
    messages: list[Message]
    sample: int = 0
    # An agent's workspace is made from these two. A chat model never sees them.
    task: Task | None = None
    previous: str | None = None


class Reply(Struct, omit_defaults=True):
    """The store's format."""

    text: str
    finish: Literal["stop", "truncated", "refused", "timeout"] = "stop"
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


class Unavailable(Exception):
    """No reply this time. The attempt is unscored, and the next run asks again."""


class Provider(Protocol):
    # The settings to report. With the request, they are all that a reply depends on.
    identity: dict[str, Any]
    concurrency: int
    retries: int

    def context(self, request: Request) -> object:
        """What a reply depends on besides the identity, the messages and the sample's number."""
        return None

    def reply(self, request: Request) -> Reply:
        """Block until there is a reply. Raise `CodebenchError` if no request could succeed."""

    def close(self) -> None:
        """Stop any work that would outlive the run."""
        return None


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise CodebenchError(
                f"`{extra}:` models need {module}; run: pip install 'pytest-codebench[{extra}]'"
            )
