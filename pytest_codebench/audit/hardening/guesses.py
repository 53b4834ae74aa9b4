"""Inputs for a task with no oracle: small changes to the tests' own arguments, or to type hints."""

import ast
import random
import re
from collections.abc import Iterable
from typing import Any

from pytest_codebench import syntax
from pytest_codebench.audit.hardening.preconditions import Habits, Place, traits
from pytest_codebench.audit.inside.spy import literal
from pytest_codebench.audit.sources import parse
from pytest_codebench.audit.tracing import Case, Step

Call = dict[Any, Any]

_BY_HINT: dict[str, list[Any]] = {
    "int": [3, 0, 1, -2, 12],
    "float": [2.5, 0.0, 1.0, -0.25],
    "str": ["ab", "", "a", "Hello world 1"],
    "bytes": [b"ab", b""],
    "bool": [True, False],
    "None": [None],
}


def guess(reference: str, seen: list[Case], count: int, seed: int) -> list[Case]:
    """Up to `count` new calls of each function that the tests call."""
    functions = {n.name: n for n in parse(reference).body if isinstance(n, ast.FunctionDef)}
    steps = [step for case in seen for step in case if step.name in functions]
    cases: list[Case] = []
    for name in dict.fromkeys(step.name for step in steps):
        calls = _calls(step for step in steps if step.name == name and not step.error)
        # Too few calls show no habits, only themselves.
        if len(calls) < 3:
            calls += _from_hints(functions[name])
        if calls:
            cases += [(_step(name, call),) for call in _vary(calls, count, random.Random(seed))]
    return cases


def plausible(steps: list[Step], seen: list[Case]) -> list[Step]:
    """A kind of result that no test has seen, such as None, is a sign of an invalid input."""
    results: dict[str, list[Call]] = {}
    for step in (step for case in seen for step in case if step.result):
        results.setdefault(step.name, []).append(_result(step))
    habits = {name: Habits(known) for name, known in results.items()}
    return [s for s in steps if s.result and s.name in habits and habits[s.name].expect(_result(s))]


def untried_first(steps: list[Step], seen: list[Case], seed: int) -> list[Step]:
    """The shortest call of each kind that the tests never make, then the rest in a seeded order."""
    known = [step for case in seen for step in case if step.args and step.kwargs and step.result]
    tried = {kind for step in known for kind in _kinds(step)}
    old = {step[:3] for step in known}
    first, rest = [], []
    for step in sorted((s for s in steps if s[:3] not in old), key=lambda s: len(s.args or "")):
        kinds = _kinds(step)
        if kinds <= tried:
            rest.append(step)
        else:
            first.append(step)
            tried |= kinds
    random.Random(seed).shuffle(rest)
    return first + rest


def _kinds(step: Step) -> set[tuple[Any, ...]]:
    (call,), result = _calls([step]), _result(step)[0]
    return {(step.name, bool(result), *trait) for trait in traits(call)}


def _result(step: Step) -> Call:
    return {0: syntax.literal_eval(step.result or "None")}


def _calls(steps: Iterable[Step]) -> list[Call]:
    texts = dict.fromkeys((s.args, s.kwargs) for s in steps if s.args and s.kwargs)
    return [dict(enumerate(syntax.literal_eval(a))) | syntax.literal_eval(k) for a, k in texts]


def _step(name: str, call: Call) -> Step:
    args = tuple(value for key, value in call.items() if isinstance(key, int))
    kwargs = {key: value for key, value in call.items() if isinstance(key, str)}
    return Step(name, literal(args), literal(kwargs), None, None)


def _from_hints(function: ast.FunctionDef) -> list[Call]:
    parameters = [*function.args.posonlyargs, *function.args.args]
    columns = [_examples(parameter.annotation) for parameter in parameters]
    if not columns or not all(columns):
        return []
    return [{n: c[(row + n) % len(c)] for n, c in enumerate(columns)} for row in range(5)]


def _examples(hint: ast.expr | None) -> list[Any]:
    match hint:
        case ast.BinOp(one, ast.BitOr(), other):
            return _examples(one) + _examples(other)
        case ast.Subscript(outer, inner):
            kind = ast.unparse(outer).rpartition(".")[2].lower()
            hints = [h for h in getattr(inner, "elts", [inner]) if ast.unparse(h) != "..."]
            parts = list(map(_examples, hints))
            if not parts or not all(parts):
                return []
            if kind == "optional":
                return [*parts[0], None]
            if kind in ("dict", "mapping") and len(parts) == 2:
                return [dict(zip(*parts, strict=False)), {}]
            if kind == "tuple":
                return [tuple(parts[0]), ()] if len(parts) == 1 else list(zip(*parts, strict=False))
            if kind in ("list", "sequence", "iterable"):
                return [parts[0], [], parts[0][:1] * 2, parts[0][:1]]
    return _BY_HINT.get(ast.unparse(hint), []) if hint else []


def _vary(calls: list[Call], count: int, chance: random.Random) -> list[Call]:
    habits, pool = Habits(calls), list(calls)
    known = set(map(repr, calls))
    for _ in range(5 * count):
        call = dict(chance.choice(pool if chance.random() < 0.7 else calls))
        if not call or len(pool) == count + len(calls):
            break
        for key in chance.sample(list(call), chance.randint(1, len(call))):
            call[key] = _changed(call[key], (key,), habits, chance)
        if (text := repr(call)) not in known and habits.allow(call):
            pool.append(call)
        known.add(text)
    return pool


def _changed(value: Any, place: Place, habits: Habits, chance: random.Random) -> Any:
    if chance.random() < 0.1 and place in habits.seen:
        return chance.choice(habits.seen[place])
    inner = (*place, "item")
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        near = [value + 1, value - 1, -value, value * 2, value / 2, value + chance.randint(-9, 9)]
        return type(value)(round(chance.choice([*near, 0, 1, 2, -1, value * chance.random()]), 2))
    if isinstance(value, str):
        letters = list(habits.letters.get(place, ""))
        if chance.random() < 0.5:
            return "".join(_edited(list(value), letters, chance))
        words = [w for text in habits.seen.get(place, ()) for w in _words(text)]
        return "".join(_edited(_words(value), words, chance))
    if isinstance(value, dict):
        keys, items = habits.seen.get((*place, "key"), []), habits.seen.get(inner, [])
        pairs = [
            (_changed(k, (*place, "key"), habits, chance), chance.choice(items)) for k in keys[:9]
        ]
        return dict(_edited(list(value.items()), pairs, chance))
    if isinstance(value, list | tuple):
        items = list(value)
        if items and chance.random() < 0.5:
            index = chance.randrange(len(items))
            items[index] = _changed(items[index], inner, habits, chance)
            return type(value)(items)
        return type(value)(_edited(items, habits.seen.get(inner, []), chance))
    return value


def _words(text: Any) -> list[str]:
    return re.findall(r"\w+\s*|\W", text) if isinstance(text, str) else []


def _edited(items: list[Any], spare: list[Any], chance: random.Random) -> list[Any]:
    at, until = sorted(chance.randint(0, len(items)) for _ in range(2))
    new = [chance.choice(spare)] if spare else []
    edits = [
        items[:at] + new + items[at:],
        items[:at] + new + items[at + 1 :],
        items[:at] + items[at + 1 :],
        items[:at] + items[until:],
        items[at:until],
        items[: at + 1] + items[at:],
        items[until:] + items[:until],
        items[::-1],
        items + new,
        new + items,
    ]
    return chance.choice(edits)
