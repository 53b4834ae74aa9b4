"""Put a process under Landlock's rules, which `linux.landlock` has built beforehand.

This runs in every child of a fork server, so it does without the library that builds the rules.
"""

import ctypes
import os

# The number of `landlock_restrict_self`, which is the same on every architecture.
_RESTRICT_SELF = 446

_syscall = ctypes.CDLL(None, use_errno=True).syscall


def enter(ruleset: int | None) -> None:
    """Hold this process to the rules behind a descriptor, for good. None is for no Landlock.

    Each caller enters a domain of its own, and cannot trace a process outside that domain.
    """
    if ruleset is None:
        return
    if _syscall(_RESTRICT_SELF, ruleset, 0) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    # Whoever holds the descriptor can add rules, and those would hold for every later child.
    os.close(ruleset)
