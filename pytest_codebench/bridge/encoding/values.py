"""Runs at both ends: the immutable types that cross by value.

`VALUES` has a recipe for each. A message can have the judge call nothing but these recipes, so each
`make` must be safe for any arguments. Types are known by name, so that no library is imported until
one of its values crosses.
"""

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
from operator import attrgetter, or_
from types import GenericAlias, MappingProxyType, TracebackType
from typing import Any, NamedTuple

_ONLY_TYPE_NAMES = re.compile(r"[\w\s.,|\[\]]*", re.ASCII)
# A special attribute or a comprehension, either of which those characters can spell.
_NOT_A_TYPE = re.compile(r"__|for\b")


class Recipe(NamedTuple):
    """How a type crosses: `make(*take_apart(value))` equals `value`."""

    take_apart: Callable[[Any], tuple[Any, ...]]
    make: Callable[..., Any]


def type_name(kind: type) -> str:
    """A class's library and its own name, such as "pandas.DataFrame"."""
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__qualname__}"


def value_name(value: Any) -> str | None:
    """The value's key in `VALUES`, if it has one."""
    name = type_name(type(value))
    if name.startswith("numpy."):
        # NumPy has a class for each type of number. Records ("V") and objects ("O") are not values.
        bases = {type_name(base) for base in type(value).__mro__}
        if "numpy.dtype" in bases and value.kind != "V":
            return "numpy.dtype"
        if "numpy.generic" in bases and value.dtype.kind not in "OV":
            return "numpy.generic"
    if name == "typing._GenericAlias" and not value._name:
        # A user's own generic class, such as `Stack[int]`.
        return None
    return name if name in VALUES else None


def _imported_on_use(dotted: str) -> Callable[..., Any]:
    """A function that calls "module.name", and imports the module only then."""
    module, _, name = dotted.partition(".")
    return lambda *parts: getattr(import_module(module), name)(*parts)


def _no_parts(value: Any) -> tuple[Any, ...]:
    return ()


# Built-in types.


def _viewed_mapping(view: Any) -> tuple[Any, ...]:
    """The mapping itself, so that a view stays as live as it would be in one process."""
    return (gc.get_referents(view)[0],)


def _make_traceback() -> TracebackType:
    """A traceback leads to frames, so `__exit__` and `throw` get one that is made on the spot."""
    return TracebackType(None, sys._getframe(), tb_lasti=0, tb_lineno=1)


def _builtin_recipes() -> dict[str, Recipe]:
    bounds = attrgetter("start", "stop", "step")
    recipes = {
        "builtins.complex": Recipe(attrgetter("real", "imag"), complex),
        "builtins.frozenset": Recipe(tuple, lambda *items: frozenset(items)),
        "builtins.range": Recipe(bounds, range),
        "builtins.slice": Recipe(bounds, slice),
        "builtins.ellipsis": Recipe(_no_parts, lambda: ...),
        "builtins.NotImplementedType": Recipe(_no_parts, lambda: NotImplemented),
        "builtins.traceback": Recipe(_no_parts, _make_traceback),
        "builtins.mappingproxy": Recipe(_viewed_mapping, MappingProxyType),
    }
    for view in "keys", "values", "items":
        recipes[f"builtins.dict_{view}"] = Recipe(_viewed_mapping, getattr(dict, view))
        recipes[f"builtins.odict_{view}"] = Recipe(_viewed_mapping, getattr(OrderedDict, view))
    return recipes


# The standard library.


def _time_parts(value: dt.time | dt.datetime) -> tuple[Any, ...]:
    """A time zone of any other class than those in `VALUES` crosses as its fixed offset."""
    zone = value.tzinfo
    if zone is not None and type_name(type(zone)) not in VALUES:
        offset = value.utcoffset()
        zone = None if offset is None else dt.timezone(offset, value.tzname() or "")
    return value.fold, value.hour, value.minute, value.second, value.microsecond, zone


def _make_time(fold: int, *clock: Any) -> dt.time:
    return dt.time(*clock, fold=fold)


def _datetime_parts(value: dt.datetime) -> tuple[Any, ...]:
    return value.year, value.month, value.day, *_time_parts(value)


def _make_datetime(year: int, month: int, day: int, fold: int, *clock: Any) -> dt.datetime:
    return dt.datetime(year, month, day, *clock).replace(fold=fold)


