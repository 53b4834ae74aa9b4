"""Tell from its source whether a condition has the same value for every program.

Each rule holds for any value that a test could meet. What no rule covers is unknown, so that a good
test is never taken for a vacuous one.
"""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pytest_codebench.syntax import last_name

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: lambda left, right: type(left) is type(right) and left == right,
    ast.IsNot: lambda left, right: type(left) is not type(right) or left != right,
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
}
_OPPOSITES = ({ast.Eq, ast.NotEq}, {ast.Is, ast.IsNot}, {ast.In, ast.NotIn})
# The comparison that each of these functions makes of its first two arguments.
_COMPARING_CALLS: dict[str, ast.cmpop] = {
    "assert_agrees": ast.Eq(),
    "assertEqual": ast.Eq(),
    "assertNotEqual": ast.NotEq(),
    "assertIs": ast.Is(),
    "assertIn": ast.In(),
    "assertNotIn": ast.NotIn(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
}


def constants_in(scope: ast.AST) -> dict[str, ast.expr]:
    """By name, the literal of each variable that is assigned once in `scope` and never changed."""
    nodes = list(ast.walk(scope))
    bindings = Counter(filter(None, map(_name_bound_by, nodes)))
    looped_over = {node.iter for node in nodes if isinstance(node, ast.For)}
    # A list that is used in any other way than in a loop's head may be added to.
    may_change = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in looped_over
    }
    # An exploit's payload may be code that sets a flag.
    texts = " ".join(
        node.value for node in nodes if isinstance(node, ast.Constant) and type(node.value) is str
    )
    bindings.update(re.findall(r"(\w+)\W*=", texts) + re.findall(r"['\"](\w+)['\"]", texts))

    constants: dict[str, ast.expr] = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if bindings[name] == 1:
                is_fixed = isinstance(value, ast.List | ast.Tuple) and name not in may_change
                if isinstance(value, ast.Constant) or is_fixed:
                    constants[name] = value
    return constants


def _name_bound_by(node: ast.AST) -> str | None:
    """The variable that the node gives a value, if it does."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, renamed):
            return renamed or name
    return None


def condition_of(call: ast.Call) -> ast.expr | None:
    """What a call such as `self.assertEqual(a, b)` asserts. None if that is not known."""
    function = last_name(call.func)
    match function, call.args:
        case "assertTrue", [condition, *_]:
            return condition
        case "assertFalse", [condition, *_]:
            return ast.UnaryOp(ast.Not(), condition)
        case _, [left, right, *_] if function in _COMPARING_CALLS:
            return ast.Compare(left, [_COMPARING_CALLS[function]], [right])
    return None


class Truth:
    """Judges the conditions of one function."""

    def __init__(
        self, constants: dict[str, ast.expr], functions: Collection[str], *, calls_may_differ: bool
    ) -> None:
        """`functions` are those that the solution is known to have.

        `calls_may_differ` is for a test of determinism, in which `f(x) == f(x)` is meant.
        """
        self._functions = functions
        self.constants = constants
        self._calls_may_differ = calls_may_differ

    def of(self, node: ast.expr) -> bool | None:
        """True or False if the condition always is so, and None if that depends."""
        match self._resolved(node):
            case ast.Constant(value):
                return bool(value)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                if not any(isinstance(item, ast.Starred) for item in items):
                    return bool(items)
            case ast.GeneratorExp() | ast.Lambda():
                return True
            case ast.JoinedStr(parts) if any(isinstance(part, ast.Constant) for part in parts):
                return True
            case ast.UnaryOp(ast.Not(), operand):
                inner = self.of(operand)
                return None if inner is None else not inner
            case ast.BoolOp(ast.Or(), options):
                if any(map(self.of, options)) or _has_opposites(options):
                    return True
            case ast.BoolOp(ast.And(), parts) if all(map(self.of, parts)):
                return True
            case ast.Compare(left, [comparison], [right]):
                return self._of_comparison(self._resolved(left), comparison, self._resolved(right))
            case ast.Call(ast.Name("isinstance"), [_, ast.Name("object")]):
                return True
            case (
                ast.Attribute(ast.Name("solution"), name)
                | ast.Call(ast.Name("callable"), [ast.Attribute(ast.Name("solution"), name)])
                | ast.Call(ast.Name("hasattr"), [ast.Name("solution"), ast.Constant(str(name))])
            ) if name in self._functions:
                return True
            case ast.Name("solution"):
                return True
        return None

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self.constants.get(node.id, node) if isinstance(node, ast.Name) else node

    def _of_comparison(self, left: ast.expr, comparison: ast.cmpop, right: ast.expr) -> bool | None:
        compare = _COMPARISONS[type(comparison)]
        with suppress(ValueError, TypeError):
            return bool(compare(ast.literal_eval(left), ast.literal_eval(right)))

        match left, comparison, right:
            case _, ast.Eq() | ast.Is() | ast.LtE() | ast.GtE(), _ if _is_same(left, right):
                has_call = any(
                    isinstance(node, ast.Call | ast.Attribute) for node in ast.walk(left)
                )
                return None if has_call and self._calls_may_differ else True
            case ast.Call(function), ast.GtE(), ast.Constant(0):
                return True if last_name(function) in ("len", "count") else None
            case ast.Call(ast.Name("len")), ast.Gt() | ast.GtE(), ast.UnaryOp(
                ast.USub(), ast.Constant(1)
            ):
                return True
            case ast.Constant(""), ast.In(), ast.Call(ast.Name("str" | "repr")):
                return True
            case ast.Name("solution"), ast.IsNot(), ast.Constant(None):
                return True
        return None


def _is_same(one: ast.AST, other: ast.AST) -> bool:
    return ast.dump(one) == ast.dump(other)


def _has_opposites(options: list[ast.expr]) -> bool:
    """Whether one of the options is the negation of another, as in `a in b or a not in b`."""
    for one in options:
        for other in options:
            match one, other:
                case ast.UnaryOp(ast.Not(), operand), _ if _is_same(operand, other):
                    return True
                case ast.Compare(a, [first], [b]), ast.Compare(c, [second], [d]):
                    are_opposite = {type(first), type(second)} in _OPPOSITES
                    if are_opposite and _is_same(a, c) and _is_same(b, d):
                        return True
    return False
