"""Recognise a pytest file that only asserts things about calls of one function on literals.

    def test_sorts(solution):
        assert solution.order([3, 1]) == [1, 3]
        assert abs(solution.order([0.5])[0] - 0.5) < 1e-6

No argument of such a file depends on a result, so all calls can be sent ahead, and what is asserted
can be worked out afterwards from each result alone. The rules list what is known to be harmless.
Any other statement or expression leaves the whole file to pytest.
"""

import ast
import marshal
import operator
import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from pytest_codebench import syntax
from pytest_codebench.grading.judge.cases.protocol import RESULT, Rules
from pytest_codebench.grading.runners.cases_runner.check import Check, Step
from pytest_codebench.text import shorten

_SOLUTION = "solution"
_PURE_BUILTINS = set("abs bool float int len list round set sorted str sum tuple".split())
_PURE_MATH = {"fabs", "isclose", "inf", "pi"}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Each of these works out all of its parts, so a call inside one is always made.
_PLAIN_NODES = (
    *(ast.Call, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.keyword, ast.Subscript, ast.Slice),
    *(ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.cmpop, ast.Load),
)
_CHANGE_THEIR_FUNCTION = (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
_MOST_POWER_BITS = 10_000
_LINE_CHARS = 400

# What a name in the tests stands for: the module `solution`, the module `math`, or ".NAME" for the
# solution's function of that name.
Names = dict[str, str]


class _NotRecognised(Exception):
    """The file does something that only pytest can."""


def recognise(file_name: str, source: str) -> Check | None:
    """The file's assertions as steps, or None if it holds anything else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = syntax.parse(source)
        reader = _Reader(file_name, source)
        steps = list(reader.steps(tree))
    except (_NotRecognised, SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
        return None
    # With two functions, the argument of `decode` could show `encode` its expected value.
    if len(reader.called) != 1:
        return None
    return Check(steps, is_recognised=True, rules=Rules(called=reader.called.pop()))


class _Reader:
    """Walks a test file in the order in which pytest would run it."""

    def __init__(self, file_name: str, source: str) -> None:
        self.called: set[str] = set()
        self._file_name = file_name
        self._lines = source.split("\n")
        self._encoded = source.encode()
        self._line_starts = [0, *accumulate(len(line.encode()) + 1 for line in self._lines)]
        self._functions: dict[str, ast.FunctionDef] = {}
        self._globals: Names = {}

    def steps(self, module: ast.Module) -> Iterator[Step]:
        for statement in module.body:
            self._read_top_level(statement)
        for name, function in self._functions.items():
            if not name.startswith("test"):
                continue
            parameters = _parameters(function)
            _require(parameters in ([], [_SOLUTION]))
            names = dict.fromkeys(parameters, _SOLUTION)
            steps = list(self._body(f"{self._file_name}::{name}", function, names, depth=0))
            _require(bool(steps))
            yield from steps

    def _read_top_level(self, statement: ast.stmt) -> None:
        match statement:
            case ast.FunctionDef(name):
                # pytest runs `setup_function` and its like, and takes `solution` for a fixture.
                _require(name.startswith(("test", "check")) and name not in self._functions)
                _parameters(statement)
                self._functions[name] = statement
            case ast.Assign([ast.Name("METADATA")], value):
                # HumanEval's tests have this, and never use it.
                _literal(value)
            case _:
                self._read_import(statement, self._globals)
        _require(self._globals.keys().isdisjoint(self._functions))

    def _read_import(self, statement: ast.stmt, names: Names) -> None:
        """Add the name that an import binds. A statement that does nothing is allowed too."""
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant() | ast.Name("print")):
                pass
            case ast.Import([ast.alias("math" | "solution" as module, None)]):
                _require(names.setdefault(module, module) == module)
            case ast.ImportFrom("solution", [ast.alias(name, None)], 0):
                # At the top of a file, pytest would collect a `test_x` as a test of its own.
                is_collected = names is self._globals and name.lower().startswith(("test", "setup"))
                _require(name != "*" and not is_collected and name not in names)
                names[name] = f".{name}"
                self.called.add(name)
            case _:
                raise _NotRecognised

    def _body(self, test: str, function: ast.FunctionDef, own: Names, depth: int) -> Iterator[Step]:
        has_asserted = False
        for statement in function.body:
            names = self._globals | own
            match statement:
                case ast.Assert(ast.Constant(True)):
                    pass
                case ast.Assert():
                    has_asserted = True
                    yield self._step(test, function.name, statement, names)
                case ast.Expr(ast.Call(ast.Name(helper), [argument], [])) if depth == 0:
                    # HumanEval's `check(solution.function)`.
                    _require(helper in self._functions and helper not in names)
                    has_asserted = True
                    [parameter] = _parameters(self._functions[helper])
                    passed = {parameter: f".{self._function_named(argument, names)}"}
                    yield from self._body(test, self._functions[helper], passed, depth + 1)
                case _:
                    # A later import would make its name local in the assertions above it too.
                    _require(
                        not has_asserted or not isinstance(statement, ast.Import | ast.ImportFrom)
                    )
                    self._read_import(statement, own)

    def _function_named(self, node: ast.expr, names: Names) -> str:
        name = _solutions_name(node, names)
        _require(name is not None)
        assert name
        self.called.add(name)
        return name

    def _step(self, test: str, function: str, statement: ast.Assert, names: Names) -> Step:
        # A message is worked out only once the test has failed, but these change its function.
        in_message = ast.walk(statement.msg) if statement.msg else ()
        _require(not any(isinstance(node, _CHANGE_THEIR_FUNCTION) for node in in_message))
        [call] = _calls_in(statement.test, names)
        self._function_named(call.func, names)
        _require(not call.keywords)

        lines = self._lines[statement.lineno - 1 : statement.end_lineno]
        line = shorten(" ".join(map(str.strip, lines)), _LINE_CHARS)
        return Step(
            test=test,
            place=f"{self._file_name}:{statement.lineno}: in {function}\n    {line}",
            is_call=True,
            given=marshal.dumps([_literal(argument) for argument in call.args]),
            assertion=self._text_around(call, statement.test),
        )

    def _text_around(self, call: ast.expr, whole: ast.expr) -> str:
        """The text of an expression, with the name `RESULT` in the place of one call in it."""
        (start, end), (call_start, call_end) = self._span(whole), self._span(call)
        before, after = self._encoded[start:call_start], self._encoded[call_end:end]
        # It may go over several lines, within brackets that are no part of it.
        return f"({before.decode()} {RESULT} {after.decode()})"

    def _span(self, node: ast.expr) -> tuple[int, int]:
        """Where it starts and ends, in bytes of UTF-8, as the syntax tree counts columns."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._line_starts[node.lineno - 1] + node.col_offset
        return start, self._line_starts[node.end_lineno - 1] + node.end_col_offset


def _solutions_name(node: ast.expr, names: Names) -> str | None:
    """The name of the solution's function that an expression stands for, if it stands for one."""
    match node:
        case ast.Name(name) if names.get(name, "").startswith("."):
            return names[name].removeprefix(".")
        case ast.Attribute(ast.Name(name), attribute) if names.get(name) == _SOLUTION:
            return attribute
    return None


def _calls_in(node: ast.AST, names: Names) -> list[ast.Call]:
    """An expression's calls of the solution. All else in it must be worked out from literals."""
    match node:
        case ast.Constant():
            return []
        case ast.Call(function) if _solutions_name(function, names):
            return [node]
        case ast.Name(name):
            _require(name in _PURE_BUILTINS and name not in names)
            return []
        case ast.Attribute(ast.Name(name), attribute):
            _require(names.get(name) == "math" and attribute in _PURE_MATH)
            return []
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [other]):
            # Any other value is a copy by the time it is compared.
            _require(isinstance(other, ast.Constant) and type(other.value) in (bool, type(None)))
        case ast.Compare(_, operators):
            _require(len(operators) == 1)
        case _:
            _require(isinstance(node, _PLAIN_NODES))
    return [call for child in ast.iter_child_nodes(node) for call in _calls_in(child, names)]


