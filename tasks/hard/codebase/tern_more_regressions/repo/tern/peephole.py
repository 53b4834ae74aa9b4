"""Local rewrites of a listing, which still has its labels."""

from .bytecode import OPS, Code, Instruction
from .operators import OPPOSITE
from .values import truthy

Listing = list[Instruction]


def tighten(listing: Listing, code: Code) -> Listing:
    for _ in range(2):
        shorter: Listing = []
        for item in reachable(thread_jumps(listing)):
            shorter.append(item)
            while len(shorter) > 1 and (fused := fuse(*shorter[-2:], code)) is not None:
                shorter[-2:] = fused
        listing = shorter
    return listing


def thread_jumps(listing: Listing) -> Listing:
    """Take a jump that lands on a jump or a return straight there."""
    landing, following = {}, listing[-1]
    for item in reversed(listing):
        if item.op == "LABEL":
            landing[item.arg] = following
        else:
            following = item
    threaded = []
    for item in listing:
        if item.op != "LABEL" and OPS[item.op].taken is not None:
            there = landing[item.arg]
            if there.op == "JUMP":
                item = item._replace(arg=there.arg)
            elif there.op == "RETURN" and item.op == "JUMP":
                item = there
        threaded.append(item)
    return threaded


def reachable(listing: Listing) -> Listing:
    """Leave out what is never run, and the labels that nothing goes to."""
    labels = {item.arg: index for index, item in enumerate(listing) if item.op == "LABEL"}
    seen, used, pending = set(), set(), [0]
    while pending:
        index = pending.pop()
        if index in seen:
            continue
        seen.add(index)
        op, arg, _, handler = listing[index]
        if op == "LABEL" or OPS[op].pushes is not None:
            pending.append(index + 1)
        if op != "LABEL":
            targets = [] if OPS[op].taken is None else [arg]
            targets += [handler[0]] if handler and OPS[op].fails else []
            used.update(targets)
            pending += [labels[target] for target in targets]
    return [x for i, x in enumerate(listing) if i in seen and (x.op != "LABEL" or x.arg in used)]


def fuse(first: Instruction, second: Instruction, code: Code) -> Listing | None:
    match first.op, second.op:
        case "CONST" | "LOAD" | "LOAD_CELL" | "NATIVE" | "CLOSURE", "POP":
            return []
        case "NOT" | "NEGATE" | "TEE", "POP":
            return [first._replace(op="STORE") if first.op == "TEE" else second]
        case "JUMP", "LABEL" if first.arg == second.arg:
            return [second]
        case "STORE", "LOAD" if first.arg == second.arg:
            return [first._replace(op="TEE")]
        case "TEE", "RETURN":
            return [second]
        case "CONST", "+" if isinstance(code.constants[first.arg], int):
            return [second._replace(op="ADD_INT", arg=code.constants[first.arg])]
        case "CONST", "UNLESS":
            return [] if truthy(code.constants[first.arg]) else [second._replace(op="JUMP")]
        case "NOT", "IF" | "UNLESS":
            return [second._replace(op="IF" if second.op == "UNLESS" else "UNLESS")]
        case op, "IF" | "UNLESS" if op in OPPOSITE:
            test = op if second.op == "UNLESS" else OPPOSITE[op]
            return [first._replace(op=f"UNLESS {test}", arg=second.arg)]
        case "CALL", "RETURN" if not first.handler:
            return [first._replace(op="TAIL_CALL")]
    return None
