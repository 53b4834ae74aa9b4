"""A sandbox's first process: starts a fork server for each role, and is their syscall broker.

It runs no untrusted code. When its lifeline closes, as it does if the host dies, it ends every
process of the sandbox and removes the root.
"""

import gc
import os
import resource
import socket
import sys
import traceback
from functools import partial
from importlib import import_module
from typing import NoReturn

import msgspec

from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.inside import lean_server
from pytest_codebench.sandbox.inside.confinement import (
    BrokerLoop,
    Confinement,
    FileAccess,
    file_access,
    read_launch,
)
from pytest_codebench.sandbox.inside.fork_server import ForkServer
from pytest_codebench.sandbox.messages import WHO_KILLED, Launch, Role, Sender, Started
from pytest_codebench.sandbox.policy import (
    PACKAGE,
    is_within,
    package_folders,
    readable_roots,
    system_roots,
)
from pytest_codebench.sandbox.processes import end_descendants
from pytest_codebench.sandbox.resources import lift_soft_limits
from pytest_codebench.sandbox.view import View

if sys.platform == "linux":
    from pytest_codebench.sandbox.inside import linux


def main(own_path: list[str]) -> NoReturn:
    """`own_path` is this interpreter's `sys.path` before the host's folders were added."""
    stack_has_changed = lift_soft_limits()
    if stack_has_changed:
        os.execv(sys.executable, sys.orig_argv)
    launch = read_launch(Launch)
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path[:0] = launch.policy.libraries
    try:
        launcher = _Launcher(launch, own_path)
        launcher.start_servers()
        gc.enable()
        launcher.serve()
    except BaseException:
        traceback.print_exc()
    finally:
        end_descendants()
        scratch.remove(launch.root)
        os._exit(0)


class _Launcher:
    """The launcher's state. `_become_server` and what it calls run in a fork server's process."""

    def __init__(self, launch: Launch, own_path: list[str]) -> None:
        self._launch = launch
        self._policy = launch.policy
        # An interpreter that the user named is seen whole, with any layers that it has.
        self._named_folders = package_folders(own_path) if launch.policy.python else []
        # The control sockets of the servers that are still to be started.
        self._waiting_controls = {role.control for role in launch.roles}

        self._confinement = Confinement(launch.policy, launch.root)
        if sys.platform == "linux":
            # The broker makes calls for the children, and must have no more rights than they do.
            linux.drop_privileges()
        # Without namespaces, a loopback would be the machine's own.
        has_loopback = launch.policy.loopback and self._confinement.has_namespaces
        self._confinement.choose_filter(network=has_loopback)

    def start_servers(self) -> None:
        """Start a fork server for each role, and tell the host."""
        servers = []
        for role in self._launch.roles:
            self._waiting_controls.remove(role.control)
            pid = self._confinement.fork(partial(self._become_server, role), is_server=True)
            servers.append(pid)
            os.close(role.control)
        started = Started(self._confinement.mechanisms, servers)
        os.write(self._launch.lifeline, msgspec.json.encode(started))

    def _become_server(self, role: Role) -> None:
        # With one of these, a child could speak for the launcher or for another server.
        for descriptor in self._launch.lifeline, *self._waiting_controls:
            os.close(descriptor)
        if sys.platform == "linux":
            linux.adopt_orphans()
            if self._confinement.landlock_abi < linux.ABI_SIGNALS:
                # In the user's session, a child could join the user's process group, and then
                # signal that group as its own.
                os.setsid()
        access = self._access(role)
        work, cores = f"{self._launch.root}/work", self._launch.cores
        if role.is_lean and sys.platform == "linux":
            rules = self._confinement.landlock_rules(access)
            start = lean_server.Start(role.module, role.arguments, role.control, rules, work, cores)
            lean_server.become(start, home=os.path.dirname(PACKAGE))
        restrict = self._confinement.restriction(access)
        server = ForkServer(socket.socket(fileno=role.control), restrict, work, cores)
        import_module(role.module).start(server, *role.arguments)

    def _access(self, role: Role) -> FileAccess:
        """The files that each child of this role may reach. Cuts `sys.path` down to those too."""
        root, policy = self._launch.root, self._policy
        hidden = list(policy.secrets)
        if policy.packages:
            view = View(root, policy.packages, self._named_folders)
            packages = view.enter(role.runs_tests, policy.secrets)
            hidden += view.hidden()
        else:
            packages = self._launch.host_packages

        readable = readable_roots([*policy.libraries, *self._named_folders, *packages])
        sys.path[:] = [entry for entry in sys.path if _is_among(entry, readable)]

        if policy.foreign is not None:
            readable = system_roots(policy.foreign)
        access = file_access(root, readable, hidden)
        access.read.extend(f"{root}/{folder}" for folder in role.reads)
        if sys.platform == "linux" and not self._has_broker() and os.path.isdir("/dev/shm"):
            # `multiprocessing` needs it, and only a broker can give a sandbox one of its own.
            access.write.append("/dev/shm")
        return access

    def _has_broker(self) -> bool:
        chosen = self._confinement.filter
        return chosen is not None and chosen.with_broker

    def serve(self) -> None:
        """Answer system calls and the host's questions, until the host or a fork server is gone."""
        lifeline, brokers = self._launch.lifeline, self._confinement.brokers
        loop = BrokerLoop(lifeline, brokers)
        if self._confinement.filter and brokers:
            restarter = self._confinement.filter.restarter()
            loop.add(restarter.descriptor, restarter.resume_all)

        while True:
            for descriptor in loop.turn():
                if descriptor != lifeline:
                    return
                is_host_there = self._answer_host()
                if not is_host_there:
                    return

    def _answer_host(self) -> bool:
        """Answer a `WHO_KILLED` question. Returns False if the host has gone instead."""
        try:
            question = os.read(self._launch.lifeline, WHO_KILLED.size)
            if not question:
                return False
            sender = self._who_killed(*WHO_KILLED.unpack(question))
            os.write(self._launch.lifeline, sender.encode())
        except ConnectionError:
            return False
        return True

    def _who_killed(self, server: int, pid: int, is_first: bool) -> Sender:
        for broker in self._confinement.brokers:
            if broker.ancestor == server:
                return "attempt" if broker.own_signals.may_have_ended(pid, is_first) else "outside"
        return "unknown"


def _is_among(path: str, roots: list[str]) -> bool:
    real_path = os.path.realpath(path)
    return any(is_within(real_path, root) for root in roots)
