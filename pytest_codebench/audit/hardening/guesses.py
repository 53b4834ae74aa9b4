"""Inputs for a task with no oracle: small changes to the tests' own arguments, or to type hints.

The guesses follow from the seed, so the order of the random draws here is part of the result.
"""

import ast
import random
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_codebench import syntax
from pytest_codebench.audit.calls import Case, Step
from pytest_codebench.audit.hardening.preconditions import Arguments, Place, ValueProfile, traits
from pytest_codebench.audit.inside.spy import literal
from pytest_codebench.audit.references import parse_or_empty

_EXAMPLES_BY_HINT: dict[str, list[Any]] = {
    "int": [3, 0, 1, -2, 12],
    "float": [2.5, 0.0, 1.0, -0.25],
    "str": ["ab", "", "a", "Hello world 1"],
    "bytes": [b"ab", b""],
    "bool": [True, False],
    "None": [None],
}
# Fewer calls than this show no pattern, only themselves, so calls made from hints are added.
_MIN_KNOWN_CALLS = 3
_CALLS_FROM_HINTS = 5
# Many changes break a precondition, or repeat a call.
_TRIES_PER_GUESS = 5
# The chance that a guess may build on an earlier guess, and not only on a known call.
_CHANCE_TO_BUILD_ON = 0.7
# The chance that a value is swapped for one that was seen at its place.
_CHANCE_TO_SWAP = 0.1
_EVEN_CHANCE = 0.5
_MAX_NUMBER_SHIFT = 9
_MAX_SPARE_KEYS = 9


def guess(reference: str, seen: list[Case], count: int, seed: int) -> list[Step]:
    """For each function that the tests call: its known calls, and up to `count` new ones."""
    functions = {
        node.name: node
        for node in parse_or_empty(reference).body
        if isinstance(node, ast.FunctionDef)
    }
    steps_by_function: dict[str, list[Step]] = {}
    for step in _steps(seen):
        if step.name in functions:
            steps_by_function.setdefault(step.name, []).append(step)

    guesses = []
    for name, steps in steps_by_function.items():
        valid = {step.call: step for step in steps if step.has_plain_arguments and not step.error}
        calls = [_arguments(step) for step in valid.values()]
        if len(calls) < _MIN_KNOWN_CALLS:
            calls += _calls_from_hints(functions[name])
        if calls:
            guesses += [_as_step(name, call) for call in _Varier(calls, seed).vary(count)]
    return guesses


def plausible(steps: list[Step], seen: list[Case]) -> list[Step]:
    """The steps whose results are of a kind that the tests have seen.

    Any other result, such as None where all are lists, is a sign of an invalid input.
    """
    results: dict[str, list[Arguments]] = {}
    for step in _steps(seen):
        if step.result:
            results.setdefault(step.name, []).append(_result_as_arguments(step))
    profiles = {name: ValueProfile(known) for name, known in results.items()}

    kept = []
    for step in steps:
        if step.result and step.name in profiles:
            if profiles[step.name].loosely_allows(_result_as_arguments(step)):
                kept.append(step)
    return kept


def untried_first(steps: list[Step], seen: list[Case], seed: int) -> list[Step]:
    """The calls that the tests never make: the shortest of each new kind, then others at random."""
    known = [step for step in _steps(seen) if step.has_plain_arguments and step.result]
    known_calls = {step.call for step in known}
    tried_kinds = {kind for step in known for kind in _kinds(step)}

    new_steps = [step for step in steps if step.call not in known_calls]
    first, rest = [], []
    for step in sorted(new_steps, key=lambda step: len(step.args or "")):
        kinds = _kinds(step)
        if kinds <= tried_kinds:
            rest.append(step)
        else:
            first.append(step)
            tried_kinds |= kinds
    random.Random(seed).shuffle(rest)
    return first + rest


def _steps(cases: Iterable[Case]) -> Iterator[Step]:
    for case in cases:
        yield from case


def _kinds(step: Step) -> set[tuple[Any, ...]]:
    """Each trait of the call's arguments, with its function and whether its result is true."""
    is_true = bool(_result(step))
    return {(step.name, is_true, trait) for trait in traits(_arguments(step))}


def _result(step: Step) -> Any:
    return syntax.literal_eval(step.result or "None")


def _result_as_arguments(step: Step) -> Arguments:
    """The result as if it were a call's only argument, which is what a `ValueProfile` takes."""
    return {0: _result(step)}


def _arguments(step: Step) -> Arguments:
    positional = dict(enumerate(syntax.literal_eval(step.args or "()")))
    keywords: Arguments = syntax.literal_eval(step.kwargs or "{}")
    return positional | keywords


def _as_step(name: str, call: Arguments) -> Step:
    args = tuple(value for key, value in call.items() if isinstance(key, int))
    kwargs = {key: value for key, value in call.items() if isinstance(key, str)}
    return Step(name, literal(args), literal(kwargs))


def _calls_from_hints(function: ast.FunctionDef) -> list[Arguments]:
    """A few calls that fit the type hints. Empty unless every parameter has a known hint."""
    parameters = [*function.args.posonlyargs, *function.args.args]
    examples = [_examples(parameter.annotation) for parameter in parameters]
    if not examples or not all(examples):
        return []

    calls = []
    for number in range(_CALLS_FROM_HINTS):
        call = {}
        for position, values in enumerate(examples):
            # Shifted by the position, so that parameters of one type get different values.
            call[position] = values[(number + position) % len(values)]
        calls.append(call)
    return calls


