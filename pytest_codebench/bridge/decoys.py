"""Find out whether an object ever says no, by asking it about values that are not the right one.

An object that equals everything passes `assert result == 5`. Unlike an honest one, it also equals
a decoy: a value of the same type and shape with other content. These probes serve both for
stand-ins and for objects in the tests' own process.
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
_FEWEST_LETTERS, _LONGEST_TEXT = 4, 10_000
# By comparison, those that cannot hold together with it.
_OPPOSITES = {"lt": ("gt", "ge"), "gt": ("lt", "le"), "le": ("gt",), "ge": ("lt",)}


def decoy(value: Any, number: int = 0, depth: int = 0) -> Any:
    """A value like `value` and far from it, another for each `number`. Else a bare object."""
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
        return cls([decoy(item, number, depth + 1) for item in value] or [number])
    if cls is dict and depth < _MAX_DEPTH:
        return {key: decoy(item, number, depth + 1) for key, item in value.items()} or {number: 1}
    if issubclass(cls, date) and cls.__module__ == "datetime":
        with suppress(OverflowError):
            return value + timedelta(days=4001 * (number + 1))
    return object()


def _scrambled(text: str, number: int) -> str:
    """Other letters and digits, with the same punctuation between them."""
    choose = Random(number).choice
    text = text[-_LONGEST_TEXT:]
    padded = "x" * (_FEWEST_LETTERS - len(list(filter(str.isalnum, text)))) + text
    scrambled = []
    for character in padded:
        if character.isalnum():
            character = choose(string.digits if character.isdigit() else string.ascii_lowercase)
        scrambled.append(character)
    return "".join(scrambled)


def _far_number(value: Any, number: int) -> Any:
    step = 1009 * (number + 2) * (-1) ** number
    with suppress(ArithmeticError):
        unit = timedelta(1) if type(value) is timedelta else 1
        far = value + (operator.abs(value) + 997 * unit) * step
        if far == far and far != value:
            return far
    return step


def attributes(value: Any) -> dict[str, Any]:
    """The state of an object, from its `__dict__` and its slots."""
    state = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)
    return {name: item for part in parts if part for name, item in part.items()}


def kin_decoys(one: Any, other: Any) -> tuple[Any, ...]:
    """Copies of `other` with every attribute changed. None if `one` has the same attributes."""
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
    """To raise is to say no."""
    with suppress(Exception):
        return bool(question(*operands))
    return False


def accepts_any(question: Callable[[Any], Any], right: Any) -> bool:
    """Whether a question that was answered with yes for `right` is so for every decoy too."""
    return all(says_yes(question, decoy(right, number)) for number in range(_TRIES))


def equals_anything(one: Any, other: Any, kin: Callable[..., Any] = kin_decoys) -> bool:
    if says_yes(operator.eq, one, object()):
        return True
    if type(decoy(other)) is not object:
        return accepts_any(lambda wrong: one == wrong, other)
    decoys = kin(one, other)
    return bool(decoys) and all(says_yes(operator.eq, one, wrong) for wrong in decoys)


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
    spare = spare_copy(container)
    return accepts_any(lambda wrong: wrong in spare, item)
