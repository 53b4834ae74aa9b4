"""Values to messages and back. Decoding reads hostile bytes: it calls nothing that they name."""

from __future__ import annotations

import sys
from contextlib import suppress
from os import close, fstat, set_inheritable
from os.path import samestat
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge import views
from pytest_codebench.bridge.encoding.containers import (
    BY_NAME,
    KINDS,
    LIBRARY_KINDS,
    Kind,
    Shared,
    Table,
    kind_of,
)
from pytest_codebench.bridge.encoding.values import VALUES, value_name
from pytest_codebench.bridge.names import is_dunder, is_mock
from pytest_codebench.bridge.objects import mirrors, shapes
from pytest_codebench.bridge.objects.standins import Bound, Variables, is_standin
from pytest_codebench.bridge.wire import MAX_DEPTH, RAISE, Box, Broken, Descriptor, Message, Shape

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# Anything but None, a boolean, a float, bytes, a small integer and sound text is a tagged list.
TUPLE, BOX, BIG, RAW, VALUE, YOURS, MINE, NEW, CLASS, NAMED, BOUND, LOOP, AWAITED, AGAIN = range(14)
NESTED, CLOSE, VIEW, DESCRIPTOR, BLANK = range(14, 19)
# From this depth on, tuples are sent flat; and from this one, an exception loses its chain.
_FLAT_DEPTH, _CHAIN_DEPTH = 32, 120
_AS_THEY_ARE = {type(None), bool, float, bytes}
_WORD = 2**63
_NO_OWN_HASH: tuple[Any, ...] = (None, object.__hash__)


