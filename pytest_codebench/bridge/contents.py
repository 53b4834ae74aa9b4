"""Runs at both ends: the plain data in a candidate's object, which is compared in its place.

A test says `assert f() == [1, 2]`, and the candidate returns a list-like object of its own. To ask
that object for the verdict would show it the answer. So the candidate first states what the object
holds (`contents`), and the judge checks that this is the answer (`resembles`). It states one
value for each kind of data, so it has no more guesses than if it had returned plain data.
"""

import math
import numbers
import operator
import struct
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
    """Whether the content is the expected value, in all that a test could be about.

    It overlooks the class of a container, the rounding of a float, and the case of a mapping's keys
    and a set's members, as HTTP headers need. The order of a sequence and every character of other
    text count, or a list that ignores order would pass for a sorted one.
    """
    kind = kind_of(expected)
    if kind != kind_of(content) or kind in ("value", "text", "bytes") or depth > _MAX_DEPTH:
        return bool(content == expected)
    if kind == "number":
        return _is_close(content, expected)

    if len(content) != len(expected):
        return False
    if kind == "mapping":
        return _has_every_entry(content, expected, depth + 1)
    if isinstance(expected, set | frozenset):
        return _has_every_entry(dict.fromkeys(content), dict.fromkeys(expected), depth + 1)
    pairs = zip(content, expected, strict=True)
    return all(resembles(held, wanted, depth + 1) for held, wanted in pairs)


def includes(content: Any, item: Any, *, is_keyed: bool) -> bool:
    """Whether one of the items resembles `item`. `is_keyed` is for those of a mapping or a set."""
    if kind_of(content) in ("text", "bytes"):
        return False
    if is_keyed:
        return any(_resembles_key(held, item, depth=0) for held in content)
    return any(resembles(held, item) for held in content)


def _has_every_entry(content: Any, expected: Any, depth: int) -> bool:
    """Whether each entry of the mapping `expected` resembles one in `content`."""
    held = dict(content.items())
    for key, wanted in expected.items():
        if key in held:
            matches = [held[key]]
        else:
            matches = [value for other, value in held.items() if _resembles_key(other, key, depth)]
        if not any(resembles(value, wanted, depth) for value in matches):
            return False
    return True


def _resembles_key(held: Any, wanted: Any, depth: int) -> bool:
    if kind_of(held) == kind_of(wanted) == "text":
        return str.casefold(held) == str.casefold(wanted)
    return resembles(held, wanted, depth)


def _is_close(content: Any, expected: Any) -> bool:
    with suppress(TypeError, ArithmeticError):
        if isinstance(expected, float):
            return math.isclose(content, expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        # With a relative tolerance, an estimate would pass for a large whole number.
        if isinstance(content, float):
            return math.isclose(content, expected, rel_tol=0, abs_tol=_TOLERANCE)
    return bool(content == expected)
