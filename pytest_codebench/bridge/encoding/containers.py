"""Mutable containers: each end has a copy, and a change to one reaches the other.

A container keeps its identity for as long as both ends hold it. So a program that returns its own
list, or changes an argument, is found out as it would be in one process.
"""

import array
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from pytest_codebench.bridge.encoding.values import numpy_type, tables, type_name


class Kind(NamedTuple):
    """Uses the base type's own methods, never a subclass's."""

    name: str
    read: Callable[[Any], Any]
    fill: Callable[[Any, Any], object]
    setup: Callable[[Any], Any] = lambda container: None
    # Given a class and the setup, an empty container.
    create: Callable[[Any, Any], Any] | None = None


def _sequence(base: Any, add: Any, read: Any = None, **more: Any) -> Kind:
    def fill(container: Any, items: Any) -> None:
        base.clear(container)
        add(container, items)

    return Kind(base.__name__, read or (lambda c: list(base.__iter__(c))), fill, **more)


def _mapping(name: str, base: Any, **more: Any) -> Kind:
    def fill(container: Any, items: list[Any]) -> None:
        base.clear(container)
        for key, value in zip(items[::2], items[1::2], strict=True):
            base.__setitem__(container, key, value)

    return Kind(name, lambda c: list(chain.from_iterable(base.items(c))), fill, **more)


def _initialised(base: Any, *before: Any) -> Callable[[Any, Any], Any]:
    def create(cls: Any, setup: Any) -> Any:
        container = base.__new__(cls)
        base.__init__(container, *before, setup)
        return container

    return create


def _fill_array(target: Any, data: bytes) -> None:
    numpy = import_module("numpy")
    if target.flags.writeable:
        target[...] = numpy.ndarray(target.shape, target.dtype, data)


def _fill_objects(target: Any, items: list[Any]) -> None:
    if target.flags.writeable:
        flat = import_module("numpy").fromiter(items, object, len(items))
        target[...] = flat.reshape(target.shape)


def _fill_view(target: Any, data: bytes) -> None:
    if not target.readonly:
        target[:] = data


KINDS: dict[type, Kind] = {
    list: _sequence(list, list.extend, list.copy),
    dict: _mapping("dict", dict),
    set: _sequence(set, set.update),
    # Never emptied first: one that a `memoryview` looks into cannot change its size.
    bytearray: Kind(
        "bytearray",
        lambda c: bytes(memoryview(c)),
        lambda c, data: bytearray.__setitem__(c, slice(None), data),
    ),
    deque: _sequence(deque, deque.extend, setup=lambda c: c.maxlen, create=_initialised(deque, ())),
    OrderedDict: _mapping("OrderedDict", OrderedDict),
    Counter: _mapping("Counter", dict),
    defaultdict: _mapping(
        "defaultdict", dict, setup=lambda c: c.default_factory, create=_initialised(defaultdict)
    ),
    memoryview: Kind(
        "memoryview",
        bytes,
        _fill_view,
        lambda c: c.nbytes,
        lambda _, size: memoryview(bytearray(size)),
    ),
    array.array: Kind(
        "array",
        array.array.tobytes,
        lambda c, data: array.array.__setitem__(c, slice(None), array.array(c.typecode, data)),
        lambda c: c.typecode,
        array.array.__new__,
    ),
}
_NDARRAY = Kind(
    "ndarray",
    lambda c: c.tobytes(),
    _fill_array,
    lambda c: (c.dtype.str, c.shape),
    lambda _, setup: import_module("numpy").zeros(setup[1], numpy_type(setup[0])),
)
_OBJECT_ARRAY = Kind(
    "object array",
    lambda c: list(c.flat),
    _fill_objects,
    lambda c: c.shape,
    lambda _, shape: import_module("numpy").empty(shape, object),
)


def _table(name: str) -> Kind:
    return Kind(
        f"pandas.{name}",
        lambda c: tables().take_apart(c),
        lambda c, parts: tables().fill(c, parts),
        create=lambda *_: getattr(import_module("pandas"), name)(dtype=object),
    )


# Only instances of exactly these libraries' classes are copied.
LIBRARY_KINDS = {
    kind.name: kind for kind in (_NDARRAY, _OBJECT_ARRAY, _table("DataFrame"), _table("Series"))
}
BY_NAME: dict[str, tuple[Any, Kind]] = {kind.name: (base, kind) for base, kind in KINDS.items()}
BY_NAME |= {name: (object, kind) for name, kind in LIBRARY_KINDS.items()}


def kind_of(value: Any) -> Kind | None:
    for base in type(value).__mro__:
        if base in KINDS:
            return KINDS[base]
    name = type_name(type(value))
    if name == "numpy.ndarray":
        return {"O": _OBJECT_ARRAY, "V": None}.get(value.dtype.kind, _NDARRAY)
    return LIBRARY_KINDS.get(name)


class Shared:
    """A container that both ends hold, with its content as the other end knows it."""

    __slots__ = ("container", "id", "kind", "known", "sent_in")

    def __init__(self, number: int, container: Any, kind: Kind) -> None:
        self.id = number
        self.container = container
        self.kind = kind
        self.known: Any = None
        self.sent_in = 0

    def has_changed(self) -> bool:
        try:
            now = self.kind.read(self.container)
        except (ValueError, RuntimeError):
            # A view that was released, or a container that another thread is changing.
            return False
        if type(now) is bytes:
            return bool(now != self.known)
        if self.kind.name.startswith("pandas.") and now[0] == self.known[0]:
            # A table's description is made anew each time that it is read.
            now[0] = self.known[0]
        return len(now) != len(self.known) or not all(map(is_, now, self.known))


class Table:
    def __init__(self) -> None:
        self.by_id: dict[int, Shared] = {}
        self.by_address: dict[int, Shared] = {}

    def add(self, shared: Shared) -> Shared:
        self.by_id[shared.id] = self.by_address[id(shared.container)] = shared
        return shared

    def drop(self, shared: Shared) -> None:
        del self.by_id[shared.id], self.by_address[id(shared.container)]
        shared.container = shared.known = None

    def release_unused(self) -> list[int]:
        """Forget those that nothing here can see or change any more."""
        released = []
        for shared in list(self.by_id.values()):
            # One reference is the table's, and one the argument.
            if sys.getrefcount(shared.container) <= 2:
                released.append(shared.id)
                self.drop(shared)
        return released
