"""Record which of its processes an attempt may itself have ended with SIGKILL or SIGTERM.

A candidate that the OOM killer ends deserves another try. One that calls `os.kill(os.getpid(), 9)`
does not, and its exit status is the same. So every call by which a process can send one of these
two signals, or have the kernel send it later, passes through the broker and is noted here. A
process that ends by one of them, and is not on record, was ended from outside.
"""

import errno
import os
from contextlib import suppress

from pytest_codebench.sandbox.inside.syscalls.calls import Call, as_int
from pytest_codebench.sandbox.processes import KILLS

# The calls that send a signal to the id in their first argument, each with the place of the signal.
SENDERS = {"kill": 1, "tkill": 1, "tgkill": 2, "rt_sigqueueinfo": 1, "rt_tgsigqueueinfo": 2}
# These arrange a signal for the caller: on its parent's death, or from a timer.
TO_THE_CALLER = ("prctl", "timer_create")
# These reach processes that cannot be known beforehand: by a descriptor, or by a limit on CPU
# time, which children inherit.
_TO_ANYONE = ("pidfd_send_signal", "fcntl", "setrlimit", "prlimit64")

# The bits of the flags of `clone` that name the signal which the child's end sends to its parent.
_EXIT_SIGNAL_MASK = 0xFF


class OwnSignals:
    """The broker's record of one child of a fork server, with all that the child starts.

    That child is the attempt's *first* process. Where a signal's reach is in doubt, the record
    takes in more processes, so that a candidate never gains a second try by its own act.
    """

    def __init__(self) -> None:
        self._targets: set[int] = set()
        self._covers_all_but_the_first = False
        self._covers_all = False

    def note(self, call: Call) -> None:
        """Record whom a call that is about to be let through could end."""
        first_argument, *_ = call.args
        if call.name in SENDERS:
            sent = as_int(call.args[SENDERS[call.name]])
            if sent in KILLS:
                self._note_target(as_int(first_argument))
        # The filter refers the next two kinds only with arguments that can kill.
        elif call.name in TO_THE_CALLER:
            self._targets.add(_process_of(call.caller))
        elif call.name in _TO_ANYONE:
            self._covers_all = True
        elif call.name == "clone":
            exit_signal = first_argument & _EXIT_SIGNAL_MASK
            if exit_signal in KILLS:
                self._covers_all = True

    def _note_target(self, target: int) -> None:
        """`target` is as for `kill`: an id, minus a group's id, 0 for its own group, -1 for all."""
        if target > 0:
            self._targets.add(_process_of(target))
        elif target < -1 and _leads_a_session(-target):
            # Any process may be in the group but the first, which cannot join another's session.
            self._targets.add(-target)
            self._covers_all_but_the_first = True
        else:
            self._covers_all = True

    def may_have_ended(self, pid: int, is_first: bool) -> bool:
        """Whether the attempt itself may have sent the signal that ended this process."""
        if self._covers_all or pid in self._targets:
            return True
        return self._covers_all_but_the_first and not is_first


def _process_of(thread: int) -> int:
    """The id of the process that a thread belongs to.

    An id that is not in use is refused. If the call were let through, a new thread could get that
    id in the meantime, and its process would be killed with no record.
    """
    try:
        with open(f"/proc/{thread}/status", "rb") as file:
            _, _, after_label = file.read().partition(b"\nTgid:")
    except FileNotFoundError:
        raise ProcessLookupError(errno.ESRCH, "no such process") from None
    return int(after_label.split()[0])


def _leads_a_session(pid: int) -> bool:
    with suppress(ProcessLookupError):
        return os.getsid(pid) == pid
    return False
