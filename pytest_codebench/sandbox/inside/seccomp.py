"""The seccomp filter: the system calls that Landlock does not cover are refused, or referred.

A filter sees a call's number and its registers, and never the memory that they point to. Where that
is enough, it refuses the call itself. Otherwise it refers the call to the syscall broker in the
launcher, and the caller waits for the answer. Every other call is allowed.

Importing this module raises RuntimeError where the machine has no libseccomp.
"""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import struct
from collections.abc import Callable, Iterable
from functools import partial

import pyseccomp
from pyseccomp import EQ, ERRNO, GT, MASKED_EQ, NE, NOTIFY, Arg

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls import (
    broker,
    metadata,
    moves,
    own_signals,
    restarts,
    shared_memory,
)
from pytest_codebench.sandbox.messages import AgentRules
from pytest_codebench.sandbox.processes import KILLS

# Each reaches another process, or keeps state that would outlive the attempt.
_REFUSED = """
    ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp unshare setns mount
    umount2 pivot_root chroot open_tree move_mount fsopen mount_setattr open_by_handle_at bpf
    perf_event_open userfaultfd add_key request_key keyctl shmget shmat shmctl semget semop
    semtimedop semctl msgget msgsnd msgrcv msgctl ipc mq_open mq_unlink inotify_init inotify_init1
    fanotify_init syslog ioprio_set migrate_pages move_pages socketcall
""".split()
# Each would get round another rule. They fail as on a kernel that lacks them, and callers then fall
# back on a call that is covered.
_ABSENT = """
    clone3 io_uring_setup memfd_create memfd_secret fchmodat2 utime utimes futimesat setxattrat
    removexattrat file_setattr
""".split()
# These fail as on a file system that lacks them, which callers expect.
_UNSUPPORTED = """
    fallocate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
""".split()
# The first argument of each is a process's id, and only 0, the caller, is allowed.
_ON_SELF_ONLY = """
    prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr
""".split()
# These type into a terminal, change a file's attributes, or direct signals to another process.
_REFUSED_IOCTLS = {
    "TIOCSTI": 0x5412,
    "FS_IOC_SETFLAGS": 0x40086602,
    "FS_IOC_FSSETXATTR": 0x401C5820,
    "FIOSETOWN": 0x8901,
    "SIOCSPGRP": 0x8902,
}
# Calls newer than some libseccomp, whose numbers are the same on every architecture.
_NEW_CALLS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}

_F_SETSIG = 10
_F_SETOWN_EX = 15
_PR_SET_PDEATHSIG = 1
_RLIMIT_RTTIME = 15
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
_MSG_FASTOPEN = 0x20000000
_INT_MASK = 0xFFFFFFFF

_SET_MODE_FILTER = 1
_FLAG_NEW_LISTENER = 8
_FLAG_WAIT_KILLABLE = 32
_INSTRUCTION_BYTES = 8


class Filter:
    """A compiled filter. A launcher builds it once, and each process that it forks installs it."""

    def __init__(
        self, abi: int, *, network: bool, with_broker: bool, agent: AgentRules | None
    ) -> None:
        """`abi` is the version of Landlock that is in use, and `network` allows Internet sockets.

        Unless it is an `agent`'s, the broker also sees what it needs to keep the machine out of a
        label: who sends a kill.
        """
        self.with_broker = with_broker
        self._abi = abi
        self._agent = agent

        rules = _Rules()
        _refuse_always(rules)
        _limit_sockets(rules, abi, network=network, with_broker=with_broker)
        _make_up_for_old_landlock(rules, abi)
        if with_broker:
            _refer_to_broker(rules, abi)
            _refer_handlers(rules)
            if agent is None:
                _refer_kills(rules, abi)
            else:
                _refer_for_agent(rules, agent)
        self.program = rules.compile()

    def is_accepted(self) -> bool:
        """Whether it can be installed. In some containers, one with a broker cannot."""

        def install_unprivileged() -> None:
            linux.drop_privileges()
            self.install()

        return linux.works_in_a_fork(install_unprivileged)

    def install(self) -> int | None:
        """Filter this process and all that it starts. Returns the broker's listener, if any."""
        if not self.with_broker:
            self._install_with(flags=0)
            return None
        try:
            # From Linux 5.19, a signal cannot interrupt a call that the broker has begun to make.
            return self._install_with(_FLAG_NEW_LISTENER | _FLAG_WAIT_KILLABLE)
        except OSError:
            return self._install_with(_FLAG_NEW_LISTENER)

    def _install_with(self, flags: int) -> int:
        buffer = ctypes.create_string_buffer(self.program)
        instructions = len(self.program) // _INSTRUCTION_BYTES
        sock_fprog = struct.pack("HP", instructions, ctypes.addressof(buffer))
        result = linux.libc.syscall(_number("seccomp"), _SET_MODE_FILTER, flags, sock_fprog)
        return linux.checked(result)

    def broker(
        self, listener: int, ancestor: int, root: str, most_processes: int
    ) -> broker.SyscallBroker:
        """The broker that answers on a listener which `install` returned."""
        make: Callable[..., broker.SyscallBroker] = broker.SyscallBroker
        if self._agent is not None:
            # Imported late, since all that a sandbox's launcher loads makes its forks slower.
            from pytest_codebench.sandbox.inside.syscalls.agent_broker import AgentBroker

            make = partial(AgentBroker, rules=self._agent)
        return make(
            listener,
            ancestor=ancestor,
            numbers={name: _number(name) for name in broker.CALLS},
            root=root,
            most_processes=most_processes,
            abi=self._abi,
        )

    def restarter(self, awaited: int | None = None) -> restarts.Restarter:
        """What restarts the calls that a signal interrupts while they wait for a broker."""
        restarted = {_number(name) for name in broker.NEVER_BLOCKING}
        # These seldom wait for anything else, and are referred so often that some would fail.
        if self._agent and self._agent.private:
            restarted.add(_number("openat"))
        if self._agent and self._agent.only_ports is not None:
            restarted.add(_number("connect"))
        return restarts.Restarter(restarted, _number("openat"), awaited)


