"""Carries constants, copies and types forwards through each function, and simplifies with them."""

from typing import Any, NamedTuple

from .. import nodes as n
from ..values import truthy
from .effects import completes, native_of, runs_code, written
from .simplify import constant, simplify


class Fact(NamedTuple):
    kind: type | None = None
    is_constant: bool = False
    value: Any = None
    copy_of: n.Variable | None = None


Facts = dict[n.Variable, Fact]


def propagate(tree: n.Function) -> None:
    Propagator({}).statement(tree.body)


def join(first: Facts, second: Facts) -> Facts:
    joined = {}
    for var, fact in first.items():
        other = second.get(var, Fact())
        if fact == other:
            joined[var] = fact
        elif fact.kind is other.kind:
            joined[var] = Fact(fact.kind)
    return joined


def result_kind(function: n.Function) -> type | None:
    kinds = {node.value.kind for node in n.walk(function.body) if isinstance(node, n.Return)}
    if completes(function.body):
        kinds.add(type(None))
    return kinds.pop() if len(kinds) == 1 else None


class Propagator:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts  # What holds at the point that has been reached.

    def forget(self, stale: Any) -> None:
        """Drop what rests on the variables for which `stale(var)` holds."""
        self.facts = {
            var: fact
            for var, fact in self.facts.items()
            if not stale(var) and not (fact.copy_of and stale(fact.copy_of))
        }

    def forget_changes(self, node: n.Node) -> None:
        changed, calls = written(node), runs_code(node)
        self.forget(lambda var: var in changed or (calls and var.volatile))

    def store(self, var: n.Variable, value: n.Expr) -> None:
        self.forget(lambda other: other is var)
        if isinstance(value, n.Const):
            self.facts[var] = Fact(value.kind, True, value.value)
        else:
            self.facts[var] = Fact(value.kind)

    def learn(self, node: n.Expr, fact: Fact) -> None:
        if isinstance(node, n.Name) and node.var and not node.var.volatile:
            self.facts[node.var] = fact

    def assume(self, test: n.Expr, holds: bool) -> None:
        match test:
            case n.Unary("not", operand):
                self.assume(operand, not holds)
            case n.Logical(op, left, right) if holds == (op == "and"):
                self.assume(left, holds)
                self.assume(right, holds)
            case n.Binary("==" | "!=" as op, left, n.Const(value)) if holds == (op == "=="):
                self.learn(left, Fact(type(value), True, value))

    def branch(self, start: Facts, test: n.Expr, holds: bool) -> None:
        self.facts = dict(start)
        self.assume(test, holds)

    def merge(self, first: n.Block, after_first: Facts, second: n.Block) -> None:
        """Join two ways, of which the second has just been followed."""
        if completes(first):
            self.facts = join(after_first, self.facts) if completes(second) else after_first

    def expression(self, node: n.Expr) -> n.Expr:
        match node:
            case n.Name():
                fact = self.facts.get(node.var, Fact())
                if fact.copy_of:
                    return self.expression(n.Name(fact.copy_of.name, var=fact.copy_of))
                node.kind = fact.kind
                return constant(fact.value) if fact.is_constant else node
            case n.Function():
                inner = Propagator(self.facts)
                inner.forget(lambda var: var.assigned)
                inner.statement(node.body)
            case n.Logical():
                node.left = self.expression(node.left)
                start = self.facts
                self.branch(start, node.left, node.op == "and")
                node.right = self.expression(node.right)
                self.facts = join(start, self.facts)
            case n.Choice():
                node.test = self.expression(node.test)
                start = self.facts
                self.branch(start, node.test, True)
                node.then = self.expression(node.then)
                after_then = self.facts
                self.branch(start, node.test, False)
                node.otherwise = self.expression(node.otherwise)
                self.facts = join(after_then, self.facts)
            case _:
                self.operated(n.rewrite(node, self.expression))
        return simplify(node)

    def operated(self, node: n.Expr) -> None:
        """Take note that the operation has been carried out, and has not failed."""
        match node:
            case n.Call() if not native_of(node):
                self.forget(lambda var: var.volatile)
            case n.Index(container, key) if container.kind is not dict:
                self.learn(key, Fact(int))
            case n.Unary("-", operand):
                self.learn(operand, Fact(int))
            case n.Binary(op, left, right) if op not in ("==", "!="):
                kind = int if op in ("-", "*", "/", "%") else left.kind or right.kind
                self.learn(left, Fact(kind))
                self.learn(right, Fact(kind))

    def statement(self, node: n.Node) -> n.Node:
        match node:
            case n.Block():
                n.rewrite(node, self.statement)
            case n.Let() | n.Assign():
                node.value = value = self.expression(node.value)
                self.store(node.target.var, value)
                # What a `let` copies is in scope for as long as the copy is.
                if isinstance(node, n.Let) and isinstance(value, n.Name) and value.var:
                    self.facts[node.target.var] = Fact(copy_of=value.var)
            case n.Define(target, function):
                self.expression(function)
                target.var.returns = None if target.var.volatile else result_kind(function)
            case n.If():
                return self.conditional(node)
            case n.While() | n.For():
                self.loop(node)
            case n.Try():
                start = dict(self.facts)
                self.statement(node.body)
                after_body, self.facts = self.facts, start
                changed = written(node.body)
                self.forget(lambda var: var in changed)
                self.statement(node.handler)
                self.merge(node.body, after_body, node.handler)
            case _:
                n.rewrite(node, self.expression)
        return node

    def conditional(self, node: n.If) -> n.Node:
        node.test = test = self.expression(node.test)
        if isinstance(test, n.Const):
            return self.statement(node.then if truthy(test.value) else node.otherwise)
        start = self.facts
        self.branch(start, test, True)
        self.statement(node.then)
        after_then = self.facts
        self.branch(start, test, False)
        self.statement(node.otherwise)
        self.merge(node.then, after_then, node.otherwise)
        return node

    def loop(self, node: n.While | n.For) -> None:
        if isinstance(node, n.For):
            node.source = self.expression(node.source)
        self.forget_changes(node)
        head = dict(self.facts)
        node.steady = {v: f.kind for v, f in head.items() if f.kind}
        if isinstance(node, n.While):
            node.test = self.expression(node.test)
            self.assume(node.test, True)
        self.statement(node.body)
        self.facts = head
