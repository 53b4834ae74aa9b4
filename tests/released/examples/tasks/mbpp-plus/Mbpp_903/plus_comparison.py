"""Compare a solution with the reference by EvalPlus's rules.

This file is copied into each task of HumanEval+ and MBPP+, and runs there, in the judge.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

Inputs = list[list[Any]]
# Given the solution's result, the reference's and the arguments: is the result right?
Rule = Callable[[Any, Any, list[Any]], bool]

_RELATIVE_TOLERANCE = 1e-7
_FLOAT_TOLERANCE = 1e-6
_TYPES: dict[str, Callable[[Any], Any]] = {"$tuple": tuple, "$set": set, "$complex": complex}


def compare(
    candidate: Callable[..., Any],
    reference: Callable[..., Any],
    inputs: Callable[[], Inputs],
    *,
    atol: float = 0,
    rule: Rule | None = None,
) -> None:
    """Fail at the first input on which they disagree. `inputs` makes a new copy at each call."""
    __tracebackhide__ = True
    for index, (ours, theirs) in enumerate(zip(inputs(), inputs(), strict=True)):
        expected = reference(*theirs)
        # As in EvalPlus, the first float result sets a tolerance for all the later inputs.
        if not atol and _is_floats(expected):
            atol = _FLOAT_TOLERANCE
        try:
            actual = candidate(*ours)
            is_right = rule(actual, expected, theirs) if rule else actual == expected
            if not is_right and not (atol and _is_close(actual, expected, atol)):
                raise Mismatch(_shown(expected), _shown(actual))
        except Exception as error:
            arguments = ", ".join(map(_shown, inputs()[index]))
            error.add_note(f"Falsifying example: {reference.__name__}({arguments})")
            raise


def stored(path: Path) -> Callable[[], Inputs]:
    """The inputs in a JSON file, where `{"$tuple": [...]}` stands for a tuple, and so on."""
    text = path.read_text(encoding="utf-8")
    return lambda: json.loads(text, object_hook=_typed)


class Mismatch(AssertionError):
    def __init__(self, expected: str, actual: str) -> None:
        super().__init__(f"expected {expected}, got {actual}")
        self.expected = expected
        self.actual = actual


def _typed(table: dict[str, Any]) -> Any:
    if len(table) == 1 and (key := next(iter(table))) in _TYPES:
        return _TYPES[key](table[key])
    return table


def _is_floats(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, float) for item in items)


def _is_close(actual: Any, expected: Any, atol: float) -> bool:
    return type(actual) is type(expected) and _all_close(actual, expected, atol)


def _all_close(actual: Any, expected: Any, atol: float) -> bool:
    """`numpy.allclose`, which would cost every attempt NumPy's import."""
    if isinstance(actual, list | tuple) and isinstance(expected, list | tuple):
        pairs = zip(actual, expected, strict=False)
        return len(actual) == len(expected) and all(_all_close(*pair, atol) for pair in pairs)
    if not _is_number(actual) or not _is_number(expected):
        return False
    if math.isinf(abs(expected)):
        return bool(actual == expected)
    return bool(abs(actual - expected) <= atol + _RELATIVE_TOLERANCE * abs(expected))


def _is_number(value: Any) -> bool:
    # NumPy has no type for a larger integer.
    return isinstance(value, float | complex) or (isinstance(value, int) and abs(value) < 2**64)


def _shown(value: Any) -> str:
    try:
        text = repr(value)
    except ValueError:
        return "<holds an integer too long to print>"
    return text if len(text) <= 2000 else f"{text[:2000]}..."
