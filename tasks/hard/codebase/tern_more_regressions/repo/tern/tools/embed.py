"""Calls a script's function from Python, with plain data in and out.

The arguments are written into the script as literals and the result comes back as JSON, so the
script never holds an object of the host's.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from .. import compile_source, run
from .. import nodes as n
from ..library.json_text import MAX_DEPTH
from ..parser import parse
from ..values import MAX_INT, MAX_LENGTH, literal


class ScriptError(Exception):
    """The script threw a value and did not catch it."""

    def __init__(self, error: str, line: int | None) -> None:
        super().__init__(error, line)
        self.error, self.line = error, line


@dataclass
class Answer:
    value: Any
    output: list[str]
    steps: int


def to_source(value: Any, depth: int = 0) -> str:
    """An expression that gives the value."""
    if depth > MAX_DEPTH:
        raise ValueError("the value is nested too deeply")
    if isinstance(value, str | list | tuple | dict) and len(value) > MAX_LENGTH:
        raise ValueError("the value is too long")
    if value is None or type(value) in (bool, str):
        return literal(value)
    if type(value) is int:
        if not -MAX_INT - 1 <= value <= MAX_INT:
            raise ValueError("the number does not fit in 64 bits")
        return str(value) if value >= 0 else f"(-{-value - 1} - 1)"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(to_source(item, depth + 1) for item in value) + "]"
    if isinstance(value, dict) and all(type(key) in (int, str) for key in value):
        pairs = [f"{to_source(key)}: {to_source(item, depth + 1)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    raise TypeError(f"a script cannot be given a {type(value).__name__}")


class Script:
    """A script's outermost functions. Each call runs the script afresh."""

    def __init__(self, source: str, max_steps: int = 1_000_000) -> None:
        compile_source(source, optimise=False)
        self.source, self.max_steps = source, max_steps
        statements = parse(source).body.statements
        self.functions = [node.target.name for node in statements if isinstance(node, n.Define)]

    def call(self, name: str, *args: Any) -> Answer:
        if name not in self.functions:
            raise KeyError(name)
        # The builtins are put aside first, as the script may declare their names for itself.
        saved = unused_name(self.source)
        arguments = ", ".join(map(to_source, args))
        program = (
            f"let {saved} = [print, to_json]; {self.source}\n"
            f"{saved}[0]({literal(saved)}, {saved}[1]({name}({arguments})));"
        )
        outcome = run(compile_source(program), self.max_steps)
        if outcome.error is not None:
            raise ScriptError(outcome.error, outcome.line)
        mark, _, result = "".join(outcome.output[-1:]).partition(" ")
        if mark != saved:
            raise ScriptError("the script returned before the call", None)
        try:
            return Answer(json.loads(result), outcome.output[:-1], outcome.steps)
        except (ValueError, RecursionError):
            raise ScriptError("the result is not JSON", None) from None


def unused_name(source: str) -> str:
    longest = max(map(len, re.findall(r"_+", source)), default=0)
    return "host" + "_" * (longest + 1)
