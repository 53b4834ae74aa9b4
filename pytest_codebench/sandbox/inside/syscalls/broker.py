"""The syscall broker: decides the system calls that the seccomp filter refers to the launcher.

A caller can change its memory after the broker has read it, and so swap a path that was approved
for another. So a call is let through on the strength of a path only where Landlock will judge it
again. Otherwise the broker makes the call itself, and hands the caller the result.
"""

import errno
import os
import threading

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls import (
    metadata,
    moves,
    own_signals,
    restarts,
    shared_memory,
    unix_sockets,
)
from pytest_codebench.sandbox.inside.syscalls.calls import Call, as_int
from pytest_codebench.sandbox.inside.syscalls.own_signals import OwnSignals
from pytest_codebench.sandbox.messages import SHARED_MEMORY_FOLDER, WRITABLE_FOLDERS
from pytest_codebench.sandbox.processes import descendants

_FORKS = ("fork", "vfork", "clone")
# The calls that wait for nothing but the broker, so that no signal should interrupt them.
NEVER_BLOCKING = (
    *_FORKS,
    *metadata.CALLS,
    *shared_memory.LINKS_AND_UNLINKS,
    *moves.RENAMES,
    *own_signals.SENDERS,
    *own_signals.TO_THE_CALLER,
    "rt_sigaction",
    "pidfd_send_signal",
    "setrlimit",
    "prlimit64",
)
# Every call that the filter may refer.
CALLS = (*NEVER_BLOCKING, "open", "openat", "ioctl", "connect", "fcntl")

# The targets of `kill` that are neither a process nor a group by its number.
_OWN_GROUP = 0
_EVERY_PROCESS = -1


class SyscallBroker:
    """Answers for the processes under one installed filter: a fork server's, or an agent's.

    The launcher calls `answer` whenever `listener` is readable.
    """

    def __init__(
        self,
        listener: int,
        *,
        ancestor: int,
        numbers: dict[str, int],
        root: str,
        most_processes: int,
        abi: int,
    ) -> None:
        """`ancestor` is the trusted process whose descendants are the attempt.

        `numbers` are those of `CALLS`, and `abi` is the version of Landlock that is in use.
        """
        self.listener = listener
        self.ancestor = ancestor
        # The record of the ancestor's latest child.
        self.own_signals = OwnSignals()
        self._numbers = numbers
        self._names = {number: name for name, number in numbers.items()}
        self._writable = [f"{root}/{folder}" for folder in WRITABLE_FOLDERS]
        self._shared_memory = f"{root}/{SHARED_MEMORY_FOLDER}"
        self._most_processes = most_processes
        self._abi = abi

    def answer(self) -> None:
        """Take the next call that is waiting, and settle it."""
        try:
            call = Call(self.listener, self._names, self._writable)
        except OSError:
            # The caller was killed or interrupted meanwhile.
            return
        if call.name != "connect":
            call.settle(self._decide)
            return
        # A connection may have to wait for a listener that is itself waiting for the broker.
        try:
            threading.Thread(target=call.settle, args=[self._connect], daemon=True).start()
        except RuntimeError:
            call.settle(_try_again)

    def _connect(self, call: Call) -> int:
        return unix_sockets.connect(call)

    def _decide(self, call: Call) -> int | None:
        """The call's result, or None to let the kernel make it. An `OSError` refuses it."""
        if call.caller == self.ancestor:
            if call.name in _FORKS:
                self.own_signals = OwnSignals()
            return None

        if call.name in metadata.CALLS:
            metadata.change(call)
            return 0
        if call.name in shared_memory.CALLS:
            result = shared_memory.redirect(call, self._shared_memory)
            if result is not None:
                return result
        if call.name in moves.CALLS and self._abi < linux.ABI_MOVES:
            return moves.move(call, self._numbers["renameat2"])

        if call.name in _FORKS and len(descendants(self.ancestor)) >= self._most_processes:
            raise OSError(errno.EAGAIN, "too many processes")
        if call.name in own_signals.SENDERS and self._abi < linux.ABI_SIGNALS:
            self._check_signal(as_int(call.args[0]))
        if call.name == "rt_sigaction":
            restarts.trace_if_needed(call)
        self.own_signals.note(call)
        return None

    def _check_signal(self, target: int) -> None:
        """Refuse a signal that would reach beyond the attempt, as a newer Landlock does itself."""
        if target == _OWN_GROUP:
            return
        if target == _EVERY_PROCESS:
            raise PermissionError(errno.EPERM, "not the attempt's")

        attempt = descendants(self.ancestor)
        if target < 0:
            group = -target
            if not any(os.getpgid(pid) == group for pid in attempt):
                raise ProcessLookupError(errno.ESRCH, "not the attempt's")
            return

        # If there is no such process, this raises the error that the caller expects.
        os.kill(target, 0)
        # The target may be a thread's id.
        if not any(os.path.exists(f"/proc/{pid}/task/{target}") for pid in attempt):
            raise PermissionError(errno.EPERM, "not the attempt's")


def _try_again(call: Call) -> int:
    raise BlockingIOError(errno.EAGAIN, "the broker has no thread to spare")
