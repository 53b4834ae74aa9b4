"""Rewrites one expression, whose operands are simplified and have their `kind`."""

from typing import Any

from .. import nodes as n
from ..errors import Fault
from ..natives import call_native
from ..operators import BINARY, OPPOSITE, negate
from ..values import SCALARS, truthy, wrap
from .effects import is_safe, native_of


def constant(value: Any) -> n.Const:
    return n.Const(value, kind=type(value))


def kind_of(node: n.Expr) -> type | None:
    """The type of its value, if it does not fail."""
    match node:
        case n.Const(value):
            return type(value)
        case n.ListOf():
            return list
        case n.MapOf():
            return dict
        case n.Binary("+", left, right):
            return left.kind or right.kind
        case n.Binary(op) | n.Unary(op):
            return bool if op == "not" or op in OPPOSITE else int
        case n.Logical(_, first, second) | n.Choice(_, first, second):
            return first.kind if first.kind is second.kind else None
        case n.Call() if native := native_of(node):
            return native.returns
        case n.Call(n.Name(var=var)):
            return var.returns
    return None


def simplify(node: n.Expr) -> n.Expr:
    node.kind = kind_of(node)
    try:
        return fold(node) or reduce(node)
    except Fault:
        return node


def fold(node: n.Expr) -> n.Expr | None:
    match node:
        case n.Binary(op, n.Const(left), n.Const(right)):
            return constant(BINARY[op](left, right))
        case n.Unary(op, n.Const(value)):
            return constant(negate(value) if op == "-" else not truthy(value))
        case n.Logical(op, n.Const(value) as left, right):
            return left if truthy(value) == (op == "or") else right
        case n.Choice(n.Const(value), then, otherwise):
            return then if truthy(value) else otherwise
        case n.Call(_, args) if (native := native_of(node)) and native.effect == "none":
            values = [arg.value for arg in args if isinstance(arg, n.Const)]
            if native.returns in SCALARS and len(values) == len(args):
                return constant(call_native(native, values, []))
    return None


def reduce(node: n.Expr) -> n.Expr:
    match node:
        case n.Unary("not", n.Binary(op, left, right) as test) if op in OPPOSITE:
            return simplify(n.Binary(OPPOSITE[op], left, right, line=test.line))
        case n.Unary("not", n.Unary("not", inner)) if inner.kind is bool:
            return inner
        case n.Binary("==" | "!=" as op, n.Name(var=a), n.Name(var=b)) if a and a is b:
            return constant(op == "==")
        case n.Binary("-", n.Name(var=a) as left, n.Name(var=b)) if a is b and left.kind is int:
            return constant(0)
        case n.Binary("+" | "*" | "==" | "!=" as op, n.Const() as left, right) if left.kind is int:
            return simplify(n.Binary(op, right, left, line=node.line))
        case n.Binary(op, left, n.Const(number)) if type(number) is int:
            return with_number(op, left, number, node.line) or node
    return node


def with_number(op: str, left: n.Expr, number: int, line: int) -> n.Expr | None:
    if op == "-":
        return simplify(n.Binary("+", left, constant(wrap(-number)), line=line))
    if left.kind is int and (op, number) in (("+", 0), ("*", 1), ("/", 1)):
        return left
    if left.kind is int and (op, number) in (("*", 0), ("%", 1)) and is_safe(left):
        return constant(0)
    match left:
        case n.Binary("/", inner, n.Const(first)) if op == "/" and type(first) is int:
            if first > 0 and number > 0:  # Rounding down twice is then as good as once.
                return n.Binary(op, inner, constant(wrap(first * number)), line=left.line, kind=int)
        case n.Binary("+" | "*", inner, n.Const(first)) if left.op == op and type(first) is int:
            return simplify(
                n.Binary(op, inner, constant(BINARY[op](first, number)), line=left.line)
            )
        case n.Binary("+", inner, n.Const(first)) if op in OPPOSITE and inner.kind is int:
            if type(first) is int and wrap(number - first) == number - first:
                return n.Binary(op, inner, constant(number - first), line=line, kind=bool)
    return None
