"""Let an agent open the pseudo-terminals that it has made, and no others.

A grant of /dev/pts would let it read what the user types in any terminal. So Landlock allows only
/dev/ptmx, which makes a new terminal and gives its master. The broker opens the other end, for a
caller that holds the master.
"""

import errno
import os
import re
from contextlib import suppress

from pytest_codebench.sandbox.inside.syscalls.calls import Call, as_int

# The `ioctl` by which the C library asks a master for its other end.
TIOCGPTPEER = 0x5441
# Whoever opens the other end by its name gives these flags.
OPEN_FLAGS = os.O_RDWR | os.O_NOCTTY

_TERMINAL = re.compile(r"/dev/pts/(\d+)")
_INDEX = re.compile(r"^tty-index:\s*(\d+)", re.MULTILINE)


def open_peer(call: Call) -> int:
    """Make a `TIOCGPTPEER` for its caller."""
    master, _, flags, *_ = call.args
    index = _index_of(call.caller, str(as_int(master)))
    if index is None:
        raise OSError(errno.ENOTTY, "not the master of a terminal")
    return _open(call, index, flags)


def open_by_name(call: Call, path: str, flags: int) -> int | None:
    """Open a path for the caller if it is a terminal's. None if it is any other."""
    found = _TERMINAL.fullmatch(path)
    return _open(call, found[1], flags) if found else None


def _open(call: Call, index: str, flags: int) -> int:
    _require_master(call.caller, index)
    handle = os.open(f"/dev/pts/{index}", OPEN_FLAGS | flags & os.O_NONBLOCK)
    try:
        # The number may have passed to another terminal meanwhile. Now that it is open, it cannot.
        _require_master(call.caller, index)
        return call.give(handle, flags=flags & os.O_CLOEXEC)
    finally:
        os.close(handle)


def _require_master(pid: int, index: str) -> None:
    descriptors = os.listdir(f"/proc/{pid}/fdinfo")
    if not any(_index_of(pid, descriptor) == index for descriptor in descriptors):
        raise PermissionError(errno.EACCES, "not the caller's terminal")


def _index_of(pid: int, descriptor: str) -> str | None:
    """The number of the terminal whose master a descriptor is. None for any other descriptor."""
    with suppress(FileNotFoundError), open(f"/proc/{pid}/fdinfo/{descriptor}") as file:
        if found := _INDEX.search(file.read()):
            return found[1]
    return None
