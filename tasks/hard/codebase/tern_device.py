"""The machine on a device: the code base's loader, verifier and machine as they are unchanged.

It runs in the judge's process, so a patch cannot change how steps or instructions are counted.
"""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class LoadError(Exception):
    """The bytecode is not safe to run."""


class LimitExceeded(Exception):
    """The run was stopped. The argument is "steps" or "depth"."""


class Fault(Exception):
    """A thrown value, which a script may catch."""

    def __init__(self, value: object) -> None:
        self.value = value


MAX_INT = 2**63 - 1
MAX_LENGTH = 10_000
SCALARS = (type(None), bool, int, str)
TYPE_NAMES = {type(None): "nil", bool: "bool", int: "int", str: "str", list: "list", dict: "map"}


@dataclass(eq=False)
class Cell:
    value: Any


@dataclass(eq=False)
class Closure:
    code: Any
    cells: list[Cell]


@dataclass(eq=False)
class Native:
    name: str
    function: Callable[..., Any]
    params: tuple[Any, ...] | None  # For each, a tuple of types or None. None takes any number.
    returns: type | None
    effect: str  # "none", "mutates" or "prints"


def wrap(number: int) -> int:
    return (number + MAX_INT + 1) % 2**64 - MAX_INT - 1


def limit(length: int) -> None:
    if length > MAX_LENGTH:
        raise Fault("too long")


def truthy(value: Any) -> bool:
    return value is not None and value is not False


def equal(left: Any, right: Any) -> bool:
    if type(left) in SCALARS:
        return type(left) is type(right) and left == right
    return left is right


def type_name(value: Any) -> str:
    return TYPE_NAMES.get(type(value), "fn")


def literal(value: Any) -> str:
    """A scalar as it is written in a program."""
    if isinstance(value, str):
        for plain, escaped in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\t", "\\t"):
            value = value.replace(plain, escaped)
        return f'"{value}"'
    return "nil" if value is None else str(value).lower()


def show(value: Any) -> str:
    """A value as it is printed, cut short if it is very long or deep."""
    if isinstance(value, str):
        return value
    text = ""
    for piece in _pieces(value, 0):
        text += piece
        if len(text) > MAX_LENGTH:
            break
    return text[:MAX_LENGTH]


def _pieces(value: Any, depth: int) -> Iterator[str]:
    if type(value) in SCALARS:
        yield literal(value)
    elif not isinstance(value, list | dict):
        yield f"<{type_name(value)}>"
    elif depth == 4:
        yield "..."
    else:
        is_map = isinstance(value, dict)
        yield "{" if is_map else "["
        for position, item in enumerate(value):
            yield (", " if position else "") + (f"{literal(item)}: " if is_map else "")
            yield from _pieces(value[item] if is_map else item, depth + 1)
        yield "}" if is_map else "]"


Operator = Callable[[Any, Any], Any]


def add(left: Any, right: Any) -> Any:
    if type(left) is not type(right) or type(left) not in (int, str, list):
        raise Fault("type error")
    if type(left) is int:
        return wrap(left + right)
    limit(len(left) + len(right))
    return left + right


def arithmetic(function: Operator) -> Operator:
    def apply(left: Any, right: Any) -> int:
        if type(left) is not int or type(right) is not int:
            raise Fault("type error")
        try:
            return wrap(function(left, right))
        except ZeroDivisionError:
            raise Fault("division by zero") from None

    return apply


def ordering(function: Operator) -> Operator:
    def apply(left: Any, right: Any) -> bool:
        if type(left) is not type(right) or type(left) not in (int, str):
            raise Fault("type error")
        return function(left, right)

    return apply


