"""Give a check what its task promises, or say that this machine cannot.

A correct program fails under a low `ulimit` or on a full disk, and that must not count against it.
So the launcher drops the soft limits that it inherited, and the host looks at the hard limits and
at the disk.

The `require_` functions must be called only while no candidate runs and scratch is empty.
Otherwise a wrong program could fill the disk, and so choose to be unscored.
"""

import ctypes
import os
import resource
import struct
import sys
import time
from contextlib import suppress

from pytest_codebench.sandbox.scratch import BLOCK_BYTES

# How every message about a full disk ends.
MAKE_ROOM = "Make room, or set TMPDIR to a folder on another disk"

KB = 1 << 10
MB = 1 << 20

# What every check may count on, besides its task's limits. Both are Linux's defaults.
_OPEN_FILES = 1024
_STACK_BYTES = 8 * MB
# Address space that is not memory in use: libraries, and what `malloc` reserves for threads.
_MAPPED_MB = 1024
# The kernel's limit on CPU time must lie beyond the task's, so that the task's is met first.
_SPARE_CPU_SECONDS = 2
# The sandbox's own processes, and some threads.
_SPARE_PROCESSES = 16
# A name counts as a block toward `disk_mb`, but no more than so many are promised.
_MOST_NAMES = 4096
_RETRY_SECONDS = 0.1

# The number of the system call, its command, and the `if_dqblk` that it fills in.
_QUOTACTL_FD = 443
_GET_QUOTA = 0x800007 << 8
_QUOTA = struct.Struct("6Q24x")
_USER_QUOTA = 0
_GROUP_QUOTA = 1

_libc = ctypes.CDLL(None)


class Shortage(Exception):
    """The machine has less than a task promises. That is never a candidate's result."""


def lift_soft_limits() -> bool:
    """Drop the soft limits that the launcher inherited, so that a task's own take their place.

    Returns whether the stack's size has changed, which takes effect only in a new program.
    """
    for name in "AS", "DATA", "FSIZE", "NPROC", "CPU":
        _set_soft_limit(getattr(resource, f"RLIMIT_{name}"), resource.RLIM_INFINITY)

    open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= open_files < _OPEN_FILES:
        _set_soft_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)

    # A larger stack is lowered too: each thread's would be as large, and counts as memory.
    stack_before = resource.getrlimit(resource.RLIMIT_STACK)
    if sys.platform == "linux":
        _set_soft_limit(resource.RLIMIT_STACK, _STACK_BYTES)
    return resource.getrlimit(resource.RLIMIT_STACK) != stack_before


def _set_soft_limit(kind: int, wanted: int) -> None:
    """Set it to `wanted`, or as near to that as the hard limit allows."""
    _, hard = resource.getrlimit(kind)
    if wanted == resource.RLIM_INFINITY or exceeds_hard_limit(kind, wanted):
        wanted = hard
    # macOS rejects some values that it reports itself.
    with suppress(ValueError, OSError):
        resource.setrlimit(kind, (wanted, hard))


def exceeds_hard_limit(kind: int, needed: float) -> bool:
    _, hard = resource.getrlimit(kind)
    return hard != resource.RLIM_INFINITY and hard < needed


def require_limits(cpu_seconds: float, memory_mb: int, disk_mb: int, processes: int) -> None:
    """Raise `Shortage` if a hard limit of this process, which candidates inherit, is too low."""
    address_space = (memory_mb + _MAPPED_MB) * MB
    seconds = int(cpu_seconds) + _SPARE_CPU_SECONDS
    _require(resource.RLIMIT_AS, address_space, "the task's memory_mb", option="-v", unit=KB)
    _require(resource.RLIMIT_DATA, memory_mb * MB, "the task's memory_mb", option="-d", unit=KB)
    _require(resource.RLIMIT_FSIZE, disk_mb * MB, "the task's disk_mb", option="-f", unit=KB)
    _require(resource.RLIMIT_CPU, seconds, "the task's cpu_seconds", option="-t")
    _require(resource.RLIMIT_NOFILE, _OPEN_FILES, "a program's open files", option="-n")
    _require(resource.RLIMIT_STACK, _STACK_BYTES, "a program's stack", option="-s", unit=KB)
    _require(resource.RLIMIT_NPROC, _threads_needed(processes), "the task's processes", option="-u")


