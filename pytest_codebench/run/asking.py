"""Ask a chat model outside a run, as `harden`, `probe` and `new --turns` do."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_codebench.models.loading import asker
from pytest_codebench.records import Message
from pytest_codebench.store import STORE_FOLDER, Store


@contextmanager
def chat_model(
    source: str,
    *,
    store: Path = Path(STORE_FOLDER),
    base_url: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
) -> Iterator[Callable[[list[Message]], str]]:
    """A function from a conversation to a reply. Replies are stored in `store`, as a run's are."""
    with closing(Store(store)) as opened:
        yield asker(
            source,
            store=opened,
            project=Path.cwd(),
            base_url=base_url,
            max_tokens=max_tokens,
            temperature=temperature,
        )
