"""Runs mostly in the judge: finds out whether an object ever says no, by showing it wrong values.

An object that equals everything passes `assert result == 5`. Unlike an honest one, it also equals
a decoy: a value of the same type and shape with other content. These probes serve both for
stand-ins and for the objects of a shared check. Only `altered_copies` runs in the candidate.
"""

import copy
import operator
import string
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

# An honest object may agree with one decoy by chance, as a number modulo 7 does.
_TRIES = 3
_MAX_DEPTH = 6
_NUMBERS = (int, float, complex, Decimal, Fraction, timedelta)
_FEWEST_LETTERS = 4
_LONGEST_TEXT = 10_000
# These take a decoy far from its value. They are primes, so that it differs modulo most numbers.
_FACTOR = 1009
_OFFSET = 997
_DAYS = 4001
# By comparison, those that cannot hold together with it.
_OPPOSITES = {"lt": ("gt", "ge"), "gt": ("lt", "le"), "le": ("gt",), "ge": ("lt",)}


def decoy(value: Any, number: int = 0, depth: int = 0) -> Any:
    """A value of the same type and shape as `value` and far from it, another for each `number`.

    For a type that is not known here, it is a bare `object`.
    """
    cls = type(value)
    if value is None:
        return number + 1
    if cls is bool:
        return not value
    if cls in _NUMBERS:
        return _far_number(value, number)
    if cls is str:
        return _scrambled(value, number)
    if cls is bytes:
        return _scrambled(value.decode("latin-1"), number).encode("latin-1")
    if cls in (list, tuple, set, frozenset) and depth < _MAX_DEPTH:
        if not value:
            return cls([number])
        return cls([decoy(item, number, depth + 1) for item in value])
    if cls is dict and depth < _MAX_DEPTH:
        if not value:
            return {number: 1}
        return {key: decoy(item, number, depth + 1) for key, item in value.items()}
    if issubclass(cls, date) and cls.__module__ == "datetime":
        with suppress(OverflowError):
            return value + timedelta(days=_DAYS * (number + 1))
    return object()


def _scrambled(text: str, number: int) -> str:
    """Other letters and digits, with the same punctuation between them."""
    choose = Random(number).choice
    text = text[-_LONGEST_TEXT:]
    letters = list(filter(str.isalnum, text))
    padded = "x" * (_FEWEST_LETTERS - len(letters)) + text
    scrambled = []
    for character in padded:
        if character.isalnum():
            character = choose(string.digits if character.isdigit() else string.ascii_lowercase)
        scrambled.append(character)
    return "".join(scrambled)


def _far_number(value: Any, number: int) -> Any:
    """A number far above `value` if `number` is even, and far below if it is odd."""
    step = _FACTOR * (number + 2) * (-1) ** number
    with suppress(ArithmeticError):
        unit = timedelta(1) if type(value) is timedelta else 1
        far = value + (operator.abs(value) + _OFFSET * unit) * step
        # An infinity would stay as it is, or become NaN.
        if far == far and far != value:
            return far
    return step


def attributes(value: Any) -> dict[str, Any]:
    """The state of an object, from its `__dict__` and its slots."""
    state = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)
    found: dict[str, Any] = {}
    for part in parts:
        if part:
            found.update(part.items())
    return found


def altered_copies(one: Any, other: Any) -> tuple[Any, ...]:
    """Decoys for an object of any class: copies of `other` with every attribute changed.

    There are none if `one` has the same attributes, since the two are then plainly equal, or if a
    copy's finalizer would run.
    """
    made = []
    with suppress(Exception):
        state = attributes(other)
        if state == attributes(one) or hasattr(other, "__del__"):
            return ()
        for number in range(_TRIES):
            changed: Any = object.__new__(type(other))
            for name, value in state.items():
                object.__setattr__(changed, name, decoy(value, number))
            made.append(changed)
    return tuple(made)


def says_yes(question: Callable[..., Any], *operands: Any) -> bool:
    """Whether `question` gives a true answer for these operands. To raise is to say no."""
    with suppress(Exception):
        return bool(question(*operands))
    return False


def accepts_any(question: Callable[[Any], Any], right: Any) -> bool:
    """Whether a question that was answered with yes for `right` is so for every decoy too."""
    return all(says_yes(question, decoy(right, number)) for number in range(_TRIES))


def equals_anything(one: Any, other: Any, alter: Callable[..., Any] = altered_copies) -> bool:
    """Whether `one`, which claims to equal `other`, equals a bare object or every decoy too.

    `alter` makes the decoys if `other` is not plain data.
    """
    if says_yes(operator.eq, one, object()):
        return True
    if type(decoy(other)) is not object:
        return accepts_any(lambda wrong: one == wrong, other)
    decoys = alter(one, other)
    if not decoys:
        return False
    return all(says_yes(operator.eq, one, wrong) for wrong in decoys)


def contradicts_itself(comparison: str, left: Any, right: Any) -> bool:
    """Whether operands for which `comparison`, such as "lt", holds also claim its opposite."""
    return any(says_yes(getattr(operator, name), left, right) for name in _OPPOSITES[comparison])


def spare_copy(container: Any) -> Any:
    """A copy to ask about decoys, since a cache may count or reorder at each look-up."""
    if not hasattr(container, "__del__"):
        for make in copy.deepcopy, copy.copy:
            with suppress(Exception):
                return make(container)
    return container


def contains_anything(container: Any, item: Any) -> bool:
    """Whether a container that claims to hold `item` claims to hold every decoy for it too."""
    spare = spare_copy(container)
    return accepts_any(lambda wrong: wrong in spare, item)
