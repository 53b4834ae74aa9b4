"""The public helper that oracles use to compare a candidate with the reference.

Users' tests import it as `pytest_codebench.assert_agrees`, so it imports nothing of this package.
"""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Any


class Disagreement(AssertionError):
    """The failure of `assert_agrees`. The judge reads both results from it, for the report."""

    def __init__(self, what: str, expected: str, actual: str) -> None:
        super().__init__(f"{what}: expected {expected}, got {actual}")
        self.expected = expected
        self.actual = actual


def assert_agrees(
    candidate: Callable[..., Any],
    reference: Callable[..., Any],
    /,
    *args: Any,
    rel_tol: float = 1e-9,
    abs_tol: float = 1e-12,
    **kwargs: Any,
) -> None:
    """Call both on their own copies of the arguments, and fail unless they behave alike.

    They agree if their results are equal (floats within the tolerances, iterators item by item)
    or the candidate raises the reference's exception class or a subclass, and if they leave the
    arguments in the same state.
    """
    __tracebackhide__ = True
    reference_args, reference_kwargs = copy.deepcopy((args, kwargs))
    candidate_args, candidate_kwargs = copy.deepcopy((args, kwargs))
    expected, expected_error = _call(reference, reference_args, reference_kwargs)
    actual, error = _call(candidate, candidate_args, candidate_kwargs)

    if expected_error is not None or error is not None:
        # By name, since the reference's own exception classes are not the candidate's.
        if type(expected_error).__name__ not in [cls.__name__ for cls in type(error).__mro__]:
            wanted, got = _show(expected, expected_error), _show(actual, error)
            raise Disagreement("result", wanted, got) from error
    elif not _same(actual, expected, rel_tol, abs_tol):
        raise Disagreement("result", repr(expected), repr(actual))

    left_by_candidate = [*candidate_args, *candidate_kwargs.values()]
    left_by_reference = [*reference_args, *reference_kwargs.values()]
    for got, wanted in zip(left_by_candidate, left_by_reference, strict=True):
        if not _same(got, wanted, rel_tol, abs_tol) and _compares_by_value(wanted):
            raise Disagreement("argument after the call", repr(wanted), repr(got))


def _call(function: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Any, Exception | None]:
    """The function's result, with an iterator read into a list; or None and what it raised."""
    try:
        result = function(*args, **kwargs)
        if isinstance(result, Iterator):
            result = list(result)
    except Exception as error:
        return None, error
    return result, None


def _show(result: Any, error: Exception | None) -> str:
    return repr(result) if error is None else f"raises {type(error).__name__}"


def _compares_by_value(argument: Any) -> bool:
    """An argument that does not equal its own copy says nothing about a change."""
    return _same(copy.deepcopy(argument), argument, rel_tol=0, abs_tol=0)


def _same(actual: Any, expected: Any, rel_tol: float, abs_tol: float) -> bool:
    """Equality, with floats at any depth compared within the tolerances and NaN equal to NaN."""
    if isinstance(expected, float) and isinstance(actual, int | float):
        if math.isnan(expected):
            # Only NaN differs from itself, and `isnan` would overflow on a huge integer.
            return actual != actual
        return math.isclose(actual, expected, rel_tol=rel_tol, abs_tol=abs_tol)

    for kind in list, tuple:
        if isinstance(expected, kind) and isinstance(actual, kind):
            pairs = zip(actual, expected, strict=False)
            if len(actual) != len(expected):
                return False
            return all(_same(got, wanted, rel_tol, abs_tol) for got, wanted in pairs)

    if isinstance(expected, dict) and isinstance(actual, dict):
        return actual.keys() == expected.keys() and all(
            _same(actual[key], wanted, rel_tol, abs_tol) for key, wanted in expected.items()
        )

    equal = actual == expected
    if hasattr(expected, "__array__"):
        # Arrays compare item by item, and would broadcast over another shape.
        return getattr(actual, "shape", ()) == expected.shape and bool(equal.all())
    return bool(equal)
