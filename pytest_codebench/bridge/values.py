"""The immutable types that cross by value: how to take each apart, and how to make it again."""

import datetime as dt
import gc
import re
import sys
from collections import OrderedDict
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from types import MappingProxyType, TracebackType
from typing import Any

Parts = Callable[[Any], tuple[Any, ...]]
Make = Callable[..., Any]


def type_name(kind: type) -> str:
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__qualname__}"


def _late(name: str) -> Make:
    module, _, attribute = name.partition(".")
    return lambda *parts: getattr(import_module(module), attribute)(*parts)


def _clock(value: dt.time | dt.datetime) -> tuple[Any, ...]:
    zone = value.tzinfo
    if zone is not None and type_name(type(zone)) not in VALUES:
        offset = value.utcoffset()
        zone = None if offset is None else dt.timezone(offset, value.tzname() or "")
    return value.fold, value.hour, value.minute, value.second, value.microsecond, zone


def _viewed(view: Any) -> tuple[Any, ...]:
    """The mapping itself, so that a view stays as live as it would be in one process."""
    return (gc.get_referents(view)[0],)


def numpy_type(code: str) -> Any:
    dtype = import_module("numpy").dtype(code)
    if dtype.hasobject:
        raise TypeError("an array of objects holds pointers")
    return dtype


def _signature_parts(signature: Any) -> tuple[Any, ...]:
    parameters = signature.parameters.values()
    return tuple(
        (p.name, int(p.kind), () if p.default is p.empty else (p.default,)) for p in parameters
    )


def _signature(*parameters: tuple[str, int, tuple[Any, ...]]) -> Any:
    import inspect

    make: Make = inspect.Parameter
    return inspect.Signature(
        [make(name, kind, default=(*default, make.empty)[0]) for name, kind, default in parameters]  # type: ignore[attr-defined]
    )


_VIEWS = ("keys", "values", "items")
_AS_TEXT = [
    "uuid.UUID",
    *(f"pathlib.{name}Path" for name in ("Posix", "PurePosix", "PureWindows")),
    *(f"ipaddress.IPv{v}{name}" for v in "46" for name in ("Address", "Network", "Interface")),
]

VALUES: dict[str, tuple[Parts, Make]] = {
    "builtins.complex": (lambda v: (v.real, v.imag), complex),
    "builtins.frozenset": (tuple, lambda *items: frozenset(items)),
    "builtins.range": (lambda v: (v.start, v.stop, v.step), range),
    "builtins.slice": (lambda v: (v.start, v.stop, v.step), slice),
    "builtins.ellipsis": (lambda v: (), lambda: ...),
    "builtins.NotImplementedType": (lambda v: (), lambda: NotImplemented),
    # A traceback leads to frames, so `__exit__` and `throw` get one that is made on the spot.
    "builtins.traceback": (lambda v: (), lambda: TracebackType(None, sys._getframe(), 0, 1)),
    "builtins.mappingproxy": (_viewed, MappingProxyType),
    **{f"builtins.dict_{view}": (_viewed, getattr(dict, view)) for view in _VIEWS},
    **{f"builtins.odict_{view}": (_viewed, getattr(OrderedDict, view)) for view in _VIEWS},
    "decimal.Decimal": (lambda v: (Decimal.__str__(v),), Decimal),
    "fractions.Fraction": (lambda v: (v.numerator, v.denominator), Fraction),
    "datetime.date": (lambda v: (v.year, v.month, v.day), dt.date),
    "datetime.time": (_clock, lambda fold, *parts: dt.time(*parts, fold=fold)),
    "datetime.datetime": (
        lambda v: (v.year, v.month, v.day, *_clock(v)),
        lambda y, m, d, fold, *parts: dt.datetime(y, m, d, *parts).replace(fold=fold),
    ),
    "datetime.timedelta": (lambda v: (v.days, v.seconds, v.microseconds), dt.timedelta),
    "datetime.timezone": (lambda v: v.__getinitargs__(), dt.timezone),
    "zoneinfo.ZoneInfo": (lambda v: (v.key,), _late("zoneinfo.ZoneInfo")),
    "re.Pattern": (lambda v: (v.pattern, v.flags), re.compile),
    "inspect.Signature": (_signature_parts, _signature),
    "numpy.generic": (
        lambda v: (v.dtype.str, v.tobytes()),
        lambda code, data: import_module("numpy").ndarray((), numpy_type(code), data)[()],
    ),
    "numpy.dtype": (lambda v: (v.str,), numpy_type),
    **{name: (lambda v: (str(v),), _late(name)) for name in _AS_TEXT},
}


def value_name(value: Any) -> str | None:
    """The value's key in `VALUES`, if it has one."""
    name = type_name(type(value))
    if name.startswith("numpy."):
        bases = {type_name(base) for base in type(value).__mro__}
        plain = getattr(value, "dtype", value)
        if (found := bases & {"numpy.generic", "numpy.dtype"}) and plain.kind not in "OV":
            return found.pop()
    return name if name in VALUES else None
