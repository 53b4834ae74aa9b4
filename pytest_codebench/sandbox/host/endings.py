"""Find the processes that SIGKILL or SIGTERM has ended, before the sandbox ends the rest."""

import ctypes
import fcntl
import os
import signal
import struct
import sys
from contextlib import suppress
from typing import Literal, NamedTuple

# What the OOM killer, a scheduler or a user sends to end a process.
KILLS = (signal.SIGKILL, signal.SIGTERM)

# The sender is unknown where there is no warden to keep a record.
Sender = Literal["attempt", "outside", "unknown"]

# Each takes a descriptor of the worker's, and a candidate must not be able to use those up.
_MOST_FOLLOWED = 16
# Of the fields that follow the name in /proc/PID/stat.
_EXIT_CODE_FIELD = 49
# By number, since a Python that was built for old systems, as conda's is, has no `os.pidfd_open`.
_PIDFD_OPEN = 434
_PIDFD_GET_INFO, _PIDFD_INFO_EXIT = 0xC040FF0B, 8
_PIDFD_INFO = struct.Struct("Q52xi")

_libc = ctypes.CDLL(None)


class Kill(NamedTuple):
    signal: signal.Signals
    sender: Sender


def exit_status(pid: int) -> int:
    """The wait status of a process that is ending or not yet collected; otherwise 0.

    Linux sets it before it closes the process's files, and so before anyone can notice the end.
    """
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            return int(file.read().rpartition(b")")[2].split()[_EXIT_CODE_FIELD])
    except (OSError, IndexError):
        return 0


class Descendants:
    """Follows processes that their own parents collect. Linux tells how they ended from 6.15."""

    def __init__(self) -> None:
        self._handles: dict[int, int] = {}
        self._killed: dict[int, int] = {}

    def follow(self, living: list[int]) -> None:
        for pid in self._handles.keys() - living:
            self._let_go(pid)
        for pid in living:
            has_room = len(self._handles) < _MOST_FOLLOWED
            if sys.platform == "linux" and has_room and pid not in self._handles:
                if (handle := _libc.syscall(_PIDFD_OPEN, pid, 0)) >= 0:
                    self._handles[pid] = handle

    def finish(self) -> dict[int, int]:
        """Stop following. Returns the signal of each process that one of `KILLS` has ended."""
        self.follow([])
        return self._killed

    def _let_go(self, pid: int) -> None:
        handle = self._handles.pop(pid)
        status = exit_status(pid)
        info = bytearray(_PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
        with suppress(OSError):
            fcntl.ioctl(handle, _PIDFD_GET_INFO, info)
            known, collected_status = _PIDFD_INFO.unpack(info)
            if known & _PIDFD_INFO_EXIT:
                status = collected_status
        os.close(handle)
        if status in KILLS:
            self._killed[pid] = status
