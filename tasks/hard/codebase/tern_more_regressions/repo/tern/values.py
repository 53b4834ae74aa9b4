"""Values are None, bool, int, str, list, dict, `Closure` and `Native`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .errors import Fault

MAX_INT = 2**63 - 1
MAX_LENGTH = 10_000
SCALARS = (type(None), bool, int, str)
TYPE_NAMES = {type(None): "nil", bool: "bool", int: "int", str: "str", list: "list", dict: "map"}


@dataclass(eq=False)
class Cell:
    value: Any


@dataclass(eq=False)
class Closure:
    code: Any
    cells: list[Cell]


@dataclass(eq=False)
class Native:
    name: str
    function: Callable[..., Any]
    params: tuple[Any, ...] | None  # For each, a tuple of types or None. None takes any number.
    returns: type | None
    effect: str  # "none", "mutates" or "prints"


def wrap(number: int) -> int:
    return (number + MAX_INT + 1) % 2**64 - MAX_INT - 1


def limit(length: int) -> None:
    if length > MAX_LENGTH:
        raise Fault("too long")


def truthy(value: Any) -> bool:
    return value is not None and value is not False


def equal(left: Any, right: Any) -> bool:
    if type(left) in SCALARS:
        return type(left) is type(right) and left == right
    return left is right


def type_name(value: Any) -> str:
    return TYPE_NAMES.get(type(value), "fn")


def literal(value: Any) -> str:
    """A scalar as it is written in a program."""
    if isinstance(value, str):
        for plain, escaped in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\t", "\\t"):
            value = value.replace(plain, escaped)
        return f'"{value}"'
    return "nil" if value is None else str(value).lower()


def show(value: Any) -> str:
    """A value as it is printed, cut short if it is very long or deep."""
    if isinstance(value, str):
        return value
    text = ""
    for piece in _pieces(value, 0):
        text += piece
        if len(text) > MAX_LENGTH:
            break
    return text[:MAX_LENGTH]


def _pieces(value: Any, depth: int) -> Iterator[str]:
    if type(value) in SCALARS:
        yield literal(value)
    elif not isinstance(value, list | dict):
        yield f"<{type_name(value)}>"
    elif depth == 4:
        yield "..."
    else:
        is_map = isinstance(value, dict)
        yield "{" if is_map else "["
        for position, item in enumerate(value):
            yield (", " if position else "") + (f"{literal(item)}: " if is_map else "")
            yield from _pieces(value[item] if is_map else item, depth + 1)
        yield "}" if is_map else "]"
