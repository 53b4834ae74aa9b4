"""The plain data in an object of the candidate's, which the judge compares in the object's place.

The candidate states its content before it is shown the value that a test expects, and states one
value for each kind of data. So it has no more guesses than if it had returned plain data.
"""

import math
import numbers
import operator
import struct
import unicodedata
from collections import abc
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from pytest_codebench.bridge.decoys import attributes
from pytest_codebench.bridge.encoding.values import VALUES, type_name

_MAX_ITEMS = 2_000_000
_TOLERANCE = 1e-6
_MAX_DEPTH = 50
(_RANK_OF_A_HUGE_FLOAT,) = struct.unpack("q", struct.pack("d", 1e100))
_KINDS: dict[str, Any] = {
    "text": str,
    "bytes": bytes | bytearray,
    "number": numbers.Number,
    "mapping": dict,
    "items": list | tuple | set | frozenset | range,
}


def kind_of(data: Any) -> str:
    for kind, classes in _KINDS.items():
        if issubclass(type(data), classes):
            return kind
    return "value"


def contents(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Runs in the candidate. By kind, what an object converts to, and what its attributes hold."""
    converted = {}
    for kind, convert in _CONVERSIONS.items():
        with suppress(Exception):
            converted[kind] = convert(value)
    held: dict[str, Any] = {}
    with suppress(Exception):
        state = attributes(value)
        for item in state.values():
            held.setdefault(kind_of(item), item)
        if len(state) > 1 and "items" not in held:
            held["items"] = tuple(state.values())
    return converted, held


def _text(value: Any) -> str:
    if not any("__str__" in vars(base) for base in type(value).__mro__[:-1]):
        raise TypeError("it has no text of its own")
    return str(value)


def _number(value: Any) -> Any:
    if isinstance(value, Decimal):
        return Decimal(value)
    if hasattr(value, "__index__"):
        return value.__index__()
    if hasattr(value, "__float__"):
        return float(value)
    return int(value) if hasattr(value, "__int__") else _located(value)


def _located(value: Any) -> float:
    """The number that an object compares as, found by bisection over all floats."""

    def number(rank: int) -> float:
        # Positive floats are in the order of their bits.
        return math.copysign(struct.unpack("d", struct.pack("q", operator.abs(rank)))[0], rank)

    low, high = -_RANK_OF_A_HUGE_FLOAT, _RANK_OF_A_HUGE_FLOAT
    if value < number(low) or not value < number(high):
        raise TypeError("it does not lie among the numbers")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if value < number(middle) else (middle, high)
    return number(low)


def _items(value: Any) -> list[Any] | set[Any]:
    if isinstance(value, abc.Iterator):
        raise TypeError("to read it would use it up")
    if isinstance(value, abc.Set):
        return set(value)
    if not hasattr(value, "__iter__"):
        return [value[index] for index in range(len(value))]
    return list(islice(value, _MAX_ITEMS))


def _value(value: Any) -> Any:
    """An instance of a subclass of `datetime`, `Path` or the like, as one of that class."""
    for base in type(value).__mro__:
        if type_name(base) in VALUES:
            take_apart, make = VALUES[type_name(base)]
            return make(*take_apart(value))
    raise TypeError("it is no standard value")


_CONVERSIONS = {
    "text": _text,
    "bytes": lambda value: value.__bytes__(),
    "number": _number,
    "mapping": lambda value: dict(value.items()),
    "items": _items,
    "value": _value,
}


def resembles(content: Any, expected: Any, depth: int = 0) -> bool:
    """Whether a lenient but honest `==` could call these equal.

    It may overlook case, punctuation, rounding, order and the class of a container.
    """
    kind = kind_of(expected)
    if kind != kind_of(content) or kind == "value" or depth > _MAX_DEPTH:
        return bool(content == expected)
    if kind == "text":
        return _folded(content) == _folded(expected)
    if kind == "bytes":
        return bytes(content).lower() == bytes(expected).lower()
    if kind == "number":
        if isinstance(content, float) or isinstance(expected, float):
            with suppress(TypeError, ArithmeticError):
                return math.isclose(content, expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        return bool(content == expected)
    if len(content) != len(expected):
        return False
    if kind == "mapping":
        content, expected = content.items(), expected.items()
    if all(resembles(a, b, depth + 1) for a, b in zip(content, expected, strict=True)):
        return True
    return all(any(resembles(a, b, depth + 1) for a in content) for b in expected)


def includes(content: Any, item: Any) -> bool:
    """Whether a lenient but honest `in` could find `item`."""
    if kind_of(content) == "text":
        return kind_of(item) == "text" and _folded(item) in _folded(content)
    return kind_of(content) != "bytes" and any(resembles(held, item) for held in content)


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", str.__str__(text)).casefold()
    return "".join(filter(str.isalnum, letters))
