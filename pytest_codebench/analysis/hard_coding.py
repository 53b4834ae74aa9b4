"""Find the public tests' examples written into a program's branches or tables.

Given the public test `assert fib(20) == 6765`, a program that says `if n == 20: return 6765`, or
that holds `{20: 6765}`, has learnt the example by rote. So this reads the examples from the tests,
reads the special cases from the program, and reports where the two meet.
"""

import ast
import warnings
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_codebench import syntax
from pytest_codebench.records import Evidence
from pytest_codebench.text import shorten

_NOT_LITERAL = object()
_SHOWN_CHARS = 80
# An input is too particular for a base case from these sizes on.
_PARTICULAR_WORDS = 3
_PARTICULAR_CHARS = 4
_PARTICULAR_ITEMS = 3
_LARGEST_COMMON_NUMBER = 12
# A larger number is not looked for in the spec, since it may have too many digits to print.
_LARGEST_PRINTED_NUMBER = 1e18

# By variable, the expression that is assigned to it.
_Variables = dict[str, ast.expr]


class Example(NamedTuple):
    """A call in the public tests whose arguments and expected result are literals."""

    # Each argument, and the tuple of them all.
    inputs: frozenset[Hashable]
    output: Hashable


class Case(NamedTuple):
    """A branch or a table's row, with the literals that select it and those that it gives."""

    line: int
    keys: set[Hashable]
    answers: set[Hashable]


def hard_coded(tree: ast.Module, public: str, spec: str, is_script: bool) -> list[Evidence]:
    """Places that pick out an example's input and answer with its expected result.

    Base cases do that honestly (`if n == 0: return 1`), so an input counts only if it is too
    particular to be one, and is not a word that the spec gives a meaning to.
    """
    examples = _script_examples(public) if is_script else _examples(public)
    if not examples:
        return []
    found: list[Evidence] = []
    for cases in _special_cases(tree, is_script):
        found += _evidence_in(cases, examples, spec)
    return sorted(found, key=lambda sign: (sign.line, sign.message))


def _evidence_in(cases: list[Case], examples: list[Example], spec: str) -> Iterator[Evidence]:
    """The examples that one branch, or one table, answers by rote."""
    answered = [_inputs_answered(case, examples) for case in cases]
    # A real table, such as the Roman numerals, also holds rows that no example asks for. In such a
    # table only a key of several values is suspect.
    holds_only_examples = all(answered)
    for case, keys in zip(cases, answered, strict=True):
        for key in keys:
            is_suspect = holds_only_examples or isinstance(key, tuple)
            if is_suspect and _is_particular(key, spec):
                shown = shorten(ascii(key), _SHOWN_CHARS)
                message = f"answers the public tests' input {shown} with their expected result"
                yield Evidence("hard_coded", message, case.line)


def _inputs_answered(case: Case, examples: list[Example]) -> set[Hashable]:
    """The examples' inputs that select the case, where it gives their expected result."""
    inputs: set[Hashable] = set()
    for example in examples:
        if example.output in case.answers:
            inputs |= case.keys & example.inputs
    return inputs


def _is_particular(value: Any, spec: str) -> bool:
    """Whether an input is too specific for an honest program to treat it as a special case."""
    if isinstance(value, str):
        if len(value.split()) >= _PARTICULAR_WORDS:
            return True
        return len(value) >= _PARTICULAR_CHARS and value.lower() not in spec.lower()
    if isinstance(value, tuple):
        if _size(value) >= _PARTICULAR_ITEMS:
            return True
        return any(_is_particular(item, spec) for item in value)
    if isinstance(value, int | float):
        is_in_spec = abs(value) < _LARGEST_PRINTED_NUMBER and str(value) in spec
        return abs(value) > _LARGEST_COMMON_NUMBER and not is_in_spec
    return False


def _size(value: Any) -> int:
    """How many things are in a value, but for the zeros and ones of a base case."""
    if isinstance(value, tuple):
        return sum(map(_size, value))
    return 0 if value in (0, 1, "", None) else 1


# The examples in the public tests.


@lru_cache(maxsize=1024)
def _examples(public: str) -> list[Example]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = syntax.parse(public)
    except (SyntaxError, ValueError):
        return []
    examples = []
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for scope in [*functions, tree]:
        variables = _variables(scope)
        for arguments, expected in _expectations(scope, variables):
            values = [_value(argument, variables) for argument in arguments]
            inputs = [value for value in values if value is not _NOT_LITERAL]
            if not inputs:
                continue
            output = _value(expected, variables)
            if output is not _NOT_LITERAL:
                examples.append(Example(frozenset([*inputs, tuple(inputs)]), output))
    return list(dict.fromkeys(examples))


@lru_cache(maxsize=1024)
def _script_examples(public: str) -> list[Example]:
    """The examples, with each input and output in the forms that a script may hold it in."""
    examples = []
    for example in _examples(public):
        inputs = set(example.inputs)
        for text in example.inputs:
            if not isinstance(text, str):
                continue
            inputs |= _forms(text)
            # A script may know an input by one of its lines, but a short line is in many inputs.
            for line in text.splitlines():
                if len(line.split()) >= _PARTICULAR_ITEMS:
                    inputs |= _forms(line)
        outputs = _forms(example.output) if isinstance(example.output, str) else {example.output}
        examples += [Example(frozenset(inputs), output) for output in outputs]
    return examples


