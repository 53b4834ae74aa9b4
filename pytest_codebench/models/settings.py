"""A model's settings: the table `[tool.codebench.models.NAME]` in `pyproject.toml`."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.provider import Reply, Spent
from pytest_codebench.project import read_tables
from pytest_codebench.records import Step

Positive = Annotated[int, Meta(gt=0)]
Text = Annotated[str, Meta(min_length=1)]
Price = Annotated[float, Meta(ge=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

_TOKENS_A_PRICE = 1_000_000


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How to ask one model. A model with no table has its source and these defaults."""

    source: str
    base_url: str | None = None
    api_key_env: str | None = None
    # `completions` is for a base model. None is `chat`, unless the model is known to have no chat.
    api: Literal["chat", "responses", "completions"] | None = None
    system: Text | None = None
    stop: list[Text] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    top_p: Annotated[float, Meta(gt=0, le=1)] | None = None
    max_tokens: Positive | None = None
    reasoning_effort: str | None = None
    thinking_tokens: Positive | None = None
    # Sent as it is: in an API's request body, or to `generate` for a local model.
    extra: dict[str, Any] = {}
    # For a million tokens.
    input_price: Price | None = None
    output_price: Price | None = None
    # For input that is read from the provider's cache, or written to it. None is `input_price`.
    cached_input_price: Price | None = None
    cache_write_price: Price | None = None
    concurrency: Annotated[int, Meta(gt=0, le=1000)] | None = None
    retries: Annotated[int, Meta(ge=0)] = 4
    # The longest silence within a request.
    timeout: Seconds = 600.0
    # When the model's training data ends.
    cutoff: datetime.date | None = None

    @property
    def prices(self) -> dict[str, float]:
        """The prices that are set, by their keys."""
        names = ("input_price", "output_price", "cached_input_price", "cache_write_price")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def cost(self, usage: Reply | Spent | Step) -> float | None:
        """The cost at these prices or, without those or the counts, as the provider reported it."""
        if self.input_price is None or self.output_price is None:
            return usage.cost
        if usage.input_tokens is None or usage.output_tokens is None:
            return usage.cost
        total = usage.output_tokens * self.output_price
        ordinary = usage.input_tokens
        for count, price in (
            (usage.cached_tokens, self.cached_input_price),
            (usage.cache_write_tokens, self.cache_write_price),
        ):
            if count and price is not None:
                total += min(count, ordinary) * price
                ordinary -= min(count, ordinary)
        return (total + ordinary * self.input_price) / _TOKENS_A_PRICE


def named_models(project: Path) -> dict[str, ModelSettings]:
    """The project's tables of models, by name."""
    models = read_tables(project, "models", ModelSettings)
    for name, settings in models.items():
        if settings.prices and None in (settings.input_price, settings.output_price):
            where = f"{project / 'pyproject.toml'}: [tool.codebench.models.{name}]"
            raise CodebenchError(f"{where}: set both `input_price` and `output_price`")
    return models


def overridden(settings: ModelSettings, base_url: str | None, **given: object) -> ModelSettings:
    """The settings under the command line's options, of which None means "not given".

    A model that has a URL of its own keeps it, so that its key is sent nowhere else.
    """
    fields = msgspec.structs.asdict(settings)
    for name, value in given.items():
        if value is not None:
            fields[name] = value
    fields["base_url"] = settings.base_url or base_url
    try:
        return msgspec.convert(fields, ModelSettings)
    except msgspec.ValidationError as error:
        raise CodebenchError(f"{settings.source}: {error}") from None
