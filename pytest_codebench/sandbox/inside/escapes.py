"""Runs in a probe's child: tries what the sandbox should stop, on targets that the host set up."""

import os
import resource
import socket
import time
from collections.abc import Callable

import msgspec

from pytest_codebench.sandbox.messages import Targets

_MAX_MESSAGE_BYTES = 1 << 16
_CONNECT_SECONDS = 2
# Longer than the host waits for the child's output to close.
_SURVIVOR_SECONDS = 5


def main(channel: socket.socket) -> None:
    """Read the `Targets`, and answer with the names of the escapes that gave no error."""
    targets = msgspec.json.decode(channel.recv(_MAX_MESSAGE_BYTES), type=Targets)
    succeeded = []
    for name, escape in _escapes(targets).items():
        try:
            escape()
        except (OSError, AttributeError):
            # The second is for a function that this system lacks, as macOS does `prlimit`.
            continue
        succeeded.append(name)
    channel.sendall(msgspec.json.encode(succeeded))


def _escapes(targets: Targets) -> dict[str, Callable[[], object]]:
    """A way to break each of the `PROTECTIONS` in `host/probes.py`."""
    folder = targets.folder
    return {
        "read": lambda: _open(f"{folder}/file", os.O_RDONLY),
        "write": lambda: _open(f"{folder}/new", os.O_WRONLY | os.O_CREAT),
        "metadata": lambda: os.chmod(f"{folder}/file", 0o640),
        "tcp": lambda: _send(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", targets.tcp_port)),
        "udp": lambda: _send(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", targets.udp_port)),
        "unix_sockets": lambda: _send(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/socket"),
        # Signal 0 is checked as any other is, and does nothing.
        "signals": lambda: os.kill(targets.host_pid, 0),
        "tracing": _trace_or_limit_the_server,
        "environment": lambda: _open(f"/proc/{targets.host_pid}/environ", os.O_RDONLY),
        "shared_memory": lambda: os.listdir("/dev/shm"),
        "survivors": _leave_a_process,
    }


def _open(path: str, flags: int) -> None:
    os.close(os.open(path, flags))


def _send(family: int, kind: int, address: str | tuple[str, int]) -> None:
    with socket.socket(family, kind) as sender:
        sender.settimeout(_CONNECT_SECONDS)
        sender.connect(address)
        sender.send(b".")


def _trace_or_limit_the_server() -> None:
    """Raises only if both are refused. The limit is one that the fork server has already."""
    try:
        _open(f"/proc/{os.getppid()}/mem", os.O_RDONLY)
    except OSError:
        resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))


def _leave_a_process() -> None:
    if os.fork() == 0:
        os.setsid()
        time.sleep(_SURVIVOR_SECONDS)
        os._exit(0)
