"""Write any record as JSON, whatever a model or a hook has put into it."""

from typing import Any

import msgspec

from pytest_codebench.text import storable

_ENCODER = msgspec.json.Encoder(enc_hook=str)


def encode(value: object) -> bytes:
    """Compact JSON. Unknown objects become text, and lone surrogates are spelled out."""
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        plain = msgspec.to_builtins(value, enc_hook=str)
        return _ENCODER.encode(_without_surrogates(plain))


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_surrogates(item) for item in value]
    return value
