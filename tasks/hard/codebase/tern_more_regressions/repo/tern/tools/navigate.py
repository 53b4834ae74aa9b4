"""What an editor asks: where a variable is declared, where it is used, and what a typo meant."""

from typing import NamedTuple

from .. import nodes as n
from ..errors import SourceError
from ..lexer import tokenize
from ..library.text import edit_distance
from ..natives import NATIVES
from ..parser import parse
from ..resolver import resolve


class Place(NamedTuple):
    """Both numbers count from 1."""

    line: int
    column: int


def place_of(source: str, offset: int) -> Place:
    return Place(source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset))


def offset_of(source: str, place: Place) -> int:
    lines = source.split("\n")
    if not 1 <= place.line <= len(lines) or not 1 <= place.column <= len(lines[place.line - 1]):
        raise ValueError("there is no such place")
    return sum(len(line) + 1 for line in lines[: place.line - 1]) + place.column - 1


def references(source: str, place: Place) -> list[Place]:
    """All mentions of the variable at that place. The first is its declaration."""
    offset = offset_of(source, place)
    tree = resolve(parse(source))
    names = [x for x in n.walk(tree, deep=True) if isinstance(x, n.Name | n.Target) and x.var]
    for name in names:
        if name.offset <= offset < name.offset + len(name.name):
            return sorted(place_of(source, x.offset) for x in names if x.var is name.var)
    return []


def nearest_name(source: str, wrong: str) -> str | None:
    """The name in the source, or the builtin, that is most like this one, if any is close."""
    names = {token.text for token in tokenize(source) if token.kind == "name"} | set(NATIVES)
    close = [name for name in names - {wrong} if abs(len(name) - len(wrong)) <= 2]
    scored = [(edit_distance(wrong[:50], name[:50]), name) for name in close]
    distance, name = min(scored, default=(3, None))
    return name if distance <= min(2, len(wrong) // 2) else None


def explain(source: str, error: SourceError, path: str) -> str:
    """The error with its line of the source, and a hint where there is one."""
    lines = source.split("\n")
    report = f"{path}:{error.line}: {error.message}"
    if error.line <= len(lines) and lines[error.line - 1].strip():
        report += f"\n    {lines[error.line - 1].strip()}"
    if error.message.endswith(" is not declared"):
        if hint := nearest_name(source, error.message.split()[0]):
            report += f"\nDid you mean {hint}?"
    return report
