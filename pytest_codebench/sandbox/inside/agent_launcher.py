"""An agent's first process: runs its command confined, and is its syscall broker.

An agent is confined as a candidate is, by `confinement.py`. It differs in that it has a network,
may read what command-line tools need, and is one shell command with no fork server.
"""

import gc
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

import msgspec

from pytest_codebench.sandbox.inside import ruleset, seatbelt
from pytest_codebench.sandbox.inside.confinement import (
    BrokerLoop,
    Confinement,
    FileAccess,
    file_access,
    read_launch,
)
from pytest_codebench.sandbox.messages import AGENT_CONFINED, AGENT_STARTED, AgentLaunch
from pytest_codebench.sandbox.policy import Policy, is_within, system_roots
from pytest_codebench.sandbox.processes import end_descendants, kill

_MOST_PROCESSES = 256
_MAX_FILE_BYTES = 1 << 30
# Node and Bun do not start without /proc. Landlock keeps other processes' memory and files shut.
_FOR_TOOLS = "/proc /sys/fs/cgroup /etc/alternatives /etc/gitconfig /etc/terminfo /etc/bash.bashrc"
_FOR_NETWORK = "/etc/resolv.conf /etc/gai.conf /etc/host.conf /etc/pki /etc/ssl/cert.pem"
_ANY_PORT = 0
# The exit code by which a probe says that it ran, and was refused what it tried.
_WAS_REFUSED = 7
_FAILED = 1
# How often the launcher looks whether the command has ended.
_TICK_MS = 20


def main(_own_path: list[str]) -> NoReturn:
    """Exit with the command's exit code. If it cannot be started, print why."""
    gc.enable()
    exit_code = _FAILED
    try:
        launcher = _AgentLauncher(read_launch(AgentLaunch))
        exit_code = launcher.run()
    except BaseException as error:
        print(error)
    finally:
        sys.stdout.flush()
        end_descendants()
        os._exit(exit_code)


