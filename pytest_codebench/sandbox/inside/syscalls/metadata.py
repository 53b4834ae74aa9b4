"""Change the mode, owner or times of a file in scratch, and refuse that for any other file.

Landlock does not cover these calls, so none of them is ever let through. The broker finds the file
that the caller means, and makes the change itself.
"""

import errno
import os

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls.calls import AT_FDCWD, Call, as_int

_CHMODS = ("chmod", "fchmod", "fchmodat")
_CHOWNS = ("chown", "fchown", "lchown", "fchownat")
CALLS = (*_CHMODS, *_CHOWNS, "utimensat")

# The calls that take flags, each with the place of those among its arguments.
_PLACE_OF_FLAGS = {"fchownat": 4, "utimensat": 3}
_AT_SYMLINK_NOFOLLOW = 0x100
_MODE_BITS = 0o7777
# In place of a user or a group, this leaves it as it is.
_UNCHANGED = -1
# Two of `struct timespec`.
_TIMES_BYTES = 32


def change(call: Call) -> None:
    """Make one of `CALLS` for its caller. Raises `Outside` unless the file is in scratch."""
    # Each names its file by a descriptor, by a path, or by both. The new values follow.
    if call.name in ("fchmod", "fchown"):
        descriptor, *values = call.args
        path_address = 0
    elif call.name in ("chmod", "chown", "lchown"):
        descriptor = AT_FDCWD
        path_address, *values = call.args
    else:
        descriptor, path_address, *values = call.args
    name = call.text(path_address) if path_address else ""

    with call.pinned(as_int(descriptor), name, follow=_follows_links(call)) as path:
        if call.name in _CHMODS:
            mode, *_ = values
            os.chmod(path, mode & _MODE_BITS)
        elif call.name in _CHOWNS:
            user, group, *_ = values
            _require_same_owner(as_int(user), as_int(group))
        else:
            times_address, *_ = values
            _set_times(call, path, times_address)


def _follows_links(call: Call) -> bool:
    if call.name in _PLACE_OF_FLAGS:
        flags = call.args[_PLACE_OF_FLAGS[call.name]]
        return not flags & _AT_SYMLINK_NOFOLLOW
    return call.name != "lchown"


def _require_same_owner(user: int, group: int) -> None:
    """Every file in scratch is this user's, so the only change that is allowed changes nothing."""
    if user not in (_UNCHANGED, os.getuid()) or group not in (_UNCHANGED, os.getgid()):
        raise PermissionError(errno.EPERM, "another owner")


def _set_times(call: Call, path: str, times_address: int) -> None:
    # A null pointer stands for the present time.
    times = None
    if times_address:
        times = call.memory(times_address, _TIMES_BYTES).ljust(_TIMES_BYTES, b"\0")
    linux.checked(linux.libc.utimensat(AT_FDCWD, path.encode(), times, 0))
