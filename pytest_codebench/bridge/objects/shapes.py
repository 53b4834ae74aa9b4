"""Describe a class, or an exception, for the other end."""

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
_SLOTS = "errno strerror filename filename2 value code name path msg lineno offset text".split()
_FRAMES_SHOWN = 4


def describe(cls: type, handle: int, bases: list[int]) -> Shape:
    shape = Shape(handle, storable(str(cls.__module__)), storable(cls.__qualname__), bases, [], [])
    own = vars(cls)
    for name, member in list(own.items()):
        if not isinstance(name, str) or not name.isidentifier():
            continue
        if name in PROTOCOLS or name in OPERATORS or name in ("__hash__", "__init__"):
            (shape.attributes if member is None else shape.methods).append(name)
        elif not is_dunder(name):
            (shape.methods if type(member) in _FUNCTIONS else shape.attributes).append(name)
    if issubclass(cls, tuple) and isinstance(own.get("_fields"), tuple):
        shape.tuple_fields = list(own["_fields"])
    if "__dataclass_fields__" in own:
        shape.data_fields = [
            (f.name, bool(f.init), bool(f.compare)) for f in dataclasses.fields(cls)
        ]
    shape.traits = list(_traits(cls))
    return shape


def field_names(cls: type, instance: Any) -> list[str]:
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
        code = getattr(own.get("__eq__"), "__code__", None)
        if code and code.co_filename.startswith("<"):
            yield "equal_by_fields"
    if hasattr(type(cls), "__iter__"):
        yield "enumerable"
    if any("_asyncio_future_blocking" in vars(base) for base in cls.__mro__):
        yield "future"


def exception_state(error: BaseException, *, with_chain: bool) -> tuple[Any, ...]:
    """Attributes, text, cause and context."""
    attributes = {name: value for name, value in vars(error).items() if not is_dunder(name)}
    for base in type(error).__mro__:
        if base.__module__ == "builtins":
            for name in vars(base).keys() & _SLOTS:
                if (value := vars(base)[name].__get__(error)) is not None:
                    attributes[name] = value
    if notes := vars(error).get("__notes__"):
        attributes["__notes__"] = list(notes)
    text = None
    with suppress(Exception):
        text = str(error)
    chain = (error.__cause__, error.__context__) if with_chain else (None, None)
    return tuple(attributes.items()), text, *chain, error.__suppress_context__


def whereabouts(error: BaseException, folder: str) -> str:
    """The last lines of the solution that an exception passed through."""
    frames = [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(folder)
    ]
    return "".join(
        f"{code.co_filename}:{line}: in {code.co_name}\n" for code, line in frames[-_FRAMES_SHOWN:]
    )