def _number(name: str) -> int:
    """The number of a system call on this architecture. Negative if it has no such call."""
    if name in _NEW_CALLS:
        return _NEW_CALLS[name]
    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


class _Rules:
    """A filter in the making. A rule applies to a call if all of its conditions hold."""

    def __init__(self) -> None:
        self._filter = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def refuse(self, names: Iterable[str], *conditions: Arg, error: int = errno.EPERM) -> None:
        self._add(ERRNO(error), names, conditions)

    def refer(self, names: Iterable[str], *conditions: Arg) -> None:
        self._add(NOTIFY, names, conditions)

    def _add(self, action: int, names: Iterable[str], conditions: tuple[Arg, ...]) -> None:
        for name in names:
            number = _number(name)
            # A call that this architecture lacks needs no rule.
            if number >= 0:
                self._filter.add_rule(action, number, *conditions)

    def compile(self) -> bytes:
        """The BPF program, which libseccomp will write only to a descriptor."""
        source, sink = os.pipe()
        with open(sink, "wb") as file:
            self._filter.export_bpf(file)
        with open(source, "rb") as exported:
            return exported.read()


def _int_is(place: int, value: int) -> Arg:
    """A condition on an argument of type `int`, of which the kernel ignores the upper half."""
    return Arg(place, MASKED_EQ, _INT_MASK, value)


def _has_flags(place: int, flags: int, *, but_not: int = 0) -> Arg:
    """The condition that an argument has all the bits of `flags`, and none of `but_not`."""
    return Arg(place, MASKED_EQ, flags | but_not, flags)


def _socket_type_is(kind: int) -> Arg:
    return Arg(1, MASKED_EQ, _SOCKET_TYPE_MASK, kind)


def _refuse_always(rules: _Rules) -> None:
    rules.refuse(_REFUSED)
    rules.refuse(_ABSENT, error=errno.ENOSYS)
    rules.refuse(_UNSUPPORTED, error=errno.EOPNOTSUPP)
    rules.refuse(_ON_SELF_ONLY, Arg(0, NE, 0))
    rules.refuse(["setpriority"], Arg(0, NE, os.PRIO_PROCESS))
    rules.refuse(["setpriority"], Arg(1, NE, 0))
    rules.refuse(["clone"], _has_flags(0, linux.CLONE_NEWUSER))
    for request in _REFUSED_IOCTLS.values():
        rules.refuse(["ioctl"], _int_is(1, request))


def _limit_sockets(rules: _Rules, abi: int, *, network: bool, with_broker: bool) -> None:
    """Allow Internet sockets only with `network`, and Unix ones only where they can be confined."""
    families: set[int] = set()
    if network:
        families.update([socket.AF_INET, socket.AF_INET6])

    if abi >= linux.ABI_PATHNAME_SOCKETS:
        families.add(socket.AF_UNIX)
    else:
        # One end of a datagram pair can still send to any named socket.
        for kind in socket.SOCK_DGRAM, socket.SOCK_RAW:
            rules.refuse(["socketpair"], _socket_type_is(kind))
        # A filter cannot tell one `connect` from another, so the broker must make all of them. It
        # makes only those of Unix streams, which will not do where there is a network.
        if with_broker and not network:
            families.add(socket.AF_UNIX)
            rules.refer(["connect"])
            for kind in socket.SOCK_DGRAM, socket.SOCK_RAW, socket.SOCK_SEQPACKET:
                rules.refuse(["socket"], Arg(0, EQ, socket.AF_UNIX), _socket_type_is(kind))

    rules.refuse(["socket"], Arg(0, GT, socket.AF_INET6))
    for family in range(socket.AF_INET6 + 1):
        if family not in families:
            rules.refuse(["socket"], Arg(0, EQ, family))


