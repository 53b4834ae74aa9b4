"""Keep a worker and its sandboxes' own processes on one core, and their children free of it.

A small attempt passes through the worker, the fork server and the broker, one at a time. Where
every core has a worker, the scheduler would scatter those steps, and each would meet cold caches or
wait behind another worker's. A child takes all cores back before it runs a program,
and only `draw_in` holds it to one again.
"""

import os
import sys
import threading
from collections.abc import Iterable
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


def draw_in(pids: Iterable[int]) -> None:
    """If this thread is pinned, have these processes take turns on its core, for good.

    It is for processes that wake each other many thousand times a second. A wake-up across cores
    costs more than a message does, and so does one that interrupts the sender.
    """
    if sys.platform != "linux" or not _before.cores:
        return
    core = os.sched_getaffinity(0)
    for pid in pids:
        with suppress(OSError):
            # Threads that start later inherit both settings.
            for thread in map(int, os.listdir(f"/proc/{pid}/task")):
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, core)
                    os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))


def cores_before_pin() -> tuple[int, ...]:
    """Empty if this thread is not pinned."""
    return _before.cores
