"""Guess a function's preconditions from what all its known arguments have in common.

If the tests only ever pass `search` a sorted list, the spec may well demand one, and a test on an
unsorted list would fail right answers. So simple facts are noted of each value, such as "sorted" or
">= 0", and a guessed call must keep every fact that held in all the known calls.
"""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

# A call's arguments, by position or by name.
Arguments = dict[Any, Any]
# Where a value stands in a call: an argument's position or name, then "item" or "key" for each
# container on the way down. (0, "item") is any item of the first argument, and () the whole call.
Place = tuple[Any, ...]
# By name, whether a fact holds of a value. A fact that makes no sense for the value is left out.
Facts = dict[str, bool]

_CHARACTER_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
# With this many members of a class seen, the others are taken to be allowed too.
_ENOUGH_CHARACTERS = 7
# Where each word comes this often on average, there may be no other words.
_USES_PER_WORD = 3
# How much longer than any known one a guessed string or container may be.
_EXTRA_LENGTH = 2


class ValueProfile:
    """What some calls have in common at each place. It judges the guesses of `guesses.py`."""

    def __init__(self, calls: Sequence[Arguments]) -> None:
        self._values: dict[Place, list[Any]] = {}
        for call in calls:
            for place, value in _places(call):
                self._values.setdefault(place, []).append(value)
        self._common = {place: _Common(place, values) for place, values in self._values.items()}

    def values_at(self, place: Place) -> list[Any]:
        return self._values.get(place, [])

    def characters_at(self, place: Place) -> str:
        """The characters that a string at this place may have, in order."""
        common = self._common.get(place)
        return common.characters if common else ""

    def allows(self, call: Arguments) -> bool:
        """Whether each value of the call is like all those that were seen at its place."""
        for place, value in _places(call):
            if place not in self._common or not self._common[place].allows(value):
                return False
        return True

    def loosely_allows(self, call: Arguments) -> bool:
        """For results, which vary more: the usual types, and numbers within the usual bounds."""
        for place, value in _places(call):
            if place not in self._common or not self._common[place].loosely_allows(value):
                return False
        return True


class _Common:
    """What all the values at one place have in common."""

    def __init__(self, place: Place, values: list[Any]) -> None:
        self.characters = _allowed_characters(values)
        self._place = place
        self._types = set(map(type, values))
        self._largest = max(map(_size, values))
        self._vocabulary = _vocabulary(values)

        named, broken = set(), set()
        for value in values:
            for name, holds in _facts(place, value).items():
                named.add(name)
                if not holds:
                    broken.add(name)
        self._invariants = named - broken

    def allows(self, value: Any) -> bool:
        if type(value) not in self._types:
            return False

        slack = _EXTRA_LENGTH if _has_length(value) else 0
        if _size(value) > self._largest + slack:
            return False

        if isinstance(value, str):
            if not set(value) <= set(self.characters):
                return False
            if self._vocabulary and not self._vocabulary.issuperset(value.split()):
                return False

        facts = _facts(self._place, value)
        return all(facts.get(name, True) for name in self._invariants)

    def loosely_allows(self, value: Any) -> bool:
        if not _is_number(value):
            return type(value) in self._types
        if int not in self._types and float not in self._types:
            return False
        facts = _facts(self._place, value)
        return all(facts[name] for name in self._invariants & {">= 0", "> 1"})


def traits(call: Arguments) -> set[tuple[Place, str, bool]]:
    """What kind of call this is: which of its values are empty, negative, sorted and so on."""
    found = set()
    for place, value in _places(call):
        for name, holds in _facts(place, value).items():
            found.add((place, name, holds))
    return found


def _places(call: Arguments) -> Iterator[tuple[Place, Any]]:
    """The call as a whole, and every value in it, each with its place."""
    yield (), call
    for name, argument in call.items():
        yield from _nested((name,), argument)


