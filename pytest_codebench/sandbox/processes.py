"""Find and end everything that a process has started."""

import os
import signal
from contextlib import suppress

_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")

if not _LISTS_CHILDREN:
    # It reads every process of the machine, and makes a fork server larger. A server could not
    # import it later, when it sees only the task's packages.
    import psutil


def descendants(ancestor: int) -> list[int]:
    if not _LISTS_CHILDREN:
        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(ancestor).children(recursive=True)]
        return []
    found = [ancestor]
    for pid in found:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
                    found.extend(map(int, file.read().split()))
    return found[1:]


def kill(pid: int) -> None:
    """End a process, or with a negative number a group, if it is still there."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def end_descendants() -> float:
    """Kill and collect them all, orphans too if this is a subreaper. Returns their CPU seconds."""
    seconds = 0.0
    with suppress(ChildProcessError):
        while True:
            collected, _, usage = os.wait4(-1, os.WNOHANG)
            if not collected and (living := descendants(os.getpid())):
                for pid in living:
                    kill(pid)
                collected, _, usage = os.wait4(-1, 0)
            if collected:
                seconds += usage.ru_utime + usage.ru_stime
    return seconds