BINARY: dict[str, Operator] = {
    "+": add,
    "-": arithmetic(operator.sub),
    "*": arithmetic(operator.mul),
    "/": arithmetic(operator.floordiv),
    "%": arithmetic(operator.mod),
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    "<": ordering(operator.lt),
    "<=": ordering(operator.le),
    ">": ordering(operator.gt),
    ">=": ordering(operator.ge),
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def negate(value: Any) -> Any:
    return BINARY["-"](0, value)


def check_key(container: Any, key: Any) -> None:
    if type(container) is dict and type(key) in (int, str):
        return
    if type(container) not in (list, str) or type(key) is not int:
        raise Fault("type error")
    if not 0 <= key < len(container):
        raise Fault("index error")


def get_index(container: Any, key: Any) -> Any:
    check_key(container, key)
    return container.get(key) if type(container) is dict else container[key]


def set_index(container: Any, key: Any, value: Any) -> None:
    if type(container) is str:
        raise Fault("type error")
    check_key(container, key)
    if type(container) is dict and key not in container:
        limit(len(container) + 1)
    container[key] = value


def make_map(items: list[Any]) -> dict[Any, Any]:
    made: dict[Any, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=False):
        set_index(made, key, value)
    return made


def iterate(value: Any) -> Iterator[Any]:
    """A loop goes over what the value holds when the loop begins."""
    if type(value) not in (list, str, dict):
        raise Fault("type error")
    return iter(list(value))


NATIVES: dict[str, Native] = {}
ANY, INT, STR, LIST, MAP = None, (int,), (str,), (list,), (dict,)


def native(
    name: str, *params: Any, returns: type | None = None, effect: str = "none"
) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        NATIVES[name] = Native(name, function, params, returns, effect)
        return function

    return register


def call_native(callee: Native, args: list[Any], output: list[str]) -> Any:
    if callee.params is not None:
        if len(args) != len(callee.params):
            raise Fault("arity error")
        if any(
            types and type(x) not in types for x, types in zip(args, callee.params, strict=True)
        ):
            raise Fault("type error")
    return callee.function(output, *args) if callee.effect == "prints" else callee.function(*args)


def print_values(output: list[str], *values: Any) -> None:
    output.append(" ".join(map(show, values)))


NATIVES["print"] = Native("print", print_values, None, type(None), "prints")
native("len", (str, list, dict), returns=int)(len)
native("str", ANY, returns=str)(show)
native("type", ANY, returns=str)(type_name)


@native("abs", INT, returns=int)
def absolute(number: int) -> int:
    return number if number == -(2**63) else abs(number)


@native("range", INT, returns=list)
def count_up(count: int) -> list[int]:
    limit(count)
    return list(range(count))


@native("push", LIST, ANY, returns=type(None), effect="mutates")
def push(items: list[Any], item: Any) -> None:
    limit(len(items) + 1)
    items.append(item)


class Op(NamedTuple):
    """On the stack, "v" is a value and "i" is the iterator of a `for` loop."""

    pops: str
    pushes: str | None  # None if it never goes on to the next instruction.
    operand: str = ""  # What `arg` is. A "count" is of further values that it pops.
    taken: str | None = None  # What it pushes if it jumps to `arg`. None if it never does.
    fails: bool = False


OPS = {
    "CONST": Op("", "v", "constant"),
    "NATIVE": Op("", "v", "native"),  # The builtin whose name is that constant.
    "CLOSURE": Op("", "v", "function"),
    "LOAD": Op("", "v", "slot"),
    "STORE": Op("v", "", "slot"),
    "TEE": Op("v", "v", "slot"),
    "NEW_CELL": Op("v", "", "cell"),
    "LOAD_CELL": Op("", "v", "cell"),
    "STORE_CELL": Op("v", "", "cell"),
    "POP": Op("v", ""),
    "LIST": Op("", "v", "count"),
    "MAP": Op("", "v", "count", fails=True),
    "INDEX": Op("vv", "v", fails=True),
    "SET_INDEX": Op("vvv", "", fails=True),
    "NOT": Op("v", "v"),
    "NEGATE": Op("v", "v", fails=True),
    "ADD_INT": Op("v", "v", fails=True),
    "JUMP": Op("", None, taken=""),
    "IF": Op("v", "", taken=""),
    "UNLESS": Op("v", "", taken=""),
    "and": Op("v", "", taken="v"),
    "or": Op("v", "", taken="v"),
    "ITERATE": Op("v", "i", fails=True),
    "NEXT": Op("i", "iv", taken=""),
    "END_FOR": Op("i", ""),
    "CALL": Op("v", "v", "count", fails=True),
    "TAIL_CALL": Op("v", None, "count", fails=True),
    "RETURN": Op("v", None),
    "THROW": Op("v", None, fails=True),
}
OPS |= {op: Op("vv", "v", fails=op not in ("==", "!=")) for op in BINARY}
OPS |= {f"UNLESS {op}": Op("vv", "", taken="", fails=OPS[op].fails) for op in OPPOSITE}


class Instruction(NamedTuple):
    op: str
    arg: int = 0
    line: int = 0
    # If it fails: where to go on, and how much of the stack to keep under the thrown value.
    handler: tuple[int, int] | None = None


@dataclass
class Code:
    """A function. Its arguments fill the first slots, and what it captures the first cells."""

    name: str
    params: int
    slots: int = 0
    cells: int = 0
    captures: list[tuple[str, int]] = field(default_factory=list)  # A "slot" or "cell" outside.
    constants: list[Any] = field(default_factory=list)
    functions: list[Code] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)


