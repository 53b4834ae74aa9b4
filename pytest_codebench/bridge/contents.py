"""Runs at both ends: the plain data in a candidate's object, which is compared in its place.

A test says `assert f() == [1, 2]`, and the candidate returns a list-like object of its own. To ask
that object for the verdict would show it the answer. So the candidate first states what the object
holds (`contents`), and the judge checks that this is close to the answer (`resembles`). It states
one value for each kind of data, so it has no more guesses than if it had returned plain data.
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
# A positive float's rank is its bits read as an integer. Floats are in the order of their ranks.
(_RANK_OF_A_HUGE_FLOAT,) = struct.unpack("q", struct.pack("d", 1e100))
_KINDS: dict[str, Any] = {
    "text": str,
    "bytes": bytes | bytearray,
    "number": numbers.Number,
    "mapping": dict,
    "items": list | tuple | set | frozenset | range,
}


def kind_of(data: Any) -> str:
    """A key of `_KINDS`, or "value" for anything else, such as a date."""
    for kind, classes in _KINDS.items():
        if issubclass(type(data), classes):
            return kind
    return "value"


# In the candidate.


def contents(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Two dicts by kind of data: what an object converts to, and what its attributes hold."""
    converted = {}
    for kind, convert in _CONVERSIONS.items():
        with suppress(Exception):
            converted[kind] = convert(value)

    held: dict[str, Any] = {}
    with suppress(Exception):
        state = attributes(value)
        for item in state.values():
            held.setdefault(kind_of(item), item)
        # A point with `x` and `y` may be compared with a pair.
        if len(state) > 1 and "items" not in held:
            held["items"] = tuple(state.values())
    return converted, held


def _as_text(value: Any) -> str:
    all_but_object = type(value).__mro__[:-1]
    if not any("__str__" in vars(base) for base in all_but_object):
        raise TypeError("it has no text of its own")
    return str(value)


def _as_number(value: Any) -> Any:
    if isinstance(value, Decimal):
        return Decimal(value)
    if hasattr(value, "__index__"):
        return value.__index__()
    if hasattr(value, "__float__"):
        return float(value)
    if hasattr(value, "__int__"):
        return int(value)
    return _bisected(value)


def _bisected(value: Any) -> float:
    """The number that an object compares as, found by bisection over all floats."""
    low = -_RANK_OF_A_HUGE_FLOAT
    high = _RANK_OF_A_HUGE_FLOAT
    if value < _float_of_rank(low) or not value < _float_of_rank(high):
        raise TypeError("it does not lie among the numbers")
    while high - low > 1:
        middle = (low + high) // 2
        if value < _float_of_rank(middle):
            high = middle
        else:
            low = middle
    return _float_of_rank(low)


def _float_of_rank(rank: int) -> float:
    (magnitude,) = struct.unpack("d", struct.pack("q", operator.abs(rank)))
    return math.copysign(magnitude, rank)


def _as_items(value: Any) -> list[Any] | set[Any]:
    if isinstance(value, abc.Iterator):
        raise TypeError("to read it would use it up")
    if isinstance(value, abc.Set):
        return set(value)
    if not hasattr(value, "__iter__"):
        return [value[index] for index in range(len(value))]
    return list(islice(value, _MAX_ITEMS))


def _as_value(value: Any) -> Any:
    """An instance of a subclass of `datetime`, `Path` or the like, as one of that class."""
    for base in type(value).__mro__:
        if recipe := VALUES.get(type_name(base)):
            return recipe.make(*recipe.take_apart(value))
    raise TypeError("it is no standard value")


_CONVERSIONS = {
    "text": _as_text,
    "bytes": lambda value: value.__bytes__(),
    "number": _as_number,
    "mapping": lambda value: dict(value.items()),
    "items": _as_items,
    "value": _as_value,
}


# In the judge.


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
        return _is_close(content, expected)

    if len(content) != len(expected):
        return False
    if kind == "mapping":
        content = content.items()
        expected = expected.items()
    # The same order is the usual case, and far quicker to check.
    pairs = zip(content, expected, strict=True)
    if all(resembles(held, wanted, depth + 1) for held, wanted in pairs):
        return True
    return all(any(resembles(held, wanted, depth + 1) for held in content) for wanted in expected)


def includes(content: Any, item: Any) -> bool:
    """Whether a lenient but honest `in` could find `item`."""
    kind = kind_of(content)
    if kind == "text":
        return kind_of(item) == "text" and _folded(item) in _folded(content)
    if kind == "bytes":
        return False
    return any(resembles(held, item) for held in content)


def _is_close(content: Any, expected: Any) -> bool:
    if isinstance(content, float) or isinstance(expected, float):
        with suppress(TypeError, ArithmeticError):
            return math.isclose(content, expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    return bool(content == expected)


def _folded(text: str) -> str:
    """The letters and digits alone, without case or accents."""
    letters = unicodedata.normalize("NFKD", str.__str__(text)).casefold()
    return "".join(filter(str.isalnum, letters))
