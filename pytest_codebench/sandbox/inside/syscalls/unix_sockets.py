"""Let an attempt connect to its own Unix sockets, where Landlock cannot tell them from others.

`multiprocessing` needs such sockets for its managers and, from Python 3.14, to start any process.
The caller's own `connect` is never let through, since it could change the address once that has
been read. The broker connects a new socket, and puts it in place of the caller's: taking the
caller's own needs `pidfd_getfd`, which Docker refuses.
"""

import errno
import os
import socket
import struct

from pytest_codebench.sandbox.inside.syscalls.calls import AT_FDCWD, Call, as_int

# How a `struct sockaddr_un` begins, and its size.
_UNIX_FAMILY = struct.pack("H", socket.AF_UNIX)
_MAX_ADDRESS_BYTES = 110


def connect(call: Call) -> int:
    """Make a `connect` for its caller, if it is to a socket in scratch.

    This waits for as long as the listener's queue is full, if the caller's socket would.
    """
    descriptor_register, address, length, *_ = call.args
    descriptor = as_int(descriptor_register)
    if not os.readlink(f"/proc/{call.caller}/fd/{descriptor}").startswith("socket:"):
        raise OSError(errno.ENOTSOCK, "not a socket")

    sockaddr = call.memory(address, min(as_int(length), _MAX_ADDRESS_BYTES))
    # The name of an abstract socket begins with a null byte, and so is empty here.
    name, _, _ = sockaddr[len(_UNIX_FAMILY) :].partition(b"\0")
    if not sockaddr.startswith(_UNIX_FAMILY) or not name:
        raise PermissionError(errno.EPERM, "not a socket in the scratch folder")

    flags = _open_flags(call.caller, descriptor)
    with call.pinned(AT_FDCWD, os.fsdecode(name)) as path, socket.socket(socket.AF_UNIX) as new:
        new.setblocking(not flags & os.O_NONBLOCK)
        new.connect(path)
        put_in_place(call, new)
    return 0


def put_in_place(call: Call, connected: socket.socket) -> None:
    """Give the caller of `connect` this socket in place of its own, with that one's flags."""
    descriptor = as_int(call.args[0])
    flags = _open_flags(call.caller, descriptor)
    connected.setblocking(not flags & os.O_NONBLOCK)
    call.give(connected.fileno(), in_place_of=descriptor, flags=flags & os.O_CLOEXEC)


def _open_flags(pid: int, descriptor: int) -> int:
    """The flags of another process's descriptor, which /proc shows in octal."""
    with open(f"/proc/{pid}/fdinfo/{descriptor}", "rb") as file:
        _, _, after_label = file.read().partition(b"flags:")
    return int(after_label.split()[0], 8)