MAX_VARIABLES = 100_000


def require(condition: object, problem: str) -> None:
    if not condition:
        raise LoadError(problem)


def below(number: object, bound: int) -> bool:
    return type(number) is int and 0 <= number < bound


def verify(code: Code, outer: Code | None = None) -> None:
    require(type(code.name) is str, "bad name")
    require(below(code.slots, MAX_VARIABLES) and below(code.cells, MAX_VARIABLES), "bad size")
    require(below(code.params, code.slots + 1) and len(code.captures) <= code.cells, "bad size")
    require(outer or not (code.params or code.captures), "bad main function")
    for place, index in code.captures:
        require(place in ("slot", "cell"), "bad capture")
        require(below(index, outer.slots if place == "slot" else outer.cells), "bad capture")
    for value in code.constants:
        require(type(value) in SCALARS, "bad constant")
        require(type(value) is not int or value == wrap(value), "bad constant")
    for instruction in code.instructions:
        check_operand(instruction, code)
    check_stack(code)
    for function in code.functions:
        verify(function, code)


def check_operand(instruction: Instruction, code: Code) -> None:
    op, arg, line, _ = instruction
    require(type(op) is str and op in OPS and type(arg) is type(line) is int, "bad instruction")
    bound = {
        "constant": len(code.constants),
        "native": len(code.constants),
        "function": len(code.functions),
        "slot": code.slots,
        "cell": code.cells,
        "count": len(code.instructions),
    }.get(OPS[op].operand)
    require(bound is None or below(arg, bound), "bad operand")
    require(op != "NATIVE" or code.constants[arg] in NATIVES, "no such builtin")


def check_stack(code: Code) -> None:
    """Each instruction must meet the same shape of stack on every way to it."""
    shapes: dict[int, str] = {}
    pending = [(0, "")]
    while pending:
        position, shape = pending.pop()
        require(below(position, len(code.instructions)), "runs off the code")
        if position in shapes:
            require(shapes[position] == shape, "stacks differ")
            continue
        shapes[position] = shape
        name, arg, _, handler = code.instructions[position]
        op = OPS[name]
        pops = op.pops + ("v" * arg if op.operand == "count" else "")
        require(shape.endswith(pops), "wrong operands")
        rest = shape.removesuffix(pops)
        if op.pushes is not None:
            pending.append((position + 1, rest + op.pushes))
        if op.taken is not None:
            pending.append((arg, rest + op.taken))
        if op.fails and handler:
            require(name != "TAIL_CALL" and below(handler[1], len(rest) + 1), "bad handler")
            pending.append((handler[0], rest[: handler[1]] + "v"))


VERSION = 3
PLAIN_FIELDS = "name", "params", "slots", "cells", "captures", "constants", "instructions"


def load(text: str) -> Code:
    try:
        document = json.loads(text)
        require(document["tern"] == VERSION, "another version")
        code = _unpack(document["main"])
        verify(code)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise LoadError("malformed") from error
    return code


def _unpack(packed: dict[str, Any]) -> Code:
    code = Code(**{name: packed[name] for name in PLAIN_FIELDS})
    code.captures = [(place, index) for place, index in code.captures]
    code.constants = list(code.constants)
    code.instructions = [
        Instruction(op, arg, line, None if handler is None else (handler[0], handler[1]))
        for op, arg, line, handler in code.instructions
    ]
    code.functions = [_unpack(function) for function in packed["functions"]]
    return code


DONE = object()


@dataclass
class Outcome:
    output: list[str]
    error: str | None  # The uncaught value as `print` shows it.
    line: int | None  # Where that was thrown.
    steps: int


def run(code: Code, max_steps: int = 1_000_000, max_depth: int = 200) -> Outcome:
    """Each instruction is a step. The depth is the number of frames, with the main program's."""
    return Machine(max_steps, max_depth).run(code)


class Frame:
    def __init__(self, closure: Closure, args: list[Any]) -> None:
        code = self.code = closure.code
        if len(args) != code.params:
            raise Fault("arity error")
        self.slots = args + [None] * (code.slots - code.params)
        self.cells = closure.cells + [Cell(None)] * (code.cells - len(closure.cells))
        self.stack: list[Any] = []
        self.position = 0  # Of the next instruction.

    def take(self, count: int) -> list[Any]:
        start = len(self.stack) - count
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def close_over(self, code: Code) -> Closure:
        cells = [self.cells[i] if at == "cell" else Cell(self.slots[i]) for at, i in code.captures]
        return Closure(code, cells)