def _nested(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _nested((*place, "item"), item)
            yield from _nested((*place, "key"), key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _nested((*place, "item"), item)
    elif isinstance(value, set):
        # Sorted, so that the guesses do not depend on the hash seed.
        for item in sorted(value, key=repr):
            yield from _nested((*place, "item"), item)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _has_length(value: Any) -> bool:
    return hasattr(value, "__len__")


def _size(value: Any) -> float:
    if _is_number(value):
        magnitude: float = abs(value)
        return magnitude
    if _has_length(value):
        return len(value)
    return 0


def _allowed_characters(values: list[Any]) -> str:
    seen: set[str] = set()
    for value in values:
        if isinstance(value, str):
            seen.update(value)
    for members in _CHARACTER_CLASSES:
        if len(seen.intersection(members)) >= _ENOUGH_CHARACTERS:
            seen.update(members)
    return "".join(sorted(seen))


def _vocabulary(values: list[Any]) -> set[str]:
    """The words, if so few keep coming back that there may be no others. Else empty."""
    words = []
    for value in values:
        if isinstance(value, str):
            words += value.split()
    distinct = set(words)
    return distinct if len(words) >= _USES_PER_WORD * len(distinct) else set()


def _facts(place: Place, value: Any) -> Facts:
    if place == ():
        return _relations(value)
    if _is_number(value):
        return {">= 0": value >= 0, "!= 0": value != 0, "> 1": value > 1, "whole": value % 1 == 0}
    if not _has_length(value):
        return {}

    facts = {"not empty": len(value) > 0, "several": len(value) > 1, "even": len(value) % 2 == 0}
    for length in (1, 2, 3, 4):
        facts[f"length {length}"] = len(value) == length
    if isinstance(value, str):
        facts |= _text_facts(value)
    elif isinstance(value, list | tuple):
        facts |= _sequence_facts(value)
    return facts


def _text_facts(text: str) -> Facts:
    facts = {
        "trimmed": text == text.strip(),
        "single spaces": "  " not in text,
        "no leading zero": not re.search(r"(?<![\d.])0\d", text),
        "one word": " " not in text,
        "number": bool(re.fullmatch(r"-?\d+([.,]\d+)?", text)),
        "fraction": bool(re.fullmatch(r"[1-9]\d*/[1-9]\d*", text)),
    }
    for pair in ("()", "[]", "{}", "<>"):
        facts[f"balanced {pair}"] = _is_balanced(text, pair)
        facts[f"words balanced {pair}"] = all(_is_balanced(word, pair) for word in text.split())
    return facts


def _is_balanced(text: str, pair: str) -> bool:
    brackets = "".join(character for character in text if character in pair)
    while pair in brackets:
        brackets = brackets.replace(pair, "")
    return not brackets


def _sequence_facts(items: Sequence[Any]) -> Facts:
    facts = {
        "distinct": len(set(map(repr, items))) == len(items),
        "one type": len(set(map(type, items))) < 2,
    }
    if all(map(_is_number, items)):
        facts["sorted"] = list(items) == sorted(items)
        facts["varied"] = len(set(items)) != 1
    elif all(isinstance(item, list | tuple) for item in items):
        entries = [repr(entry) for row in items for entry in row]
        facts["rectangular"] = len(set(map(len, items))) < 2
        facts["square"] = all(len(row) == len(items) for row in items)
        facts["distinct entries"] = len(set(entries)) == len(entries)
    return facts


def _relations(call: Arguments) -> Facts:
    """How the arguments bound each other, as an index is bounded by a list's length."""
    facts: Facts = {}
    for (a, one), (b, other) in permutations(call.items(), 2):
        if _is_number(one) and _is_number(other):
            facts[f"{a} <= {b}"] = one <= other
        elif _is_number(one) and _has_length(other):
            facts[f"{a} <= len {b}"] = one <= len(other)
            facts[f"{a} < len {b}"] = one < len(other)
        elif _has_length(one) and _has_length(other):
            facts[f"len {a} == len {b}"] = len(one) == len(other)
    return facts