def _make_log_record(*attributes: tuple[str, Any]) -> Any:
    record = object.__new__(import_module("logging").LogRecord)
    vars(record).update(attributes)
    return record


def _standard_recipes() -> dict[str, Recipe]:
    recipes = {
        "decimal.Decimal": Recipe(lambda value: (Decimal.__str__(value),), Decimal),
        "fractions.Fraction": Recipe(attrgetter("numerator", "denominator"), Fraction),
        "datetime.date": Recipe(attrgetter("year", "month", "day"), dt.date),
        "datetime.time": Recipe(_time_parts, _make_time),
        "datetime.datetime": Recipe(_datetime_parts, _make_datetime),
        "datetime.timedelta": Recipe(attrgetter("days", "seconds", "microseconds"), dt.timedelta),
        "datetime.timezone": Recipe(lambda zone: zone.__getinitargs__(), dt.timezone),
        "zoneinfo.ZoneInfo": Recipe(
            lambda zone: (zone.key,), _imported_on_use("zoneinfo.ZoneInfo")
        ),
        "re.Pattern": Recipe(attrgetter("pattern", "flags"), re.compile),
        "logging.LogRecord": Recipe(lambda record: tuple(vars(record).items()), _make_log_record),
        # No class has this name. The packer uses it where the ends share their loggers.
        "logger": Recipe(lambda logger: (logger.name,), _imported_on_use("logging.getLogger")),
    }
    sent_as_text = """
        uuid.UUID pathlib.PosixPath pathlib.PurePosixPath pathlib.PureWindowsPath
        ipaddress.IPv4Address ipaddress.IPv4Network ipaddress.IPv4Interface
        ipaddress.IPv6Address ipaddress.IPv6Network ipaddress.IPv6Interface
    """
    for name in sent_as_text.split():
        recipes[name] = Recipe(lambda value: (str(value),), _imported_on_use(name))
    return recipes


# Signatures and annotations.


def harmless(annotation: Any) -> Any:
    """`object` in place of text that does more than name types.

    Hypothesis and `get_type_hints` evaluate an annotation that is text, and would in the judge.
    """
    if issubclass(type(annotation), str):
        text = str.__str__(annotation)
        if not _ONLY_TYPE_NAMES.fullmatch(text) or _NOT_A_TYPE.search(text):
            return object
    return annotation


def _harmless_arguments(arguments: Any) -> tuple[Any, ...]:
    """The arguments of a subscript or a union, with nothing in them that `typing` would evaluate.

    `Callable[["text"], int]` evaluates the text in its list. No honest annotation is sent with a
    list or a tuple among its arguments, since `__args__` is flat.
    """
    safe = []
    for argument in arguments:
        # By `isinstance`, as `typing` asks, so that a stand-in that claims to be a list counts.
        safe.append(object if isinstance(argument, list | tuple) else harmless(argument))
    return tuple(safe)


def _signature_parts(signature: Any) -> tuple[Any, ...]:
    """A default or an annotation is sent as a tuple of one item, or of none if there is none."""

    def optional(value: Any) -> tuple[Any, ...]:
        return () if value is signature.empty else (value,)

    parameters = []
    for parameter in signature.parameters.values():
        default = optional(parameter.default)
        annotation = optional(parameter.annotation)
        parameters.append((parameter.name, int(parameter.kind), default, annotation))
    return optional(signature.return_annotation), *parameters


def _make_signature(returns: tuple[Any, ...], *parameters: tuple[Any, ...]) -> Any:
    import inspect

    def or_empty(optional: tuple[Any, ...]) -> Any:
        return optional[0] if optional else inspect.Parameter.empty

    made = [
        inspect.Parameter(
            name, kind, default=or_empty(default), annotation=harmless(or_empty(annotation))
        )
        for name, kind, default, annotation in parameters
    ]
    return inspect.Signature(made, return_annotation=harmless(or_empty(returns)))


def _make_generic_alias(origin: Any, arguments: Any) -> GenericAlias:
    return GenericAlias(origin, _harmless_arguments(arguments))


def _make_union(*members: Any) -> Any:
    return reduce(or_, _harmless_arguments(members))


def _make_typing_form(name: str, *arguments: Any) -> Any:
    """`typing.List`, or with arguments `typing.List[int]`."""
    form = getattr(typing, name)
    if not type_name(type(form)).startswith("typing._") and form is not typing.Union:
        raise TypeError(f"typing.{name} is no annotation")
    if name != "Literal":
        arguments = _harmless_arguments(arguments)
    return form[arguments] if arguments else form


