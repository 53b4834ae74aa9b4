"""Learn which of a child's processes SIGKILL or SIGTERM has ended.

If the OOM killer ends a candidate's subprocess, the candidate fails through no fault of its own.
But only the candidate, as that process's parent, is told how it ended. From Linux 6.15, a pidfd
that was opened while the process lived tells the host too.
"""

import ctypes
import fcntl
import os
import signal
import struct
import sys
from contextlib import suppress
from typing import NamedTuple

from pytest_codebench.sandbox.messages import Sender
from pytest_codebench.sandbox.processes import KILLS, exit_status

# Each takes a descriptor of the host's, and a candidate must not be able to use those up.
_MOST_FOLLOWED = 16
# By number, since a Python that was built for old systems, as conda's is, has no `os.pidfd_open`.
_PIDFD_OPEN = 434
_PIDFD_GET_INFO = 0xC040FF0B
_PIDFD_INFO_EXIT = 8
# Of `struct pidfd_info`: the mask of what is asked for or known, and the wait status.
_PIDFD_INFO = struct.Struct("Q52xi")

_libc = ctypes.CDLL(None)


class Kill(NamedTuple):
    """The end of a process by a signal that the sandbox itself did not send."""

    signal: signal.Signals
    sender: Sender


class Descendants:
    """Follows the processes that one `Child` has started. A `Watch` tells it which there are."""

    def __init__(self) -> None:
        self._pidfds: dict[int, int] = {}
        self._signal_by_pid: dict[int, int] = {}

    def follow(self, living: list[int]) -> None:
        """Begin to follow those of `living` that are new, and note how the missing ones ended."""
        for pid in self._pidfds.keys() - living:
            self._let_go(pid)
        if sys.platform != "linux":
            return
        for pid in living:
            if pid not in self._pidfds and len(self._pidfds) < _MOST_FOLLOWED:
                pidfd = _libc.syscall(_PIDFD_OPEN, pid, 0)
                if pidfd >= 0:
                    self._pidfds[pid] = pidfd

    def finish(self) -> dict[int, int]:
        """Stop following. Returns the signal of each process that one of `KILLS` has ended.

        Call it before the sandbox ends the rest, or those would be counted too.
        """
        self.follow([])
        return self._signal_by_pid

    def _let_go(self, pid: int) -> None:
        pidfd = self._pidfds.pop(pid)
        # /proc knows the status until the parent collects the process, and the pidfd afterwards.
        # In this order, one of them knows even if that happens in between.
        status = exit_status(pid)
        info = bytearray(_PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
        with suppress(OSError):
            fcntl.ioctl(pidfd, _PIDFD_GET_INFO, info)
            known, collected_status = _PIDFD_INFO.unpack(info)
            if known & _PIDFD_INFO_EXIT:
                status = collected_status
        os.close(pidfd)
        # The wait status of a process that a signal ended is that signal's number.
        if status in KILLS:
            self._signal_by_pid[pid] = status
