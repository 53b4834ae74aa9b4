"""Computes once, before a loop, what would be the same in each round.

`Loop.steady` has the variables that the loop leaves alone and whose type is known before it.
"""

from .. import nodes as n
from .effects import is_safe, mutates


def hoist(node: n.Node) -> n.Node:
    lets = hoist_from(node) if isinstance(node, n.While | n.For) else []
    n.rewrite(node, hoist)
    return n.Block([*lets, node]) if lets else node


def hoist_from(loop: n.While | n.For) -> list[n.Node]:
    lets: list[n.Node] = []
    lengths_change = mutates(loop)

    def is_steady(node: n.Node) -> bool:
        match node:
            case n.Name():
                return node.var in loop.steady and loop.steady[node.var] is node.kind
            case n.Call(n.Name("len", var=None), [arg]):
                return is_steady(arg) and (arg.kind is str or not lengths_change)
            case n.Const() | n.Unary() | n.Binary():
                return all(map(is_steady, n.children(node)))
        return False

    def visit(node: n.Node) -> n.Node:
        if isinstance(node, n.Unary | n.Binary | n.Call) and is_steady(node) and is_safe(node):
            var = n.Variable("hoisted")
            lets.append(n.Let(node, n.Target(var.name, var=var)))
            return n.Name(var.name, var=var, kind=node.kind)
        return node if isinstance(node, n.Function) else n.rewrite(node, visit)

    if isinstance(loop, n.While):
        loop.test = visit(loop.test)
    visit(loop.body)
    return lets
