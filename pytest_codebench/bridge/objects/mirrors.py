"""Runs at both ends: builds the mirror of a class of the other end's, from its shape.

A shape holds only names. Every member of a mirror is code of this module or of `standins`, so none
of the other end's code runs here.
"""

from __future__ import annotations

import dataclasses
import io
import numbers
import types
from abc import ABCMeta
from collections import abc
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.encoding.containers import KINDS
from pytest_codebench.bridge.names import COMPARING, OPERATORS, PROTOCOLS, is_dunder
from pytest_codebench.bridge.objects import functions
from pytest_codebench.bridge.objects.standins import (
    Attribute,
    EnumMirror,
    Field,
    Method,
    Mirror,
    StandIn,
    Variables,
    call_method,
    peer_of,
)
from pytest_codebench.bridge.wire import Shape

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# An instance of a subclass of these carries its value with it.
FROZEN_BASES: tuple[type, ...] = (tuple, str, int, float, bytes, frozenset, complex)
_NATIVE = {*FROZEN_BASES, *KINDS}
# Their classes, such as `Mapping` and `Number`, only serve `isinstance`.
ABSTRACT_MODULES = (abc.__name__, numbers.__name__)


def is_native(cls: Any) -> bool:
    """Whether instances of the class, and of its subclasses, are rebuilt on the class itself."""
    return issubclass(type(cls), type) and (cls in _NATIVE or issubclass(cls, BaseException))


def native_data(standin: Any, base: Any) -> Any:
    """The value that an instance of a subclass of `base` carries, as a plain `base`."""
    if base in (tuple, frozenset):
        return base(base.__iter__(standin))
    if base is complex:
        return complex(standin.real, standin.imag)
    if base in FROZEN_BASES:
        (value,) = base.__getnewargs__(standin)
        return value
    kind = KINDS[base]
    plain = kind.create(base, kind.setup(standin)) if kind.create else base()
    kind.fill(plain, kind.read(standin))
    return plain


def build(peer: Peer, shape: Shape, bases: list[type], real: type | None) -> type:
    """`real` is the class of the same name at this end, which instances then claim to be of."""
    members = _listed_members(shape, bases)
    if not peer.is_judge:
        members |= {name: Field(name) for name in shape.fields}
    for index, name in enumerate(shape.tuple_fields):
        if not name.startswith("_"):
            members[name] = property(itemgetter(index))
    members |= _identity_members(shape, bases, real)
    members |= _protocol_members(shape)
    members |= _members_for_known_class(shape, real)
    members["__qualname__"] = shape.qualname
    members["_bridge_peer"] = peer

    if not _has_mirror(bases):
        bases = [*bases, StandIn]
    metaclass = Mirror
    if "enumerable" in shape.traits or any(isinstance(base, EnumMirror) for base in bases):
        metaclass = EnumMirror
    name = shape.qualname.rpartition(".")[2]
    # Past `Mirror.__new__`, which would ask the other end to make the class.
    mirror = type.__new__(metaclass, name, tuple(bases), members)
    if real is not None:
        _register(mirror, real)
    return mirror


def _has_mirror(bases: list[type]) -> bool:
    return any(isinstance(base, Mirror) for base in bases)


def _register(mirror: type, real: type) -> None:
    """Have `isinstance` know a mirror, and those of its subclasses, where an abstract class can."""
    for abstract in real, io.RawIOBase, io.BufferedIOBase, io.TextIOBase:
        if isinstance(abstract, ABCMeta) and (abstract is real or issubclass(real, abstract)):
            ABCMeta.register(abstract, mirror)


def _listed_members(shape: Shape, bases: list[type]) -> dict[str, Any]:
    """A member for each name in the shape, but for the special names that are not passed on."""
    inherited: set[str] = set()
    for base in bases:
        for cls in base.__mro__:
            inherited.update(vars(cls))

    members: dict[str, Any] = {}
    for name in shape.attributes:
        if name in PROTOCOLS or name in OPERATORS or name == "__hash__":
            # The class has switched this special method off.
            members[name] = None
        elif not name.startswith("_") or (name in inherited and not is_dunder(name)):
            members[name] = Attribute(name)
    for name in shape.methods:
        if name in OPERATORS:
            members[name] = _operator(name, shape)
        elif name in COMPARING:
            # Not a `Method`, so that it goes through `fetch`, and with that through the rules.
            members[name] = Attribute(name)
        elif name in PROTOCOLS or name == "__init__" or not is_dunder(name):
            members[name] = Method(shape.qualname, name)
    return members


