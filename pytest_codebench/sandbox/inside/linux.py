"""Linux's mechanisms other than seccomp: Landlock, namespaces and capabilities."""

import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import landlockpy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from pytest_codebench.sandbox.policy import DEVICES, TERMINAL_DEVICES, Policy, grants

libc = ctypes.CDLL(None, use_errno=True)

# The versions of Landlock that first covered each of these. On an older one, seccomp and the
# syscall broker make up for it.
ABI_MOVES = 2
ABI_TRUNCATE = 3
ABI_SIGNALS = 6
ABI_PATHNAME_SOCKETS = 9

CLONE_NEWUSER = 0x10000000
_CLONE_NEWNET = 0x40000000
_CLONE_NEWIPC = 0x08000000
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1
_CAPABILITY_VERSION_3 = 0x20080522
# The effective, permitted and inheritable sets, of 64 bits each.
_NO_CAPABILITIES = bytes(24)


def checked(result: int) -> int:
    """The result of a function of `libc`. Raises its error as an `OSError` if it failed."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def works_in_a_fork(step: Callable[[], object]) -> bool:
    """Try a step that cannot be undone in a process that is then thrown away."""
    pid = os.fork()
    if pid == 0:
        try:
            step()
            os._exit(0)
        finally:
            os._exit(1)
    _, status = os.waitpid(pid, 0)
    return status == 0


def landlock_abi(policy: Policy) -> int:
    """The newest version of Landlock whose rules the kernel accepts, or 0.

    That may be less than it claims: RHEL 9 reports version 6, and rejects its scope for signals.
    """
    if "landlock" in policy.without:
        return 0
    try:
        claimed = min(landlockpy.abi_version(), policy.landlock_abi)
    except (OSError, landlockpy.LandlockError):
        return 0
    for abi in range(claimed, 0, -1):
        with suppress(OSError, landlockpy.LandlockError), _empty_ruleset(abi):
            return abi
    return 0


def _empty_ruleset(abi: int) -> Ruleset:
    """Rules that refuse all that this version covers, except the network, which is seccomp's."""
    scoped = Scope.NONE
    if abi >= ABI_SIGNALS:
        scoped = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
    return Ruleset(
        handled_fs=landlockpy.flags.fs_for_abi(abi), handled_net=AccessNet(0), scoped=scoped
    )


def landlock(
    abi: int, read: Iterable[str], write: Iterable[str], secrets: list[str], *, has_terminals: bool
) -> int:
    """Build Landlock's rules, and return their descriptor, for `ruleset.enter`."""
    rules = _empty_ruleset(abi)
    # A set, since a root inside another has the same hundreds of entries.
    for path, may_read_files in {grant for root in read for grant in grants(root, secrets)}:
        rights = AccessFS.NONE
        if os.path.isdir(path):
            rights |= AccessFS.READ_DIR
        if may_read_files:
            rights |= AccessFS.READ_FILE | AccessFS.EXECUTE
        with suppress(FileNotFoundError, PermissionError):
            rules.allow_path(path, rights)

    for device in filter(os.path.exists, DEVICES):
        rules.allow_path(device, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)

    if has_terminals:
        using = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.IOCTL_DEV
        for device in filter(os.path.exists, TERMINAL_DEVICES):
            rules.allow_path(device, using & landlockpy.flags.fs_for_abi(abi))

    making_devices = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
    for folder in write:
        rules.allow_path(folder, landlockpy.flags.fs_for_abi(abi) & ~making_devices)
    with rules:
        return os.dup(rules.fileno())


def enter_namespaces(loopback: bool) -> bool:
    """Leave the machine's network and its System V IPC. Returns whether the kernel allowed it.

    An ordinary user needs a user namespace for that, and root can do without one. With `loopback`,
    the new network has a working 127.0.0.1.
    """
    isolating = _CLONE_NEWNET | _CLONE_NEWIPC
    for flags in CLONE_NEWUSER | isolating, isolating:
        # Some systems allow the first step and refuse the rest, and there is no way back.
        if works_in_a_fork(partial(_unshare, flags, loopback=True)):
            _unshare(flags, loopback)
            return True
    return False


def _unshare(flags: int, loopback: bool) -> None:
    user, group = os.getuid(), os.getgid()
    checked(libc.unshare(flags))
    if flags & CLONE_NEWUSER:
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/uid_map", f"{user} {user} 1")
        _write("/proc/self/gid_map", f"{group} {group} 1")
    if loopback:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        # A port that one attempt used must be free for the next, so none is kept in TIME_WAIT.
        with suppress(OSError):
            _write("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0")


def _write(path: str, text: str) -> None:
    with open(path, "w") as file:
        file.write(text)


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends, so that none can slip away."""
    checked(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))


def drop_privileges() -> None:
    """Give up every capability, and the means to gain one by running a program such as `sudo`."""
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    checked(libc.capset(header, _NO_CAPABILITIES))
