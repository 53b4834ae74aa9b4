"""JSON, without fractions. Both directions are bounded in length and in depth."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import Fault
from ..natives import ANY, STR, native
from ..values import limit, wrap

MAX_DEPTH = 32


@native("to_json", ANY, returns=str)
def to_json(value: Any) -> str:
    text = ""
    for piece in pieces(value, 0):
        text += piece
        limit(len(text))
    return text


def pieces(value: Any, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise Fault("value error")
    if isinstance(value, list):
        yield "["
        for position, item in enumerate(value):
            yield "," * (position > 0)
            yield from pieces(item, depth + 1)
        yield "]"
    elif isinstance(value, dict):
        yield "{"
        for position, (key, item) in enumerate(value.items()):
            if not isinstance(key, str):
                raise Fault("type error")
            yield "," * (position > 0) + json.dumps(key) + ":"
            yield from pieces(item, depth + 1)
        yield "}"
    elif value is None or isinstance(value, int | str):
        yield json.dumps(value)
    else:
        raise Fault("type error")


@native("from_json", STR)
def from_json(text: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        raise Fault("value error") from None
    check(value, 0)
    return value


def check(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH or isinstance(value, float):
        raise Fault("value error")
    if isinstance(value, int) and value != wrap(value):
        raise Fault("value error")
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            check(item, depth + 1)
