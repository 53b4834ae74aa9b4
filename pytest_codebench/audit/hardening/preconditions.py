"""What all of a function's known arguments have in common: a guess at its preconditions."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

# Where a value stands: an argument's position or name, then `item`, `key` or a tuple's position.
Place = tuple[Any, ...]
Facts = dict[str, bool]

_CLASSES = ("[a-z]", "[A-Z]", "[0-9]")
# With this many members of a class seen, the others are taken to be allowed too.
_ENOUGH_LETTERS = 7


def places(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Every value in a call's arguments, which are a dictionary by position or name."""
    yield place, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from places(item, (*place, "item") if place else (key,))
            if place:
                yield from places(key, (*place, "key"))
    elif isinstance(value, list | tuple | set):
        for item in sorted(value, key=repr) if isinstance(value, set) else value:
            yield from places(item, (*place, "item"))


class Habits:
    def __init__(self, calls: Sequence[dict[Any, Any]]) -> None:
        self.seen: dict[Place, list[Any]] = {}
        for call in calls:
            for place, value in places(call):
                self.seen.setdefault(place, []).append(value)
        self.letters = {place: _letters(values) for place, values in self.seen.items()}
        self._words = {place: _vocabulary(values) for place, values in self.seen.items()}
        self._types = {place: set(map(type, values)) for place, values in self.seen.items()}
        self._largest = {place: max(map(_size, values)) for place, values in self.seen.items()}
        self._always: dict[Place, set[str]] = {}
        for place, values in self.seen.items():
            facts = [_facts(value, not place) for value in values]
            held = {name for each in facts for name in each}
            self._always[place] = {n for n in held if all(each.get(n, True) for each in facts)}

    def expect(self, call: dict[Any, Any]) -> bool:
        """A looser test, for results: of the usual types, and numbers within the usual bounds."""
        for place, value in places(call):
            if _is_number(value):
                facts, always = _facts(value, False), self._always.get(place, set())
                usual = self._types.get(place, set()) & {int, float}
                if not usual or not all(facts[name] for name in always & {">= 0", "> 1"}):
                    return False
            elif type(value) not in self._types.get(place, ()):
                return False
        return True

    def allow(self, call: dict[Any, Any]) -> bool:
        return all(self._allows(place, value) for place, value in places(call))

    def _allows(self, place: Place, value: Any) -> bool:
        if type(value) not in self._types.get(place, ()):
            return False
        if _size(value) > self._largest[place] + (2 if hasattr(value, "__len__") else 0):
            return False
        if isinstance(value, str) and not set(value) <= set(self.letters[place]):
            return False
        if isinstance(value, str) and (words := self._words[place]) and set(value.split()) - words:
            return False
        facts = _facts(value, not place)
        return all(facts.get(name, True) for name in self._always[place])


def _size(value: Any) -> float:
    return abs(value) if _is_number(value) else len(value) if hasattr(value, "__len__") else 0


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _letters(values: list[Any]) -> str:
    seen = {letter for value in values if isinstance(value, str) for letter in value}
    for pattern in _CLASSES:
        members = set(re.findall(pattern, "".join(map(chr, range(128)))))
        if len(seen & members) >= _ENOUGH_LETTERS:
            seen |= members
    return "".join(sorted(seen))


def _vocabulary(values: list[Any]) -> set[str]:
    """The words, if so few keep coming back that there may be no others."""
    words = [word for value in values if isinstance(value, str) for word in value.split()]
    return set(words) if len(words) >= 3 * len(set(words)) else set()


def traits(call: dict[Any, Any]) -> set[tuple[Place, str, bool]]:
    """What kind of call this is: which of its values are empty, negative, sorted and so on."""
    return {(p, *fact) for p, value in places(call) for fact in _facts(value, not p).items()}


def _facts(value: Any, is_call: bool) -> Facts:
    if is_call:
        return _relations(value)
    if _is_number(value):
        return {">= 0": value >= 0, "!= 0": value != 0, "> 1": value > 1, "whole": value % 1 == 0}
    if not hasattr(value, "__len__"):
        return {}
    facts = {"not empty": len(value) > 0, "several": len(value) > 1, "even": len(value) % 2 == 0}
    facts |= {f"length {n}": len(value) == n for n in (1, 2, 3, 4)}
    if isinstance(value, str):
        return facts | _text_facts(value)
    return facts | (_sequence_facts(value) if isinstance(value, list | tuple) else {})


def _text_facts(text: str) -> Facts:
    facts = {
        "trimmed": text == text.strip(),
        "single spaces": "  " not in text,
        "no leading zero": not re.search(r"(?<![\d.])0\d", text),
        "one word": " " not in text,
        "number": bool(re.fullmatch(r"-?\d+([.,]\d+)?", text)),
        "fraction": bool(re.fullmatch(r"[1-9]\d*/[1-9]\d*", text)),
    }
    for opening, closing in "()", "[]", "{}", "<>":
        words = [re.sub(f"[^\\{opening}\\{closing}]", "", word) for word in text.split()]
        facts[f"balanced {opening}"] = _is_balanced("".join(words), opening + closing)
        facts[f"words balanced {opening}"] = all(_is_balanced(w, opening + closing) for w in words)
    return facts


def _is_balanced(brackets: str, pair: str) -> bool:
    while pair in brackets:
        brackets = brackets.replace(pair, "")
    return not brackets


def _sequence_facts(items: Sequence[Any]) -> Facts:
    facts = {"distinct": len(set(map(repr, items))) == len(items)}
    facts["one type"] = len(set(map(type, items))) < 2
    if all(map(_is_number, items)):
        facts["sorted"] = list(items) == sorted(items)
        facts["varied"] = len(set(items)) != 1
    elif all(isinstance(item, list | tuple) for item in items):
        cells = [repr(cell) for row in items for cell in row]
        facts["rectangular"] = len(set(map(len, items))) < 2
        facts["square"] = all(len(row) == len(items) for row in items)
        facts["distinct cells"] = len(set(cells)) == len(cells)
    return facts


def _relations(call: dict[Any, Any]) -> Facts:
    facts: Facts = {}
    for (a, one), (b, other) in permutations(call.items(), 2):
        if _is_number(one) and _is_number(other):
            facts |= {f"{a} <= {b}": one <= other}
        elif hasattr(other, "__len__") and _is_number(one):
            facts |= {f"{a} <= len {b}": one <= len(other), f"{a} < len {b}": one < len(other)}
        elif hasattr(other, "__len__") and hasattr(one, "__len__"):
            facts[f"len {a} == len {b}"] = len(one) == len(other)
    return facts
