"""Record which of its processes an attempt may itself have ended with SIGKILL or SIGTERM.

Runs in the warden. An exit status does not say who sent a signal. So every call by which a process
can send one of these two, or have the kernel send it later, passes through here. A process that
ends by one, and is not on record, was ended from outside.
"""

import errno
import os
from contextlib import suppress

from pytest_codebench.sandbox.host.endings import KILLS
from pytest_codebench.sandbox.inside.syscalls.calls import Call, as_int

# The calls that send a signal to an id, each with the place of the signal among its arguments.
SENDERS = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2}
# These arrange a signal for the caller: on its parent's death, or from a timer.
TO_THE_CALLER = ("prctl", "timer_create")
# These reach processes that cannot be known beforehand: by a descriptor, or by a limit on CPU
# time, which children inherit.
TO_ANYONE = ("pidfd_send_signal", "fcntl", "setrlimit", "prlimit64")

_EXIT_SIGNAL = 0xFF


class OwnSignals:
    """The record of one child of a fork server, with all that it starts."""

    def __init__(self) -> None:
        self._targets: set[int] = set()
        self._all_but_the_first = False
        self._all = False

    def note(self, call: Call) -> None:
        """seccomp refers `TO_THE_CALLER` and `TO_ANYONE` only with arguments that can kill."""
        if call.name in SENDERS:
            if as_int(call.args[SENDERS[call.name]]) in KILLS:
                self._note_target(as_int(call.args[0]))
        elif call.name in TO_THE_CALLER:
            self._targets.add(_process_of(call.caller))
        elif call.name in TO_ANYONE:
            self._all = True
        elif call.name == "clone":
            # A child can be made to send any signal to its parent when it ends.
            self._all |= (call.args[0] & _EXIT_SIGNAL) in KILLS

    def _note_target(self, target: int) -> None:
        if target > 0:
            self._targets.add(_process_of(target))
        elif target < -1 and _leads_a_session(-target):
            # The first process cannot join the session of another.
            self._targets.add(-target)
            self._all_but_the_first = True
        else:
            self._all = True

    def may_have_ended(self, pid: int, is_first: bool) -> bool:
        return self._all or pid in self._targets or (self._all_but_the_first and not is_first)


def _process_of(thread: int) -> int:
    """An id that is not in use is refused here, since a new thread might get it in time."""
    try:
        with open(f"/proc/{thread}/status", "rb") as file:
            return int(file.read().partition(b"\nTgid:")[2].split()[0])
    except FileNotFoundError:
        raise ProcessLookupError(errno.ESRCH, "no such process") from None


def _leads_a_session(pid: int) -> bool:
    with suppress(ProcessLookupError):
        return os.getsid(pid) == pid
    return False
