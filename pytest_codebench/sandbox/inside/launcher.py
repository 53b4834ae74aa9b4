"""The first process of a cell: sets up the confinement, starts the servers, and is their warden."""

import os
import resource
import select
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from os.path import realpath
from typing import TYPE_CHECKING, NoReturn

import msgspec
from msgspec import Struct

from pytest_codebench.sandbox.host.endings import Sender
from pytest_codebench.sandbox.inside.fork_server import Server
from pytest_codebench.sandbox.policy import (
    PACKAGE,
    Policy,
    exposed,
    is_below,
    package_folders,
    readable_roots,
)
from pytest_codebench.sandbox.processes import end_descendants
from pytest_codebench.sandbox.resources import lift_soft_limits
from pytest_codebench.sandbox.scratch import remove
from pytest_codebench.sandbox.view import View

if TYPE_CHECKING:
    from pytest_codebench.sandbox.inside.syscalls.broker import Warden

# Asked on the lifeline about a process that was killed: its server, its id, and whether it is that
# server's own child. The answer is a `Sender`.
WHO_KILLED = struct.Struct("qq?")


class Role(Struct):
    """A kind of process. Its module has `start(server, *arguments)`, which calls `server.serve`."""

    module: str
    # The cell's folders that it may read, besides those that all may write.
    reads: list[str]
    arguments: list[str] = []
    control: int = -1
    # Whether it sees the packages that only tests need.
    runs_tests: bool = False


class Launch(Struct):
    policy: Policy
    root: str
    roles: list[Role]
    lifeline: int
    # The starter's own packages, which another interpreter may lack.
    fallback: list[str]


class Started(Struct):
    mechanisms: list[str]
    servers: list[int]


