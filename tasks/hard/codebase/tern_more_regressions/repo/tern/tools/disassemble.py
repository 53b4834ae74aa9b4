"""Bytecode as text, for reading. Its layout is no promise."""

from collections.abc import Iterator

from ..bytecode import OPS, Code, Instruction
from ..values import literal


def functions_in(code: Code, path: str = "") -> Iterator[tuple[str, Code]]:
    """Each function with its dotted name, the outermost first."""
    path += code.name or "<fn>"
    yield path, code
    for inner in code.functions:
        yield from functions_in(inner, path + ".")


def disassemble(code: Code) -> str:
    return "\n\n".join("\n".join(listing(path, inner)) for path, inner in functions_in(code))


def listing(path: str, code: Code) -> Iterator[str]:
    yield f"{path}: {code.params} params, {code.slots} slots, {code.cells} cells"
    if code.captures:
        yield "  captures " + ", ".join(f"{place} {index}" for place, index in code.captures)
    targets = jump_targets(code)
    for position, instruction in enumerate(code.instructions):
        mark = ">" if position in targets else " "
        text = f"{mark}{position:4} {instruction.op} {operand(instruction, code)}".rstrip()
        yield f"{text:40}{remark(instruction)}".rstrip()


def jump_targets(code: Code) -> set[int]:
    targets = set()
    for instruction in code.instructions:
        if OPS[instruction.op].taken is not None:
            targets.add(instruction.arg)
        if instruction.handler:
            targets.add(instruction.handler[0])
    return targets


def operand(instruction: Instruction, code: Code) -> str:
    op, arg = OPS[instruction.op], instruction.arg
    if op.taken is not None:
        return f"to {arg}"
    if op.operand == "constant":
        return literal(code.constants[arg])
    if op.operand == "native":
        return code.constants[arg]
    if op.operand == "function":
        return code.functions[arg].name or "<fn>"
    return str(arg) if op.operand or arg else ""


def remark(instruction: Instruction) -> str:
    if not OPS[instruction.op].fails:
        return ""
    if instruction.handler:
        return f"line {instruction.line}, caught at {instruction.handler[0]}"
    return f"line {instruction.line}"
