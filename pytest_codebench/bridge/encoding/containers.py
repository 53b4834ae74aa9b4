"""Runs at both ends: mutable containers, of which each end has a copy that is kept like the other.

A container keeps its identity for as long as both ends hold it. So a program that returns its own
list, or changes an argument, is found out as it would be in one process.

Before each message, an end compares every such container with what it last sent or received, and
sends the whole of any that differs. It lets go of one when the reference count shows that nothing
else holds it.
"""

import array
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from pytest_codebench.bridge.encoding.values import numpy_type, pandas_parts, type_name

# The references to a container that nothing uses: its `Shared`'s, and `getrefcount`'s argument.
_OWN_REFERENCES = 2


class Kind(NamedTuple):
    """How to read, fill and make one type of container.

    It uses the base type's own methods and never a subclass's, which could lie or call back.
    """

    name: str
    # Gives the content, as bytes or as a flat list.
    read: Callable[[Any], Any]
    # Given a container and a content, puts that in place of what it holds.
    fill: Callable[[Any, Any], object]
    # Gives what `create` needs to know of a container.
    setup: Callable[[Any], Any] = lambda container: None
    # Given a class and the setup, makes an empty container. None if `__new__` alone will do.
    create: Callable[[Any, Any], Any] | None = None


# The standard library's containers.


def _collection(base: Any, add: Callable[[Any, Any], object]) -> Kind:
    """A container whose content is its items, which `add` puts in."""

    def read(container: Any) -> list[Any]:
        return list(base.__iter__(container))

    def fill(container: Any, items: Any) -> None:
        base.clear(container)
        add(container, items)

    return Kind(base.__name__, read, fill)


def _mapping(name: str, base: Any) -> Kind:
    """A container whose content is its keys and values in turn."""

    def read(container: Any) -> list[Any]:
        return list(chain.from_iterable(base.items(container)))

    def fill(container: Any, items: list[Any]) -> None:
        base.clear(container)
        for key, value in zip(items[::2], items[1::2], strict=True):
            base.__setitem__(container, key, value)

    return Kind(name, read, fill)


def _create_deque(cls: Any, maxlen: Any) -> Any:
    container = deque.__new__(cls)
    deque.__init__(container, (), maxlen)
    return container


def _create_defaultdict(cls: Any, factory: Any) -> Any:
    container = defaultdict.__new__(cls)
    defaultdict.__init__(container, factory)
    return container


def _fill_bytearray(target: Any, data: bytes) -> None:
    # It is not emptied first: one that a `memoryview` looks into cannot change its size.
    bytearray.__setitem__(target, slice(None), data)


def _fill_memoryview(target: Any, data: bytes) -> None:
    if not target.readonly:
        target[:] = data


def _fill_array(target: Any, data: bytes) -> None:
    array.array.__setitem__(target, slice(None), array.array(target.typecode, data))


# Instances of their subclasses are copied too.
KINDS: dict[type, Kind] = {
    list: _collection(list, list.extend)._replace(read=list.copy),
    dict: _mapping("dict", dict),
    set: _collection(set, set.update),
    bytearray: Kind(
        "bytearray",
        read=lambda container: bytes(memoryview(container)),
        fill=_fill_bytearray,
    ),
    deque: _collection(deque, deque.extend)._replace(
        setup=lambda container: container.maxlen,
        create=_create_deque,
    ),
    OrderedDict: _mapping("OrderedDict", OrderedDict),
    Counter: _mapping("Counter", dict),
    defaultdict: _mapping("defaultdict", dict)._replace(
        setup=lambda container: container.default_factory,
        create=_create_defaultdict,
    ),
    memoryview: Kind(
        "memoryview",
        read=bytes,
        fill=_fill_memoryview,
        setup=lambda container: container.nbytes,
        create=lambda cls, size: memoryview(bytearray(size)),
    ),
    array.array: Kind(
        "array",
        read=array.array.tobytes,
        fill=_fill_array,
        setup=lambda container: container.typecode,
        create=array.array.__new__,
    ),
}


# NumPy's and pandas's. Neither library is imported until one of its objects crosses.


def _create_ndarray(cls: Any, setup: Any) -> Any:
    code, shape = setup
    return import_module("numpy").zeros(shape, numpy_type(code))


def _fill_ndarray(target: Any, data: bytes) -> None:
    numpy = import_module("numpy")
    if target.flags.writeable:
        target[...] = numpy.ndarray(target.shape, target.dtype, data)


def _fill_object_array(target: Any, items: list[Any]) -> None:
    if target.flags.writeable:
        flat = import_module("numpy").fromiter(items, object, len(items))
        target[...] = flat.reshape(target.shape)


