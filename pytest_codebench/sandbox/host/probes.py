"""Find out which protections hold, by trying to break each from inside a cell."""

import os
import select
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pytest_codebench.sandbox.host.sandbox import Cell, Child, Nursery
from pytest_codebench.sandbox.inside import fork_server as server
from pytest_codebench.sandbox.inside.escapes import Targets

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


class Protection(Struct, frozen=True):
    mechanisms: list[str] = []
    # The protections that did not hold.
    missing: list[str] = []

    @property
    def is_none(self) -> bool:
        return "read" in self.missing and "write" in self.missing

    @property
    def warning(self) -> str:
        holes = "; ".join(PROTECTIONS[name] for name in self.missing)
        return f"THE SANDBOX IS INCOMPLETE: a candidate can {holes}. See `codebench doctor`."


def probe(cell: Cell, nursery: Nursery) -> Protection:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="codebench-"))
        Path(folder, "file").touch()
        tcp = _listen(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
        udp = _listen(stack, socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        unix = _listen(stack, socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/socket")
        child = Child(nursery, server.PROBE, 512, 1)
        stack.callback(child.close)
        ports = (end.getsockname()[1] if end else 0 for end in (tcp, udp))
        try:
            child.channel.sendall(msgspec.json.encode(Targets(folder, os.getpid(), *ports)))
            broken = set(msgspec.json.decode(child.channel.recv(4096), type=list[str]))
        except (OSError, msgspec.DecodeError):
            raise cell.fault(_last_words(child) or "a confined process ended at once") from None
        child.kill()
        # For these, what arrived is the evidence. A survivor would hold the output open.
        broken -= {"tcp", "udp", "unix_sockets", "survivors"}
        listeners = {"tcp": tcp, "udp": udp, "unix_sockets": unix}
        broken |= {name for name, end in listeners.items() if end and _readable(end.fileno(), 0)}
        if not _readable(child.output, 2000):
            broken.add("survivors")
    return Protection(cell.mechanisms, [name for name in PROTECTIONS if name in broken])


def _last_words(child: Child) -> str:
    printed = os.read(child.output, 1 << 16) if _readable(child.output, 2000) else b""
    return printed.decode(errors="replace").strip().rpartition("\n")[2]


def _listen(
    stack: ExitStack, family: int, kind: int, address: str | tuple[str, int]
) -> socket.socket | None:
    # This process may itself have no network, and then its children have none.
    with suppress(OSError):
        end = stack.enter_context(socket.socket(family, kind))
        end.bind(address)
        if kind == socket.SOCK_STREAM:
            end.listen()
        return end
    return None


def _readable(descriptor: int, milliseconds: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(milliseconds))
