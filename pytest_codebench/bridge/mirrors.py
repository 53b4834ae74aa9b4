"""Build the mirror of a class from its shape."""

from __future__ import annotations

import dataclasses
import inspect
import numbers
import types
from collections import abc
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.containers import KINDS
from pytest_codebench.bridge.names import COMPARING, OPERATORS, PROTOCOLS, is_dunder
from pytest_codebench.bridge.standins import Attribute, EnumMirror, Method, Mirror, StandIn, peer_of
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


def build(peer: Peer, shape: Shape, bases: list[type], real: type | None) -> type:
    """`real` is the class of the same name at this end, which instances then claim to be of."""
    inherited = {name for base in bases for cls in base.__mro__ for name in vars(cls)}
    members: dict[str, Any] = {}
    for name in shape.attributes:
        if name in PROTOCOLS or name in OPERATORS or name == "__hash__":
            members[name] = None
        elif name in inherited and not is_dunder(name):
            members[name] = Attribute(name)
    for name in shape.methods:
        if name in OPERATORS:
            members[name] = _operator(name, shape)
        elif name in COMPARING:
            members[name] = Attribute(name)
        elif name in PROTOCOLS or name == "__init__" or not is_dunder(name):
            members[name] = Method(shape.qualname, name)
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
    if real is not None and real.__module__ in ABSTRACT_MODULES and hasattr(real, "register"):
        real.register(mirror)
    return mirror


def _special_members(shape: Shape, bases: list[type], real: type | None) -> dict[str, Any]:
    members: dict[str, Any] = {"__module__": shape.module, "__doc__": Attribute("__doc__")}
    native = any(is_native(cls) for base in bases for cls in base.__mro__)
    if any(issubclass(base, BaseException) for base in bases):
        members["__str__"] = _exception_text
        members["__repr__"] = BaseException.__repr__
    else:
        members["__dict__"] = property(lambda self: peer_of(self).request("vars", self))
        members["__class__"] = property(lambda self: type(self) if native else real or type(self))
    if not native and not any(isinstance(base, Mirror) for base in bases):
        for name in {"__repr__", "__str__", "__format__"} - set(shape.methods):
            members[name] = Method("", name)
    if "__hash__" in shape.methods:
        members["__hash__"] = _hash
    elif "__eq__" in shape.methods and "__hash__" not in shape.attributes:
        members["__hash__"] = object.__hash__
    if "__await__" in shape.methods:
        members["__await__"] = _await
    if shape.data_fields is not None:
        members |= _dataclass_members(shape)
    if "future" in shape.traits:
        from pytest_codebench.bridge.loops import FUTURE_MEMBERS

        members |= FUTURE_MEMBERS
    if real in (types.FunctionType, types.MethodType):
        members |= _FUNCTION_MEMBERS
        if real is types.FunctionType:
            members["__get__"] = lambda f, of, cls=None: (
                f if of is None else types.MethodType(f, of)
            )
        else:
            members["__class__"] = types.FunctionType
    if shape.qualname == "AsyncMockMixin":
        members |= _FUNCTION_MEMBERS | {"__annotations__": None, "__module__": shape.module}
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


def _code(self: Any) -> types.CodeType:
    """Not the function's code: only the flags by which `inspect` knows its kind."""
    kinds = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
    blank = (lambda *args, **kwargs: None).__code__
    return blank.replace(co_flags=blank.co_flags | peer_of(self).request("flags", self) & kinds)


_FUNCTION_MEMBERS = {
    "__code__": property(_code),
    "__module__": Attribute("__module__"),
    "__defaults__": None,
    "__kwdefaults__": None,
}
