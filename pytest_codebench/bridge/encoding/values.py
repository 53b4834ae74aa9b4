"""The immutable types that cross by value: how to take each apart, and how to make it again."""

import datetime as dt
import gc
import re
import sys
import typing
from collections import OrderedDict
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from importlib import import_module
from operator import or_
from types import GenericAlias, MappingProxyType, TracebackType
from typing import Any

Parts = Callable[[Any], tuple[Any, ...]]
Make = Callable[..., Any]

_TYPE_NAMES = re.compile(r"[\w\s.,|\[\]]*", re.ASCII)
_NOT_A_TYPE = re.compile(r"__|for\b")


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
    def given(value: Any) -> tuple[Any, ...]:
        return () if value is signature.empty else (value,)

    parameters = [
        (p.name, int(p.kind), given(p.default), given(p.annotation))
        for p in signature.parameters.values()
    ]
    return given(signature.return_annotation), *parameters


def _signature(returns: tuple[Any, ...], *parameters: tuple[Any, ...]) -> Any:
    import inspect

    def or_empty(given: tuple[Any, ...]) -> Any:
        return given[0] if given else inspect.Parameter.empty

    made = [
        inspect.Parameter(
            name, kind, default=or_empty(default), annotation=harmless(or_empty(annotation))
        )
        for name, kind, default, annotation in parameters
    ]
    return inspect.Signature(made, return_annotation=harmless(or_empty(returns)))


def harmless(annotation: Any) -> Any:
    """`object` in place of text that does more than name types: Hypothesis may evaluate it."""
    if issubclass(type(annotation), str):
        text = str.__str__(annotation)
        if not _TYPE_NAMES.fullmatch(text) or _NOT_A_TYPE.search(text):
            return object
    return annotation


def _annotation(name: str, *arguments: Any) -> Any:
    """`typing.List`, or with arguments `typing.List[int]`."""
    form = getattr(typing, name)
    if not type_name(type(form)).startswith("typing._") and form is not typing.Union:
        raise TypeError(f"typing.{name} is no annotation")
    if name != "Literal":
        arguments = tuple(map(harmless, arguments))
    return form[arguments] if arguments else form


def _log_record(*attributes: tuple[str, Any]) -> Any:
    record = object.__new__(import_module("logging").LogRecord)
    vars(record).update(attributes)
    return record


def _timestamp(moment: Any, zone: Any) -> Any:
    naive = import_module("pandas").Timestamp(moment)
    return naive if zone is None else naive.tz_localize("UTC").tz_convert(zone)


def tables() -> Any:
    """The module for pandas's objects, which only a process that has met one loads."""
    return import_module("pytest_codebench.bridge.encoding.pandas_parts")


def _table_parts(value: Any) -> tuple[Any, ...]:
    return tuple(tables().take_apart(value))


def _type_parts(dtype: Any) -> tuple[Any, ...]:
    """A column's type, as an empty column of that type."""
    return _table_parts(import_module("pandas").array([], dtype))


_PANDAS_VALUES = (
    "Index RangeIndex MultiIndex DatetimeIndex TimedeltaIndex PeriodIndex CategoricalIndex "
    "IntervalIndex Categorical StringArray ArrowStringArray DatetimeArray IntegerArray "
    "FloatingArray BooleanArray"
)
_PANDAS_TYPES = (
    "StringDtype BooleanDtype DatetimeTZDtype CategoricalDtype PeriodDtype Int32Dtype Int64Dtype "
    "Float32Dtype Float64Dtype"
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
    "numpy.dtype": (lambda v: (v.str,), _late("numpy.dtype")),
    "pandas.Timestamp": (lambda v: (v.asm8, v.tz), _timestamp),
    "pandas.Timedelta": (lambda v: (v.asm8,), _late("pandas.Timedelta")),
    "pandas.Interval": (lambda v: (v.left, v.right, v.closed), _late("pandas.Interval")),
    "pandas.Period": (
        lambda v: (v.ordinal, v.freqstr),
        lambda ordinal, freq: import_module("pandas").Period(ordinal=ordinal, freq=freq),
    ),
    "pandas.NaTType": (lambda v: (), lambda: import_module("pandas").NaT),
    "pandas.NAType": (lambda v: (), lambda: import_module("pandas").NA),
    **{
        f"pandas.{name}": (_table_parts, lambda *parts: tables().make(*parts))
        for name in _PANDAS_VALUES.split()
    },
    **{
        f"pandas.{name}": (_type_parts, lambda *parts: tables().make(*parts).dtype)
        for name in _PANDAS_TYPES.split()
    },
    "logging.LogRecord": (lambda v: tuple(vars(v).items()), _log_record),
    # Only where the ends share their loggers, which the codec knows.
    "logger": (lambda v: (v.name,), _late("logging.getLogger")),
    "types.GenericAlias": (
        lambda v: (v.__origin__, v.__args__),
        lambda origin, arguments: GenericAlias(origin, tuple(map(harmless, arguments))),
    ),
    "types.UnionType": (lambda v: v.__args__, lambda *members: reduce(or_, members)),
    "typing.Union": (lambda v: ("Union", *v.__args__), _annotation),
    "typing._UnionGenericAlias": (lambda v: ("Union", *v.__args__), _annotation),
    "typing._LiteralGenericAlias": (lambda v: ("Literal", *v.__args__), _annotation),
    "typing._GenericAlias": (lambda v: (v._name, *v.__args__), _annotation),
    "typing._SpecialGenericAlias": (lambda v: (v._name,), _annotation),
    "typing._SpecialForm": (lambda v: (v._name,), _annotation),
    **{name: (lambda v: (str(v),), _late(name)) for name in _AS_TEXT},
}


def value_name(value: Any) -> str | None:
    """The value's key in `VALUES`, if it has one."""
    name = type_name(type(value))
    if name.startswith("numpy."):
        bases = {type_name(base) for base in type(value).__mro__}
        if "numpy.dtype" in bases and value.kind != "V":
            return "numpy.dtype"
        if "numpy.generic" in bases and value.dtype.kind not in "OV":
            return "numpy.generic"
    if name == "typing._GenericAlias" and not value._name:
        return None
    return name if name in VALUES else None
