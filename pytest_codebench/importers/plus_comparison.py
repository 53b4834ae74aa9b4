"""Compare a solution's result with the reference's by EvalPlus's rules.

This file is copied into each task of HumanEval+ and MBPP+, and runs there, in the judge.
"""

import math
from collections.abc import Callable
from typing import Any

# Given the solution's result, the reference's and the arguments: is the result right?
Rule = Callable[[Any, Any, list[Any]], bool]

_RELATIVE_TOLERANCE = 1e-7
_FLOAT_TOLERANCE = 1e-6


def agrees(case: dict[str, Any], got: Any, *, atol: float = 0, rule: Rule | None = None) -> bool:
    expected = case["expected"]
    if not atol and (_is_floats(expected) or case.get("after_floats")):
        atol = _FLOAT_TOLERANCE
    is_right = rule(got, expected, case["args"]) if rule else got == expected
    return bool(is_right or (atol and _is_close(got, expected, atol)))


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
