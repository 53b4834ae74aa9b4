"""A model that the hook `pytest_codebench_source` offered."""

from collections.abc import Callable

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.provider import (
    MAX_REPLY_MB,
    Provider,
    Reply,
    Request,
    Unavailable,
)
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.records import Message

Ask = Callable[[list[Message]], str]


class PluginProvider(Provider):
    """Gets each reply from a plugin's function, which takes the messages and returns text."""

    def __init__(self, ask: Ask, settings: ModelSettings) -> None:
        self._ask = ask
        self._source = settings.source
        self.identity = {"model": settings.source, **settings.extra}
        # The function need not be safe in threads.
        self.concurrency = settings.concurrency or 1
        self.retries = 0

    def reply(self, request: Request) -> Reply:
        # Copies, so that the function cannot change the conversation that is reported.
        messages = [Message(message.role, message.content) for message in request.messages]
        try:
            text = self._ask(messages)
        except CodebenchError:
            raise
        except Exception as error:
            raise Unavailable(f"{self._source} raised {error!r}") from None
        if not isinstance(text, str):
            raise CodebenchError(f"{self._source} returned {type(text).__name__}, not text")
        if len(text) > MAX_REPLY_MB << 20:
            raise Unavailable(
                f"{self._source} returned a reply over the limit of {MAX_REPLY_MB} MB"
            )
        return Reply(text)
