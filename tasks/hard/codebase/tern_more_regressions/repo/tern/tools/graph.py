"""The flow of control in one function's bytecode, as basic blocks and as Graphviz text."""

from typing import NamedTuple

from ..bytecode import OPS, Code
from .disassemble import jump_targets, operand


class BasicBlock(NamedTuple):
    start: int
    stop: int
    successors: list[int]
    handlers: list[int]


def basic_blocks(code: Code) -> list[BasicBlock]:
    starts = {0} | jump_targets(code)
    for position, instruction in enumerate(code.instructions[:-1]):
        op = OPS[instruction.op]
        if op.pushes is None or op.taken is not None:
            starts.add(position + 1)
    bounds = [*sorted(starts), len(code.instructions)]
    return [make_block(code, bounds[i], bounds[i + 1]) for i in range(len(starts))]


def make_block(code: Code, start: int, stop: int) -> BasicBlock:
    inside = code.instructions[start:stop]
    last = OPS[inside[-1].op]
    successors = [] if last.pushes is None else [stop]
    if last.taken is not None:
        successors.append(inside[-1].arg)
    handlers = {instruction.handler[0] for instruction in inside if instruction.handler}
    return BasicBlock(start, stop, successors, sorted(handlers))


def loop_heads(code: Code) -> list[int]:
    """The blocks that are entered again from a block that they lead to."""
    blocks = {block.start: block for block in basic_blocks(code)}
    heads, finished, path = set(), set(), {0}
    pending = [(0, iter(blocks[0].successors + blocks[0].handlers))]
    while pending:
        start, rest = pending[-1]
        following = next(rest, None)
        if following is None:
            pending.pop()
            path.remove(start)
            finished.add(start)
        elif following in path:
            heads.add(following)
        elif following not in finished:
            path.add(following)
            block = blocks[following]
            pending.append((following, iter(block.successors + block.handlers)))
    return sorted(heads)


def to_dot(code: Code) -> str:
    lines = ["digraph {", "  node [shape=box];"]
    for block in basic_blocks(code):
        label = ""
        for instruction in code.instructions[block.start : block.stop]:
            text = f"{instruction.op} {operand(instruction, code)}".rstrip()
            label += text.replace("\\", "\\\\").replace('"', '\\"') + "\\l"
        lines.append(f'  b{block.start} [label="{label}"];')
        lines += [f"  b{block.start} -> b{to};" for to in block.successors]
        lines += [f"  b{block.start} -> b{to} [style=dashed];" for to in block.handlers]
    return "\n".join([*lines, "}"])