class Codec:
    """One end's record of what has crossed. An object that has crossed lives as long as this."""

    def __init__(self, peer: Peer, side: int) -> None:
        self.peer = peer
        self.table = Table()
        # By address: a stand-in's hash; an exception's text, and where it was raised.
        self.hashes: dict[int, int] = {}
        self.texts: dict[int, str] = {}
        self.places: dict[int, str] = {}
        self.sent = self.seen = 0
        # How often either end has changed a container that both held.
        self.changes = 0
        # The open files to go with the message that was last packed.
        self.descriptors: list[Descriptor] = []
        # By the judge's number for an open file, this end's.
        self._files: dict[int, int] = {}
        self._last_id = side
        # This end's objects, by handle and by address.
        self.mine: dict[int, Any] = {}
        self.handles: dict[int, int] = {}
        self._described: dict[int, tuple[int, type]] = {}
        # The other end's.
        self._theirs: dict[int, Any] = {}
        self._their_handles: dict[int, int] = {}
        self._shapes: dict[int, tuple[Shape, Any]] = {}
        self.mirrors: dict[int, type] = {}
        self._message = Message(0, "", [])
        self._queue: list[tuple[Shared, bool]] = []

    def fork(self, peer: Peer) -> Codec:
        """This record for the bridge to a forked child, which has inherited every stand-in.

        The child's containers are copies of its own, so none is shared yet.
        """
        forked = Codec(peer, self._last_id)
        for name in "mine handles hashes _described _theirs _their_handles _shapes".split():
            getattr(forked, name).update(getattr(self, name))
        return forked

    def pack(self, strand: int, verb: str, values: Any, surroundings: Any = ()) -> Message:
        self.sent += 1
        message = self._message = Message(strand, verb, [], [], [], seen=self.seen)
        for shared in self.table.by_id.values():
            if shared.has_changed():
                self.changes += 1
                self._enqueue(shared, changed=True)
        message.values = self._pack_all(values, 0)
        if verb == RAISE and message.values[0][0] != NEW:
            # It may have been given a note, a cause or an attribute since it first crossed.
            message.values = [[AGAIN, message.values[0], *self._pack_exception(values[0], 0)]]
        if surroundings:
            message.surroundings = self._pack_all(surroundings, 0)
        for shared, changed in self._queue:
            message.boxes.append(self._pack_box(shared, changed))
        self._queue.clear()
        if self.table.by_id:
            message.released = self.table.release_unused()
        return message

    def _next_id(self) -> int:
        self._last_id += 2
        return self._last_id

    def _enqueue(self, shared: Shared, *, changed: bool) -> None:
        if shared.sent_in != self.sent:
            shared.sent_in = self.sent
            self._queue.append((shared, changed))

    def _pack_box(self, shared: Shared, changed: bool) -> Box:
        container, kind, owner = shared.container, shared.kind, None
        if shared.known is None and type(container) not in KINDS and kind.name not in LIBRARY_KINDS:
            owner = self._export(container), self._describe(type(container))
        # What changed since the look at the start of this message must be noticed by the next.
        if shared.known is None or changed:
            shared.known = kind.read(container)
        known = shared.known
        content = known if type(known) is bytes else self._pack_all(known, 0)
        setup = kind.setup(container)
        if callable(setup):
            # A factory may be a stand-in, which cannot be made before the containers are.
            setup = None
            content.append(self._pack(container.default_factory, 0))  # type: ignore[union-attr]
        return Box(shared.id, kind.name, changed, setup, content, owner)

    def _pack_all(self, values: Any, depth: int) -> list[Any]:
        if depth > MAX_DEPTH:
            raise Broken("unsupported", f"a value is nested more than {MAX_DEPTH} deep")
        return [
            value
            if (cls := type(value)) in _AS_THEY_ARE
            or (cls is int and -_WORD <= value < _WORD)
            or (cls is str and value.isascii())
            else self._pack(value, depth + 1)
            for value in values
        ]

    def _pack(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if issubclass(cls, tuple) and not self._has_crossed(value):
            if cls is Descriptor:
                self.descriptors.append(value)
                return [DESCRIPTOR, value.number]
            if depth >= _FLAT_DEPTH and tuple.__len__(value):
                return [NESTED, self._pack_nested(value, depth)]
            if cls is tuple:
                return [TUPLE, self._pack_all(value, depth)]
        if cls is str:
            return [RAW, value.encode(errors="surrogatepass")]
        if cls is int:
            return [BIG, value.to_bytes(value.bit_length() // 8 + 1, signed=True)]
        if shared := self.table.by_address.get(id(value)):
            self._enqueue(shared, changed=False)
            return [BOX, shared.id]
        if cls in KINDS:
            return self._share(value, KINDS[cls])
        if hasattr(cls, "_asyncio_future_blocking") and value._asyncio_future_blocking is True:
            value._asyncio_future_blocking = False
            return [AWAITED, self._pack(value, depth)]
        if (handle := self._their_handles.get(id(value))) is not None:
            return [YOURS, handle]
        if (handle := self.handles.get(id(value))) is not None and not issubclass(cls, type):
            return [MINE, handle]
        if cls is Variables:
            return self._share(dict(value), KINDS[dict])
        if is_standin(value) and not self.peer.is_judge:
            # It was made by `__new__` alone, so the judge has yet to make the real one.
            handle = self._next_id()
            self._adopt(handle, value)
            return [BLANK, handle, self._their_handles[id(cls)]]
        if is_standin(value):
            raise Broken("unsupported", "an object of an earlier attempt was used")
        if cls is Bound:
            return [BOUND, self._pack(value.__self__, depth), value.__name__]
        if name := value_name(value) or self._logger_name(value):
            return [VALUE, name, self._pack_all(VALUES[name][0](value), depth)]
        if kind := kind_of(value):
            if kind.name == "ndarray" and id(value.base) in self.table.by_address:
                if parts := views.take_apart(value):
                    return [VIEW, self._pack_all(parts, depth)]
            return self._share(value, kind)
        return self._pack_object(value, depth)

    def _has_crossed(self, value: Any) -> bool:
        return id(value) in self.handles or id(value) in self._their_handles

    def _logger_name(self, value: Any) -> str | None:
        """A logger crosses by name where both ends have the same loggers."""
        if "logs" not in self.peer.surroundings.facets:
            return None
        logging = sys.modules["logging"]
        if not issubclass(type(value), logging.Logger):
            return None
        is_registered = value.manager.loggerDict.get(value.name, logging.root) is value
        return "logger" if is_registered else None

    def _pack_nested(self, outermost: tuple[Any, ...], depth: int) -> list[Any]:
        """Tuples within tuples as one flat list, in which a `CLOSE` follows the items of each.

        Each gets a handle, so that a structure that grows a cell at a time is sent only once.
        """
        steps: list[Any] = []
        unfinished = [(outermost, tuple.__iter__(outermost))]
        while unfinished:
            current, items = unfinished[-1]
            for item in items:
                is_tuple = issubclass(type(item), tuple) and tuple.__len__(item)
                if is_tuple and not self._has_crossed(item):
                    unfinished.append((item, tuple.__iter__(item)))
                    break
                steps += self._pack_all([item], depth)
            else:
                unfinished.pop()
                of_class = None
                if type(current) is not tuple:
                    self.peer.rules.sending(current)
                    of_class = self._describe(type(current))
                steps.append([CLOSE, tuple.__len__(current), self._export(current), of_class])
        return steps

    def _share(self, container: Any, kind: Kind) -> list[Any]:
        shared = self.table.add(Shared(self._next_id(), container, kind))
        self._enqueue(shared, changed=True)
        return [BOX, shared.id]

    def _pack_object(self, value: Any, depth: int) -> list[Any]:
        cls, rules = type(value), self.peer.rules
        if issubclass(cls, type):
            handle = self._describe(value)
            self.mine[handle], self.handles[id(value)] = value, handle
            return [CLASS, handle]
        if name := rules.name_to_send(value):
            return [NAMED, self._export(value), *name]
        if (asyncio := sys.modules.get("asyncio")) and issubclass(cls, asyncio.AbstractEventLoop):
            return [LOOP, self._export(value)]
        rules.sending(value)
        packed = [NEW, self._export(value), self._describe(cls, value), None]
        if issubclass(cls, BaseException):
            return [*packed, *self._pack_exception(value, depth)]
        # A mock would record the call.
        if not is_mock(cls) and cls.__hash__ not in _NO_OWN_HASH:
            with suppress(Exception):
                packed[3] = hash(value)
        for base in mirrors.FROZEN_BASES:
            if issubclass(cls, base):
                return [*packed, *self._pack_all([mirrors.native_data(value, base)], depth)]
        return packed

    def _pack_exception(self, error: BaseException, depth: int) -> list[Any]:
        args = BaseException.args.__get__(error)  # type: ignore[attr-defined]
        if isinstance(error, BaseExceptionGroup):
            args = error.message, error.exceptions
        place = shapes.whereabouts(error, self.peer.rules.code_folder)
        state = shapes.exception_state(error, with_chain=depth < _CHAIN_DEPTH)
        described = len(self._message.shapes)
        packed = [self._pack_all(part, depth + 1) for part in (args, (*state, place))]
        for shape in self._message.shapes[described:]:
            shape.traits.append("in_error")
        return packed

    def _export(self, value: Any) -> int:
        handle = self.handles[id(value)] = self._next_id()
        self.mine[handle] = value
        return handle

    def _describe(self, cls: type, instance: Any = None) -> int:
        """The handle of a class. One of the other end's is given by its own, negated."""
        if is_standin(cls):
            return -self._their_handles[id(cls)]
        if id(cls) not in self._described:
            bases = [self._describe(base) for base in cls.__bases__ if base is not object]
            handle = self._next_id()
            self._described[id(cls)] = handle, cls
            shape = shapes.describe(cls, handle, bases)
            self._message.shapes.append(shape)
            if self.peer.rules.shares_class(cls):
                if self.peer.is_judge:
                    shape.fields = shapes.field_names(cls, instance)
                self.mine[handle], self.handles[id(cls)] = cls, handle
        return self._described[id(cls)][0]

    def unpack(self, message: Message) -> tuple[list[Any], list[Any]]:
        """The message's values, and its changes to the surroundings."""
        self.seen += 1
        for shape in message.shapes:
            if shape.handle in self._shapes:
                raise ValueError("a class was described twice")
            real = self.peer.rules.find(shape.module, shape.qualname)
            self._shapes[shape.handle] = shape, real
            self.peer.rules.described(shape, real)
        fresh = [self._create(box) for box in message.boxes]
        values = self._unpack_all(message.values, 0)
        surroundings = self._unpack_all(message.surroundings, 0)
        for box, is_new in zip(message.boxes, fresh, strict=True):
            self._fill(box, is_new)
        for number in message.released:
            # If it was sent again meanwhile, the other end has made a new copy.
            if (shared := self.table.by_id.get(number)) and shared.sent_in <= message.seen:
                self.table.drop(shared)
        return values, surroundings

    def _create(self, box: Box) -> bool:
        if box.id in self.table.by_id:
            return False
        base, kind = BY_NAME[box.kind]
        cls = base if box.owner is None else self._mirror(box.owner[1])
        container = kind.create(cls, box.setup) if kind.create else base.__new__(cls)
        if box.owner is not None:
            self._adopt(box.owner[0], container)
        self.table.add(Shared(box.id, container, kind))
        return True

    def _fill(self, box: Box, is_new: bool) -> None:
        shared = self.table.by_id[box.id]
        content = (
            box.content if isinstance(box.content, bytes) else self._unpack_all(box.content, 0)
        )
        if shared.kind.name == "defaultdict" and len(content) % 2 and isinstance(content, list):
            object.__setattr__(shared.container, "default_factory", content.pop())
        if is_new or box.changed:
            self.changes += not is_new
            shared.kind.fill(shared.container, content)
            shared.known = shared.kind.read(shared.container)

    def _unpack_all(self, values: list[Any], depth: int) -> list[Any]:
        if depth > MAX_DEPTH + 8:
            raise ValueError("nested too deep")
        return [self._unpack(v, depth + 1) if type(v) is list else v for v in values]

    def _unpack(self, packed: list[Any], depth: int) -> Any:
        tag, first = packed[0], packed[1]
        if tag == TUPLE:
            return tuple(self._unpack_all(first, depth))
        if tag == BOX:
            return self.table.by_id[first].container
        if tag == YOURS:
            return self.mine[first]
        if tag == MINE:
            return self._theirs[first]
        if tag == BIG:
            return int.from_bytes(first, signed=True)
        if tag == RAW:
            return first.decode(errors="surrogatepass")
        if tag == VALUE:
            return VALUES[first][1](*self._unpack_all(packed[2], depth))
        if tag == NEW:
            return self._unpack_object(packed, depth)
        if tag == NESTED:
            return self._unpack_nested(first, depth)
        if tag == BLANK and first not in self.mine:
            blank = self.mine[first] = self.peer.rules.blank(self.mine[packed[2]])
            self.handles[id(blank)] = first
            return blank
        if tag == VIEW:
            return views.make(*self._unpack_all(first, depth))
        if tag == DESCRIPTOR:
            return self._take_descriptor(first)
        if tag == CLASS:
            real = self._shapes[first][1]
            usable = real is not None and self.peer.rules.accepts(real)
            return self._adopt(first, real) if usable else self._mirror(first)
        if tag == NAMED:
            return self._adopt(first, self.peer.rules.find_sent(packed[2], packed[3]))
        if tag == LOOP:
            from pytest_codebench.bridge.objects.loops import RemoteLoop

            return self._adopt(first, RemoteLoop(self.peer))
        (inner,) = self._unpack_all([first], depth)
        if tag == AGAIN:
            args, state = (self._unpack_all(part, depth) for part in packed[2:])
            BaseException.__setattr__(inner, "args", args)
            self._restore(inner, *state)
            return inner
        if tag == BOUND:
            return self.peer.rules.read(inner, packed[2])
        if tag != AWAITED or not hasattr(type(inner), "_asyncio_future_blocking"):
            raise ValueError("unknown tag")
        inner._asyncio_future_blocking = True
        return inner

    def _unpack_nested(self, steps: list[Any], depth: int) -> Any:
        made: list[Any] = []
        for step in steps:
            if type(step) is not list or step[0] != CLOSE:
                made += self._unpack_all([step], depth)
                continue
            _, length, handle, of_class = step
            if not 0 < length <= len(made):
                raise ValueError("a tuple is closed before its items")
            cls: Any = tuple if of_class is None else self._mirror(of_class)
            made[-length:] = [self._adopt(handle, tuple.__new__(cls, made[-length:]))]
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

    def _adopt(self, handle: int, local: Any) -> Any:
        if self._theirs.setdefault(handle, local) is not local:
            raise ValueError("a handle was used twice")
        self._their_handles[id(local)] = handle
        return local

    def _mirror(self, handle: int) -> type:
        """The class at this end for instances of one at the other."""
        if handle < 0:
            raise Broken("unsupported", "a class of the tests cannot be subclassed")
        if handle not in self.mirrors:
            shape, real = self._shapes[handle]
            if mirrors.is_native(real):
                self.mirrors[handle] = real
            else:
                real = real if issubclass(type(real), type) else None
                mirror = mirrors.build(self.peer, shape, [*map(self._mirror, shape.bases)], real)
                self.mirrors[handle] = mirror
                self._theirs.setdefault(-handle, mirror)
                self._their_handles[id(mirror)] = handle
        return self.mirrors[handle]

    def _unpack_object(self, packed: list[Any], depth: int) -> Any:
        _, handle, of_class, hashed, *rest = packed
        cls: Any = self._mirror(of_class)
        if issubclass(cls, BaseException):
            args, state = rest
            error = self._adopt(handle, _new_exception(cls, tuple(self._unpack_all(args, depth))))
            self._restore(error, *self._unpack_all(state, depth))
            return error
        if not is_standin(cls):
            raise ValueError("a plain value was sent as an object")
        base: Any = next((b for b in mirrors.FROZEN_BASES if issubclass(cls, b)), object)
        standin = base.__new__(cls, *self._unpack_all(rest, depth))
        if type(hashed) is int:
            self.hashes[id(standin)] = hashed
        return self._adopt(handle, standin)

    def _restore(self, error: Any, attributes: Any, text: Any, *links: Any) -> None:
        for name, value in attributes:
            if name == "__notes__" or not (
                is_dunder(name) or callable(getattr(BaseException, name, 0))
            ):
                with suppress(AttributeError, TypeError):
                    BaseException.__setattr__(error, name, value)
        *chain, place = links
        for name, link in zip(
            ("__cause__", "__context__", "__suppress_context__"), chain, strict=True
        ):
            BaseException.__setattr__(error, name, link)
        if type(text) is str:
            self.texts[id(error)] = text
        if type(place) is str and id(error) not in self.handles:
            self.places[id(error)] = place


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