class Machine:
    def __init__(self, max_steps: int, max_depth: int) -> None:
        self.max_steps, self.max_depth = max_steps, max_depth
        self.steps = 0
        self.frames: list[Frame] = []
        self.output: list[str] = []

    def run(self, code: Code) -> Outcome:
        self.enter(Frame(Closure(code, []), []))
        while self.frames:
            frame = self.frames[-1]
            try:
                self.execute(frame)
            except Fault as fault:
                line = frame.code.instructions[frame.position - 1].line
                if not self.unwind(fault.value):
                    return Outcome(self.output, show(fault.value), line, self.steps)
        return Outcome(self.output, None, None, self.steps)

    def enter(self, frame: Frame) -> None:
        if len(self.frames) >= self.max_depth:
            raise LimitExceeded("depth")
        self.frames.append(frame)

    def leave(self, value: Any) -> None:
        self.frames.pop()
        if self.frames:
            self.frames[-1].stack.append(value)

    def unwind(self, thrown: Any) -> bool:
        while self.frames:
            frame = self.frames[-1]
            if handler := frame.code.instructions[frame.position - 1].handler:
                frame.position, kept = handler
                frame.stack[kept:] = [thrown]
                return True
            self.frames.pop()
        return False

    def call(self, callee: Any, args: list[Any], is_tail: bool) -> None:
        if isinstance(callee, Closure):
            frame = Frame(callee, args)
            if is_tail:
                self.frames.pop()
            self.enter(frame)
        elif not isinstance(callee, Native):
            raise Fault("type error")
        elif is_tail:
            self.leave(call_native(callee, args, self.output))
        else:
            self.frames[-1].stack.append(call_native(callee, args, self.output))

    def execute(self, frame: Frame) -> None:
        """Run the top frame until it calls, returns or fails."""
        code, stack, slots, cells = frame.code, frame.stack, frame.slots, frame.cells
        push, pop = stack.append, stack.pop
        while True:
            self.steps += 1
            if self.steps > self.max_steps:
                raise LimitExceeded("steps")
            op, arg, _, _ = code.instructions[frame.position]
            frame.position += 1
            match op:
                case "LOAD":
                    push(slots[arg])
                case "CONST":
                    push(code.constants[arg])
                case "STORE":
                    slots[arg] = pop()
                case "TEE":
                    slots[arg] = stack[-1]
                case "NATIVE":
                    push(NATIVES[code.constants[arg]])
                case "CALL" | "TAIL_CALL":
                    args = frame.take(arg)
                    return self.call(pop(), args, op == "TAIL_CALL")
                case "RETURN":
                    return self.leave(pop())
                case "POP" | "END_FOR":
                    pop()
                case "JUMP":
                    frame.position = arg
                case "IF" | "UNLESS":
                    if truthy(pop()) == (op == "IF"):
                        frame.position = arg
                case "and" | "or":
                    if truthy(stack[-1]) == (op == "or"):
                        frame.position = arg
                    else:
                        pop()
                case "LOAD_CELL":
                    push(cells[arg].value)
                case "STORE_CELL":
                    cells[arg].value = pop()
                case "NEW_CELL":
                    cells[arg] = Cell(pop())
                case "CLOSURE":
                    push(frame.close_over(code.functions[arg]))
                case "ADD_INT":
                    if type(stack[-1]) is not int:
                        raise Fault("type error")
                    push(wrap(pop() + arg))
                case "NOT":
                    push(not truthy(pop()))
                case "NEGATE":
                    push(negate(pop()))
                case "LIST":
                    push(frame.take(arg))
                case "MAP":
                    push(make_map(frame.take(arg)))
                case "INDEX":
                    push(get_index(*frame.take(2)))
                case "SET_INDEX":
                    set_index(*frame.take(3))
                case "ITERATE":
                    push(iterate(pop()))
                case "NEXT":
                    push(next(stack[-1], DONE))
                    if stack[-1] is DONE:
                        del stack[-2:]
                        frame.position = arg
                case "THROW":
                    raise Fault(pop())
                case _ if op in BINARY:
                    push(BINARY[op](*frame.take(2)))
                case _:
                    if not BINARY[op.removeprefix("UNLESS ")](*frame.take(2)):
                        frame.position = arg


@native("pop", LIST, effect="mutates")
def pop_last(items: list[Any]) -> Any:
    if not items:
        raise Fault("index error")
    return items.pop()


@native("contains", LIST, ANY, returns=bool)
def contains(items: list[Any], wanted: Any) -> bool:
    return any(equal(item, wanted) for item in items)


def connect(readings: list[int]) -> None:
    unread = iter(readings)
    native("reading", returns=int)(lambda: next(unread, 0))


connect([])
