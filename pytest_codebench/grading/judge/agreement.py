"""The public helper that oracles use to compare a candidate with the reference."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Any


class Disagreement(AssertionError):
    """Carries both results, for the report."""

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
    theirs, ours = copy.deepcopy((args, kwargs)), copy.deepcopy((args, kwargs))
    expected, wanted = _call(reference, *theirs)
    actual, raised = _call(candidate, *ours)
    if wanted is not None or raised is not None:
        # By name: the reference's own exception classes are not the candidate's.
        if type(wanted).__name__ not in [cls.__name__ for cls in type(raised).__mro__]:
            raise Disagreement("result", _show(expected, wanted), _show(actual, raised)) from raised
    elif not _same(actual, expected, rel_tol, abs_tol):
        raise Disagreement("result", repr(expected), repr(actual))
    # Arguments that compare by identity, such as callbacks, say nothing about a change.
    for got, want in zip(_values(ours), _values(theirs), strict=True):
        if not _same(got, want, rel_tol, abs_tol) and _same(copy.deepcopy(want), want, 0, 0):
            raise Disagreement("argument after the call", repr(want), repr(got))


def _values(arguments: tuple[Any, Any]) -> list[Any]:
    return [*arguments[0], *arguments[1].values()]


def _call(function: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Any, Exception | None]:
    try:
        result = function(*args, **kwargs)
        return (list(result) if isinstance(result, Iterator) else result), None
    except Exception as error:
        return None, error


def _show(result: Any, error: Exception | None) -> str:
    return repr(result) if error is None else f"raises {type(error).__name__}"


def _same(actual: Any, expected: Any, rel_tol: float, abs_tol: float) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        if math.isnan(expected):
            return actual != actual
        return math.isclose(actual, expected, rel_tol=rel_tol, abs_tol=abs_tol)
    for kind in list, tuple:
        if isinstance(expected, kind) and isinstance(actual, kind):
            pairs = zip(actual, expected, strict=False)
            return len(actual) == len(expected) and all(_same(*p, rel_tol, abs_tol) for p in pairs)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return actual.keys() == expected.keys() and all(
            _same(actual[key], value, rel_tol, abs_tol) for key, value in expected.items()
        )
    equal = actual == expected
    if hasattr(expected, "__array__"):
        return getattr(actual, "shape", ()) == expected.shape and bool(equal.all())
    return bool(equal)
