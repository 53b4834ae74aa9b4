"""The system calls that Landlock does not cover: refused, or referred to the warden."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import struct
from collections.abc import Callable

import pyseccomp
from pyseccomp import EQ, ERRNO, MASKED_EQ, NE, NOTIFY, Arg

from pytest_codebench.sandbox.host.endings import KILLS
from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls import broker as warden
from pytest_codebench.sandbox.inside.syscalls import moves, own_signals, restarts

# Each reaches another process, or keeps state that would outlive the attempt.
_REFUSED = """
    ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp unshare setns mount
    umount2 pivot_root chroot open_tree move_mount fsopen mount_setattr open_by_handle_at bpf
    perf_event_open userfaultfd add_key request_key keyctl shmget shmat shmctl semget semop
    semtimedop semctl msgget msgsnd msgrcv msgctl ipc mq_open mq_unlink inotify_init inotify_init1
    fanotify_init syslog ioprio_set migrate_pages move_pages socketcall
"""
# Callers have another way to do each of these, and take it on this answer.
_ABSENT = """
    clone3 io_uring_setup memfd_create memfd_secret fchmodat2 utime utimes futimesat setxattrat
    removexattrat file_setattr
"""
_UNSUPPORTED = "fallocate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
_ON_SELF_ONLY = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
# Calls newer than some libseccomp, whose numbers are the same on every architecture.
_NUMBERS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}
# TIOCSTI, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR, FIOSETOWN and SIOCSPGRP.
_IOCTLS = (0x5412, 0x40086602, 0x401C5820, 0x8901, 0x8902)
_F_SETSIG, _F_SETOWN_EX = 10, 15
_PR_SET_PDEATHSIG = 1
_RLIMIT_RTTIME = 15
_CLONE_THREAD, _CLONE_NEWUSER = 0x10000, 0x10000000
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_INT = 0xFFFFFFFF


def number(name: str) -> int:
    return _NUMBERS.get(name) or int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


def numbers() -> dict[str, int]:
    """Of the calls that may be referred to the warden."""
    return {name: number(name) for name in warden.CALLS}


def program(abi: int, network: bool, *, with_warden: bool, graded: bool = False) -> bytes:
    """With `graded`, the warden also sees what it needs to keep the machine out of a label."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def add(action: int, names: str, *conditions: Arg) -> None:
        for name in names.split():
            # A call that this architecture lacks needs no rule.
            if (call := number(name)) >= 0:
                rules.add_rule(action, call, *conditions)

    refuse = ERRNO(errno.EPERM)
    add(refuse, _REFUSED)
    add(ERRNO(errno.ENOSYS), _ABSENT)
    add(ERRNO(errno.EOPNOTSUPP), _UNSUPPORTED)
    add(refuse, _ON_SELF_ONLY, Arg(0, NE, 0))
    add(refuse, "setpriority", Arg(0, NE, os.PRIO_PROCESS))
    add(refuse, "setpriority", Arg(1, NE, 0))
    add(refuse, "clone", Arg(0, MASKED_EQ, _CLONE_NEWUSER, _CLONE_NEWUSER))
    for request in _IOCTLS:
        add(refuse, "ioctl", Arg(1, MASKED_EQ, _INT, request))
    families = {socket.AF_INET, socket.AF_INET6} if network else set()
    if abi >= linux.ABI_PATHNAME_SOCKETS:
        families.add(socket.AF_UNIX)
    else:
        # One end of a datagram pair can still send to any named socket.
        for kind in socket.SOCK_DGRAM, socket.SOCK_RAW:
            add(refuse, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
        # The warden must then make every connection, and it makes only those of Unix streams.
        if with_warden and not network:
            families.add(socket.AF_UNIX)
            add(NOTIFY, "connect")
            for kind in socket.SOCK_DGRAM, socket.SOCK_RAW, socket.SOCK_SEQPACKET:
                add(refuse, "socket", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, kind))
    add(refuse, "socket", Arg(0, pyseccomp.GT, socket.AF_INET6))
    for family in set(range(socket.AF_INET6 + 1)) - families:
        add(refuse, "socket", Arg(0, EQ, family))
    if abi < linux.ABI_TRUNCATE:
        add(refuse, "truncate truncate64")
        truncating = os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC
        add(refuse, "open", Arg(1, MASKED_EQ, *truncating))
        add(refuse, "openat", Arg(2, MASKED_EQ, *truncating))
        add(ERRNO(errno.ENOSYS), "openat2")
    if abi < linux.ABI_SIGNALS:
        add(refuse, "pidfd_send_signal")
        for command in fcntl.F_SETOWN, _F_SETOWN_EX:
            add(refuse, "fcntl", Arg(1, MASKED_EQ, _INT, command))
    if with_warden:
        add(NOTIFY, f"fork vfork {warden.METADATA} {warden.SHARED_MEMORY}")
        add(NOTIFY, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NEWUSER, 0))
        # The C library opens shared memory, and little else, with one of these flags.
        for flag in os.O_NOFOLLOW, os.O_EXCL:
            add(NOTIFY, "openat", Arg(2, MASKED_EQ, flag | os.O_DIRECTORY | os.O_TRUNC, flag))
        if abi < linux.ABI_SIGNALS:
            add(NOTIFY, warden.SIGNALS)
        if 0 < abi < linux.ABI_MOVES:
            add(NOTIFY, moves.RENAMES)
        if graded:
            _refer_kills(add, abi)
            _refer_handlers(add)
    source, sink = os.pipe()
    with open(sink, "wb") as file:
        rules.export_bpf(file)
    with open(source, "rb") as exported:
        return exported.read()


