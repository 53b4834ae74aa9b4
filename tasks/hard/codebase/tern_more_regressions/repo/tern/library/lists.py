"""Builtins on lists."""

import bisect
from typing import Any

from ..errors import Fault
from ..natives import ANY, INT, LIST, native
from ..values import equal, limit, wrap

SEQUENCE = (list, str)


def require_ordered(items: list[Any]) -> None:
    """The items must be all ints or all strings."""
    if {type(item) for item in items} not in (set(), {int}, {str}):
        raise Fault("type error")


@native("pop", LIST, effect="mutates")
def pop(items: list[Any]) -> Any:
    if not items:
        raise Fault("index error")
    return items.pop()


@native("insert", LIST, INT, ANY, returns=type(None), effect="mutates")
def insert(items: list[Any], position: int, item: Any) -> None:
    if not 0 <= position <= len(items):
        raise Fault("index error")
    limit(len(items) + 1)
    items.insert(position, item)


@native("remove_at", LIST, INT, effect="mutates")
def remove_at(items: list[Any], position: int) -> Any:
    if not 0 <= position < len(items):
        raise Fault("index error")
    return items.pop(position)


@native("extend", LIST, LIST, returns=type(None), effect="mutates")
def extend(items: list[Any], more: list[Any]) -> None:
    limit(len(items) + len(more))
    items.extend(more)


@native("slice", SEQUENCE, INT, INT)
def part(items: Any, start: int, stop: int) -> Any:
    """From start up to, but without, stop. Positions beyond either end are moved to that end."""
    return items[max(start, 0) : max(stop, 0)]


@native("reversed", SEQUENCE)
def backwards(items: Any) -> Any:
    return items[::-1]


@native("index_of", LIST, ANY)
def index_of(items: list[Any], wanted: Any) -> int | None:
    for position, item in enumerate(items):
        if equal(item, wanted):
            return position
    return None


@native("contains", LIST, ANY, returns=bool)
def contains(items: list[Any], wanted: Any) -> bool:
    return index_of(items, wanted) is not None


@native("count_of", LIST, ANY, returns=int)
def count_of(items: list[Any], wanted: Any) -> int:
    return sum(equal(item, wanted) for item in items)


@native("sorted", LIST, returns=list)
def in_order(items: list[Any]) -> list[Any]:
    require_ordered(items)
    return sorted(items)


@native("sorted_by", LIST, LIST, returns=list)
def in_order_of(items: list[Any], keys: list[Any]) -> list[Any]:
    """The items in the order of their keys. Items with equal keys keep their order."""
    require_ordered(keys)
    if len(items) != len(keys):
        raise Fault("value error")
    return [items[position] for position in sorted(range(len(keys)), key=keys.__getitem__)]


@native("search", LIST, ANY, returns=int)
def search(items: list[Any], wanted: Any) -> int:
    """The first position in a sorted list at which the value could be inserted."""
    require_ordered([*items, wanted])
    return bisect.bisect_left(items, wanted)


@native("least", LIST)
def least(items: list[Any]) -> Any:
    require_ordered(items)
    return min(items, default=None)


@native("greatest", LIST)
def greatest(items: list[Any]) -> Any:
    require_ordered(items)
    return max(items, default=None)


@native("sum", LIST, returns=int)
def total(items: list[Any]) -> int:
    if any(type(item) is not int for item in items):
        raise Fault("type error")
    return wrap(sum(items))


@native("zip", LIST, LIST, returns=list)
def pair_up(first: list[Any], second: list[Any]) -> list[list[Any]]:
    return [list(pair) for pair in zip(first, second, strict=False)]


@native("chunks", LIST, INT, returns=list)
def chunks(items: list[Any], size: int) -> list[list[Any]]:
    if size < 1:
        raise Fault("value error")
    return [items[start : start + size] for start in range(0, len(items), size)]


@native("flatten", LIST, returns=list)
def flatten(items: list[Any]) -> list[Any]:
    """The items, with each list among them replaced by its own items."""
    flat: list[Any] = []
    for item in items:
        extend(flat, item if isinstance(item, list) else [item])
    return flat


@native("unique", LIST, returns=list)
def unique(items: list[Any]) -> list[Any]:
    require_ordered(items)
    return list(dict.fromkeys(items))
