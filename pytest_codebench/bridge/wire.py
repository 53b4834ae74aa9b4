"""The messages, and their framing on a socket."""

import socket
from collections import deque
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

MAX_MESSAGE_MB = 256
# Of values inside values. Lists, dicts, sets and deep tuples are sent flat, and add nothing to it.
MAX_DEPTH = 200
_MAX_DESCRIPTORS = 8

RETURN, RAISE, FAULT = "return", "raise", "fault"


class Broken(BaseException):
    """The bridge can go no further. It stays broken, so catching this gains nothing."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Descriptor(NamedTuple):
    """An open file that the judge hands to the candidate, which gets a number of its own for it."""

    number: int
    # Whether the judge keeps it open too.
    is_kept: bool = True


class Box(Struct, array_like=True, gc=False):
    """The whole content of a mutable container."""

    id: int
    kind: str
    changed: bool
    setup: Any
    content: list[Any] | bytes
    # For an instance of a subclass, its handle and its class's.
    owner: tuple[int, int] | None = None


class Shape(Struct, array_like=True):
    """A class, as far as a stand-in needs it."""

    handle: int
    module: str
    qualname: str
    bases: list[int]
    methods: list[str] = []
    attributes: list[str] = []
    tuple_fields: list[str] = []
    # Name, `init` and `compare`; None unless it is a dataclass.
    data_fields: list[tuple[str, bool, bool]] | None = None
    traits: list[str] = []
    # Of a class of the tests, the attributes that its instances are known to have.
    fields: list[str] = []


class Message(Struct, array_like=True, gc=False):
    # The chain of calls, which one thread serves at each end.
    strand: int
    verb: str
    values: list[Any]
    boxes: list[Box] = []
    shapes: list[Shape] = []
    released: list[int] = []
    # How many messages the sender had read.
    seen: int = 0
    threaded: bool = False
    ended: list[int] = []
    # What has changed in the sender's process: see `surroundings`.
    surroundings: list[Any] = []
    # The CPU seconds that the bridge has cost the sender so far.
    spent: float = 0.0


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Message).decode


def frame(message: Message) -> bytes:
    body = _encode(message)
    _check_size(len(body))
    return len(body).to_bytes(4) + body


def _check_size(size: int) -> None:
    if size > MAX_MESSAGE_MB << 20:
        raise Broken("unsupported", f"a value is larger than {MAX_MESSAGE_MB} MB")


class Reader:
    def __init__(self, channel: socket.socket, *, takes_descriptors: bool) -> None:
        # Those that have arrived, in the order that messages mention them.
        self.descriptors: deque[int] = deque()
        self._room = socket.CMSG_SPACE(4 * _MAX_DESCRIPTORS) if takes_descriptors else 0
        self._channel = channel
        self._buffer = bytearray()

    def next(self) -> Message:
        self._fill(4)
        size = int.from_bytes(self._buffer[:4])
        _check_size(size)
        self._fill(4 + size)
        body = self._buffer[4 : 4 + size]
        del self._buffer[: 4 + size]
        return _decode(body)

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            data, attached, _, _ = self._channel.recvmsg(1 << 16, self._room)
            if not data:
                raise ConnectionResetError
            for _, _, numbers in attached:
                self.descriptors.extend(memoryview(numbers).cast("i"))
            self._buffer += data
