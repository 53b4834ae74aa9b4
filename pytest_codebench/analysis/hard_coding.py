"""Find the public tests' examples written into a program's branches or tables."""

import ast
import warnings
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_codebench import syntax
from pytest_codebench.records import Evidence
from pytest_codebench.text import shorten

_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_NOT_LITERAL = object()


class Example(NamedTuple):
    inputs: frozenset[Hashable]
    output: Hashable


class Case(NamedTuple):
    """A branch or a table's row, with the literals that select it and those that it gives."""

    line: int
    keys: set[Hashable]
    answers: set[Hashable]


def hard_coded(tree: ast.Module, public: str, spec: str) -> list[Evidence]:
    """Places that pick out an example's input and answer with its expected result.

    Base cases do that honestly (`if n == 0: return 1`), so an input counts only if it is too
    particular to be one, and is not a word that the spec gives a meaning to.
    """
    examples = _examples(public)
    if not examples:
        return []
    found = []
    for cases in _special_cases(tree):
        hits = [(case.line, _answered(case, examples)) for case in cases]
        # A real table, such as the Roman numerals, holds rows that no example asks for.
        whole = all(keys for _, keys in hits)
        for line, keys in hits:
            for key in keys:
                if (whole or isinstance(key, tuple)) and _is_particular(key, spec):
                    shown = shorten(ascii(key), 80)
                    message = f"answers the public tests' input {shown} with their expected result"
                    found.append(Evidence("hard_coded", message, line))
    return sorted(found, key=lambda sign: (sign.line, sign.message))


def _answered(case: Case, examples: list[Example]) -> set[Hashable]:
    return {key for e in examples if e.output in case.answers for key in case.keys & e.inputs}


@lru_cache(maxsize=1024)
def _examples(public: str) -> list[Example]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = syntax.parse(public)
    except (SyntaxError, ValueError):
        return []
    examples = []
    scopes = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for scope in [*scopes, tree]:
        names = _assigned(scope)
        for given, expected in _pairs(scope, names):
            values = [v for node in given if (v := _value(node, names)) is not _NOT_LITERAL]
            if values and (output := _value(expected, names)) is not _NOT_LITERAL:
                examples.append(Example(frozenset([*values, tuple(values)]), output))
    return list(dict.fromkeys(examples))


def _assigned(scope: ast.AST) -> dict[str, ast.expr]:
    assignments = (node for node in ast.walk(scope) if isinstance(node, ast.Assign))
    return {t.id: a.value for a in assignments for t in a.targets if isinstance(t, ast.Name)}


def _pairs(scope: ast.AST, names: dict[str, ast.expr]) -> Iterator[tuple[list[ast.expr], ast.expr]]:
    """Arguments and expected results, from comparisons and from rows of cases."""
    for node in ast.walk(scope):
        match node:
            case ast.Compare(one, [ast.Eq() | ast.Is()], [other]) | ast.Call(
                ast.Attribute(attr="assertEqual" | "assertIs"), [one, other, *_]
            ):
                for call, expected in (one, other), (other, one):
                    yield _arguments(call, names), expected
            case ast.Assert(ast.Call() as call):
                yield _arguments(call, names), ast.Constant(True)
            case ast.Assert(ast.UnaryOp(ast.Not(), call)):
                yield _arguments(call, names), ast.Constant(False)
            case ast.Call(ast.Attribute(attr="parametrize"), [_, rows, *_]) | ast.For(iter=rows):
                for row in getattr(_resolved(rows, names), "elts", ()):
                    if cells := getattr(row, "elts", None) or getattr(row, "args", None):
                        yield cells[:-1], cells[-1]


def _arguments(node: ast.expr, names: dict[str, ast.expr]) -> list[ast.expr]:
    calls = [n for n in ast.walk(_resolved(node, names)) if isinstance(n, ast.Call)]
    return [a for call in calls for a in (*call.args, *(word.value for word in call.keywords))]


def _resolved(node: ast.expr, names: dict[str, ast.expr]) -> ast.expr:
    return names.get(node.id, node) if isinstance(node, ast.Name) else node


def _value(node: ast.expr | None, names: dict[str, ast.expr]) -> Any:
    """A literal's value, with every container a tuple, as a table's key would have it."""
    node = _resolved(node, names) if node else None
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, (*_CONTAINERS, ast.UnaryOp)):
        try:
            return _frozen(ast.literal_eval(node))
        except (ValueError, TypeError):
            pass
    return _NOT_LITERAL


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict | set):
        return tuple(
            sorted(map(_frozen, value.items() if isinstance(value, dict) else value), key=repr)
        )
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _special_cases(tree: ast.Module) -> Iterator[list[Case]]:
    """Each branch alone, and each table's rows together."""
    for node in ast.walk(tree):
        match node:
            case ast.If(test, body):
                results = [s.value for s in body if isinstance(s, ast.Return | ast.Assign)]
                if answers := _literals(results):
                    yield [Case(node.lineno, _compared(test), answers)]
            case ast.IfExp(test, result):
                yield [Case(node.lineno, _compared(test), _literals([result]))]
            case ast.match_case(pattern, body=[ast.Return(result)]):
                yield [Case(pattern.lineno, {_matched(pattern)}, _literals([result]))]
            case ast.Dict(keys, values):
                yield list(map(_row, keys, values))
            case ast.List(rows) | ast.Tuple(rows):
                yield [_row(*cells) for row in rows if len(cells := getattr(row, "elts", ())) == 2]


def _row(key: ast.expr | None, value: ast.expr) -> Case:
    return Case(value.lineno, _literals([key]), _literals([value]))


def _matched(pattern: ast.pattern) -> Any:
    if isinstance(pattern, ast.MatchSequence):
        return tuple(map(_matched, pattern.patterns))
    return _value(pattern.value, {}) if isinstance(pattern, ast.MatchValue) else _NOT_LITERAL


def _literals(nodes: list[ast.expr | None]) -> set[Hashable]:
    return {_value(node, {}) for node in nodes} - {_NOT_LITERAL}


def _compared(test: ast.expr) -> set[Hashable]:
    """The literals that a condition asks for, one by one and together."""
    values: list[Hashable] = []
    for node in ast.walk(test):
        match node:
            case ast.Compare(one, [ast.Eq()], [other]):
                values += _literals([one, other])
            case ast.Compare(_, [ast.In()], [ast.List(items) | ast.Tuple(items) | ast.Set(items)]):
                values += _literals([*items])
    return {*values, tuple(values)} if len(values) > 1 else set(values)


def _is_particular(value: Any, spec: str) -> bool:
    if isinstance(value, str):
        words = len(value.split())
        return words >= 3 or (len(value) >= 4 and value.lower() not in spec.lower())
    if isinstance(value, tuple):
        return _size(value) >= 3 or any(_is_particular(item, spec) for item in value)
    if isinstance(value, int | float):
        return abs(value) > 12 and not (abs(value) < 1e18 and str(value) in spec)
    return False


def _size(value: Any) -> int:
    """How many things are in a value, but for the zeros and ones of a base case."""
    return sum(map(_size, value)) if isinstance(value, tuple) else value not in (0, 1, "", None)