class _Launcher:
    def __init__(self, launch: Launch, own_path: list[str]) -> None:
        self.launch = launch
        self.policy = launch.policy
        # An interpreter that the user named is seen whole, with any layers that it has.
        self.named_folders = package_folders(own_path) if launch.policy.python else []
        self.mechanisms: list[str] = []
        self.wardens: list[Warden] = []
        self.abi = 0
        self.filter: bytes | None = None
        self.watched = False

    def prepare_linux(self) -> None:
        from pytest_codebench.sandbox.inside import linux

        policy = self.policy
        alone = "namespaces" not in policy.without and linux.enter_namespaces(policy.loopback)
        linux.adopt_orphans()
        linux.drop_privileges()
        self.abi = linux.landlock_abi(policy)
        # The binding raises RuntimeError where the machine has no libseccomp.
        with suppress(RuntimeError):
            for self.watched in () if "seccomp" in policy.without else (True, False):
                if self.filter is None and self._try_filter(policy.loopback and alone):
                    break
        used = {"landlock": self.abi, "seccomp": self.filter, "namespaces": alone}
        self.mechanisms = [name for name, works in used.items() if works]

    def _try_filter(self, network: bool) -> bool:
        from pytest_codebench.sandbox.inside import seccomp

        if self.watched and "warden" in self.policy.without:
            return False
        try:
            code = seccomp.program(self.abi, network, with_warden=self.watched, graded=True)
        except OSError:
            return False
        if not (trial := os.fork()):
            try:
                seccomp.install(code, with_warden=self.watched)
                os._exit(0)
            finally:
                os._exit(1)
        self.filter = code if os.waitpid(trial, 0)[1] == 0 else None
        return self.filter is not None

    def start(self, role: Role) -> int:
        ours, theirs = socket.socketpair()
        if not (pid := os.fork()):
            try:
                ours.close()
                self._become_server(role, theirs)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        theirs.close()
        os.close(role.control)
        role.control = -1
        with ours:
            for listener in socket.recv_fds(ours, 1, 1)[1]:
                from pytest_codebench.sandbox.inside import seccomp
                from pytest_codebench.sandbox.inside.syscalls import broker as warden

                root, processes = self.launch.root, self.policy.processes
                self.wardens.append(
                    warden.Warden(listener, pid, seccomp.numbers(), root, processes, self.abi)
                )
        return pid

    def _become_server(self, role: Role, parent: socket.socket) -> None:
        others = [other.control for other in self.launch.roles if other is not role]
        for descriptor in self.launch.lifeline, *others, *(w.listener for w in self.wardens):
            if descriptor >= 0:
                os.close(descriptor)
        if sys.platform == "linux":
            from pytest_codebench.sandbox.inside import linux

            linux.adopt_orphans()
            if self.abi < linux.ABI_SIGNALS:
                # Or a child could join the user's process group, and signal "its own".
                os.setsid()
        if self.filter is not None:
            from pytest_codebench.sandbox.inside import seccomp

            listener = seccomp.install(self.filter, with_warden=self.watched)
            if self.watched:
                socket.send_fds(parent, [b"."], [listener])
                os.close(listener)
        parent.close()
        control = socket.socket(fileno=role.control)
        server = Server(control, self._restriction(role), f"{self.launch.root}/work")
        import_module(role.module).start(server, *role.arguments)

    def _restriction(self, role: Role) -> Callable[[], None]:
        root = self.launch.root
        packages, hidden = self.launch.fallback, []
        if self.policy.packages:
            view = View(root, self.policy.packages, self.named_folders)
            packages, hidden = view.enter(role.runs_tests, self.policy.secrets), view.hidden()
        roots = readable_roots([*self.policy.libraries, *self.named_folders, *packages])
        sys.path[:] = [p for p in sys.path if any(is_below(f"{realpath(p)}/", r) for r in roots)]
        hidden += [*self.policy.secrets, os.path.dirname(root), f"{PACKAGE}/core"]
        secrets = exposed(filter(os.path.exists, hidden), roots)
        read = [*roots, *(f"{root}/{folder}" for folder in role.reads)]
        write = [f"{root}/work", f"{root}/tmp"]
        if sys.platform == "darwin":
            from pytest_codebench.sandbox.inside.seatbelt import seatbelt

            return seatbelt(read, write, secrets)
        if not self.abi:
            return lambda: None
        from pytest_codebench.sandbox.inside import linux

        if not (self.filter and self.watched) and os.path.isdir("/dev/shm"):
            write.append("/dev/shm")
        return linux.landlock(self.abi, read, write, secrets)

    def watch(self) -> None:
        """Until the starter goes away, or a server does."""
        lifeline = self.launch.lifeline
        handlers: dict[int, Callable[[], None]] = {w.listener: w.answer for w in self.wardens}
        if self.wardens:
            from pytest_codebench.sandbox.inside import seccomp
            from pytest_codebench.sandbox.inside.syscalls import broker as warden
            from pytest_codebench.sandbox.inside.syscalls import restarts

            prompt = {seccomp.number(name) for name in warden.PROMPT}
            restarter = restarts.Restarter(prompt, seccomp.number("openat"))
            handlers[restarter.descriptor] = restarter.resume_all
        poll = select.poll()
        for descriptor in lifeline, *handlers:
            poll.register(descriptor, select.POLLIN)
        while True:
            for descriptor, event in poll.poll():
                if event != select.POLLIN:
                    return
                if descriptor != lifeline:
                    handlers[descriptor]()
                elif question := os.read(lifeline, WHO_KILLED.size):
                    os.write(lifeline, self._who_killed(*WHO_KILLED.unpack(question)).encode())
                else:
                    return

    def _who_killed(self, server: int, pid: int, is_first: bool) -> Sender:
        for warden in self.wardens:
            if warden.server == server:
                return "attempt" if warden.own_signals.may_have_ended(pid, is_first) else "outside"
        return "unknown"


def main(own_path: list[str]) -> NoReturn:
    """`own_path` is this interpreter's `sys.path` before the starter's folders were added."""
    if lift_soft_limits():
        os.execv(sys.executable, sys.orig_argv)
    launch = msgspec.json.decode(sys.stdin.buffer.read(), type=Launch)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path[:0] = launch.policy.libraries
    launcher = _Launcher(launch, own_path)
    try:
        if sys.platform == "linux":
            launcher.prepare_linux()
        elif sys.platform == "darwin":
            launcher.mechanisms = ["seatbelt"]
        servers = [launcher.start(role) for role in launch.roles]
        os.write(launch.lifeline, msgspec.json.encode(Started(launcher.mechanisms, servers)))
        launcher.watch()
    except BaseException:
        traceback.print_exc()
    finally:
        end_descendants()
        remove(launch.root)
        os._exit(0)
