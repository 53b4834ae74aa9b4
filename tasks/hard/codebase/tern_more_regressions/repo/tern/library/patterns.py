"""Wildcard patterns: `*`, `?`, `[a-z]` and `[!a-z]`, with `\\` to escape.

Matching follows all readings of the pattern at once, so that no pattern can make it backtrack.
"""

from typing import NamedTuple

from ..errors import Fault
from ..natives import LIST, STR, native
from ..values import limit


class Piece(NamedTuple):
    ranges: list[tuple[str, str]]
    negated: bool = False
    repeats: bool = False

    def takes(self, character: str) -> bool:
        inside = any(low <= character <= high for low, high in self.ranges)
        return inside != self.negated


def read_class(inside: str) -> Piece:
    negated = inside.startswith("!")
    rest, ranges = inside[negated:], []
    while rest:
        if len(rest) >= 3 and rest[1] == "-":
            ranges.append((rest[0], rest[2]))
            rest = rest[3:]
        else:
            ranges.append((rest[0], rest[0]))
            rest = rest[1:]
    if not ranges:
        raise Fault("value error")
    return Piece(ranges, negated)


def read_pattern(pattern: str) -> list[Piece]:
    pieces = []
    while pattern:
        first, pattern = pattern[0], pattern[1:]
        if first in "*?":
            pieces.append(Piece([], negated=True, repeats=first == "*"))
        elif first == "[":
            inside, closed, pattern = pattern.partition("]")
            if not closed:
                raise Fault("value error")
            pieces.append(read_class(inside))
        elif first != "\\":
            pieces.append(Piece([(first, first)]))
        elif pattern:
            pieces.append(Piece([(pattern[0], pattern[0])]))
            pattern = pattern[1:]
        else:
            raise Fault("value error")
    return pieces


def fits(text: str, pieces: list[Piece]) -> bool:
    # reached[k] says whether the first k pieces can match the text so far.
    reached = [True]
    for piece in pieces:
        reached.append(reached[-1] and piece.repeats)
    for character in text:
        before, reached = reached, [False]
        for index, piece in enumerate(pieces):
            if piece.repeats:
                reached.append(reached[index] or before[index + 1])
            else:
                reached.append(before[index] and piece.takes(character))
    return reached[-1]


@native("matches", STR, STR, returns=bool)
def matches(text: str, pattern: str) -> bool:
    limit(len(text) * len(pattern))
    return fits(text, read_pattern(pattern))


@native("matching", LIST, STR, returns=list)
def matching(texts: list[str], pattern: str) -> list[str]:
    if any(type(text) is not str for text in texts):
        raise Fault("type error")
    limit(sum(len(text) + 1 for text in texts) * len(pattern))
    pieces = read_pattern(pattern)
    return [text for text in texts if fits(text, pieces)]
