"""Finds the limits that a script needs, for a host that has to choose them."""

from collections.abc import Iterable
from typing import NamedTuple

from .. import Code, LimitExceeded, run


class Needs(NamedTuple):
    steps: int
    depth: int


def needs_of(code: Code, max_steps: int = 1_000_000, max_depth: int = 200) -> Needs:
    """The smallest limits under which it runs to its end. These must be within the given ones."""
    steps = run(code, max_steps, max_depth).steps
    too_small, enough = 0, max_depth
    while enough - too_small > 1:
        middle = (too_small + enough) // 2
        try:
            run(code, steps, middle)
        except LimitExceeded:
            too_small = middle
        else:
            enough = middle
    return Needs(steps, enough)


def suggest(samples: Iterable[Code], margin_percent: int = 50) -> Needs:
    """Limits that leave a margin above the most demanding of the samples."""
    measured = [needs_of(code) for code in samples]
    if not measured or margin_percent < 0:
        raise ValueError("there must be a sample, and the margin must not be negative")

    def padded(amounts: Iterable[int]) -> int:
        return -(-max(amounts) * (100 + margin_percent) // 100)

    return Needs(padded(x.steps for x in measured), padded(x.depth for x in measured))
