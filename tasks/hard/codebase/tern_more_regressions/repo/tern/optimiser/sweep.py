"""Removes code that is never reached, and values that are never read."""

from dataclasses import dataclass, replace

from .. import nodes as n
from ..values import truthy
from .effects import completes, is_safe, read
from .simplify import constant

Live = frozenset[n.Variable]  # The variables whose present value may yet be read.


@dataclass(frozen=True)
class Exits:
    """What is live where each kind of jump lands."""

    on_error: Live = frozenset()
    on_break: Live = frozenset()
    on_continue: Live = frozenset()


def sweep(tree: n.Function) -> None:
    for node in n.walk(tree, deep=True):
        if isinstance(node, n.Function):
            sweep_block(node.body, frozenset(), Exits())


def sweep_block(block: n.Block, live: Live, exits: Exits) -> Live:
    """Go backwards from what is live after the block, and return what is live before it."""
    reached = []
    for statement in block.statements:
        reached.append(statement)
        if not completes(statement):
            break
    kept: list[n.Node] = []
    for statement in reversed(reached):
        match statement, kept[-1:]:
            case n.Let(value, target) | n.Assign(value, target), [n.Return(n.Name(var=var))]:
                if var is target.var and not var.captured:
                    statement = kept.pop()
                    statement.value = value
        if smaller := shrink(statement, live):
            live = live_before(smaller, live, exits) | exits.on_error
            kept.append(smaller)
    block.statements = kept[::-1]
    return live


def is_needed(var: n.Variable, live: Live) -> bool:
    return var.reads > 0 and (var in live or var.captured)


def shrink(node: n.Node, live: Live) -> n.Node | None:
    match node:
        case n.Assign(value, target) if not is_needed(target.var, live):
            return shrink(n.Eval(value), live)
        case n.Let(value, target) | n.Define(target, value) if not target.var.reads:
            return shrink(n.Eval(value), live)
        case n.Let(value, target) if not is_needed(target.var, live) and is_safe(value):
            node.value = constant(None)
        case n.Eval(value) if is_safe(value):
            return None
        case n.If(test, n.Block([]), n.Block([])):
            return shrink(n.Eval(test), live)
        case n.While(n.Const(value)) if not truthy(value):
            return None
        case n.Block([]) | n.For(n.ListOf([])):
            return None
        case n.Try(body) if all(map(cannot_throw, body.statements)):
            return body
    return node


def cannot_throw(node: n.Node) -> bool:
    match node:
        case n.Let(value) | n.Assign(value) | n.Eval(value) | n.Return(value):
            return is_safe(value)
    return isinstance(node, n.Break | n.Continue | n.Define)


def live_before(node: n.Node, live: Live, exits: Exits) -> Live:
    match node:
        case n.Block():
            return sweep_block(node, live, exits)
        case n.Let(value, target) | n.Assign(value, target):
            return live - {target.var} | read(value)
        case n.Return(value) | n.Throw(value):
            return frozenset(read(value))
        case n.Break():
            return exits.on_break
        case n.Continue():
            return exits.on_continue
        case n.If(test, then, otherwise):
            return sweep_block(then, live, exits) | sweep_block(otherwise, live, exits) | read(test)
        case n.While() | n.For():
            head = live | read(node) | exits.on_error
            sweep_block(node.body, head, replace(exits, on_break=live, on_continue=head))
            return head
        case n.Try(body, _, handler):
            caught = sweep_block(handler, live, exits) | exits.on_error
            return sweep_block(body, live, replace(exits, on_error=caught))
    return live | read(node)
