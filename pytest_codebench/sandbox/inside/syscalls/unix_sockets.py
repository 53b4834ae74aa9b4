"""Let an attempt connect to its own Unix sockets, where Landlock cannot tell them from others.

Runs in the warden. `multiprocessing` needs such sockets for its managers and, from Python 3.14, to
start any process. The caller's own `connect` is never let through, since it could change the
address once that has been read. The warden connects a new socket, and puts it in place of the
caller's: taking the caller's own needs `pidfd_getfd`, which Docker refuses.
"""

import errno
import os
import socket
import struct

from pytest_codebench.sandbox.inside.syscalls.calls import CWD, Call, as_int

_FAMILY = struct.pack("H", socket.AF_UNIX)
_MAX_ADDRESS_BYTES = 110


def connect(call: Call) -> int:
    """This waits for as long as the listener's queue is full, if the caller's socket would."""
    descriptor = as_int(call.args[0])
    if not os.readlink(f"/proc/{call.caller}/fd/{descriptor}").startswith("socket:"):
        raise OSError(errno.ENOTSOCK, "not a socket")
    address = call.memory(call.args[1], min(as_int(call.args[2]), _MAX_ADDRESS_BYTES))
    name = address[len(_FAMILY) :].partition(b"\0")[0]
    if not address.startswith(_FAMILY) or not name:
        raise PermissionError(errno.EPERM, "not a socket in the scratch folder")
    flags = _flags(call.caller, descriptor)
    with call.pinned(CWD, os.fsdecode(name)) as path, socket.socket(socket.AF_UNIX) as end:
        end.setblocking(not flags & os.O_NONBLOCK)
        end.connect(path)
        call.give(end.fileno(), in_place_of=descriptor, flags=flags & os.O_CLOEXEC)
    return 0


def _flags(pid: int, descriptor: int) -> int:
    with open(f"/proc/{pid}/fdinfo/{descriptor}", "rb") as file:
        return int(file.read().partition(b"flags:")[2].split()[0], 8)
