"""The syntax tree. A node's children are its positional fields, in the order of evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

node = dataclass(eq=False, repr=False)


@node
class Variable:
    """One declaration. `resolver.analyse` fills in how it is used."""

    name: str
    owner: Function | None = None
    reads: int = 0
    assigned: bool = False  # It may change after its declaration.
    captured: bool = False  # A function other than its owner uses it.
    volatile: bool = False  # A function other than its owner assigns it, so a call may change it.
    boxed: bool = False  # It lives in a cell. Closures take a copy of any other variable.
    returns: type | None = None  # The type that a call of it gives, where the optimiser knows it.


@node
class Node:
    _: KW_ONLY
    line: int = 0


@node
class Expr(Node):
    _: KW_ONLY
    kind: type | None = None  # The Python type of its value, where the optimiser knows it.


@node
class Target(Node):
    """A name that is declared or assigned."""

    name: str
    _: KW_ONLY
    offset: int = -1
    var: Any = None


@node
class Name(Expr):
    """A name that is read. Once resolved, it has no `var` only if it names a builtin."""

    name: str
    _: KW_ONLY
    offset: int = -1
    var: Any = None


@node
class Const(Expr):
    value: Any


@node
class ListOf(Expr):
    items: list[Expr]


@node
class MapOf(Expr):
    items: list[Expr]  # Keys and values in turn.


@node
class Index(Expr):
    container: Expr
    key: Expr


@node
class Call(Expr):
    callee: Expr
    args: list[Expr]


@node
class Unary(Expr):
    op: str
    operand: Expr


@node
class Binary(Expr):
    op: str
    left: Expr
    right: Expr


@node
class Logical(Expr):
    op: str
    left: Expr
    right: Expr


@node
class Choice(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


@node
class Function(Expr):
    name: str
    params: list[Target]
    body: Block
    _: KW_ONLY
    free: list[Variable] = field(default_factory=list)


@node
class Block(Node):
    statements: list[Node]


@node
class Let(Node):
    value: Expr
    target: Target


@node
class Define(Node):
    target: Target
    value: Function


@node
class Assign(Node):
    value: Expr
    target: Target


@node
class SetIndex(Node):
    container: Expr
    key: Expr
    value: Expr


@node
class Eval(Node):
    value: Expr


@node
class If(Node):
    test: Expr
    then: Block
    otherwise: Block


@node
class Loop(Node):
    _: KW_ONLY
    steady: dict[Variable, type] = field(default_factory=dict)  # See `optimiser.hoist`.


@node
class While(Loop):
    test: Expr
    body: Block


@node
class For(Loop):
    source: Expr
    target: Target
    body: Block


class Break(Node):
    pass


class Continue(Node):
    pass


@node
class Return(Node):
    value: Expr


@node
class Throw(Node):
    value: Expr


@node
class Try(Node):
    body: Block
    target: Target
    handler: Block


def children(parent: Node) -> list[Any]:
    found = []
    for name in parent.__match_args__:
        value = getattr(parent, name)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, list):
            found += [item for item in value if isinstance(item, Node)]
    return found


def rewrite(parent: Any, change: Callable[[Any], Node]) -> Any:
    """Put `change(child)` in the place of each child, and return the parent."""
    for name in parent.__match_args__:
        value = getattr(parent, name)
        if isinstance(value, Node):
            setattr(parent, name, change(value))
        elif isinstance(value, list):
            setattr(parent, name, [change(x) if isinstance(x, Node) else x for x in value])
    return parent


def walk(root: Node, deep: bool = False) -> Iterator[Any]:
    """The root and all below it. Only a deep walk enters functions."""
    pending = [root]
    while pending:
        current = pending.pop()
        yield current
        if deep or not isinstance(current, Function):
            pending += children(current)[::-1]
