"""Decide whether a case's result is the expected one. Both sides are plain data or text."""

import re
from decimal import Decimal
from typing import Any

# With no leading zero, so that `0011` stays the text that it is in a problem about bits.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]{1,4})?")
_SPACE = re.compile(r"(\s+)")
# Python would also strip the separators from \x1c on, and a no-break space.
_WHITE_SPACE = " \t\r\f\v"


def values_agree(got: Any, expected: Any, tolerance: float | None) -> bool:
    """Python's `==`, but a tuple equals the list of its items, and NaN equals NaN."""
    if isinstance(expected, list | tuple):
        kinds = (list, tuple) if isinstance(expected, list) else tuple
        if not isinstance(got, kinds) or len(got) != len(expected):
            return False
        pairs = zip(got, expected, strict=True)
        return got == expected or all(values_agree(*pair, tolerance) for pair in pairs)
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return False
        return all(values_agree(got[key], expected[key], tolerance) for key in expected)

    if got == expected:
        return True
    if not _is_number(got) or not _is_number(expected):
        return False
    if expected != expected:
        return bool(got != got)
    is_relative = isinstance(expected, float)
    return bool(tolerance) and _is_close(Decimal(got), Decimal(expected), tolerance, is_relative)


def outputs_agree(got: str, expected: str, tolerance: float | None) -> bool:
    """Line by line, without trailing white space or trailing empty lines."""
    return first_difference(got, expected, tolerance) is None


def first_difference(got: str, expected: str, tolerance: float | None) -> int | None:
    """The index of the first line in which two outputs disagree. None if they agree."""
    got, expected = _trimmed(got), _trimmed(expected)
    if got == expected:
        return None
    # One more than is wanted shows that there are too many, however many that is.
    expected_lines = expected.split("\n")
    got_lines = got.split("\n", len(expected_lines))
    for index, (ours, theirs) in enumerate(zip(got_lines, expected_lines, strict=False)):
        if ours != theirs and not _lines_agree(ours, theirs, tolerance):
            return index
    if len(got_lines) == len(expected_lines):
        return None
    return min(len(got_lines), len(expected_lines))


def _trimmed(output: str) -> str:
    return output.rstrip(_WHITE_SPACE + "\n")


def _lines_agree(got: str, expected: str, tolerance: float | None) -> bool:
    got, expected = got.rstrip(_WHITE_SPACE), expected.rstrip(_WHITE_SPACE)
    if got == expected or tolerance is None:
        return got == expected

    expected_words = expected.split()
    if all(map(_as_number, expected_words)):
        got_words = got.split(maxsplit=len(expected_words))
    else:
        # Among other text the spaces count too, as in a drawing.
        expected_words = _SPACE.split(expected)
        got_words = _SPACE.split(got, maxsplit=len(expected_words))
    if len(got_words) != len(expected_words):
        return False
    pairs = zip(got_words, expected_words, strict=True)
    return all(
        ours == theirs or _words_are_close(ours, theirs, tolerance) for ours, theirs in pairs
    )


def _as_number(word: str) -> re.Match[str] | None:
    return _INTEGER.fullmatch(word) or _DECIMAL.fullmatch(word)


def _words_are_close(got: str, expected: str, tolerance: float) -> bool:
    if not _as_number(got) or not _as_number(expected):
        return False
    is_relative = not _INTEGER.fullmatch(expected)
    return _is_close(Decimal(got), Decimal(expected), tolerance, is_relative)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_close(got: Decimal, expected: Decimal, tolerance: float | None, is_relative: bool) -> bool:
    """Only a decimal's tolerance grows with it, or 1000000008 would pass for 1000000007."""
    if got == expected:
        return True
    if not tolerance or not got.is_finite() or not expected.is_finite():
        return False
    try:
        scale = max(Decimal(1), abs(expected)) if is_relative else Decimal(1)
        return abs(got - expected) <= Decimal(repr(tolerance)) * scale
    except ArithmeticError:
        return False
