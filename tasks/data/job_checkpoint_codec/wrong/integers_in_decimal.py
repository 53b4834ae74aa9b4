import json
from datetime import date, datetime
from decimal import Decimal

SCALARS = {
    type(None): (str, {"None": None}.__getitem__),
    bool: (str, {"True": True, "False": False}.__getitem__),
    int: (str, int),
    float: (float.hex, float.fromhex),
    str: (lambda value: value.encode("unicode_escape").decode(), lambda text: text.encode().decode("unicode_escape")),
    bytes: (bytes.hex, bytes.fromhex),
    Decimal: (str, Decimal),
    date: (date.isoformat, date.fromisoformat),
    datetime: (datetime.isoformat, datetime.fromisoformat),
}
CONTAINERS = (list, tuple, set, frozenset, dict)
TYPES = {kind.__name__: kind for kind in (*SCALARS, *CONTAINERS)}


def dumps(state) -> str:
    return json.dumps(_encode(state, frozenset()))


def loads(text: str):
    try:
        return _decode(json.loads(text))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
        raise ValueError from error


def _encode(value, inside):
    kind = type(value)
    if kind in SCALARS:
        return [kind.__name__, SCALARS[kind][0](value)]
    if kind not in CONTAINERS:
        raise TypeError(value)
    if id(value) in inside:
        raise ValueError
    items = value.items() if kind is dict else value
    return [kind.__name__, [_encode(item, inside | {id(value)}) for item in items]]


def _decode(node):
    name, body = node
    kind = TYPES[name]
    return SCALARS[kind][1](body) if kind in SCALARS else kind(map(_decode, body))
