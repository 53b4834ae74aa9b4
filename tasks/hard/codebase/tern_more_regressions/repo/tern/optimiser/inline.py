"""Replaces calls of small functions of the form `fn f(...) { return ...; }` by their result."""

import copy

from .. import nodes as n
from .effects import read, runs_code

MAX_NODES = 16


def inline(tree: n.Function) -> None:
    known: dict[n.Variable, tuple[list[n.Variable], n.Expr]] = {}

    def visit(node: n.Node) -> n.Node:
        match n.rewrite(node, visit):
            case n.Define(n.Target(var=var), n.Function(_, params, n.Block([n.Return(result)]))):
                if not var.assigned and var not in read(result) and is_small(result):
                    known[var] = [param.var for param in params], result
            case n.Call(n.Name(var=var), args) if var in known:
                params, result = known[var]
                if len(args) == len(params) and can_substitute(params, args, result):
                    return substitute(result, dict(zip(params, args, strict=True)))
        return node

    visit(tree)


def is_small(result: n.Expr) -> bool:
    parts = list(n.walk(result))
    return len(parts) <= MAX_NODES and not any(isinstance(part, n.Function) for part in parts)


def can_substitute(params: list[n.Variable], args: list[n.Expr], result: n.Expr) -> bool:
    if all(isinstance(arg, n.Const | n.Name) for arg in args):
        return not (runs_code(result) and any(var.volatile for arg in args for var in read(arg)))
    # Any arguments will do if each parameter is read once, in order, before any operation.
    uses = [part for part in n.walk(result) if isinstance(part, n.Name) and part.var in params]
    early, _ = first_reads(result)
    return [use.var for use in uses] == params and all(use in early for use in uses)


def first_reads(node: n.Expr) -> tuple[list[n.Name], bool]:
    """The variables that are read before anything else happens, and whether that is all."""
    if isinstance(node, n.Const | n.Name):
        return [node] if isinstance(node, n.Name) and node.var else [], True
    operands = n.children(node)
    found = []
    for operand in operands[:1] if isinstance(node, n.Logical | n.Choice) else operands:
        names, finished = first_reads(operand)
        found += names
        if not finished:
            break
    return found, False


def substitute(node: n.Expr, args: dict[n.Variable, n.Expr]) -> n.Expr:
    if isinstance(node, n.Name) and node.var in args:
        return args[node.var]
    return n.rewrite(copy.copy(node), lambda child: substitute(child, args))
