"""Builtins on strings."""

import re
from typing import Any

from ..errors import Fault
from ..natives import INT, LIST, MAP, STR, native
from ..values import MAX_INT, limit, show


def bounded(text: str) -> str:
    limit(len(text))
    return text


@native("upper", STR, returns=str)
def upper(text: str) -> str:
    return bounded(text.upper())


@native("lower", STR, returns=str)
def lower(text: str) -> str:
    return bounded(text.lower())


@native("trim", STR, returns=str)
def trim(text: str) -> str:
    return text.strip()


@native("starts_with", STR, STR, returns=bool)
def starts_with(text: str, prefix: str) -> bool:
    return text.startswith(prefix)


@native("ends_with", STR, STR, returns=bool)
def ends_with(text: str, suffix: str) -> bool:
    return text.endswith(suffix)


@native("find", STR, STR)
def find(text: str, part: str) -> int | None:
    """The position of the first occurrence, or nil."""
    position = text.find(part)
    return None if position < 0 else position


@native("replace", STR, STR, STR, returns=str)
def replace(text: str, old: str, new: str) -> str:
    if not old:
        raise Fault("value error")
    limit(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


@native("split", STR, STR, returns=list)
def split(text: str, separator: str) -> list[str]:
    if not separator:
        raise Fault("value error")
    parts = text.split(separator)
    limit(len(parts))
    return parts


@native("words", STR, returns=list)
def words(text: str) -> list[str]:
    return text.split()


@native("join", LIST, STR, returns=str)
def join(items: list[Any], separator: str) -> str:
    """The items as they are printed, with the separator between them."""
    parts, length = [], -len(separator)
    for item in items:
        parts.append(show(item))
        length += len(parts[-1]) + len(separator)
        limit(length)
    return separator.join(parts)


@native("repeat", STR, INT, returns=str)
def repeat(text: str, times: int) -> str:
    limit(len(text) * times)
    return text * times if text else ""


@native("pad_left", STR, INT, returns=str)
def pad_left(text: str, width: int) -> str:
    limit(width)
    return text.rjust(width)


@native("pad_right", STR, INT, returns=str)
def pad_right(text: str, width: int) -> str:
    limit(width)
    return text.ljust(width)


@native("code_of", STR, returns=int)
def code_of(character: str) -> int:
    if len(character) != 1:
        raise Fault("value error")
    return ord(character)


@native("from_code", INT, returns=str)
def from_code(code: int) -> str:
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Fault("value error")
    return chr(code)


@native("parse_int", STR)
def parse_int(text: str) -> int | None:
    """The number that is written in decimal, or nil if there is none or it does not fit."""
    if not re.fullmatch(r"-?[0-9]{1,19}", text):
        return None
    number = int(text)
    return number if -MAX_INT - 1 <= number <= MAX_INT else None


@native("fill", STR, MAP, returns=str)
def fill(template: str, values: dict[Any, Any]) -> str:
    """Put each value in the place of its `{key}`. A doubled brace stands for itself."""
    result = ""
    for piece in re.split(r"(\{\{|\}\}|\{\w+\})", template):
        if piece in ("{{", "}}"):
            result += piece[0]
        elif re.fullmatch(r"\{\w+\}", piece):
            if piece[1:-1] not in values:
                raise Fault("index error")
            result += show(values[piece[1:-1]])
        elif "{" in piece or "}" in piece:
            raise Fault("value error")
        else:
            result += piece
        limit(len(result))
    return result


@native("wrap_text", STR, INT, returns=list)
def wrap_text(text: str, width: int) -> list[str]:
    """Lines of at most that width. A longer word has a line to itself."""
    if width < 1:
        raise Fault("value error")
    lines: list[str] = []
    for word in text.split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


@native("edit_distance", STR, STR, returns=int)
def edit_distance(first: str, second: str) -> int:
    """The fewest insertions, deletions and replacements that make one string of the other."""
    limit(len(first) * len(second))
    row = list(range(len(second) + 1))
    for done, ours in enumerate(first, 1):
        above, row = row, [done]
        for column, theirs in enumerate(second):
            replaced = above[column] + (ours != theirs)
            row.append(min(replaced, above[column + 1] + 1, row[column] + 1))
    return row[-1]
