"""Runs at both ends: turns a message into values. `wire` lists the tags.

In the judge, every byte comes from a program that may be hostile. So nothing that a message names
is called: values are made only by the fixed recipes in `values` and `containers`, and a name is
looked up only through the rules. A message that is malformed in any way raises, here or in what
this calls, and `Peer` then breaks the bridge.
"""

from __future__ import annotations

from contextlib import suppress

# Bound at import, since a test may patch these names.
from os import close, fstat, set_inheritable
from os.path import samestat
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge import wire
from pytest_codebench.bridge.encoding.containers import BY_NAME, Shared, make_view
from pytest_codebench.bridge.encoding.record import Record
from pytest_codebench.bridge.encoding.values import VALUES
from pytest_codebench.bridge.names import is_dunder
from pytest_codebench.bridge.objects import mirrors
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.bridge.wire import Broken, Message, Shape, Snapshot

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# The two ends count a few tags differently, and what an honest end has packed must be accepted.
_MAX_DEPTH = wire.MAX_DEPTH + 8
_CHAIN_ATTRIBUTES = ("__cause__", "__context__", "__suppress_context__")


class Unpacker(Record):
    """The receiving half of a `Codec`."""

    def __init__(self, peer: Peer, last_id: int) -> None:
        super().__init__(peer, last_id)
        # By the judge's number for an open file, this end's.
        self._files: dict[int, int] = {}

    def unpack(self, message: Message) -> tuple[list[Any], list[Any]]:
        """The message's values, and its changes to the surroundings.

        Containers are made empty first and filled last, since they may hold each other.
        """
        self.seen += 1
        for shape in message.shapes:
            self._learn_class(shape)
        created = []
        for snapshot in message.snapshots:
            created.append((snapshot, self._create(snapshot)))
        values = self._unpack_all(message.values, 0)
        surroundings = message.surroundings
        if surroundings:
            surroundings = self._unpack_all(surroundings, 0)
        for snapshot, is_new in created:
            self._fill(snapshot, is_new)

        for number in message.released:
            shared = self.containers.by_id.get(number)
            # If it was sent again meanwhile, the other end has made a new copy.
            if shared and shared.sent_in <= message.seen:
                self.containers.drop(shared)
        return values, surroundings

    def _unpack_all(self, values: list[Any], depth: int) -> list[Any]:
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deep")
        unpacked = []
        for item in values:
            if type(item) is list:
                item = self._unpack(item, depth + 1)
            unpacked.append(item)
        return unpacked

    def _unpack(self, packed: list[Any], depth: int) -> Any:
        """The value for one tagged list. The commonest tags come first."""
        tag = packed[0]
        first = packed[1]
        if tag == wire.TUPLE:
            if first == []:
                return ()
            return tuple(self._unpack_all(first, depth))
        if tag == wire.CONTAINER:
            return self.containers.by_id[first].container
        if tag == wire.RECEIVERS:
            return self.mine[first]
        if tag == wire.SENDERS:
            return self._theirs[first]
        if tag == wire.BIG_INT:
            return int.from_bytes(first, signed=True)
        if tag == wire.TEXT:
            return first.decode(errors="surrogatepass")
        if tag == wire.VALUE:
            name, parts = packed[1:3]
            return VALUES[name].make(*self._unpack_all(parts, depth))
        if tag == wire.NEW:
            return self._unpack_object(packed, depth)
        if tag == wire.NESTED:
            return self._unpack_nested(first, depth)
        if tag == wire.BLANK and first not in self.mine:
            handle, class_handle = packed[1:3]
            return self._make_blank(handle, class_handle)
        if tag == wire.VIEW:
            return make_view(*self._unpack_all(first, depth))
        if tag == wire.DESCRIPTOR:
            return self._take_descriptor(first)
        if tag == wire.CLASS:
            return self._unpack_class(first)
        if tag == wire.NAMED:
            handle, module, qualname = packed[1:4]
            return self._adopt(handle, self.peer.rules.find_sent(module, qualname))
        if tag == wire.LOOP:
            # asyncio is slow to import, and most checks never use it.
            from pytest_codebench.bridge.objects.loops import RemoteLoop

            return self._adopt(first, RemoteLoop(self.peer))

        # The remaining tags each say something about the value that follows them.
        (inner,) = self._unpack_all([first], depth)
        if tag == wire.RAISED_AGAIN:
            packed_args, packed_state = packed[2:]
            args = self._unpack_all(packed_args, depth)
            state = self._unpack_all(packed_state, depth)
            BaseException.__setattr__(inner, "args", args)
            self._restore(inner, *state)
            return inner
        if tag == wire.BOUND:
            name = packed[2]
            return self.peer.rules.read(inner, name)
        if tag == wire.AWAITED and hasattr(type(inner), "_asyncio_future_blocking"):
            inner._asyncio_future_blocking = True
            return inner
        raise ValueError("unknown tag")

    def _unpack_nested(self, steps: list[Any], depth: int) -> Any:
        """Undo `Packer._pack_nested`: each `CLOSE` gathers the last few items into a tuple."""
        made: list[Any] = []
        for step in steps:
            if type(step) is not list or step[0] != wire.CLOSE:
                made += self._unpack_all([step], depth)
                continue
            _, length, handle, class_handle = step
            if not 0 < length <= len(made):
                raise ValueError("a tuple is closed before its items")
            cls: Any = tuple if class_handle is None else self._mirror(class_handle)
            closed = tuple.__new__(cls, made[-length:])
            made[-length:] = [self._adopt(handle, closed)]
        (outermost,) = made
        return outermost

    def _take_descriptor(self, their_number: int) -> int:
        """The same number each time for the same file. The judge is sent none, and fails here."""
        number = self.peer.reader.descriptors.popleft()
        set_inheritable(number, False)
        known = self._files.get(their_number, number)
        with suppress(OSError):
            if known != number and samestat(fstat(known), fstat(number)):
                close(number)
                return known
        self._files[their_number] = number
        return number

    # Containers.

    def _create(self, snapshot: Snapshot) -> bool:
        """Make an empty container, unless this end holds it already. Returns whether it is new."""
        if snapshot.id in self.containers.by_id:
            return False
        base, kind = BY_NAME[snapshot.kind]
        cls = base
        if snapshot.owner is not None:
            handle, class_handle = snapshot.owner
            cls = self._mirror(class_handle)
        container = kind.create(cls, snapshot.setup) if kind.create else base.__new__(cls)
        if snapshot.owner is not None:
            self._adopt(handle, container)
        self.containers.add(Shared(snapshot.id, container, kind))
        return True

    def _fill(self, snapshot: Snapshot, is_new: bool) -> None:
        """Give a container its content, unless it holds that already."""
        shared = self.containers.by_id[snapshot.id]
        content = snapshot.content
        if isinstance(content, list):
            content = self._unpack_all(content, 0)
            # After the keys and values, which come in pairs, a factory may follow.
            if shared.kind.name == "defaultdict" and len(content) % 2:
                object.__setattr__(shared.container, "default_factory", content.pop())
        if not is_new:
            if not snapshot.changed:
                return
            self.changes += 1
        shared.kind.fill(shared.container, content)
        shared.known = shared.kind.read(shared.container)

    # Classes.

    def _learn_class(self, shape: Shape) -> None:
        if shape.handle in self._their_classes:
            raise ValueError("a class was described twice")
        real = self.peer.rules.find(shape.module, shape.qualname)
        self._their_classes[shape.handle] = shape, real
        self.peer.rules.described(shape, real)

    def _unpack_class(self, handle: int) -> Any:
        """A class that is sent as a value: its namesake here if the rules allow, or its mirror."""
        _, real = self._their_classes[handle]
        if real is not None and self.peer.rules.accepts(real):
            return self._adopt(handle, real)
        return self._mirror(handle)

    def _mirror(self, handle: int) -> type:
        """The class at this end for instances of one at the other."""
        if handle < 0:
            raise Broken("unsupported", "a class of the tests cannot be subclassed")
        if handle in self.mirrors:
            return self.mirrors[handle]

        shape, real = self._their_classes[handle]
        if mirrors.is_native(real):
            self.mirrors[handle] = real
            return self.mirrors[handle]
        if not issubclass(type(real), type):
            real = None
        bases = list(map(self._mirror, shape.bases))
        mirror = mirrors.build(self.peer, shape, bases, real)
        self.mirrors[handle] = mirror
        # The handle itself may already stand for the namesake: see `_unpack_class`.
        self._theirs.setdefault(-handle, mirror)
        self._their_handles[id(mirror)] = handle
        return mirror

    # Objects.

    def _unpack_object(self, packed: list[Any], depth: int) -> Any:
        """A stand-in for an object that crosses for the first time."""
        _, handle, class_handle, hashed, *rest = packed
        cls: Any = self._mirror(class_handle)
        if issubclass(cls, BaseException):
            args, state = rest
            error = _new_exception(cls, tuple(self._unpack_all(args, depth)))
            # It is adopted first, since its state may refer to it.
            self._adopt(handle, error)
            self._restore(error, *self._unpack_all(state, depth))
            return error

        if not is_standin(cls):
            raise ValueError("a plain value was sent as an object")
        standin = _frozen_base(cls).__new__(cls, *self._unpack_all(rest, depth))
        if type(hashed) is int:
            self.hashes[id(standin)] = hashed
        return self._adopt(handle, standin)

    def _make_blank(self, handle: int, class_handle: int) -> Any:
        """The real object for a stand-in that the other end has made by `__new__` alone."""
        blank = self.peer.rules.blank(self.mine[class_handle])
        self.mine[handle] = blank
        self.handles[id(blank)] = handle
        return blank

    def _restore(self, error: Any, attributes: Any, text: Any, *links: Any) -> None:
        """Give an exception its state. `links` are the `_CHAIN_ATTRIBUTES` and its last frames."""
        for name, value in attributes:
            if _may_be_restored(name):
                with suppress(AttributeError, TypeError):
                    BaseException.__setattr__(error, name, value)
        *chain, place = links
        for name, link in zip(_CHAIN_ATTRIBUTES, chain, strict=True):
            BaseException.__setattr__(error, name, link)
        if type(text) is str:
            self.texts[id(error)] = text
        # One of this end's own, on its way back, was not raised by the other end's code.
        if type(place) is str and id(error) not in self.handles:
            self.places[id(error)] = place


def _frozen_base(cls: type) -> Any:
    """The class whose `__new__` makes an instance of a mirror."""
    for base in mirrors.FROZEN_BASES:
        if issubclass(cls, base):
            return base
    return object


def _may_be_restored(name: str) -> bool:
    """No attribute of an exception may hide what pytest relies on, such as `with_traceback`."""
    if name == "__notes__":
        return True
    return not is_dunder(name) and not callable(getattr(BaseException, name, None))


def _new_exception(cls: Any, args: tuple[Any, ...]) -> BaseException:
    """Made by the built-in base alone: another class's constructor may want other arguments."""
    builtin = cls
    while is_standin(builtin) or builtin.__module__ != "builtins":
        builtin = builtin.__base__
    error: BaseException = builtin.__new__(cls, *args)
    with suppress(TypeError, ValueError):
        builtin.__init__(error, *args)
    BaseException.__setattr__(error, "args", args)
    return error