def _refer_kills(add: Callable[..., None], abi: int) -> None:
    """Every way to bring about SIGKILL or SIGTERM that is not already referred or refused."""
    for kill in KILLS:
        if abi >= linux.ABI_SIGNALS:
            for name, place in (own_signals.SENDERS | {"pidfd_send_signal": 1}).items():
                add(NOTIFY, name, _is(place, kill))
        add(NOTIFY, "fcntl", _is(1, _F_SETSIG), _is(2, kill))
        add(NOTIFY, "prctl", _is(0, _PR_SET_PDEATHSIG), _is(1, kill))
    # Which signal a timer sends is in memory, where the caller can change it.
    add(NOTIFY, "timer_create", Arg(1, NE, 0))
    for limit in resource.RLIMIT_CPU, _RLIMIT_RTTIME:
        add(NOTIFY, "setrlimit", _is(0, limit))
        add(NOTIFY, "prlimit64", Arg(0, EQ, 0), _is(1, limit), Arg(2, NE, 0))


def _refer_handlers(add: Callable[..., None]) -> None:
    if restarts.IS_SUPPORTED:
        for name in restarts.HANDLED.split():
            add(NOTIFY, "rt_sigaction", _is(0, signal.Signals[name]), Arg(1, NE, 0))


def _is(place: int, value: int) -> Arg:
    """A condition on an argument of type `int`, of which the kernel ignores the upper half."""
    return Arg(place, MASKED_EQ, _INT, value)


def install(code: bytes, *, with_warden: bool) -> int:
    """Filter this process and all that it starts. Returns the descriptor for the warden."""
    buffer = ctypes.create_string_buffer(code)
    described = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))

    def install_with(flags: int) -> int:
        result = linux.libc.syscall(number("seccomp"), _SET_MODE_FILTER, flags, described)
        return linux.checked(result)

    if not with_warden:
        return install_with(0)
    try:
        # From Linux 5.19, a signal cannot interrupt a call that the warden has begun to make.
        return install_with(_NEW_LISTENER | _WAIT_KILLABLE)
    except OSError:
        return install_with(_NEW_LISTENER)
