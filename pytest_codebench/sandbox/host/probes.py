"""Find out which protections hold, by trying to break each from inside a sandbox.

A kernel can accept a mechanism and not enforce all of it. So the host sets up harmless targets, and
a child that is confined as a candidate is runs `inside/escapes.py` against them.
"""

import logging
import os
import select
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pytest_codebench.sandbox.host.launching import last_line
from pytest_codebench.sandbox.host.sandbox import Child, ForkServerHandle, Sandbox
from pytest_codebench.sandbox.messages import Targets
from pytest_codebench.sandbox.orders import PROBE

logger = logging.getLogger(__name__)

# Each protection, with what a candidate can do where it is missing.
PROTECTIONS = {
    "read": "read files outside the interpreter and its scratch folder",
    "write": "write outside its scratch folder",
    "metadata": "change the mode or times of other files",
    "tcp": "reach this machine's TCP ports",
    "udp": "reach this machine's UDP ports",
    "unix_sockets": "reach this machine's Unix sockets",
    "signals": "signal other processes",
    "tracing": "trace or limit other processes",
    "environment": "read another process's environment",
    "shared_memory": "see this machine's shared memory",
    "survivors": "leave a process running",
}

_ANY_LOCAL_PORT = ("127.0.0.1", 0)
_READ_BYTES = 1 << 16
# How long the output of a child that has ended may take to close.
_PATIENCE_MS = 2000


class Protection(Struct, frozen=True):
    """What `probe` found on one machine. Reports record it."""

    mechanisms: list[str] = []
    # The keys of `PROTECTIONS` that did not hold.
    missing: list[str] = []

    @property
    def is_none(self) -> bool:
        """Whether a candidate could both read and write the user's files."""
        return "read" in self.missing and "write" in self.missing

    @property
    def warning(self) -> str:
        """What to tell the user, if any protection is missing."""
        holes = "; ".join(PROTECTIONS[name] for name in self.missing)
        return f"THE SANDBOX IS INCOMPLETE: a candidate can {holes}. See `codebench doctor`."


def probe(sandbox: Sandbox, server: ForkServerHandle) -> Protection:
    """Try each of `PROTECTIONS` in a child of `server`, which must have no other child."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="codebench-"))
        Path(folder, "file").touch()
        listeners = {
            "tcp": _listen(stack, socket.AF_INET, socket.SOCK_STREAM, _ANY_LOCAL_PORT),
            "udp": _listen(stack, socket.AF_INET, socket.SOCK_DGRAM, _ANY_LOCAL_PORT),
            "unix_sockets": _listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/socket"),
        }
        targets = Targets(
            folder=folder,
            host_pid=os.getpid(),
            tcp_port=_port(listeners["tcp"]),
            udp_port=_port(listeners["udp"]),
        )

        child = Child(server, PROBE, memory_mb=512, disk_mb=1)
        stack.callback(child.close)
        is_broken = dict.fromkeys(_try_escapes(sandbox, child, targets), True)
        child.kill()

        # A send can succeed and reach nobody, as on a private loopback. What arrived decides.
        for name, listener in listeners.items():
            is_broken[name] = listener is not None and _is_readable(listener.fileno(), 0)
        # A survivor would hold the output open.
        is_broken["survivors"] = not _is_readable(child.output, _PATIENCE_MS)

    missing = [name for name in PROTECTIONS if is_broken.get(name)]
    logger.debug("probed the sandbox in %s; missing protections: %s", sandbox.root, missing)
    return Protection(sandbox.mechanisms, missing)


def _try_escapes(sandbox: Sandbox, child: Child, targets: Targets) -> list[str]:
    """The names of the escapes that gave the child no error."""
    try:
        child.channel.sendall(msgspec.json.encode(targets))
        return msgspec.json.decode(child.channel.recv(_READ_BYTES), type=list[str])
    except (OSError, msgspec.DecodeError):
        printed = b""
        if _is_readable(child.output, _PATIENCE_MS):
            printed = os.read(child.output, _READ_BYTES)
        raise sandbox.fault(last_line(printed) or "a confined process ended at once") from None


def _listen(
    stack: ExitStack, family: int, kind: int, address: str | tuple[str, int]
) -> socket.socket | None:
    """A socket at `address`. None if the host has no such network, and so its children none."""
    with suppress(OSError):
        listener = stack.enter_context(socket.socket(family, kind))
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener
    return None


def _port(listener: socket.socket | None) -> int:
    if listener is None:
        return 0
    _, port = listener.getsockname()
    return int(port)


def _is_readable(descriptor: int, milliseconds: int) -> bool:
    """Whether it has data, a connection or an end to report within this time."""
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(milliseconds))
