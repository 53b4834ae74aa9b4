import json
from typing import Any

from .bytecode import Code, Instruction
from .errors import LoadError
from .verifier import require, verify

VERSION = 3
PLAIN_FIELDS = "name", "params", "slots", "cells", "captures", "constants", "instructions"


def save(code: Code) -> str:
    return json.dumps({"tern": VERSION, "main": _pack(code)}, allow_nan=False)


def load(text: str) -> Code:
    try:
        document = json.loads(text)
        require(document["tern"] == VERSION, "another version")
        code = _unpack(document["main"])
        verify(code)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise LoadError("malformed") from error
    return code


def _pack(code: Code) -> dict[str, Any]:
    packed = {name: getattr(code, name) for name in PLAIN_FIELDS}
    return packed | {"functions": [_pack(function) for function in code.functions]}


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