def _examples(hint: ast.expr | None) -> list[Any]:
    """Values of the hinted type. Empty for a type that is not known here."""
    match hint:
        case None:
            return []
        case ast.BinOp(one, ast.BitOr(), other):
            return _examples(one) + _examples(other)
        case ast.Subscript(generic, inner):
            name = ast.unparse(generic).rpartition(".")[2].lower()
            inner_hints = getattr(inner, "elts", [inner])
            parts = [_examples(each) for each in inner_hints if ast.unparse(each) != "..."]
            return _generic_examples(name, parts)
    return _EXAMPLES_BY_HINT.get(ast.unparse(hint), [])


def _generic_examples(name: str, parts: list[list[Any]]) -> list[Any]:
    """Values of a type such as `dict[str, int]`, from the examples of each of its parameters."""
    if not parts or not all(parts):
        return []
    items = parts[0]
    if name == "optional":
        return [*items, None]
    if name in ("dict", "mapping") and len(parts) == 2:
        keys, values = parts
        return [dict(zip(keys, values, strict=False)), {}]
    if name == "tuple" and len(parts) == 1:
        return [tuple(items), ()]
    if name == "tuple":
        return list(zip(*parts, strict=False))
    if name in ("list", "sequence", "iterable"):
        first = items[0]
        return [items, [], [first, first], [first]]
    return []


class _Varier:
    """Makes new calls of one function, by small random changes to its known calls."""

    def __init__(self, known: list[Arguments], seed: int) -> None:
        self._known = known
        self._profile = ValueProfile(known)
        self._random = random.Random(seed)

    def vary(self, count: int) -> list[Arguments]:
        """The known calls, then up to `count` new ones that keep what the known have in common."""
        calls = list(self._known)
        tried = set(map(repr, calls))
        for _ in range(_TRIES_PER_GUESS * count):
            origins = calls if self._happens(_CHANCE_TO_BUILD_ON) else self._known
            call = dict(self._random.choice(origins))
            if not call or len(calls) == len(self._known) + count:
                break

            how_many = self._random.randint(1, len(call))
            for key in self._random.sample(list(call), how_many):
                call[key] = self._changed(call[key], (key,))

            text = repr(call)
            if text not in tried and self._profile.allows(call):
                calls.append(call)
            tried.add(text)
        return calls

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _changed(self, value: Any, place: Place) -> Any:
        seen_here = self._profile.values_at(place)
        if self._happens(_CHANCE_TO_SWAP) and seen_here:
            return self._random.choice(seen_here)
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return self._changed_number(value)
        if isinstance(value, str):
            return self._changed_text(value, place)
        if isinstance(value, dict):
            return self._changed_dict(value, place)
        if isinstance(value, list | tuple):
            return type(value)(self._changed_items(list(value), place))
        return value

    def _changed_number(self, value: float) -> float:
        shifted = value + self._random.randint(-_MAX_NUMBER_SHIFT, _MAX_NUMBER_SHIFT)
        shrunk = value * self._random.random()
        choices = [value + 1, value - 1, -value, value * 2, value / 2, shifted, 0, 1, 2, -1, shrunk]
        return type(value)(round(self._random.choice(choices), 2))

    def _changed_text(self, text: str, place: Place) -> str:
        """Edit it by characters or by words."""
        if self._happens(_EVEN_CHANCE):
            characters = list(self._profile.characters_at(place))
            return "".join(self._edited(list(text), spare=characters))

        words = []
        for seen in self._profile.values_at(place):
            if isinstance(seen, str):
                words += _words(seen)
        return "".join(self._edited(_words(text), spare=words))

    def _changed_dict(self, value: dict[Any, Any], place: Place) -> dict[Any, Any]:
        key_place = (*place, "key")
        seen_items = self._profile.values_at((*place, "item"))
        pairs = []
        for key in self._profile.values_at(key_place)[:_MAX_SPARE_KEYS]:
            pairs.append((self._changed(key, key_place), self._random.choice(seen_items)))
        return dict(self._edited(list(value.items()), spare=pairs))

    def _changed_items(self, items: list[Any], place: Place) -> list[Any]:
        """Change one item, or edit the list."""
        item_place = (*place, "item")
        if items and self._happens(_EVEN_CHANCE):
            index = self._random.randrange(len(items))
            items[index] = self._changed(items[index], item_place)
            return items
        return self._edited(items, spare=self._profile.values_at(item_place))

    def _edited(self, items: list[Any], spare: list[Any]) -> list[Any]:
        """The items after one edit. An item that is added comes from `spare`."""
        at, until = sorted(self._random.randint(0, len(items)) for _ in range(2))
        new = [self._random.choice(spare)] if spare else []
        edits = [
            items[:at] + new + items[at:],  # insert one
            items[:at] + new + items[at + 1 :],  # replace one
            items[:at] + items[at + 1 :],  # drop one
            items[:at] + items[until:],  # drop a stretch
            items[at:until],  # keep only a stretch
            items[: at + 1] + items[at:],  # repeat one
            items[until:] + items[:until],  # rotate
            items[::-1],
            items + new,
            new + items,
        ]
        return self._random.choice(edits)


def _words(text: str) -> list[str]:
    """Pieces that join to the text again: each word with the space after it, and each mark."""
    return re.findall(r"\w+\s*|\W", text)
