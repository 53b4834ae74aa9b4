from dataclasses import dataclass
from typing import Any

from . import operators
from .bytecode import Code
from .errors import Fault, LimitExceeded
from .natives import NATIVES, call_native
from .operators import BINARY
from .values import Cell, Closure, Native, show, truthy, wrap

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
        self.plain: dict[int, Closure] = {}  # The closures that have nothing to capture.
        self.position = 0  # Of the next instruction.

    def take(self, count: int) -> list[Any]:
        start = len(self.stack) - count
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def close_over(self, code: Code) -> Closure:
        if not code.captures:
            return self.plain.setdefault(id(code), Closure(code, []))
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
                    push(operators.negate(pop()))
                case "LIST":
                    push(frame.take(arg))
                case "MAP":
                    push(operators.make_map(frame.take(arg)))
                case "INDEX":
                    push(operators.get_index(*frame.take(2)))
                case "SET_INDEX":
                    operators.set_index(*frame.take(3))
                case "ITERATE":
                    push(operators.iterate(pop()))
                case "NEXT":
                    push(next(stack[-1], DONE))
                    if stack[-1] is DONE:
                        del stack[-2:]
                        frame.position = arg
                case "THROW":
                    raise Fault(pop())
                case "UNLESS ==":
                    right, left = pop(), pop()
                    if type(left) is not type(right) or left != right:
                        frame.position = arg
                case _ if op in BINARY:
                    push(BINARY[op](*frame.take(2)))
                case _:
                    if not BINARY[op.removeprefix("UNLESS ")](*frame.take(2)):
                        frame.position = arg
