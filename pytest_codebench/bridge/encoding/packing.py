"""Runs at both ends: turns values into a message. `wire` lists the tags."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge import wire
from pytest_codebench.bridge.encoding.containers import (
    KINDS,
    LIBRARY_KINDS,
    Kind,
    Shared,
    kind_of,
    view_parts,
)
from pytest_codebench.bridge.encoding.record import Record
from pytest_codebench.bridge.encoding.values import VALUES, value_name
from pytest_codebench.bridge.names import is_mock
from pytest_codebench.bridge.objects import mirrors, shapes
from pytest_codebench.bridge.objects.standins import Bound, Variables, is_standin
from pytest_codebench.bridge.wire import MAX_DEPTH, RAISE, Broken, Descriptor, Message, Snapshot

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# From this depth on, tuples are sent flat.
_FLAT_DEPTH = 32
# From this depth on, an exception is sent without its cause and its context.
_CHAIN_DEPTH = 120
_SENT_AS_THEY_ARE = {type(None), bool, float, bytes}
# MessagePack's integers have 64 bits.
_INT_LIMIT = 2**63
_EMPTY_TUPLE = [wire.TUPLE, ()]
_NO_OWN_HASH: tuple[Any, ...] = (None, object.__hash__)


class Packer(Record):
    """The sending half of a `Codec`."""

    def __init__(self, peer: Peer, last_id: int) -> None:
        super().__init__(peer, last_id)
        # The open files to go with the message that was last packed.
        self.descriptors: list[Descriptor] = []
        # The message that is being packed, and the containers to go in it, each with whether it
        # has changed.
        self._message = Message(0, "", [])
        self._queue: list[tuple[Shared, bool]] = []

    def pack(self, chain: int, verb: str, values: Any, surroundings: Any = ()) -> Message:
        """A message with these values, and with every shared container that has changed."""
        self.sent += 1
        message = Message(chain, verb, [], seen=self.seen)
        self._message = message
        watched = self.containers.by_id
        for shared in watched.values():
            if shared.has_changed():
                self.changes += 1
                self._enqueue(shared, changed=True)

        message.values = self._pack_all(values, 0)
        if verb == RAISE:
            (packed,) = message.values
            tag = packed[0]
            if tag != wire.NEW:
                # It may have been given a note, a cause or an attribute since it first crossed.
                message.values = [[wire.RAISED_AGAIN, packed, *self._pack_exception(values[0], 0)]]
        if surroundings:
            message.surroundings = self._pack_all(surroundings, 0)

        # The queue grows during this loop, as containers are found inside containers.
        for shared, changed in self._queue:
            message.snapshots.append(self._snapshot(shared, changed))
        if watched:
            self._queue.clear()
            message.released = self.containers.release_unused()
        return message

    def _pack_all(self, values: Any, depth: int) -> list[Any]:
        if depth > MAX_DEPTH:
            raise Broken("unsupported", f"a value is nested more than {MAX_DEPTH} deep")
        # This runs for every item of every container, so the commonest are dealt with in line.
        packed = []
        for value in values:
            cls = type(value)
            if (
                cls in _SENT_AS_THEY_ARE
                or (cls is int and -_INT_LIMIT <= value < _INT_LIMIT)
                or (cls is str and value.isascii())
            ):
                packed.append(value)
            elif cls is tuple and not value:
                packed.append(_EMPTY_TUPLE)
            else:
                packed.append(self._pack(value, depth + 1))
        return packed

    def _pack(self, value: Any, depth: int) -> list[Any]:
        """The tagged list for one value. The first case that fits decides."""
        cls = type(value)

        # Tuples, and what MessagePack cannot hold as it is.
        address = id(value)
        has_crossed = address in self._their_handles or address in self.handles
        if not has_crossed and issubclass(cls, tuple):
            if cls is Descriptor:
                self.descriptors.append(value)
                return [wire.DESCRIPTOR, value.number]
            if depth >= _FLAT_DEPTH and tuple.__len__(value):
                return [wire.NESTED, self._pack_nested(value, depth)]
            if cls is tuple:
                return [wire.TUPLE, self._pack_all(value, depth)]
        if cls is str:
            return [wire.TEXT, value.encode(errors="surrogatepass")]
        if cls is int:
            return [wire.BIG_INT, value.to_bytes(value.bit_length() // 8 + 1, signed=True)]

        # Containers that both ends hold, and new ones of the standard classes.
        if shared := self.containers.by_address.get(address):
            # The other end may have let go of its copy, unless that has a handle too.
            if not has_crossed:
                self._enqueue(shared, changed=False)
            return [wire.CONTAINER, shared.id]
        if cls in KINDS:
            return self._share(value, KINDS[cls])

        # A coroutine marks the future that it yields, and the task that gets it takes the mark off.
        may_be_future = "asyncio" in sys.modules and hasattr(cls, "_asyncio_future_blocking")
        if may_be_future and value._asyncio_future_blocking is True:
            value._asyncio_future_blocking = False
            return [wire.AWAITED, self._pack(value, depth)]

        # Objects that have crossed before.
        handle = self._their_handles.get(address)
        if handle is not None:
            return [wire.RECEIVERS, handle]
        handle = self.handles.get(address)
        if handle is not None and not issubclass(cls, type):
            return [wire.SENDERS, handle]

        # The bridge's own objects.
        if cls is Variables:
            return self._share(dict(value), KINDS[dict])
        if is_standin(value):
            return self._pack_unknown_standin(value)
        if cls is Bound:
            return [wire.BOUND, self._pack(value.__self__, depth), value.__name__]

        # Immutable values, the remaining containers, and all else.
        name = value_name(value) or self._logger_name(value)
        if name:
            return [wire.VALUE, name, self._pack_all(VALUES[name].take_apart(value), depth)]
        kind = kind_of(value)
        if kind is None:
            return self._pack_object(value, depth)
        if kind.name == "ndarray" and id(value.base) in self.containers.by_address:
            if parts := view_parts(value):
                return [wire.VIEW, self._pack_all(parts, depth)]
        return self._share(value, kind)

    def _has_crossed(self, value: Any) -> bool:
        return id(value) in self.handles or id(value) in self._their_handles

    def _pack_unknown_standin(self, standin: Any) -> list[Any]:
        """A stand-in that has no handle on this bridge."""
        if self.peer.is_judge:
            raise Broken("unsupported", "an object of an earlier attempt was used")
        # The candidate made it by `__new__` alone, so the judge has yet to make the real one.
        handle = self._next_id()
        self._adopt(handle, standin)
        return [wire.BLANK, handle, self._their_handles[id(type(standin))]]

    def _logger_name(self, value: Any) -> str | None:
        """The key of `VALUES` for a logger, which crosses by name where the ends share loggers."""
        if "logs" not in self.peer.surroundings.facets:
            return None
        logging = sys.modules["logging"]
        if not issubclass(type(value), logging.Logger):
            return None
        is_registered = value.manager.loggerDict.get(value.name, logging.root) is value
        return "logger" if is_registered else None

    def _pack_nested(self, outermost: tuple[Any, ...], depth: int) -> list[Any]:
        """Tuples within tuples as one flat list, in which a `CLOSE` follows the items of each.

        `(1, (2, 3))` becomes 1, 2, 3, CLOSE, CLOSE. So a linked list of any length can cross. Each
        tuple gets a handle, so that a structure that grows by one at a time is sent only once.
        """
        steps: list[Any] = []
        unfinished = [(outermost, tuple.__iter__(outermost))]
        while unfinished:
            current, items = unfinished[-1]
            for item in items:
                has_items = issubclass(type(item), tuple) and tuple.__len__(item) > 0
                if has_items and not self._has_crossed(item):
                    unfinished.append((item, tuple.__iter__(item)))
                    break
                steps += self._pack_all([item], depth)
            else:
                unfinished.pop()
                steps.append(self._close(current))
        return steps

    def _close(self, finished: tuple[Any, ...]) -> list[Any]:
        class_handle = None
        if type(finished) is not tuple:
            self.peer.rules.sending(finished)
            class_handle = self._describe(type(finished))
        return [wire.CLOSE, tuple.__len__(finished), self._export(finished), class_handle]

    # Containers.

    def _share(self, container: Any, kind: Kind) -> list[Any]:
        """Send a container that the other end does not hold, and watch it from here on."""
        shared = Shared(self._next_id(), container, kind)
        self.containers.add(shared)
        self._enqueue(shared, changed=True)
        return [wire.CONTAINER, shared.id]

    def _enqueue(self, shared: Shared, *, changed: bool) -> None:
        """Have a container's snapshot go with this message, once however often it is mentioned."""
        if shared.sent_in != self.sent:
            shared.sent_in = self.sent
            self._queue.append((shared, changed))

    def _snapshot(self, shared: Shared, changed: bool) -> Snapshot:
        container = shared.container
        kind = shared.kind
        is_new = shared.known is None

        owner = None
        if is_new and type(container) not in KINDS and kind.name not in LIBRARY_KINDS:
            # An instance of a subclass has methods of its own, so it crosses by reference as well.
            owner = self._export(container), self._describe(type(container))

        # If it was found unchanged, it is not read again: a change that another thread has made
        # since must be noticed for the next message.
        if is_new or changed:
            shared.known = kind.read(container)
        content = shared.known
        if type(content) is not bytes:
            content = self._pack_all(content, 0)

        setup = kind.setup(container)
        if callable(setup):
            # A `defaultdict`'s factory may be a stand-in, which cannot be made before the
            # containers are. So it goes last in the content.
            setup = None
            content.append(self._pack(container.default_factory, 0))
        return Snapshot(shared.id, kind.name, changed, setup, content, owner)

    # Objects that cross by reference.

    def _pack_object(self, value: Any, depth: int) -> list[Any]:
        """A class, or an object that has not crossed before and is no plain data."""
        cls = type(value)
        rules = self.peer.rules
        if issubclass(cls, type):
            handle = self._describe(value)
            self._share_class(value, handle)
            return [wire.CLASS, handle]
        if name := rules.name_to_send(value):
            return [wire.NAMED, self._export(value), *name]
        asyncio = sys.modules.get("asyncio")
        if asyncio and issubclass(cls, asyncio.AbstractEventLoop):
            return [wire.LOOP, self._export(value)]

        rules.sending(value)
        handle = self._export(value)
        class_handle = self._describe(cls, value)
        if issubclass(cls, BaseException):
            return [wire.NEW, handle, class_handle, None, *self._pack_exception(value, depth)]
        packed = [wire.NEW, handle, class_handle, _own_hash(value)]
        for base in mirrors.FROZEN_BASES:
            if issubclass(cls, base):
                return packed + self._pack_all([mirrors.native_data(value, base)], depth)
        return packed

    def _pack_exception(self, error: BaseException, depth: int) -> list[Any]:
        """Two lists: an exception's arguments, and what `Unpacker._restore` takes."""
        # Read past a subclass's own `args`.
        args = BaseException.args.__get__(error)  # type: ignore[attr-defined]
        if isinstance(error, BaseExceptionGroup):
            args = error.message, error.exceptions
        place = shapes.last_frames(error, self.peer.rules.code_folder)
        state = shapes.exception_state(error, with_chain=depth < _CHAIN_DEPTH)

        described_before = len(self._message.shapes)
        packed = [self._pack_all(args, depth + 1), self._pack_all((*state, place), depth + 1)]
        for shape in self._message.shapes[described_before:]:
            shape.traits.append("in_error")
        return packed

    def _describe(self, cls: type, instance: Any = None) -> int:
        """The handle of a class, whose shape goes with this message if it is new.

        A mirror is given by the other end's own handle, negated.
        """
        if is_standin(cls):
            return -self._their_handles[id(cls)]
        if id(cls) in self._my_classes:
            handle, _ = self._my_classes[id(cls)]
            return handle

        bases = [self._describe(base) for base in cls.__bases__ if base is not object]
        handle = self._next_id()
        self._my_classes[id(cls)] = handle, cls
        shape = shapes.describe(cls, handle, bases)
        self._message.shapes.append(shape)
        if self.peer.rules.shares_class(cls):
            if self.peer.is_judge:
                shape.fields = shapes.field_names(cls, instance)
            self._share_class(cls, handle)
        return handle

    def _share_class(self, cls: type, handle: int) -> None:
        """Let the other end name a class in its requests, as it can any object that it is sent."""
        self.mine[handle] = cls
        self.handles[id(cls)] = handle


def _own_hash(value: Any) -> int | None:
    """The hash of an object whose class defines one, so that its stand-in can be a key at once."""
    cls = type(value)
    # A mock would record the call.
    if not is_mock(cls) and cls.__hash__ not in _NO_OWN_HASH:
        with suppress(Exception):
            return hash(value)
    return None
