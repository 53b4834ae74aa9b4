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
from contextlib import suppress
from typing import NoReturn

import msgspec

from pytest_codebench.sandbox.inside import seatbelt
from pytest_codebench.sandbox.inside.confinement import (
    BrokerLoop,
    Confinement,
    FileAccess,
    file_access,
    read_launch,
)
from pytest_codebench.sandbox.messages import (
    AGENT_STARTED,
    OPEN_NETWORK,
    PRIVATE_NETWORK,
    AgentLaunch,
)
from pytest_codebench.sandbox.policy import Policy, is_within, readable_roots
from pytest_codebench.sandbox.processes import end_descendants, kill

_MOST_PROCESSES = 256
_MAX_FILE_BYTES = 1 << 30
# Node and Bun do not start without /proc. Landlock keeps other processes' memory and files shut.
_FOR_TOOLS = "/proc /sys/fs/cgroup /etc/alternatives /etc/gitconfig /etc/terminfo"
_FOR_NETWORK = "/etc/resolv.conf /etc/gai.conf /etc/host.conf /etc/pki /etc/ssl/cert.pem"
_SEATBELT_NETWORK = (
    '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))'
)
# The exit code by which a shell says that it ran, and was refused the file that it tried to read.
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
    """The launcher's state. `_become` runs in the command's process, before it is executed."""

    def __init__(self, launch: AgentLaunch) -> None:
        self._launch = launch
        self._lifeline = socket.socket(fileno=launch.lifeline)
        self._lifeline.set_inheritable(False)
        self._access = _file_access(launch)
        without = () if launch.offline else ("namespaces",)
        policy = Policy(loopback=True, processes=_MOST_PROCESSES, without=without)
        self._confinement = Confinement(policy, launch.root)
        self._confinement.choose_filter(network=True, graded=False)

    def run(self) -> int:
        """Hold the exchange that `AgentLaunch` describes, and run the command to its end."""
        self._send_listeners()
        with self._lifeline.makefile("rb") as reader:
            variables = msgspec.json.decode(reader.readline(), type=dict[str, str])
        self._prove_confinement()

        agent = self._spawn(["/bin/sh", "-c", self._launch.script], variables)
        self._lifeline.sendall(AGENT_STARTED)
        exit_code = self._wait(agent)
        kill(-agent)
        return exit_code

    def _send_listeners(self) -> None:
        """Listen on the agent's loopback, and hand the sockets to the host.

        A socket stays in the network where it was made, so the host can serve it from outside.
        """
        ports = self._launch.ports
        if self._confinement.has_namespaces:
            network = PRIVATE_NETWORK
        else:
            network = OPEN_NETWORK
            # The agent reaches the machine's own ports directly, so none is forwarded.
            ports = [port for port in ports if port == 0]
        listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
        socket.send_fds(self._lifeline, [network], [listener.fileno() for listener in listeners])
        for listener in listeners:
            listener.close()

    def _prove_confinement(self) -> None:
        """Fail unless a process that is confined as the agent will be is refused a file."""
        canary = f"{self._launch.root}/canary"
        with open(canary, "w"):
            pass
        script = f'true <"$0" && exit {_FAILED}; exit {_WAS_REFUSED}'
        reader = self._spawn(["/bin/sh", "-c", script, canary], {}, quiet=True)
        if self._wait(reader) != _WAS_REFUSED:
            raise OSError("it could read the hidden tests here; agents need Landlock or Seatbelt")

    def _spawn(self, argv: list[str], variables: dict[str, str], *, quiet: bool = False) -> int:
        """Start a confined command. With `quiet`, its error messages stay out of the transcript."""
        return self._confinement.fork(lambda: self._become(argv, variables, quiet), is_server=False)

    def _become(self, argv: list[str], variables: dict[str, str], quiet: bool) -> NoReturn:
        os.setsid()
        os.chdir(f"{self._launch.root}/work")
        os.dup2(os.open(self._launch.stdin, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # The hard limit may be lower already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))
        # Python ignores this signal, and the command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)

        access = self._access
        if sys.platform == "darwin":
            profile = seatbelt.profile(access.read, access.write, access.secrets)
            argv = ["/usr/bin/sandbox-exec", "-p", profile + _SEATBELT_NETWORK, *argv]
        else:
            restrict = self._confinement.restriction(access)
            restrict()

        if quiet:
            os.close(2)
        os.execve(argv[0], argv, variables)

    def _wait(self, pid: int) -> int:
        """Answer the latest command's system calls until it ends, or the host goes away."""
        lifeline = self._lifeline.fileno()
        latest_broker = self._confinement.brokers[-1:]
        loop = BrokerLoop(lifeline, latest_broker)
        while True:
            collected, status = os.waitpid(pid, os.WNOHANG)
            if collected:
                # An end by a signal is a negative code, which the launcher cannot exit with.
                return os.waitstatus_to_exitcode(status) % 256
            if lifeline in loop.turn(_TICK_MS):
                return _FAILED


def _file_access(launch: AgentLaunch) -> FileAccess:
    """Unlike a sandbox, an agent is not granted a path that lies in a hidden folder."""
    readable = []
    for path in readable_roots([*launch.read, *_FOR_TOOLS.split(), *_FOR_NETWORK.split()]):
        if not any(is_within(path, secret) for secret in launch.hidden):
            readable.append(path)
    return file_access(launch.root, readable, launch.hidden)
