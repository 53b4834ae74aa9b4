"""Hold an agent to a few ports of the loopback, on a machine that gives it no network of its own.

The filter leaves it only stream sockets, and refers every `connect`. As in `unix_sockets`, the
broker connects a new socket, and puts it in place of the caller's.
"""

import errno
import ipaddress
import os
import socket
import struct
from collections.abc import Collection
from contextlib import suppress

from pytest_codebench.sandbox.inside.syscalls import unix_sockets
from pytest_codebench.sandbox.inside.syscalls.calls import Call
from pytest_codebench.sandbox.processes import descendants

# Where the address lies in a `struct sockaddr_in`, and in a `struct sockaddr_in6`.
_ADDRESS_BYTES: dict[int, slice] = {socket.AF_INET: slice(4, 8), socket.AF_INET6: slice(8, 24)}
_MAX_ADDRESS_BYTES = 28
# The columns of /proc/net/tcp, and the state of a socket that listens.
_LOCAL_ADDRESS, _STATE, _INODE = 1, 3, 9
_LISTENING = "0A"


def connect(call: Call, ports: Collection[int], ancestor: int) -> int:
    """Make a `connect` for its caller, if it is to one of `ports` or to a server of the agent's.

    The agent's processes are the descendants of `ancestor`.
    """
    _, address, length, *_ = call.args
    sockaddr = call.memory(address, min(length, _MAX_ADDRESS_BYTES)).ljust(
        _MAX_ADDRESS_BYTES, b"\0"
    )
    (family,) = struct.unpack_from("H", sockaddr)
    if family not in _ADDRESS_BYTES:
        return unix_sockets.connect(call)

    host = ipaddress.ip_address(sockaddr[_ADDRESS_BYTES[family]])
    (port,) = struct.unpack_from("!H", sockaddr, 2)
    plain = getattr(host, "ipv4_mapped", None) or host
    if not (plain.is_loopback or plain.is_unspecified):
        raise OSError(errno.ENETUNREACH, "not the loopback")
    if port not in ports and not _is_served_by_agent(port, ancestor):
        raise OSError(errno.ECONNREFUSED, "not one of the agent's ports")

    with socket.socket(family) as new:
        new.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        new.connect((str(host), port))
        unix_sockets.put_in_place(call, new)
    return 0


def _is_served_by_agent(port: int, ancestor: int) -> bool:
    """Whether the port has listeners, and all are the agent's. Each address may have its own."""
    listeners = set()
    for table in "/proc/net/tcp", "/proc/net/tcp6":
        with suppress(FileNotFoundError), open(table) as file:
            for row in map(str.split, file):
                if row[_STATE] == _LISTENING and row[_LOCAL_ADDRESS].endswith(f":{port:04X}"):
                    listeners.add(f"socket:[{row[_INODE]}]")

    held = set()
    for pid in descendants(ancestor):
        with suppress(OSError):
            for entry in os.scandir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    held.add(os.readlink(entry.path))
    return bool(listeners) and listeners <= held
