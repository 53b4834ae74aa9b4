import itertools
from typing import Any, NamedTuple

from . import nodes as n
from .bytecode import Code, Instruction, assemble
from .peephole import tighten


class LoopLabels(NamedTuple):
    again: int
    leave: int


def compile_tree(function: n.Function, optimise: bool) -> Code:
    return Compiler(function, optimise).compile()


class Compiler:
    def __init__(self, function: n.Function, optimise: bool) -> None:
        self.function, self.optimise = function, optimise
        params = len(function.params)
        self.code = Code(function.name, params, slots=params, cells=len(function.free))
        self.listing: list[Instruction] = []
        self.labels = itertools.count()
        self.places = {var: ("cell", index) for index, var in enumerate(function.free)}
        self.next_slot = params  # The slots of a block are used again after it.
        self.constants: dict[tuple[type, Any], int] = {}
        self.loops: list[LoopLabels] = []
        self.iterators = 0
        self.handler: tuple[int, int] | None = None

    def compile(self) -> Code:
        for slot, param in enumerate(self.function.params):
            self.places[param.var] = "slot", slot
            if param.var.boxed:
                self.emit("LOAD", slot)
                self.declare(param.var)
        self.statement(self.function.body)
        self.result(n.Const(None))
        listing = tighten(self.listing, self.code) if self.optimise else self.listing
        self.code.instructions = assemble(listing)
        return self.code

    def emit(self, op: str, arg: int = 0, line: int = 0) -> None:
        self.listing.append(Instruction(op, arg, line, self.handler))

    def constant(self, value: Any) -> int:
        index = self.constants.setdefault((type(value), value), len(self.code.constants))
        if index == len(self.code.constants):
            self.code.constants.append(value)
        return index

    def declare(self, var: n.Variable) -> None:
        """Make the variable, from the value on top of the stack."""
        if var.boxed:
            self.places[var] = "cell", self.code.cells
            self.emit("NEW_CELL", self.code.cells)
            self.code.cells += 1
        else:
            self.places[var] = "slot", self.next_slot
            self.emit("STORE", self.next_slot)
            self.next_slot += 1
            self.code.slots = max(self.code.slots, self.next_slot)

    def access(self, op: str, var: n.Variable) -> None:
        place, index = self.places[var]
        self.emit(op if place == "slot" else f"{op}_CELL", index)

    def block(self, block: n.Block, target: n.Target | None = None) -> None:
        first_slot = self.next_slot
        if target:
            self.declare(target.var)
        for statement in block.statements:
            self.statement(statement)
        self.next_slot = first_slot

    def statement(self, node: n.Node) -> None:
        match node:
            case n.Block():
                self.block(node)
            case n.Define(target, value) if target.var.boxed:
                self.expression(n.Const(None))
                self.declare(target.var)
                self.statement(n.Assign(value, target))
            case n.Let(value, target) | n.Define(target, value):
                self.expression(value)
                self.declare(target.var)
            case n.Assign(value, target):
                self.expression(value)
                self.access("STORE", target.var)
            case n.SetIndex():
                self.operation(node, "SET_INDEX")
            case n.Eval():
                self.operation(node, "POP")
            case n.Throw():
                self.operation(node, "THROW")
            case n.Return(value):
                self.result(value)
            case n.If():
                self.either(node, self.block)
            case n.While() | n.For():
                self.loop(node)
            case n.Break():
                self.emit("JUMP", self.loops[-1].leave)
            case n.Continue():
                self.emit("JUMP", self.loops[-1].again)
            case n.Try():
                self.attempt(node)

    def result(self, node: n.Expr) -> None:
        if isinstance(node, n.Choice):
            self.either(node, self.result, rejoin=False)
        elif isinstance(node, n.Call) and not self.handler:
            self.operation(node, "TAIL_CALL", len(node.args))
        else:
            self.expression(node)
            self.emit("RETURN")

    def either(self, node: n.If | n.Choice, compile_arm: Any, rejoin: bool = True) -> None:
        otherwise, end = next(self.labels), next(self.labels)
        self.expression(node.test)
        self.emit("UNLESS", otherwise)
        compile_arm(node.then)
        if rejoin:
            self.emit("JUMP", end)
        self.emit("LABEL", otherwise)
        compile_arm(node.otherwise)
        self.emit("LABEL", end)

    def loop(self, node: n.While | n.For) -> None:
        again, leave, end = next(self.labels), next(self.labels), next(self.labels)
        is_for = isinstance(node, n.For)
        if is_for:
            self.expression(node.source)
            self.emit("ITERATE", 0, node.line)
        self.emit("LABEL", again)
        if not is_for:
            self.expression(node.test)
        self.emit("NEXT" if is_for else "UNLESS", end)
        self.loops.append(LoopLabels(again, leave))
        self.iterators += is_for
        self.block(node.body, node.target if is_for else None)
        self.iterators -= is_for
        self.loops.pop()
        self.emit("JUMP", again)
        self.emit("LABEL", leave)
        if is_for:
            self.emit("END_FOR")
        self.emit("LABEL", end)

    def attempt(self, node: n.Try) -> None:
        caught, end = next(self.labels), next(self.labels)
        outer, self.handler = self.handler, (caught, self.iterators)
        self.block(node.body)
        self.handler = outer
        self.emit("JUMP", end)
        self.emit("LABEL", caught)
        self.block(node.handler, node.target)
        self.emit("LABEL", end)

    def operation(self, node: n.Node, op: str, arg: int = 0) -> None:
        for operand in n.children(node):
            self.expression(operand)
        self.emit(op, arg, node.line)

    def expression(self, node: n.Expr) -> None:
        match node:
            case n.Const(value):
                self.emit("CONST", self.constant(value))
            case n.Name(name, var=None):
                self.emit("NATIVE", self.constant(name))
            case n.Name():
                self.access("LOAD", node.var)
            case n.Binary(op):
                self.operation(node, op)
            case n.Unary(op):
                self.operation(node, "NOT" if op == "not" else "NEGATE")
            case n.Call(_, args):
                self.operation(node, "CALL", len(args))
            case n.Index():
                self.operation(node, "INDEX")
            case n.ListOf(items) | n.MapOf(items):
                self.operation(node, "LIST" if isinstance(node, n.ListOf) else "MAP", len(items))
            case n.Choice():
                self.either(node, self.expression)
            case n.Logical(op, left, right):
                end = next(self.labels)
                self.expression(left)
                self.emit(op, end)
                self.expression(right)
                self.emit("LABEL", end)
            case n.Function():
                inner = compile_tree(node, self.optimise)
                inner.captures = [self.places[var] for var in node.free]
                self.emit("CLOSURE", len(self.code.functions))
                self.code.functions.append(inner)