def _require(kind: int, needed: int, purpose: str, *, option: str, unit: int = 1) -> None:
    """`option` and `unit` are those by which the shell's `ulimit` sets this kind of limit."""
    if exceeds_hard_limit(kind, needed):
        _, hard = resource.getrlimit(kind)
        raise Shortage(
            f"the hard limit `ulimit {option}` is {hard // unit}, "
            f"which is too low for {purpose}: raise it to {needed // unit} or more"
        )


def _threads_needed(processes: int) -> int:
    """The least limit on processes that will do. Linux counts all of a user's threads toward it."""
    needed = processes + _SPARE_PROCESSES
    with suppress(OSError):
        # Counting this user's threads is slow, and matters only if the limit is near.
        if exceeds_hard_limit(resource.RLIMIT_NPROC, needed + _threads_of_all_users()):
            return needed + _threads_of_this_user()
    return needed


def _threads_of_all_users() -> int:
    # The file reads like "0.20 0.18 0.12 1/80 11206", where 80 threads exist.
    with open("/proc/loadavg", "rb", buffering=0) as file:
        _, _, after_slash = file.read().partition(b"/")
    return int(after_slash.split()[0])


def _threads_of_this_user() -> int:
    count = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.stat(f"/proc/{pid}").st_uid == os.getuid():
                count += len(os.listdir(f"/proc/{pid}/task"))
    return count


class Room:
    """What is free, at one moment, on the disk that holds a folder and under the user's quota.

    The host uses it. `bytes` is the space, and `names` how many more files can be made.
    """

    def __init__(self, folder: str) -> None:
        disk = os.statvfs(folder)
        # A file system that sets no limit reports a total of 0.
        self.bytes = disk.f_bavail * disk.f_frsize if disk.f_blocks else sys.maxsize
        self.names = disk.f_favail if disk.f_files else sys.maxsize
        if sys.platform == "linux":
            handle = os.open(folder, os.O_RDONLY)
            self._apply_quota(handle, _USER_QUOTA, os.geteuid())
            self._apply_quota(handle, _GROUP_QUOTA, os.getegid())
            os.close(handle)

    def _apply_quota(self, handle: int, kind: int, owner: int) -> None:
        quota = ctypes.create_string_buffer(_QUOTA.size)
        if _libc.syscall(_QUOTACTL_FD, handle, _GET_QUOTA | kind, owner, quota) != 0:
            return
        most_kb, _, used_bytes, most_names, _, used_names = _QUOTA.unpack(quota.raw)
        if most_kb:
            self.bytes = min(self.bytes, max(0, most_kb * KB - used_bytes))
        if most_names:
            self.names = min(self.names, max(0, most_names - used_names))

    def holds(self, disk_mb: int, used_bytes: int = 0) -> bool:
        """Whether an attempt that has written `used_bytes` can write the rest of `disk_mb`."""
        promised_bytes = disk_mb * MB
        promised_names = min(_MOST_NAMES, promised_bytes // BLOCK_BYTES)
        bytes_to_come = promised_bytes - used_bytes
        names_to_come = promised_names - used_bytes // BLOCK_BYTES
        return self.bytes >= bytes_to_come and self.names >= names_to_come


def require_room(folder: str, disk_mb: int, patience_seconds: float = 0) -> None:
    """Raise `Shortage` unless `disk_mb` can be written in `folder`.

    Some file systems free space slowly, so it looks again for up to `patience_seconds`.
    """
    deadline = time.monotonic() + patience_seconds
    while True:
        room = Room(folder)
        if room.holds(disk_mb):
            return
        if time.monotonic() >= deadline:
            break
        time.sleep(_RETRY_SECONDS)

    lacks_space = room.bytes < disk_mb * MB
    left = f"{room.bytes // MB} MB" if lacks_space else f"{room.names} files"
    raise Shortage(
        f"the disk that holds {folder} is full: it has room for {left}, and the task's "
        f"disk_mb is {disk_mb}. {MAKE_ROOM}"
    )
