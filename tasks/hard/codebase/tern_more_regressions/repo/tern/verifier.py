"""Proves that the machine can run a `Code` without checks of its own."""

from .bytecode import OPS, Code, Instruction
from .errors import LoadError
from .natives import NATIVES
from .values import SCALARS, wrap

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
    }.get(OPS[op].operand)
    require(bound is None or below(arg, bound), "bad operand")
    require(OPS[op].operand != "count" or arg >= 0, "bad operand")
    require(op != "NATIVE" or code.constants[arg] in NATIVES, "no such builtin")


def check_stack(code: Code) -> None:
    """Follows the shape of the stack along the code, and into its jumps and handlers."""
    heights: dict[int, int] = {}
    pending = [(0, "")]
    while pending:
        position, shape = pending.pop()
        require(below(position, len(code.instructions)), "runs off the code")
        if position in heights:
            require(heights[position] == len(shape), "stacks differ")
            continue
        heights[position] = len(shape)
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
