"""Runs at both ends: system calls that are made without letting go of the interpreter's lock.

Python lets another thread run during every system call. Where many threads use the bridge, each
such change of thread costs more than the rest of a message does. These calls never wait, so no
thread is kept from running by them.
"""

from __future__ import annotations

import ctypes
from os import fsdecode, getcwd
from socket import MSG_DONTWAIT, socket

# Unlike `CDLL`, this keeps the lock during a call.
_libc = ctypes.PyDLL(None)
_send = _libc.send
_send.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_int
_send.restype = ctypes.c_ssize_t
_getcwd = _libc.getcwd
_getcwd.restype = ctypes.c_char_p

_WITHOUT_WAITING = int(MSG_DONTWAIT)
_PATH_BYTES = 4096
_PATH_ROOM = ctypes.c_size_t(_PATH_BYTES)
_Path = ctypes.c_char * _PATH_BYTES


def send_all(channel: socket, data: bytes) -> None:
    """As `channel.sendall`, which is left whatever does not fit at once, and raises any error."""
    sent = _send(channel.fileno(), data, len(data), _WITHOUT_WAITING)
    if sent < 0:
        channel.sendall(data)
    elif sent < len(data):
        channel.sendall(memoryview(data)[sent:])


class WorkingFolder:
    """Reads the working folder, for one thread at a time."""

    def __init__(self) -> None:
        self._buffer = _Path()
        self._encoded = b""
        self._path = ""

    def read(self) -> str:
        """As `os.getcwd`, which is left a path that is too long, and raises any error."""
        encoded = _getcwd(self._buffer, _PATH_ROOM)
        if encoded is None:
            return getcwd()
        if encoded != self._encoded:
            self._encoded = encoded
            self._path = fsdecode(encoded)
        return self._path