def view_parts(view: Any) -> tuple[Any, ...] | None:
    """The arguments of `make_view`, or None if the base may lie otherwise at the other end.

    A view of an array that both ends hold stays a view there. So a program that returns a slice of
    its argument, where a copy is wanted, is found out.
    """
    base = view.base
    if type(base) is not type(view) or not base.flags.c_contiguous or not view.size:
        return None
    offset = _address(view) - _address(base)
    return base, view.dtype.str, view.shape, offset, view.strides


def _address(ndarray: Any) -> int:
    address, _is_read_only = ndarray.__array_interface__["data"]
    return int(address)


def make_view(base: Any, code: str, shape: Any, offset: int, strides: Any) -> Any:
    numpy = import_module("numpy")
    if type(base) is not numpy.ndarray or base.dtype.hasobject or not base.size:
        raise TypeError("a view is of an array of numbers")
    # NumPy checks that the view lies inside the buffer.
    return numpy.ndarray(shape, numpy_type(code), numpy.ascontiguousarray(base), offset, strides)


def _pandas_kind(class_name: str) -> Kind:
    return Kind(
        f"pandas.{class_name}",
        read=lambda container: pandas_parts().take_apart(container),
        fill=lambda container, parts: pandas_parts().fill(container, parts),
        create=lambda cls, setup: getattr(import_module("pandas"), class_name)(dtype=object),
    )


_NDARRAY = Kind(
    "ndarray",
    read=lambda container: container.tobytes(),
    fill=_fill_ndarray,
    setup=lambda container: (container.dtype.str, container.shape),
    create=_create_ndarray,
)
_OBJECT_ARRAY = Kind(
    "object array",
    read=lambda container: list(container.flat),
    fill=_fill_object_array,
    setup=lambda container: container.shape,
    create=lambda cls, shape: import_module("numpy").empty(shape, object),
)
# Only instances of exactly these classes are copied.
LIBRARY_KINDS = {
    kind.name: kind
    for kind in (_NDARRAY, _OBJECT_ARRAY, _pandas_kind("DataFrame"), _pandas_kind("Series"))
}

# By the name in a `Snapshot`, the base class and the kind.
BY_NAME: dict[str, tuple[Any, Kind]] = {kind.name: (base, kind) for base, kind in KINDS.items()}
BY_NAME |= {name: (object, kind) for name, kind in LIBRARY_KINDS.items()}


def kind_of(value: Any) -> Kind | None:
    """The kind of container that `value` is, or None if it cannot be copied as one."""
    for base in type(value).__mro__:
        if base in KINDS:
            return KINDS[base]
    name = type_name(type(value))
    if name != "numpy.ndarray":
        return LIBRARY_KINDS.get(name)
    if value.dtype.kind == "V":
        # An array of records.
        return None
    return _OBJECT_ARRAY if value.dtype.kind == "O" else _NDARRAY


class Shared:
    """A container that both ends hold, with its content as the other end knows it."""

    __slots__ = ("container", "id", "kind", "known", "sent_in")

    def __init__(self, number: int, container: Any, kind: Kind) -> None:
        self.id = number
        self.container = container
        self.kind = kind
        # What `kind.read` gave when the two copies were last alike.
        self.known: Any = None
        # The number of this end's last message that held it.
        self.sent_in = 0

    def has_changed(self) -> bool:
        """Items are compared by identity, so that none of their own code runs."""
        try:
            now = self.kind.read(self.container)
        except (ValueError, RuntimeError):
            # A view that was released, or a container that another thread is changing.
            return False
        if type(now) is bytes:
            return bool(now != self.known)
        if self.kind.name.startswith("pandas.") and now[0] == self.known[0]:
            # The first item is a description in bytes, which is made anew at each reading.
            now[0] = self.known[0]
        return len(now) != len(self.known) or not all(map(is_, now, self.known))


class SharedContainers:
    """The containers that one end is watching."""

    def __init__(self) -> None:
        self.by_id: dict[int, Shared] = {}
        self.by_address: dict[int, Shared] = {}

    def add(self, shared: Shared) -> None:
        self.by_id[shared.id] = shared
        self.by_address[id(shared.container)] = shared

    def drop(self, shared: Shared) -> None:
        del self.by_id[shared.id]
        del self.by_address[id(shared.container)]
        # At once, so that the containers inside it can be released in the same pass.
        shared.container = None
        shared.known = None

    def release_unused(self) -> list[int]:
        """Forget those that nothing here can see or change any more, and return their ids."""
        released = []
        for shared in list(self.by_id.values()):
            if sys.getrefcount(shared.container) <= _OWN_REFERENCES:
                released.append(shared.id)
                self.drop(shared)
        return released
