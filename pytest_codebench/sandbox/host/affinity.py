"""Keep a worker and its sandboxes' own processes on one core, and their children free of it.

A small attempt passes through the worker, the fork server and the broker, one at a time. Where
every core has a worker, the scheduler would scatter those steps, and each would meet cold caches or
wait behind another worker's. A child takes all cores back before it runs a program.
"""

import os
import sys
import threading
from contextlib import suppress


class _Before(threading.local):
    cores: tuple[int, ...] = ()


_before = _Before()


def pin(index: int) -> None:
    """Hold this thread, and what it starts, to the core with this place among those it may use."""
    if sys.platform != "linux":
        return
    # The main thread's, since this one may have been started by a thread that is pinned.
    cores = _before.cores or tuple(sorted(os.sched_getaffinity(os.getpid())))
    with suppress(OSError):
        os.sched_setaffinity(0, [cores[index % len(cores)]])
        _before.cores = cores


def cores_before_pin() -> tuple[int, ...]:
    """Empty if this thread is not pinned."""
    return _before.cores
