"""Keep a signal from failing a system call that only waits for the warden.

The kernel ends that wait with EINTR if the signal's handler was installed without SA_RESTART, as
those of dash and Python are. No program expects that of `fork`, `kill` or `unlink`, and a shell's
pipeline would fail whenever one of its commands ended at the wrong moment.

So the launcher traces a process from the moment that it installs such a handler. When a signal
interrupts one of those calls, the launcher has the kernel make the call again after the handler.
That needs x86-64 and leave to use `ptrace`. Elsewhere the process runs untraced.
"""

import ctypes
import os
import signal
import struct
from collections.abc import Collection
from contextlib import suppress

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls.calls import Call

IS_SUPPORTED = os.uname().machine == "x86_64"
# The signals whose handlers are looked at. Not SIGINT, which every Python handles.
HANDLED = "SIGCHLD SIGALRM SIGVTALRM SIGPROF SIGUSR1 SIGUSR2 SIGTERM SIGHUP SIGIO"

_POKE_USER, _CONTINUE, _GET_REGISTERS, _SEIZE, _LISTEN = 6, 7, 12, 0x4206, 0x4208
# A handler is inherited, so tracing passes on by fork, vfork and clone.
_FOLLOW_CHILDREN = 2 | 4 | 8
_EVENT_STOP = 128
_ALL_THREADS = 0x40000000
# Places in `user_regs_struct`.
_REGISTERS, _RESULT, _THIRD_ARGUMENT, _NUMBER = 27, 10, 12, 15
# The kernel's own results: restart if the handler asks for that, and restart in any case.
_ERESTARTSYS, _ERESTARTNOINTR = -512, -513
_ACTION = struct.Struct("QQ")
_SA_RESTART = 0x10000000


class Restarter:
    """The launcher calls `resume_all` whenever `descriptor` is readable."""

    def __init__(self, restarted: Collection[int], openat: int) -> None:
        """`restarted` are the numbers of calls that never wait for anything but the warden."""
        self._restarted = restarted
        self._openat = openat
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        mask = struct.pack("Q120x", 1 << (signal.SIGCHLD - 1))
        self.descriptor = linux.checked(linux.libc.signalfd(-1, mask, os.O_CLOEXEC))

    def resume_all(self) -> None:
        os.read(self.descriptor, 4096)
        with suppress(ChildProcessError):
            while (change := os.waitpid(-1, os.WNOHANG | _ALL_THREADS))[0]:
                if os.WIFSTOPPED(change[1]):
                    self._resume(*change)

    def _resume(self, thread: int, status: int) -> None:
        event, number = status >> 16, os.WSTOPSIG(status)
        if not event:
            self._restart_call(thread)
            _ptrace(_CONTINUE, thread, 0, number)
        elif event == _EVENT_STOP and number != signal.SIGTRAP:
            # Stopped as by SIGSTOP, which it must stay until SIGCONT.
            _ptrace(_LISTEN, thread)
        else:
            _ptrace(_CONTINUE, thread)

    def _restart_call(self, thread: int) -> None:
        registers = (ctypes.c_long * _REGISTERS)()
        _ptrace(_GET_REGISTERS, thread, 0, ctypes.addressof(registers))
        if registers[_RESULT] != _ERESTARTSYS:
            return
        # Opening a file that exists may wait for it, as for a named pipe, and be interrupted.
        creates = registers[_NUMBER] == self._openat and registers[_THIRD_ARGUMENT] & os.O_EXCL
        if creates or registers[_NUMBER] in self._restarted:
            _ptrace(_POKE_USER, thread, _RESULT * 8, _ERESTARTNOINTR)


def trace_if_needed(call: Call) -> None:
    """Begin to trace the caller of `rt_sigaction`, if its new handler would interrupt calls."""
    with suppress(OSError, struct.error):
        handler, flags = _ACTION.unpack(call.memory(call.args[1], _ACTION.size))
        if handler in (signal.SIG_DFL, signal.SIG_IGN) or flags & _SA_RESTART:
            return
        if _ptrace(_SEIZE, call.caller, 0, _FOLLOW_CHILDREN):
            for thread in os.listdir(f"/proc/{call.caller}/task"):
                _ptrace(_SEIZE, int(thread), 0, _FOLLOW_CHILDREN)


def _ptrace(request: int, thread: int, address: int = 0, data: int = 0) -> bool:
    """Whether it worked. A thread may be traced already, or have been killed meanwhile."""
    result: int = linux.libc.ptrace(request, thread, ctypes.c_long(address), ctypes.c_long(data))
    return result == 0
