"""Landlock, namespaces and capabilities."""

import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress

import landlockpy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from pytest_codebench.sandbox.policy import DEVICES, Policy, grants

libc = ctypes.CDLL(None, use_errno=True)

# The versions of Landlock that first covered these.
ABI_MOVES, ABI_TRUNCATE, ABI_SIGNALS, ABI_PATHNAME_SOCKETS = 2, 3, 6, 9

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_NEWUSER, _NEWNET, _NEWIPC = 0x10000000, 0x40000000, 0x08000000
_PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 36, 38
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_CAPABILITY_VERSION_3 = 0x20080522


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock_abi(policy: Policy) -> int:
    """The newest version of Landlock whose rules the kernel accepts, or 0.

    That may be less than it claims: RHEL 9 reports version 6, and rejects its scope for signals.
    """
    claimed = 0
    if "landlock" not in policy.without:
        with suppress(OSError, landlockpy.LandlockError):
            claimed = min(landlockpy.abi_version(), policy.landlock_abi)
    for abi in range(claimed, 0, -1):
        with suppress(OSError, landlockpy.LandlockError), _ruleset(abi):
            return abi
    return 0


def _ruleset(abi: int) -> Ruleset:
    scoped = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET if abi >= ABI_SIGNALS else Scope.NONE
    return Ruleset(
        handled_fs=landlockpy.flags.fs_for_abi(abi), handled_net=AccessNet(0), scoped=scoped
    )


def landlock(
    abi: int, read: Iterable[str], write: Iterable[str], secrets: list[str]
) -> Callable[[], None]:
    """Build the rules once. Each process that calls the result enters a domain of its own."""
    every = landlockpy.flags.fs_for_abi(abi)
    rules = _ruleset(abi)
    for root in read:
        for path, files in grants(root, secrets):
            listing = AccessFS.READ_DIR if os.path.isdir(path) else AccessFS.NONE
            with suppress(FileNotFoundError, PermissionError):
                rules.allow_path(path, listing | _READ_FILE if files else listing)
    for device in filter(os.path.exists, DEVICES):
        rules.allow_path(device, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
    for folder in write:
        rules.allow_path(folder, every & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
    return rules.restrict


def enter_namespaces(loopback: bool) -> bool:
    """Leave the machine's network, if the kernel allows it."""
    for flags in _NEWUSER | _NEWNET | _NEWIPC, _NEWNET | _NEWIPC:
        # Some systems allow the first step and refuse the rest, and there is no way back.
        if not (trial := os.fork()):
            try:
                _unshare(flags, loopback=True)
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(trial, 0)[1] == 0:
            _unshare(flags, loopback)
            return True
    return False


def _unshare(flags: int, loopback: bool) -> None:
    user, group = os.getuid(), os.getgid()
    checked(libc.unshare(flags))
    if flags & _NEWUSER:
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/uid_map", f"{user} {user} 1")
        _write("/proc/self/gid_map", f"{group} {group} 1")
    if loopback:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
        # A port that one attempt used must be free for the next.
        with suppress(OSError):
            _write("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0")


def _write(path: str, text: str) -> None:
    with open(path, "w") as file:
        file.write(text)


def adopt_orphans() -> None:
    checked(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))


def drop_privileges() -> None:
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    checked(libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)))
