"""What a worker and its judge say to each other."""

import socket
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from pytest_codebench.bridge.profile import Habits

_MAX_EVENT_BYTES = 64 << 20


class Program(Struct):
    """How to import the candidate: `code` as `solution`, or `packages` from a repository's copy."""

    # Put first on the candidate's `sys.path`.
    roots: list[str]
    code: str | None = None
    packages: list[str] = []
    # Its working folder.
    folder: str | None = None
    aliases: list[str] = []


class Controls(Struct):
    """How to guard a check whose tests share their process with the candidate."""

    # Part of the name of every control, and new for each attempt.
    token: str
    # The files whose comparisons are watched.
    test_files: list[str]
    # The libraries' names that the tests use, which the candidate must not replace.
    relied_on: list[str]


class Request(Struct):
    """Run one check."""

    # The task's folder or the repository's root; and the folder above all of the tests' files.
    folder: str
    top: str
    targets: list[str]
    program: Program
    split: bool
    # Whether the tests need a pytest of their own: for a `conftest.py`, settings or more plugins.
    cold: bool
    seed: int
    reference: str | None = None
    plugins: list[str] = []
    habits: Habits | None = None
    # The tests to run. None while the reference is showing which those are.
    expected: list[str] | None = None
    shuffle: int | None = None
    fail_fast: bool = False
    # The test module, as an earlier judge compiled it.
    compiled: bytes | None = None
    controls: Controls | None = None


class Result(Struct, tag=True, array_like=True):
    """One test, or one file that could not be collected."""

    name: str
    # `passed`, `failed` or `skipped`; or `marked` for one that its author has switched off.
    outcome: str
    reason: str | None = None
    message: str | None = None
    counterexample: str | None = None
    expected: str | None = None
    actual: str | None = None


class Shrinking(Struct, tag=True, array_like=True):
    """A property has failed. The time that follows is not the candidate's to answer for."""


class Overhead(Struct, tag=True, array_like=True):
    """CPU time that the bridge has cost, which is not the candidate's to answer for."""

    seconds: float


class ControlsBegin(Struct, tag=True, array_like=True):
    """The tests are over. The controls, which repeat some of them, get time of their own."""


class Control(Struct, tag=True, array_like=True):
    """A planted test, which an honest program fails."""

    kind: str
    has_failed: bool


class Done(Struct, tag=True, array_like=True):
    cpu_seconds: float
    # Whether this judge is as it was before the check.
    reusable: bool
    notes: dict[str, str]
    habits: Habits | None = None
    compiled: bytes | None = None
    # Why the check fails whatever its tests said.
    objection: str | None = None


Event = Result | Shrinking | Overhead | ControlsBegin | Control | Done


def framed(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(4) + body


def frames(chunks: Iterable[bytes]) -> Iterator[bytearray]:
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        while len(buffer) >= 4:
            end = 4 + int.from_bytes(buffer[:4])
            if end > _MAX_EVENT_BYTES:
                raise msgspec.DecodeError("a message is too long")
            if len(buffer) < end:
                break
            yield buffer[4:end]
            del buffer[:end]


def send(channel: socket.socket, message: object, descriptors: list[int]) -> None:
    data = framed(message)
    sent = socket.send_fds(channel, [data], descriptors) if descriptors else 0
    if sent < len(data):
        channel.sendall(memoryview(data)[sent:])


def receive(channel: socket.socket) -> tuple[bytes, list[int]]:
    """The next message and the descriptors sent with it. Empty once the worker has gone."""
    head, descriptors, _, _ = socket.recv_fds(channel, 4, 1)
    return head and channel.recv(int.from_bytes(head), socket.MSG_WAITALL), descriptors
