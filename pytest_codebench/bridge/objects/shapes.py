"""Runs at both ends: describes a class, or an exception, for the other end."""

import dataclasses
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, MemberDescriptorType, MethodDescriptorType, WrapperDescriptorType
from typing import Any

from pytest_codebench.bridge.names import OPERATORS, PROTOCOLS, is_dunder
from pytest_codebench.bridge.wire import Shape
from pytest_codebench.text import storable

_FUNCTIONS = (FunctionType, MethodDescriptorType, WrapperDescriptorType)
# What the built-in exceptions keep outside `__dict__`.
_EXCEPTION_SLOTS = (
    "errno strerror filename filename2 value code name path msg lineno offset text".split()
)
_FRAMES_SHOWN = 4


def describe(cls: type, handle: int, bases: list[int]) -> Shape:
    """The shape of a class's own members. Those that it inherits are in its bases' shapes."""
    shape = Shape(
        handle=handle,
        module=storable(str(cls.__module__)),
        qualname=storable(cls.__qualname__),
        bases=bases,
    )
    own = vars(cls)
    for name, member in list(own.items()):
        if not isinstance(name, str) or not name.isidentifier():
            continue
        if name in PROTOCOLS or name in OPERATORS or name in ("__hash__", "__init__"):
            # None switches a special method off, as in `__hash__ = None`.
            is_method = member is not None
        elif is_dunder(name):
            continue
        else:
            is_method = type(member) in _FUNCTIONS
        if is_method:
            shape.methods.append(name)
        else:
            shape.attributes.append(name)

    if issubclass(cls, tuple) and isinstance(own.get("_fields"), tuple):
        shape.tuple_fields = list(own["_fields"])
    if "__dataclass_fields__" in own:
        shape.data_fields = [
            (field.name, bool(field.init), bool(field.compare)) for field in dataclasses.fields(cls)
        ]
    shape.traits = list(_traits(cls))
    return shape


def field_names(cls: type, instance: Any) -> list[str]:
    """The attributes that instances have, by the class's slots and fields and by one instance."""
    if issubclass(cls, BaseException | tuple):
        return []
    names = {name for name, member in vars(cls).items() if type(member) is MemberDescriptorType}
    names.update(vars(cls).get("__dataclass_fields__", ()))
    with suppress(AttributeError):
        names.update(object.__getattribute__(instance, "__dict__"))
    return [name for name in names if type(name) is str and not is_dunder(name)]


def _traits(cls: type) -> Iterator[str]:
    own = vars(cls)
    if parameters := own.get("__dataclass_params__"):
        if parameters.frozen:
            yield "frozen"
        # The `__eq__` that `dataclass` writes comes from no file.
        code = getattr(own.get("__eq__"), "__code__", None)
        if code and code.co_filename.startswith("<"):
            yield "equal_by_fields"
    if hasattr(type(cls), "__iter__"):
        yield "enumerable"
    if any("_asyncio_future_blocking" in vars(base) for base in cls.__mro__):
        yield "future"


def exception_state(error: BaseException, *, with_chain: bool) -> tuple[Any, ...]:
    """An exception's attributes, text, cause and context, and whether the context is suppressed."""
    attributes = _exception_attributes(error)
    text = None
    with suppress(Exception):
        text = str(error)
    cause = error.__cause__ if with_chain else None
    context = error.__context__ if with_chain else None
    return tuple(attributes.items()), text, cause, context, error.__suppress_context__


def _exception_attributes(error: BaseException) -> dict[str, Any]:
    attributes = {name: value for name, value in vars(error).items() if not is_dunder(name)}
    for base in type(error).__mro__:
        if base.__module__ != "builtins":
            continue
        for name in vars(base).keys() & _EXCEPTION_SLOTS:
            value = vars(base)[name].__get__(error)
            if value is not None:
                attributes[name] = value
    if notes := vars(error).get("__notes__"):
        attributes["__notes__"] = list(notes)
    return attributes


def last_frames(error: BaseException, folder: str) -> str:
    """The last lines in files below `folder` that an exception passed through, as text."""
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(folder)
    ]
    return "".join(
        f"{code.co_filename}:{line}: in {code.co_name}\n" for code, line in frames[-_FRAMES_SHOWN:]
    )
