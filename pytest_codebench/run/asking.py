"""Ask a model outside a run. Its replies are stored as a run's are."""

from collections.abc import Callable
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.project_check import check_project
from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.models.settings import overridden
from pytest_codebench.models.sources import open_provider, read_source
from pytest_codebench.records import Message
from pytest_codebench.store import Store


def asker(
    source: str,
    *,
    store: Store,
    project: Path,
    base_url: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
) -> Callable[[list[Message]], str]:
    """A function from a conversation to a reply. It is safe in threads."""
    check_project(project)
    found = read_source(source, project)
    if found.is_stored or found.is_agent:
        raise CodebenchError(f"{source} is not a chat model; give one such as openai:MODEL")
    settings = overridden(found.settings, base_url, max_tokens=max_tokens, temperature=temperature)
    client = Client(open_provider(settings, project, None), settings, store, Meter(lambda _: None))

    def ask(messages: list[Message]) -> str:
        try:
            return client.reply(Request(messages)).text
        except Unavailable as error:
            raise CodebenchError(str(error)) from None

    return ask
