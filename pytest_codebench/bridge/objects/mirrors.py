"""Build the mirror of a class from its shape."""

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
    peer_of,
)
from pytest_codebench.bridge.wire import Shape

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# An instance of a subclass of these carries its value with it.
FROZEN_BASES: tuple[type, ...] = (tuple, str, int, float, bytes, frozenset, complex)
_NATIVE = {*FROZEN_BASES, *KINDS}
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
        return base.__getnewargs__(standin)[0]
    kind = KINDS[base]
    plain = kind.create(base, kind.setup(standin)) if kind.create else base()
    kind.fill(plain, kind.read(standin))
    return plain


def build(peer: Peer, shape: Shape, bases: list[type], real: type | None) -> type:
    """`real` is the class of the same name at this end, which instances then claim to be of."""
    inherited = {name for base in bases for cls in base.__mro__ for name in vars(cls)}
    members: dict[str, Any] = {}
    for name in shape.attributes:
        if name in PROTOCOLS or name in OPERATORS or name == "__hash__":
            members[name] = None
        elif not name.startswith("_") or (name in inherited and not is_dunder(name)):
            members[name] = Attribute(name)
    for name in shape.methods:
        if name in OPERATORS:
            members[name] = _operator(name, shape)
        elif name in COMPARING:
            members[name] = Attribute(name)
        elif name in PROTOCOLS or name == "__init__" or not is_dunder(name):
            members[name] = Method(shape.qualname, name)
    if not peer.is_judge:
        members |= {name: Field(name) for name in shape.fields}
    for index, name in enumerate(shape.tuple_fields):
        if not name.startswith("_"):
            members[name] = property(itemgetter(index))
    members |= _special_members(shape, bases, real)
    members |= {"__qualname__": shape.qualname, "_bridge_peer": peer}
    if not any(isinstance(base, Mirror) for base in bases):
        bases = [*bases, StandIn]
    enumerable = "enumerable" in shape.traits or any(isinstance(b, EnumMirror) for b in bases)
    name = shape.qualname.rpartition(".")[2]
    mirror = type.__new__(EnumMirror if enumerable else Mirror, name, tuple(bases), members)
    if real is not None:
        # So that `isinstance` knows the mirror, and those of its subclasses, where it can.
        for abstract in real, io.RawIOBase, io.BufferedIOBase, io.TextIOBase:
            if isinstance(abstract, ABCMeta) and (abstract is real or issubclass(real, abstract)):
                ABCMeta.register(abstract, mirror)  # type: ignore[arg-type]
    return mirror


def _special_members(shape: Shape, bases: list[type], real: type | None) -> dict[str, Any]:
    members: dict[str, Any] = {"__module__": shape.module, "__doc__": Attribute("__doc__")}
    native = any(is_native(cls) for base in bases for cls in base.__mro__)
    if any(issubclass(base, BaseException) for base in bases):
        members["__str__"] = _exception_text
        members["__repr__"] = BaseException.__repr__
    else:
        members["__dict__"] = property(_variables)
        members["__class__"] = property(lambda self: type(self) if native else real or type(self))
    if not native and not any(isinstance(base, Mirror) for base in bases):
        for name in {"__repr__", "__str__", "__format__"} - set(shape.methods):
            members[name] = Method("", name)
    if "__hash__" in shape.methods:
        members["__hash__"] = _hash
    elif "__eq__" in shape.methods and "__hash__" not in shape.attributes:
        members["__hash__"] = object.__hash__
    if "__next__" in shape.methods and shape.module in ("builtins", "itertools"):
        members["__next__"] = _next
    if real is not None and not native:
        members["_bridge_real"] = real
    if "__await__" in shape.methods:
        members["__await__"] = _await
    if shape.data_fields is not None:
        members |= _dataclass_members(shape)
    if "future" in shape.traits:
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
    by_fields = name == "__eq__" and "equal_by_fields" in shape.traits
    fields = [field for field, _, compare in shape.data_fields or () if compare]
    method = Method(shape.qualname, name)

    def apply(self: Any, *others: Any) -> Any:
        __tracebackhide__ = True
        peer = peer_of(self)
        if peer.is_busy():
            # A dict or a set is being filled, with keys that the other end found distinct.
            return NotImplemented
        return peer.rules.operate(self, method, others, fields if by_fields else None)

    return apply


def _hash(self: Any) -> Any:
    peer = peer_of(self)
    known = peer.codec.hashes.get(id(self))
    if known is None:
        return id(self) if peer.is_busy() else peer.request("hash", self)
    return known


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
    return (yield from peer_of(self).request("method", self, "", "__await__", (), ()))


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
