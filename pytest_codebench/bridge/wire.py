"""Runs at both ends: the format of the bridge's messages.

A message is a request, such as "call" or "getattr", or the reply to one. In its values, None,
booleans, floats, bytes, ASCII text and integers of up to 64 bits stand as they are. Anything else
is a list that starts with one of the tags below. A handle is the number by which both ends know an
object: the judge gives out odd ones, and the candidate even ones.
"""

import socket
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pytest_codebench.framing import Reader, with_header

MAX_MESSAGE_MB = 256
TOO_LARGE = f"a value is larger than {MAX_MESSAGE_MB} MB"
# Of values inside values. Lists, dicts, sets and deep tuples are sent flat, and add nothing to it.
MAX_DEPTH = 200
_MAX_MESSAGE_BYTES = MAX_MESSAGE_MB << 20
_MAX_DESCRIPTORS = 8

# The verbs that are no request. `Service` has the others.
RETURN = "return"
RAISE = "raise"
FAULT = "fault"

# The tags, each with what follows it in its list.
TUPLE = 0  # items
CONTAINER = 1  # the id of a mutable container, whose content is in a `Snapshot`
BIG_INT = 2  # its bytes
TEXT = 3  # its UTF-8, in which lone surrogates are allowed
VALUE = 4  # a key of `VALUES`, parts
RECEIVERS = 5  # the handle of an object that lives at the receiver
SENDERS = 6  # the handle of an object that lives at the sender, and has crossed before
NEW = 7  # a new handle, its class's handle, its hash, then an exception's state or a frozen value
CLASS = 8  # the handle of a class, which a `Shape` describes
NAMED = 9  # a new handle, then the module and name under which the receiver has its own copy
BOUND = 10  # an object, the name of its method
LOOP = 11  # a new handle, for an event loop
AWAITED = 12  # a future that a coroutine is waiting for
RAISED_AGAIN = 13  # an exception that has crossed before, its present arguments and state
NESTED = 14  # deeply nested tuples, as a flat list of items and `CLOSE`s
CLOSE = 15  # a tuple's length, a new handle, its class's handle or None; only inside `NESTED`
VIEW = 16  # the parts of a NumPy array that is a view of a shared one
DESCRIPTOR = 17  # the judge's number for an open file, which is attached to the message
BLANK = 18  # a new handle, the handle of a test's class of which to make a bare instance


class Broken(BaseException):
    """The bridge can go no further. It stays broken, so catching this gains nothing.

    `reason` becomes the failed attempt's: "unsupported", "crash", "memory" or "assertion".
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Descriptor(NamedTuple):
    """An open file that the judge hands to the candidate, which gets a number of its own for it."""

    number: int
    # Whether the judge keeps it open too.
    is_kept: bool = True


class Snapshot(Struct, array_like=True, gc=False):
    """The whole content of a mutable container."""

    id: int
    # A key of `containers.BY_NAME`.
    kind: str
    # If false, the content serves only a receiver that has let go of its copy.
    changed: bool
    # What it takes to make an empty one, such as a deque's `maxlen`.
    setup: Any
    content: list[Any] | bytes
    # For an instance of a subclass, its handle and its class's.
    owner: tuple[int, int] | None = None


class Shape(Struct, array_like=True):
    """A description of a class: the names of its members, and none of their code or values."""

    handle: int
    module: str
    qualname: str
    # The handles of its bases.
    bases: list[int]
    methods: list[str] = []
    attributes: list[str] = []
    # The fields of a named tuple.
    tuple_fields: list[str] = []
    # Each field's name, `init` and `compare`. None unless it is a dataclass.
    data_fields: list[tuple[str, bool, bool]] | None = None
    # Any of "frozen", "equal_by_fields", "enumerable", "future" and "in_error".
    traits: list[str] = []
    # Of a class of the tests, the attributes that its instances are known to have.
    fields: list[str] = []


class Message(Struct, array_like=True, gc=False):
    """A request or a reply, with all that the receiver must know before it acts on it."""

    # The number of the call chain that it belongs to: see `peer`.
    chain: int
    verb: str
    values: list[Any]
    # The containers that the values mention, and any other that has changed.
    snapshots: list[Snapshot] = []
    # The classes that are mentioned for the first time.
    shapes: list[Shape] = []
    # The ids of the containers that the sender has let go of.
    released: list[int] = []
    # How many messages the sender had read.
    seen: int = 0
    # Whether the sender has a thread that does its reading. The receiver then needs one too.
    threaded: bool = False
    # The call chains whose threads have ended.
    ended: list[int] = []
    # What has changed in the sender's process: see `surroundings`.
    surroundings: list[Any] = []
    # The CPU seconds that the bridge has cost the sender so far.
    spent: float = 0.0


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Message).decode


def frame(message: Message) -> bytes:
    """The bytes to write for a message. Raises `Broken` if the other end would refuse its size."""
    body = _encode(message)
    if len(body) > _MAX_MESSAGE_BYTES:
        raise Broken("unsupported", TOO_LARGE)
    return with_header(body)


def message_reader(channel: socket.socket, *, takes_descriptors: bool) -> Reader[Message]:
    return Reader(
        channel,
        _decode,
        max_bytes=_MAX_MESSAGE_BYTES,
        max_descriptors=_MAX_DESCRIPTORS if takes_descriptors else 0,
    )
