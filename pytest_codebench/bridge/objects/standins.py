"""Runs at both ends: the base classes and descriptors that turn a use of an object into a request.

A stand-in holds no state. Its class is a mirror, which `mirrors` builds from these parts, and which
knows the `Peer` that it belongs to.
"""

from __future__ import annotations

import copyreg
import types
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.encoding.values import harmless
from pytest_codebench.bridge.names import COMPARING, READABLE, is_dunder
from pytest_codebench.bridge.objects import pickling

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer


# Libraries probe any object for these. ctypes would take the second for an address.
_NEVER_FETCHED = ("_bridge_", "_as_parameter_", "_asyncio_future", "_pytest", "_repr_pretty_")
# What Python puts in the body of a class, and the other end has no use for.
_LEFT_BEHIND = ("__qualname__", "__orig_bases__", "__annotations__", "__static_attributes__")


def peer_of(standin: Any) -> Peer:
    """This end of the bridge that a stand-in or a mirror came over."""
    cls = standin if issubclass(type(standin), Mirror) else type(standin)
    peer: Peer = cls._bridge_peer
    return peer


def is_standin(value: Any) -> bool:
    """Whether this is a stand-in or a mirror."""
    # Not `isinstance`, which would ask for `__class__`.
    return issubclass(type(value), StandIn | Mirror)


def call_method(standin: Any, name: str, *args: Any) -> Any:
    """Call the real object's method, past whatever the mirror has under that name."""
    __tracebackhide__ = True
    return peer_of(standin).request("method", standin, "", name, args, ())


def fetch(standin: Any, name: str) -> Any:
    """An attribute of the real object. A method such as `startswith` comes wrapped in the rules."""
    __tracebackhide__ = True
    peer = peer_of(standin)
    value = peer.request("getattr", standin, name)
    if name == "__annotations__" and peer.is_judge:
        return {key: harmless(annotation) for key, annotation in dict(value).items()}
    if name in COMPARING and callable(value):
        return lambda *args, **kwargs: peer.rules.compare(standin, name, value, args, kwargs)
    return value


def _fetch_missing(standin: Any, name: str) -> Any:
    """An attribute that the mirror does not know of."""
    __tracebackhide__ = True
    if name == "__all__":
        return peer_of(standin).rules.star_names(standin)
    if (is_dunder(name) and name not in READABLE) or name.startswith(_NEVER_FETCHED):
        raise AttributeError(name)
    return fetch(standin, name)


