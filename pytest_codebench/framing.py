"""Messages on a stream socket. Runs in the worker, the judge, the candidate and the inspector.

A stream has no boundaries, so each message is sent as a frame: four bytes that give the length of
the body, and then the body, in MessagePack. Open files can be attached to a frame's first byte.

There are three ways to read, for three kinds of reader:

- `receive` takes exactly one frame from a sender that is trusted.
- `frames` and `batches` split chunks that the worker reads itself, while it watches limits.
- `Reader` keeps a buffer, so that a small message costs one system call. The bridge uses it.
"""

import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import msgspec

_HEADER_BYTES = 4
_MAX_EVENT_BYTES = 64 << 20
_CHUNK_BYTES = 1 << 16
# The size of a C `int`, which is how the kernel hands over a descriptor.
_DESCRIPTOR_BYTES = 4

_Message = TypeVar("_Message")


class TooLong(msgspec.DecodeError):
    """A frame announces a longer body than its reader accepts."""


def with_header(body: bytes) -> bytes:
    """The frame for a body that is already encoded."""
    return len(body).to_bytes(_HEADER_BYTES) + body


def framed(message: object) -> bytes:
    """The frame for anything that msgspec can encode."""
    return with_header(msgspec.msgpack.encode(message))


def send(channel: socket.socket, message: object, descriptors: list[int]) -> None:
    """Encode a message and write it, with these open files attached."""
    write(channel, framed(message), descriptors)


def write(channel: socket.socket, frame: bytes, descriptors: list[int]) -> None:
    """Write a whole frame, with these open files attached."""
    sent = 0
    if descriptors:
        sent = socket.send_fds(channel, [frame], descriptors)
    if sent < len(frame):
        channel.sendall(memoryview(frame)[sent:])


def receive(channel: socket.socket) -> tuple[bytes, list[int]]:
    """The next body, and the descriptor sent with it if any. Empty once the sender has gone."""
    header, descriptors, _, _ = socket.recv_fds(channel, _HEADER_BYTES, 1)
    if not header:
        return b"", descriptors
    return channel.recv(int.from_bytes(header), socket.MSG_WAITALL), descriptors


def frames(chunks: Iterable[bytes]) -> Iterator[bytearray]:
    """The bodies in a stream that arrives in chunks of any size. Raises `TooLong`."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        while (body := _take_body(buffer, _MAX_EVENT_BYTES)) is not None:
            yield body


def batches(chunks: Iterable[bytes], max_bytes: int) -> Iterator[list[bytearray]]:
    """As `frames`, but the bodies that each chunk completes come together."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        bodies = []
        while (body := _take_body(buffer, max_bytes)) is not None:
            bodies.append(body)
        if bodies:
            yield bodies


def _take_body(buffer: bytearray, max_bytes: int) -> bytearray | None:
    """Remove the first frame from `buffer` and return its body, or None if it is not all there.

    The length is checked as soon as it arrives, so a sender cannot make the buffer grow at will.
    """
    if len(buffer) < _HEADER_BYTES:
        return None
    size = int.from_bytes(buffer[:_HEADER_BYTES])
    if size > max_bytes:
        raise TooLong("a message is too long")
    end = _HEADER_BYTES + size
    if len(buffer) < end:
        return None
    body = buffer[_HEADER_BYTES:end]
    del buffer[:end]
    return body


class Reader(Generic[_Message]):
    """Reads and decodes one message after another from a blocking socket."""

    def __init__(
        self,
        channel: socket.socket,
        decode: Callable[[bytearray], _Message],
        *,
        max_bytes: int,
        max_descriptors: int,
    ) -> None:
        """With `max_descriptors` at 0, the kernel discards any open file that is attached."""
        # The open files that have arrived, in the order that they were sent.
        self.descriptors: deque[int] = deque()
        self._channel = channel
        self._decode = decode
        self._max_bytes = max_bytes
        self._buffer = bytearray()
        self._room_for_descriptors = 0
        if max_descriptors:
            self._room_for_descriptors = socket.CMSG_SPACE(_DESCRIPTOR_BYTES * max_descriptors)

    @property
    def has_more(self) -> bool:
        """Whether some of the next message has been read already."""
        return bool(self._buffer)

    def next(self) -> _Message:
        """Wait for a message. Raises `TooLong`, or `ConnectionResetError` at the stream's end."""
        buffer = self._buffer
        while not buffer or (body := _take_body(buffer, self._max_bytes)) is None:
            data, attached, _, _ = self._channel.recvmsg(_CHUNK_BYTES, self._room_for_descriptors)
            if not data:
                raise ConnectionResetError
            for _, _, numbers in attached:
                self.descriptors.extend(memoryview(numbers).cast("i"))
            buffer += data
        return self._decode(body)
