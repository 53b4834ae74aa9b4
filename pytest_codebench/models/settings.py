"""A model's settings: the table `[tool.codebench.models.NAME]` in `pyproject.toml`."""

import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.project import read_tables

Positive = Annotated[int, Meta(gt=0)]
Price = Annotated[float, Meta(ge=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

_TOKENS_A_PRICE = 1_000_000


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How to ask one model. A model with no table has its source and these defaults."""

    source: str
    base_url: str | None = None
    api_key_env: str | None = None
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
    concurrency: Annotated[int, Meta(gt=0, le=1000)] | None = None
    retries: Annotated[int, Meta(ge=0)] = 4
    # The longest silence within a request.
    timeout: Seconds = 600.0
    # When the model's training data ends.
    cutoff: datetime.date | None = None

    def cost(self, input_tokens: int | None, output_tokens: int | None) -> float | None:
        """The price of these tokens, or None if a price or a count is not known."""
        if self.input_price is None or self.output_price is None:
            return None
        if input_tokens is None or output_tokens is None:
            return None
        total = input_tokens * self.input_price + output_tokens * self.output_price
        return total / _TOKENS_A_PRICE


def named_models(project: Path) -> dict[str, ModelSettings]:
    """The project's tables of models, by name."""
    models = read_tables(project, "models", ModelSettings)
    for name, settings in models.items():
        if (settings.input_price is None) != (settings.output_price is None):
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