class Mirror(type):
    """The class of every mirror. Calling a mirror makes an instance at the other end."""

    _bridge_peer: Peer

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any
    ) -> Any:
        """Make a subclass of a mirror where its base lives. Its methods stay here."""
        peer = peer_of(next(base for base in bases if isinstance(base, Mirror)))
        cell = namespace.pop("__classcell__", None)
        members = tuple((key, item) for key, item in namespace.items() if key not in _LEFT_BEHIND)
        mirror = peer.request("subclass", name, bases, members, tuple(options.items()))
        if cell is not None:
            # `super()` in the methods finds their class through this.
            cell.cell_contents = mirror
        return mirror

    def __init__(cls, *args: Any, **options: Any) -> None:
        pass

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        peer = peer_of(cls)
        real = vars(cls).get("_bridge_real")
        if real is not None and not peer.is_judge:
            # A library's class, as `type(stream)` gives it. The judge would not call it.
            return real(*args, **kwargs)
        return peer.request("call", cls, args, tuple(kwargs.items()))

    def __getattr__(cls, name: str) -> Any:
        __tracebackhide__ = True
        return _fetch_missing(cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        if type(value) in (Method, Attribute):
            # `patch` took this from the mirror's `__dict__`, and is now putting it back.
            peer_of(cls).request("restore", cls, name)
        else:
            peer_of(cls).request("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        peer_of(cls).request("delattr", cls, name)

    def __copy__(cls, instance: Any) -> Any:
        # `copy.copy` looks on the class. On an instance, this name would tell `itertools.tee` that
        # any iterator can be copied.
        return peer_of(instance).request("copy", instance, False)

    def __getitem__(cls, key: Any) -> Any:
        """`Stack[int]` serves as `Stack`."""
        return cls


class EnumMirror(Mirror):
    """The class of a mirror whose own class can be iterated over, as an enum can."""

    def __iter__(cls) -> Any:
        return call_method(cls, "__iter__")

    def __getitem__(cls, key: Any) -> Any:
        return call_method(cls, "__getitem__", key)

    def __len__(cls) -> int:
        return len(list(iter(cls)))

    def __bool__(cls) -> bool:
        return True


# `pickle` saves a class by its name unless its metaclass is registered.
for _metaclass in Mirror, EnumMirror:
    copyreg.pickle(_metaclass, lambda cls: pickling.reduce(peer_of(cls), cls))


class StandIn:
    """A base of every mirror. It passes on the use of any attribute that the mirror lacks."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        return _fetch_missing(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        __tracebackhide__ = True
        if _stays_here(self, name) or _is_submodule(value, name):
            object.__setattr__(self, name, value)
        else:
            peer_of(self).request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        peer_of(self).request("delattr", self, name)

    def __dir__(self) -> Any:
        return peer_of(self).request("dir", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return peer_of(self).request("copy", self, True)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return pickling.reduce(peer_of(self), self)


def _is_submodule(value: Any, name: str) -> bool:
    """A module of tests inside the candidate's package, which the import system attaches to it."""
    return type(value) is types.ModuleType and value.__name__.endswith(f".{name}")


def _stays_here(standin: Any, name: str) -> bool:
    """Whether this is one of the import system's notes on a module, or asyncio's on a future."""
    if is_dunder(name):
        return True
    return name.startswith("_") and "_asyncio_future_blocking" in vars(type(standin))


class Attribute:
    """A member of a mirror that asks the other end, and so hides any that a base has here."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        return fetch(cls if instance is None else instance, self._name)


class Field(Attribute):
    """An attribute of an instance, which `object.__setattr__` too must set at the other end."""

    def __set__(self, instance: Any, value: Any) -> None:
        peer_of(instance).request("force", instance, self._name, value)


class Variables(dict[str, Any]):
    """A copy of the `__dict__` of a test's object. What is put into it is set on the object too."""

    def __init__(self, standin: Any, variables: dict[str, Any]) -> None:
        super().__init__(variables)
        self._standin = standin

    def __setitem__(self, name: str, value: Any) -> None:
        peer_of(self._standin).request("force", self._standin, name, value)
        super().__setitem__(name, value)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class Method:
    """A method that is known from the class, so that a call needs one message and not two."""

    def __init__(self, owner: str, name: str) -> None:
        self.owner = owner
        self.name = name

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        if instance is None:
            return self if is_dunder(self.name) else fetch(cls, self.name)
        return Bound(self, instance)

    def __call__(self, instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        pairs = tuple(kwargs.items()) if kwargs else ()
        return peer_of(instance).request("method", instance, self.owner, self.name, args, pairs)


class Bound:
    """A `Method` of one stand-in. It passes for an ordinary bound method."""

    def __init__(self, method: Method, instance: Any) -> None:
        self.__self__ = instance
        self.__name__ = method.name
        self._method = method

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._method(self.__self__, *args, **kwargs)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return types.MethodType

    def __reduce__(self) -> Any:
        return getattr, (self.__self__, self.__name__)

    def __getattr__(self, name: str) -> Any:
        return getattr(fetch(self.__self__, self.__name__), name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bound):
            return False
        return other.__self__ is self.__self__ and other.__name__ == self.__name__

    def __hash__(self) -> int:
        return hash((id(self.__self__), self.__name__))

    def __repr__(self) -> str:
        return f"<bound method {type(self.__self__).__name__}.{self.__name__}>"