def _make_up_for_old_landlock(rules: _Rules, abi: int) -> None:
    if abi < linux.ABI_TRUNCATE:
        # These would empty a file that may not be written: by its name, or by opening it to read.
        rules.refuse(["truncate", "truncate64"])
        rules.refuse(["open"], _has_flags(1, os.O_TRUNC, but_not=os.O_ACCMODE))
        rules.refuse(["openat"], _has_flags(2, os.O_TRUNC, but_not=os.O_ACCMODE))
        # Its flags are in memory.
        rules.refuse(["openat2"], error=errno.ENOSYS)
    if abi < linux.ABI_SIGNALS:
        # These send signals in ways that the broker cannot judge.
        rules.refuse(["pidfd_send_signal"])
        for command in fcntl.F_SETOWN, _F_SETOWN_EX:
            rules.refuse(["fcntl"], _int_is(1, command))


def _refer_to_broker(rules: _Rules, abi: int) -> None:
    rules.refer(["fork", "vfork", *metadata.CALLS, *shared_memory.LINKS_AND_UNLINKS])
    # A thread is not a new process, and a new user namespace is refused.
    rules.refer(["clone"], _has_flags(0, 0, but_not=_CLONE_THREAD | linux.CLONE_NEWUSER))
    # The C library opens shared memory, and little else, with one of these flags.
    for flag in os.O_NOFOLLOW, os.O_EXCL:
        rules.refer(["openat"], _has_flags(2, flag, but_not=os.O_DIRECTORY | os.O_TRUNC))
    if abi < linux.ABI_SIGNALS:
        rules.refer(own_signals.SENDERS)
    if 0 < abi < linux.ABI_MOVES:
        rules.refer(moves.RENAMES)


def _refer_for_agent(rules: _Rules, agent: AgentRules) -> None:
    from pytest_codebench.sandbox.inside.syscalls import terminals

    rules.refer(["ioctl"], _int_is(1, terminals.TIOCGPTPEER))
    rules.refer(["open"], _has_flags(1, terminals.OPEN_FLAGS, but_not=os.O_TRUNC))
    rules.refer(["openat"], _has_flags(2, terminals.OPEN_FLAGS, but_not=os.O_TRUNC))
    if agent.private:
        rules.refer(["openat"], _has_flags(2, os.O_RDONLY, but_not=os.O_ACCMODE | os.O_TRUNC))

    if agent.only_ports is not None:
        rules.refer(["connect"])
        # Any other kind of socket can send with no `connect`, and so can TCP's fast open.
        for kind in range(_SOCKET_TYPE_MASK + 1):
            if kind != socket.SOCK_STREAM:
                rules.refuse(["socket"], _socket_type_is(kind))
        rules.refuse(["socket"], Arg(2, GT, socket.IPPROTO_TCP))
        rules.refuse(["sendto", "sendmmsg"], _has_flags(3, _MSG_FASTOPEN))
        rules.refuse(["sendmsg"], _has_flags(2, _MSG_FASTOPEN))


def _refer_kills(rules: _Rules, abi: int) -> None:
    """Every way to bring about SIGKILL or SIGTERM that is not already referred or refused."""
    for kill in KILLS:
        if abi >= linux.ABI_SIGNALS:
            for name, place in own_signals.SENDERS.items():
                rules.refer([name], _int_is(place, kill))
            rules.refer(["pidfd_send_signal"], _int_is(1, kill))
        rules.refer(["fcntl"], _int_is(1, _F_SETSIG), _int_is(2, kill))
        rules.refer(["prctl"], _int_is(0, _PR_SET_PDEATHSIG), _int_is(1, kill))
    # Which signal a timer sends is in memory, so any timer that names one is referred.
    rules.refer(["timer_create"], Arg(1, NE, 0))
    # The kernel sends SIGKILL to a process that reaches one of these limits.
    for limit in resource.RLIMIT_CPU, _RLIMIT_RTTIME:
        rules.refer(["setrlimit"], _int_is(0, limit))
        rules.refer(["prlimit64"], Arg(0, EQ, 0), _int_is(1, limit), Arg(2, NE, 0))


def _refer_handlers(rules: _Rules) -> None:
    """Each new handler for a common signal, so that `restarts` can trace its process."""
    if restarts.IS_SUPPORTED:
        for name in restarts.HANDLED_SIGNALS:
            rules.refer(["rt_sigaction"], _int_is(0, signal.Signals[name]), Arg(1, NE, 0))
