"""Keep a signal from failing a system call that only waits for the broker.

The kernel ends that wait with EINTR if the signal's handler was installed without SA_RESTART, as
those of dash and Python are. No program expects that of `fork`, `kill` or `unlink`, and a shell's
pipeline would fail whenever one of its commands ended at the wrong moment.

So the launcher traces a process from the moment that it installs such a handler. When a signal
interrupts one of those calls, the launcher has the kernel make the call again after the handler.
That needs x86-64 and permission to use `ptrace`. Elsewhere the process runs untraced.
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
HANDLED_SIGNALS = "SIGCHLD SIGALRM SIGVTALRM SIGPROF SIGUSR1 SIGUSR2 SIGTERM SIGHUP SIGIO".split()

_PTRACE_POKEUSER = 6
_PTRACE_CONT = 7
_PTRACE_GETREGS = 12
_PTRACE_SEIZE = 0x4206
_PTRACE_LISTEN = 0x4208
_PTRACE_EVENT_STOP = 128
# A wait status has its ptrace event above this many bits.
_EVENT_SHIFT = 16
# A handler is inherited, so tracing must pass on: PTRACE_O_TRACEFORK, TRACEVFORK and TRACECLONE.
_FOLLOW_CHILDREN = 2 | 4 | 8
# __WALL, for `waitpid`.
_ALL_THREADS = 0x40000000

# The length of `user_regs_struct`, and the places of `rax`, `rdx` and `orig_rax` in it.
_REGISTER_COUNT = 27
_REGISTER_BYTES = 8
_RESULT = 10
_THIRD_ARGUMENT = 12
_CALL_NUMBER = 15
# The kernel's own results: restart if the handler asks for that, and restart in any case.
_ERESTARTSYS = -512
_ERESTARTNOINTR = -513

# The start of the kernel's `struct sigaction`: the handler and the flags.
_ACTION = struct.Struct("QQ")
_SA_RESTART = 0x10000000
_SIGNAL_SET = struct.Struct("Q120x")
_READ_BYTES = 4096


class Restarter:
    """Resumes the traced threads, which the kernel stops at each signal and each fork.

    The launcher makes one, and calls `resume_all` whenever `descriptor` is readable.
    """

    def __init__(self, restarted: Collection[int], openat: int, awaited: int | None) -> None:
        """`restarted` are the numbers of calls that never wait for anything but the broker."""
        # The wait status of the launcher's child `awaited`, once that has ended.
        self.status: int | None = None
        self._awaited = awaited
        self._restarted = restarted
        self._openat = openat
        # Each stop sends the launcher SIGCHLD, which from here on arrives at `descriptor`.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        only_sigchld = _SIGNAL_SET.pack(1 << (signal.SIGCHLD - 1))
        self.descriptor = linux.checked(linux.libc.signalfd(-1, only_sigchld, os.O_CLOEXEC))
        # A child may have ended before now.
        self._collect()

    def resume_all(self) -> None:
        os.read(self.descriptor, _READ_BYTES)
        self._collect()

    def _collect(self) -> None:
        with suppress(ChildProcessError):
            while True:
                thread, status = os.waitpid(-1, os.WNOHANG | _ALL_THREADS)
                if not thread:
                    return
                if os.WIFSTOPPED(status):
                    self._resume(thread, status)
                elif thread == self._awaited:
                    self.status = status

    def _resume(self, thread: int, status: int) -> None:
        event = status >> _EVENT_SHIFT
        stop_signal = os.WSTOPSIG(status)
        if not event:
            # A signal is about to be delivered, and is passed on.
            self._restart_call(thread)
            _ptrace(_PTRACE_CONT, thread, data=stop_signal)
        elif event == _PTRACE_EVENT_STOP and stop_signal != signal.SIGTRAP:
            # It was stopped as by SIGSTOP, and must stay so until SIGCONT.
            _ptrace(_PTRACE_LISTEN, thread)
        else:
            _ptrace(_PTRACE_CONT, thread)

    def _restart_call(self, thread: int) -> None:
        """If the signal has interrupted a call that only waited for the broker, have it redone."""
        registers = (ctypes.c_long * _REGISTER_COUNT)()
        _ptrace(_PTRACE_GETREGS, thread, data=ctypes.addressof(registers))
        if registers[_RESULT] != _ERESTARTSYS:
            return
        number = registers[_CALL_NUMBER]
        # Opening a file that exists may wait for it, as for a named pipe, and must then remain
        # open to interruption. Making a new file never waits.
        makes_a_file = number == self._openat and registers[_THIRD_ARGUMENT] & os.O_EXCL
        if makes_a_file or number in self._restarted:
            offset = _RESULT * _REGISTER_BYTES
            _ptrace(_PTRACE_POKEUSER, thread, address=offset, data=_ERESTARTNOINTR)


def trace_if_needed(call: Call) -> None:
    """Begin to trace the caller of `rt_sigaction`, if its new handler would interrupt calls."""
    _, action_address, *_ = call.args
    with suppress(OSError, struct.error):
        handler, flags = _ACTION.unpack(call.memory(action_address, _ACTION.size))
        if handler in (signal.SIG_DFL, signal.SIG_IGN) or flags & _SA_RESTART:
            return
        is_newly_traced = _ptrace(_PTRACE_SEIZE, call.caller, data=_FOLLOW_CHILDREN)
        if is_newly_traced:
            # The handler is that of the whole process.
            for thread in os.listdir(f"/proc/{call.caller}/task"):
                _ptrace(_PTRACE_SEIZE, int(thread), data=_FOLLOW_CHILDREN)


def _ptrace(request: int, thread: int, *, address: int = 0, data: int = 0) -> bool:
    """Returns whether it worked. A thread may be traced already, or have been killed meanwhile."""
    result: int = linux.libc.ptrace(request, thread, ctypes.c_long(address), ctypes.c_long(data))
    return result == 0
