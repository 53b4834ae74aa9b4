"""Builtins on maps. A map keeps its keys in the order in which they were first set."""

from typing import Any

from ..errors import Fault
from ..natives import ANY, LIST, MAP, native
from ..operators import get_index, set_index
from ..values import limit

KEY = (int, str)


@native("keys", MAP, returns=list)
def keys(table: dict[Any, Any]) -> list[Any]:
    return list(table)


@native("values", MAP, returns=list)
def values(table: dict[Any, Any]) -> list[Any]:
    return list(table.values())


@native("entries", MAP, returns=list)
def entries(table: dict[Any, Any]) -> list[list[Any]]:
    return [[key, value] for key, value in table.items()]


@native("from_entries", LIST, returns=dict)
def from_entries(pairs: list[Any]) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for pair in pairs:
        if not isinstance(pair, list) or len(pair) != 2:
            raise Fault("type error")
        set_index(table, *pair)
    return table


@native("has", MAP, KEY, returns=bool)
def has(table: dict[Any, Any], key: Any) -> bool:
    return key in table


@native("get_or", MAP, KEY, ANY)
def get_or(table: dict[Any, Any], key: Any, default: Any) -> Any:
    return table.get(key, default)


@native("delete", MAP, KEY, effect="mutates")
def delete(table: dict[Any, Any], key: Any) -> Any:
    """Take the key out, and give its value or nil."""
    return table.pop(key, None)


@native("merged", MAP, MAP, returns=dict)
def merged(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    both = first | second
    limit(len(both))
    return both


@native("tally", LIST, returns=dict)
def tally(items: list[Any]) -> dict[Any, int]:
    """How often each int or string occurs."""
    counts: dict[Any, int] = {}
    for item in items:
        set_index(counts, item, (get_index(counts, item) or 0) + 1)
    return counts


@native("group", LIST, LIST, returns=dict)
def group(items: list[Any], labels: list[Any]) -> dict[Any, list[Any]]:
    """For each label, the items that stand at its positions."""
    if len(items) != len(labels):
        raise Fault("value error")
    groups: dict[Any, list[Any]] = {}
    for item, label in zip(items, labels, strict=True):
        if get_index(groups, label) is None:
            set_index(groups, label, [])
        get_index(groups, label).append(item)
    return groups


@native("dig", ANY, LIST)
def dig(value: Any, path: list[Any]) -> Any:
    """Index by each key in turn, and give nil as soon as that is not possible."""
    for key in path:
        try:
            value = get_index(value, key)
        except Fault:
            return None
    return value
