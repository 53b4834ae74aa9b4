"""Compare printed output line by line, leaving out empty lines and margins, as APPS does.

The importer of APPS copies this file into a task as its `checker.py`.
"""

import re
from decimal import Decimal
from typing import Any

TOLERANCE = Decimal("1e-5")

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
# Arithmetic on a number of a million digits overflows.
_LONGEST_NUMBER = 1000


def check(case: dict[str, Any], got: str) -> bool:
    wanted, printed = _words_by_line(case["stdout"]), _words_by_line(got)
    if list(map(len, wanted)) != list(map(len, printed)):
        return False
    lines = zip(wanted, printed, strict=True)
    return all(all(map(_agree, wanted_words, words)) for wanted_words, words in lines)


def _words_by_line(text: str) -> list[list[str]]:
    return [line.split() for line in text.split("\n") if line.strip()]


def _agree(wanted: str, printed: str) -> bool:
    """Numbers may differ by the tolerance, and by that share of one that is not an integer."""
    if wanted == printed:
        return True
    for word in wanted, printed:
        if len(word) > _LONGEST_NUMBER or not _NUMBER.fullmatch(word):
            return False
    # Leading zeros matter in a string of digits, such as a binary number.
    if wanted.isdigit() and printed.isdigit():
        return False
    allowed = TOLERANCE
    if not wanted.lstrip("+-").isdigit():
        allowed *= max(Decimal(1), abs(Decimal(wanted)))
    return abs(Decimal(wanted) - Decimal(printed)) <= allowed