def _annotation_recipes() -> dict[str, Recipe]:
    union = Recipe(lambda form: ("Union", *form.__args__), _make_typing_form)
    literal = Recipe(lambda form: ("Literal", *form.__args__), _make_typing_form)
    subscripted = Recipe(lambda form: (form._name, *form.__args__), _make_typing_form)
    bare = Recipe(lambda form: (form._name,), _make_typing_form)
    return {
        "inspect.Signature": Recipe(_signature_parts, _make_signature),
        "types.GenericAlias": Recipe(attrgetter("__origin__", "__args__"), _make_generic_alias),
        "types.UnionType": Recipe(attrgetter("__args__"), _make_union),
        "typing.Union": union,
        "typing._UnionGenericAlias": union,
        "typing._LiteralGenericAlias": literal,
        "typing._GenericAlias": subscripted,
        "typing._SpecialGenericAlias": bare,
        "typing._SpecialForm": bare,
    }


# NumPy and pandas.


def numpy_type(code: str) -> Any:
    """The dtype for a code such as "<f8", provided that any bytes are a valid value of it."""
    dtype = import_module("numpy").dtype(code)
    if dtype.hasobject:
        raise TypeError("an array of objects holds pointers")
    return dtype


def _make_numpy_scalar(code: str, data: bytes) -> Any:
    return import_module("numpy").ndarray((), numpy_type(code), data)[()]


def pandas_parts() -> Any:
    """The module for pandas's objects, which only a process that has met one loads."""
    return import_module("pytest_codebench.bridge.encoding.pandas_parts")


def _column_parts(column: Any) -> tuple[Any, ...]:
    return tuple(pandas_parts().take_apart(column))


def _column_type_parts(dtype: Any) -> tuple[Any, ...]:
    """A column's type, as an empty column of that type."""
    return _column_parts(import_module("pandas").array([], dtype))


def _make_timestamp(moment: Any, zone: Any) -> Any:
    naive = import_module("pandas").Timestamp(moment)
    return naive if zone is None else naive.tz_localize("UTC").tz_convert(zone)


def _make_period(ordinal: int, frequency: str) -> Any:
    return import_module("pandas").Period(ordinal=ordinal, freq=frequency)


def _library_recipes() -> dict[str, Recipe]:
    recipes = {
        "numpy.generic": Recipe(
            lambda value: (value.dtype.str, value.tobytes()), _make_numpy_scalar
        ),
        "numpy.dtype": Recipe(lambda dtype: (dtype.str,), _imported_on_use("numpy.dtype")),
        "pandas.Timestamp": Recipe(attrgetter("asm8", "tz"), _make_timestamp),
        "pandas.Timedelta": Recipe(lambda span: (span.asm8,), _imported_on_use("pandas.Timedelta")),
        "pandas.Interval": Recipe(
            attrgetter("left", "right", "closed"), _imported_on_use("pandas.Interval")
        ),
        "pandas.Period": Recipe(attrgetter("ordinal", "freqstr"), _make_period),
        "pandas.NaTType": Recipe(_no_parts, lambda: import_module("pandas").NaT),
        "pandas.NAType": Recipe(_no_parts, lambda: import_module("pandas").NA),
    }
    indexes_and_columns = """
        Index RangeIndex MultiIndex DatetimeIndex TimedeltaIndex PeriodIndex CategoricalIndex
        IntervalIndex Categorical StringArray ArrowStringArray DatetimeArray IntegerArray
        FloatingArray BooleanArray
    """
    column = Recipe(_column_parts, lambda *parts: pandas_parts().make(*parts))
    for name in indexes_and_columns.split():
        recipes[f"pandas.{name}"] = column

    column_types = """
        StringDtype BooleanDtype DatetimeTZDtype CategoricalDtype PeriodDtype Int32Dtype Int64Dtype
        Float32Dtype Float64Dtype
    """
    column_type = Recipe(_column_type_parts, lambda *parts: pandas_parts().make(*parts).dtype)
    for name in column_types.split():
        recipes[f"pandas.{name}"] = column_type
    return recipes


# By `type_name`.
VALUES = _builtin_recipes() | _standard_recipes() | _annotation_recipes() | _library_recipes()
