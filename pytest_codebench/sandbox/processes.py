"""Find and end everything that a process has started, and learn how a process ended."""

import os
import signal
from contextlib import suppress

# What the OOM killer, a scheduler or a user sends to end a process.
KILLS = (signal.SIGKILL, signal.SIGTERM)

# The place of the exit code among the fields that follow the name in /proc/PID/stat.
_EXIT_CODE_FIELD = 49
_STAT_BYTES = 2048
_SIGKILL = int(signal.SIGKILL)
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")

if not _KERNEL_LISTS_CHILDREN:
    # psutil is the last resort: it reads every process of the machine, and makes a fork server
    # larger. It is imported here because a server may later see only the task's packages.
    import psutil


def descendants(ancestor: int) -> list[int]:
    """The ids of a process's children, their children and so on. Empty if it has gone."""
    if not _KERNEL_LISTS_CHILDREN:
        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(ancestor).children(recursive=True)]
        return []
    found = _children(ancestor)
    # The list grows as it is walked, a generation at a time.
    for pid in found:
        found.extend(_children(pid))
    return found


def _children(pid: int) -> list[int]:
    """Linux lists each child under the thread that started it. Any of them may end meanwhile."""
    children: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as file:
                children.extend(map(int, file.read().split()))
    return children


def exit_status(pid: int) -> int:
    """The wait status of a process that is ending or not yet collected; otherwise 0.

    Linux sets it before it closes the process's files, and so before anyone can notice the end.
    """
    try:
        # A fork server calls this for every child, and a file object would cost it page faults.
        descriptor = os.open(b"/proc/%d/stat" % pid, os.O_RDONLY)
        try:
            _, _, after_name = os.read(descriptor, _STAT_BYTES).rpartition(b")")
        finally:
            os.close(descriptor)
        return int(after_name.split()[_EXIT_CODE_FIELD])
    except (OSError, IndexError):
        return 0


def kill(pid: int) -> None:
    """End a process, or with a negative number a group, if it is still there."""
    try:
        os.kill(pid, _SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def end_descendants() -> float:
    """Kill and collect all that this process has started. Returns their CPU seconds.

    That includes orphans, if this process adopts them (`linux.adopt_orphans`).
    """
    seconds = 0.0
    # A descendant may fork while the others are killed, so go on until there is no child left.
    try:
        while True:
            collected, _, usage = os.wait4(-1, os.WNOHANG)
            if not collected:
                living = descendants(os.getpid())
                if not living:
                    continue
                for pid in living:
                    kill(pid)
                _, _, usage = os.wait4(-1, 0)
            seconds += usage.ru_utime + usage.ru_stime
    except ChildProcessError:
        return seconds