class _AgentLauncher:
    """The launcher's state. `_confine` and what follows it run in a process that it has forked."""

    def __init__(self, launch: AgentLaunch) -> None:
        self._launch = launch
        self._rules = launch.rules
        self._lifeline = socket.socket(fileno=launch.lifeline)
        self._lifeline.set_inheritable(False)
        self._canary = f"{launch.root}/canary"
        with open(self._canary, "w"):
            pass
        self._access = _file_access(launch, self._canary)
        is_offline = launch.canary_port is not None
        without = () if is_offline else ("namespaces",)
        policy = Policy(loopback=True, processes=_MOST_PROCESSES, without=without)
        self._confinement = Confinement(policy, launch.root)
        if is_offline and not self._confinement.has_namespaces:
            self._rules.only_ports = []
        self._confinement.choose_filter(network=True, agent=self._rules)
        # Made here, since the broker would take a process that opens these paths for the agent.
        self._landlock_rules = self._confinement.landlock_rules(self._access)

    def run(self) -> int:
        """Hold the exchange that `AgentLaunch` describes, and run the command to its end."""
        self._prove_confinement()
        self._send_listeners()
        with self._lifeline.makefile("rb") as reader:
            variables = msgspec.json.decode(reader.readline(), type=dict[str, str])

        agent = self._confinement.fork(partial(self._become_agent, variables), is_server=False)
        self._lifeline.sendall(AGENT_STARTED)
        exit_code = self._wait(agent, with_restarts=True)
        kill(-agent)
        return exit_code

    def _send_listeners(self) -> None:
        """Listen on the agent's loopback, and hand the sockets to the host.

        A socket stays in the network where it was made, so the host can serve it from outside.
        """
        ports = [_ANY_PORT, _ANY_PORT]
        # Without namespaces the agent reaches the machine's own ports, so none is forwarded.
        if self._confinement.has_namespaces:
            ports = [*self._launch.ports, *ports]
        listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
        if self._rules.only_ports is not None:
            self._rules.only_ports += self._launch.ports
            self._rules.only_ports += [listener.getsockname()[1] for listener in listeners]
        socket.send_fds(self._lifeline, [AGENT_CONFINED], [each.fileno() for each in listeners])
        for listener in listeners:
            listener.close()

    def _prove_confinement(self) -> None:
        """Fail unless a process, confined as the agent will be, is refused a file and a port."""
        if not self._is_refused(partial(os.open, self._canary, os.O_RDONLY)):
            raise OSError("it could read the hidden tests here; agents need Landlock or Seatbelt")

        port = self._launch.canary_port
        if port is not None and not self._is_refused(
            lambda: socket.socket().connect(("127.0.0.1", port))
        ):
            raise OSError(
                "it could look the answer up, since this machine has neither namespaces nor a "
                "syscall broker; to allow that, add --codebench-agent-hosts=any"
            )
        if self._rules.private and not self._confinement.brokers:
            raise OSError(
                f"its own installation holds a release of the task's repository, in "
                f"{self._rules.private[0]}, and it takes a syscall broker to keep that from a model"
            )

    def _is_refused(self, step: Callable[[], object]) -> bool:
        def probe() -> NoReturn:
            self._confine()
            try:
                step()
            except OSError:
                os._exit(_WAS_REFUSED)
            os._exit(_FAILED)

        return self._wait(self._confinement.fork(probe, is_server=False)) == _WAS_REFUSED

    def _confine(self) -> None:
        access = self._access
        if sys.platform == "darwin":
            further = seatbelt.agent_rules(self._rules.only_ports)
            restrict = seatbelt.seatbelt(access.read, access.write, access.secrets, further)
            restrict()
        else:
            ruleset.enter(self._landlock_rules)

    def _become_agent(self, variables: dict[str, str]) -> NoReturn:
        os.setsid()
        os.chdir(f"{self._launch.root}/work")
        os.dup2(os.open(self._launch.stdin, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # The hard limit may be lower already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))
        # Python ignores this signal, and the command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        self._confine()
        os.execve("/bin/sh", ["/bin/sh", "-c", self._launch.script], variables)

    def _wait(self, pid: int, *, with_restarts: bool = False) -> int:
        """Answer the latest command's system calls until it ends, or the host goes away.

        Only the last command may be `with_restarts`, since any later one would inherit a mask of
        signals from the restarter.
        """
        lifeline = self._lifeline.fileno()
        latest_broker = self._confinement.brokers[-1:]
        loop = BrokerLoop(lifeline, latest_broker)
        restarter = None
        if with_restarts and latest_broker and self._confinement.filter:
            restarter = self._confinement.filter.restarter(awaited=pid)
            loop.add(restarter.descriptor, restarter.resume_all)

        status = None
        while status is None:
            if lifeline in loop.turn(_TICK_MS):
                return _FAILED
            # A restarter collects every process that ends.
            status = restarter.status if restarter else _status_if_ended(pid)
        # An end by a signal is a negative code, which the launcher cannot exit with.
        return os.waitstatus_to_exitcode(status) % 256


def _status_if_ended(pid: int) -> int | None:
    collected, status = os.waitpid(pid, os.WNOHANG)
    return status if collected else None


def _file_access(launch: AgentLaunch, canary: str) -> FileAccess:
    """Unlike a sandbox, an agent is not granted a path in a hidden folder just for naming it."""
    private = launch.rules.private
    readable = []
    for path in system_roots([*launch.read, *_FOR_TOOLS.split(), *_FOR_NETWORK.split()]):
        if not any(is_within(path, secret) for secret in launch.hidden):
            readable.append(path)
    readable += [os.path.realpath(path) for path in launch.granted if os.path.exists(path)]
    readable = [path for path in readable if not any(is_within(path, each) for each in private)]
    # pytest lists the folder that its working folder and a test in TMPDIR have in common.
    readable.append(launch.root)
    access = file_access(launch.root, readable, [*launch.hidden, *private, canary])
    return access._replace(has_terminals=True)