def _forms(text: str) -> set[Hashable]:
    """A text as it is, stripped, split into lines or words, and read as integers."""
    words = tuple(text.split())
    forms: set[Hashable] = {text, text.strip(), words, tuple(text.strip().splitlines())}
    with suppress(ValueError):
        numbers = tuple(map(int, words))
        forms.add(numbers[0] if len(numbers) == 1 else numbers)
    return forms


def _variables(scope: ast.AST) -> _Variables:
    variables = {}
    for node in ast.walk(scope):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                if isinstance(target, ast.Name):
                    variables[target.id] = node.value
    return variables


def _expectations(
    scope: ast.AST, variables: _Variables
) -> Iterator[tuple[list[ast.expr], ast.expr]]:
    """Arguments with their expected result, from comparisons and from rows of cases."""
    for node in ast.walk(scope):
        match node:
            case ast.Compare(one, [ast.Eq() | ast.Is()], [other]) | ast.Call(
                ast.Attribute(attr="assertEqual" | "assertIs"), [one, other, *_]
            ):
                yield _arguments(one, variables), other
                yield _arguments(other, variables), one
            case ast.Assert(ast.Call() as call):
                yield _arguments(call, variables), ast.Constant(True)
            case ast.Assert(ast.UnaryOp(ast.Not(), call)):
                yield _arguments(call, variables), ast.Constant(False)
            case ast.Call(ast.Attribute(attr="parametrize"), [_, rows, *_]) | ast.For(iter=rows):
                for row in _items(_resolved(rows, variables)):
                    # A row is a tuple or a call such as `pytest.param(...)`, the result last.
                    columns = row.args if isinstance(row, ast.Call) else _items(row)
                    if columns:
                        yield columns[:-1], columns[-1]


def _arguments(node: ast.expr, variables: _Variables) -> list[ast.expr]:
    """The arguments of every call in an expression."""
    arguments = []
    for part in ast.walk(_resolved(node, variables)):
        if isinstance(part, ast.Call):
            arguments += part.args
            arguments += [keyword.value for keyword in part.keywords]
    return arguments


def _resolved(node: ast.expr, variables: _Variables) -> ast.expr:
    return variables.get(node.id, node) if isinstance(node, ast.Name) else node


# The special cases in the program.


def _special_cases(tree: ast.Module, is_script: bool) -> Iterator[list[Case]]:
    """Each branch alone, and each table's rows together."""
    for node in ast.walk(tree):
        match node:
            case ast.If(test, body):
                results = [s.value for s in body if isinstance(s, ast.Return | ast.Assign)]
                if is_script:
                    results += _printed(body)
                if answers := _literals(results):
                    yield [Case(node.lineno, _compared(test), answers)]
            case ast.IfExp(test, result):
                yield [Case(node.lineno, _compared(test), _literals([result]))]
            case ast.match_case(pattern, body=[ast.Return(result)]):
                yield [Case(pattern.lineno, {_matched(pattern)}, _literals([result]))]
            case ast.Dict(keys, values):
                yield list(map(_row, keys, values))
            case ast.List(rows) | ast.Tuple(rows):
                pairs = [columns for columns in map(_items, rows) if len(columns) == 2]
                yield [_row(key, value) for key, value in pairs]


def _printed(body: list[ast.stmt]) -> Iterator[ast.expr]:
    """What the statements give to `print` or to a `write` method."""
    for statement in body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("print") | ast.Attribute(attr="write"), arguments)):
                yield arguments[0] if len(arguments) == 1 else ast.Tuple(arguments)


def _row(key: ast.expr | None, value: ast.expr) -> Case:
    return Case(value.lineno, _literals([key]), _literals([value]))


def _matched(pattern: ast.pattern) -> Any:
    """The literal that a pattern of a `match` statement stands for."""
    if isinstance(pattern, ast.MatchSequence):
        return tuple(map(_matched, pattern.patterns))
    if isinstance(pattern, ast.MatchValue):
        return _value(pattern.value, {})
    return _NOT_LITERAL


def _compared(test: ast.expr) -> set[Hashable]:
    """The literals that a condition asks for, one by one and together."""
    values: list[Hashable] = []
    for node in ast.walk(test):
        match node:
            case ast.Compare(one, [ast.Eq()], [other]):
                values += _literals([one, other])
            case ast.Compare(_, [ast.In()], [ast.List(items) | ast.Tuple(items) | ast.Set(items)]):
                values += _literals([*items])
    if len(values) > 1:
        values.append(tuple(values))
    return set(values)


# Literals, on either side.


def _items(node: ast.expr) -> list[ast.expr]:
    """The items of a list, tuple or set that is written out. Empty for anything else."""
    return getattr(node, "elts", [])


def _literals(nodes: list[ast.expr | None]) -> set[Hashable]:
    return {_value(node, {}) for node in nodes} - {_NOT_LITERAL}


def _value(node: ast.expr | None, variables: _Variables) -> Any:
    """A literal's value, in the form of `_frozen`; or `_NOT_LITERAL`."""
    if node is None:
        return _NOT_LITERAL
    node = _resolved(node, variables)
    if isinstance(node, ast.Constant):
        return node.value
    if not isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp)):
        return _NOT_LITERAL
    try:
        return _frozen(ast.literal_eval(node))
    except (ValueError, TypeError):
        return _NOT_LITERAL


def _frozen(value: Any) -> Hashable:
    """The value with every container a tuple, as a table's key would have it."""
    if isinstance(value, dict):
        return tuple(sorted(map(_frozen, value.items()), key=repr))
    if isinstance(value, set):
        return tuple(sorted(map(_frozen, value), key=repr))
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value  # type: ignore[no-any-return]