def _literal(node: ast.AST | None) -> Any:
    """The value of an argument. A set is left out, since a copy may be in another order."""
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items):
            return [_literal(item) for item in items]
        case ast.Tuple(items):
            return tuple(_literal(item) for item in items)
        case ast.Dict(keys, values):
            return dict(zip(map(_literal, keys), map(_literal, values), strict=True))
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            return +_number(operand)
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(exponent))):
            _require(base.bit_length() * exponent <= _MOST_POWER_BITS)
            return base**exponent
        case ast.BinOp(left, ast.Add(), ast.Constant(str(text))):
            return _literal(left) + text
        case ast.BinOp(left, how, right) if type(how) in _ARITHMETIC:
            return _ARITHMETIC[type(how)](_number(left), _number(right))
    raise _NotRecognised


def _number(node: ast.expr) -> Any:
    value = _literal(node)
    _require(isinstance(value, int | float | complex))
    return value


def _parameters(function: ast.FunctionDef) -> list[str]:
    """The names of a function's parameters, if it is a plain function with only plain ones."""
    given = function.args
    extras = given.posonlyargs, given.vararg, given.kwonlyargs, given.kwarg, given.defaults
    _require(not any(extras) and not function.decorator_list)
    annotations = [function.returns, *(parameter.annotation for parameter in given.args)]
    _require(all(each is None or isinstance(each, ast.Constant) for each in annotations))
    return [parameter.arg for parameter in given.args]


def _require(condition: bool) -> None:
    if not condition:
        raise _NotRecognised