def _identity_members(shape: Shape, bases: list[type], real: type | None) -> dict[str, Any]:
    """What a stand-in says of itself: its class, its `__dict__` and its text."""
    has_native_base = False
    for base in bases:
        if any(map(is_native, base.__mro__)):
            has_native_base = True
    claimed = None if has_native_base else real

    members: dict[str, Any] = {"__module__": shape.module, "__doc__": Attribute("__doc__")}
    if any(issubclass(base, BaseException) for base in bases):
        members["__str__"] = _exception_text
        members["__repr__"] = BaseException.__repr__
    else:
        members["__dict__"] = property(_variables)
        members["__class__"] = property(lambda self: claimed or type(self))
    if not has_native_base and not _has_mirror(bases):
        # Otherwise `object`'s would answer, and describe the stand-in.
        for name in {"__repr__", "__str__", "__format__"} - set(shape.methods):
            members[name] = Method("", name)
    if claimed is not None:
        members["_bridge_real"] = claimed
    return members


def _protocol_members(shape: Shape) -> dict[str, Any]:
    """The special methods that take more than to be passed on."""
    members: dict[str, Any] = {}
    if "__hash__" in shape.methods:
        members["__hash__"] = _hash
    elif "__eq__" in shape.methods and "__hash__" not in shape.attributes:
        # Python would switch hashing off for a class that has only `__eq__`.
        members["__hash__"] = object.__hash__
    if "__next__" in shape.methods and shape.module in ("builtins", "itertools"):
        members["__next__"] = _next
    if "__await__" in shape.methods:
        members["__await__"] = _await
    return members


def _members_for_known_class(shape: Shape, real: type | None) -> dict[str, Any]:
    """What the standard library looks for in a dataclass, a future, a function or a module."""
    members: dict[str, Any] = {}
    if shape.data_fields is not None:
        members |= _dataclass_members(shape)
    if "future" in shape.traits:
        # asyncio is slow to import, and most checks never use it.
        from pytest_codebench.bridge.objects.loops import FUTURE_MEMBERS

        members |= FUTURE_MEMBERS
    if real is types.FunctionType:
        members |= functions.FUNCTION_MEMBERS
    if real is types.MethodType:
        members |= functions.METHOD_MEMBERS
    if shape.qualname == "AsyncMockMixin":
        members |= functions.ASYNC_MOCK_MEMBERS
    if real is types.ModuleType:
        members["__repr__"] = lambda self: f"<module {self.__name__!r}>"
    return members


def _operator(name: str, shape: Shape) -> Any:
    """A mirror's method for an operator, which leaves it to this end's rules how to answer."""
    method = Method(shape.qualname, name)
    compared_fields = None
    if name == "__eq__" and "equal_by_fields" in shape.traits:
        compared_fields = [field for field, _, compare in shape.data_fields or () if compare]

    def apply(self: Any, *others: Any) -> Any:
        __tracebackhide__ = True
        peer = peer_of(self)
        if peer.is_busy():
            # A dict or a set is being filled, with keys that the other end found distinct.
            return NotImplemented
        return peer.rules.operate(self, method, others, compared_fields)

    return apply


def _hash(self: Any) -> Any:
    """The hash that came with the object. Failing that, it is asked for, if a request can be."""
    peer = peer_of(self)
    known = peer.codec.hashes.get(id(self))
    if known is not None:
        return known
    if peer.is_busy():
        return id(self)
    return peer.request("hash", self)


def _exception_text(self: BaseException) -> str:
    text = peer_of(self).codec.texts.get(id(self))
    return BaseException.__str__(self) if text is None else text


def _variables(self: Any) -> dict[str, Any]:
    peer = peer_of(self)
    variables: dict[str, Any] = peer.request("vars", self)
    return variables if peer.is_judge else Variables(self, variables)


def _next(self: Any) -> Any:
    __tracebackhide__ = True
    return peer_of(self).read_ahead.next(self)


def _await(self: Any) -> Any:
    __tracebackhide__ = True
    return (yield from call_method(self, "__await__"))


def _dataclass_members(shape: Shape) -> dict[str, Any]:
    """What `asdict`, `replace` and `fields` look for."""
    fields = {
        name: dataclasses.field(init=init, compare=compare)
        for name, init, compare in shape.data_fields or ()
    }
    namespace = {"__annotations__": dict.fromkeys(fields, object), "__doc__": "-", **fields}
    # With no method to generate, the names are never compiled.
    twin: Any = dataclasses.dataclass(type("Twin", (), namespace), init=False, repr=False, eq=False)
    twin.__dataclass_params__.frozen = "frozen" in shape.traits
    twin.__dataclass_params__.eq = "equal_by_fields" in shape.traits
    return {name: vars(twin)[name] for name in ("__dataclass_fields__", "__dataclass_params__")}
