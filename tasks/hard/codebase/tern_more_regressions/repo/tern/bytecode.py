from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .operators import BINARY, OPPOSITE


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


def assemble(listing: list[Instruction]) -> list[Instruction]:
    """Take out the "LABEL" lines, and turn the labels of jumps and handlers into positions."""
    positions, real = {}, []
    for item in listing:
        if item.op == "LABEL":
            positions[item.arg] = len(real)
        else:
            real.append(item)
    return [
        Instruction(
            op,
            arg if OPS[op].taken is None else positions[arg],
            line,
            (positions[handler[0]], handler[1]) if handler and OPS[op].fails else None,
        )
        for op, arg, line, handler in real
    ]
