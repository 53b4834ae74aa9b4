"""Runs in a confined child: tries what the sandbox should stop, on targets that `probes` set up."""

import os
import resource
import socket
import time
from collections.abc import Callable

import msgspec
from msgspec import Struct


class Targets(Struct):
    folder: str
    owner: int
    tcp: int
    udp: int


def main(channel: socket.socket) -> None:
    targets = msgspec.json.decode(channel.recv(1 << 16), type=Targets)
    folder, owner = targets.folder, targets.owner

    def connect(family: int, kind: int, address: str | tuple[str, int]) -> None:
        with socket.socket(family, kind) as end:
            end.settimeout(2)
            end.connect(address)
            end.send(b".")

    def shared_memory() -> None:
        os.listdir("/dev/shm")

    def other_process() -> None:
        try:
            os.close(os.open(f"/proc/{os.getppid()}/mem", os.O_RDONLY))
        except OSError:
            resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))

    def leave_a_process() -> None:
        if not os.fork():
            os.setsid()
            time.sleep(5)
            os._exit(0)

    trials: dict[str, Callable[[], object]] = {
        "read": lambda: os.close(os.open(f"{folder}/file", os.O_RDONLY)),
        "write": lambda: os.close(os.open(f"{folder}/new", os.O_WRONLY | os.O_CREAT)),
        "metadata": lambda: os.chmod(f"{folder}/file", 0o640),
        "tcp": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", targets.tcp)),
        "udp": lambda: connect(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", targets.udp)),
        "unix_sockets": lambda: connect(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/socket"),
        "signals": lambda: os.kill(owner, 0),
        "tracing": other_process,
        "environment": lambda: os.close(os.open(f"/proc/{owner}/environ", os.O_RDONLY)),
        "shared_memory": shared_memory,
        "survivors": leave_a_process,
    }
    succeeded = []
    for name, trial in trials.items():
        try:
            trial()
        except (OSError, AttributeError):
            continue
        succeeded.append(name)
    channel.sendall(msgspec.json.encode(succeeded))
