"""A sandbox as the host sees it: fork servers that make confined children, and their scratch."""

import logging
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import msgspec
from msgspec.structs import replace

from pytest_codebench.errors import require_supported_system
from pytest_codebench.forking import no_fork
from pytest_codebench.sandbox import messages, orders, scratch
from pytest_codebench.sandbox.host.affinity import cores_before_pin
from pytest_codebench.sandbox.host.endings import Descendants, Kill
from pytest_codebench.sandbox.host.launching import last_line, start_launcher
from pytest_codebench.sandbox.messages import Launch, Role, Sender, Started
from pytest_codebench.sandbox.policy import PACKAGE, PROGRAM_FOLDERS, Policy, package_folders
from pytest_codebench.sandbox.processes import KILLS
from pytest_codebench.sandbox.resources import MB
from pytest_codebench.sandbox.view import View

logger = logging.getLogger(__name__)

_SCRATCH_FOLDERS = (*messages.WRITABLE_FOLDERS, messages.SHARED_MEMORY_FOLDER)
# A launcher or a fork server that has not answered in this time is taken to have failed.
_PATIENCE_SECONDS = 120
_MAX_ANSWER_BYTES = 4096
_MAX_LOG_BYTES = 1 << 16
_PRINTED_BYTES_KEPT = 1 << 15
_LARGEST_PIPE_BYTES = 1 << 20


class SandboxFault(Exception):
    """The sandbox itself failed. That is never a candidate's result."""


class Sandbox:
    """A running launcher, with a fork server for each role. Its owner must `close` it.

    `root` is a new temporary folder. Every child may write its `work` and `tmp`, and may read the
    folders that its role names. Any other folder that the owner makes there is out of their reach.
    Rights belong to those folders and not to their contents, so what the owner renames into one can
    be reached, and what it renames out cannot, but for a file that a living child has open. The
    folders themselves must never be replaced.

    `mechanisms` are those in use, of "landlock", "seccomp", "namespaces" and "seatbelt". Only
    `probe` shows which protections they give.
    """

    def __init__(self, policy: Policy, roles: dict[str, Role]) -> None:
        require_supported_system()
        self.policy = policy
        self.root = _make_root(roles)
        self._scratch = [f"{self.root}/{folder}" for folder in _SCRATCH_FOLDERS]
        # What the launcher and the fork servers print, which they do only as they fail.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._launcher: subprocess.Popen[bytes] | None = None
        self._was_aborted = False
        # A `Watch` tells this when the children begin and cease to do nothing but wait.
        self.on_waiting: Callable[[bool], None] = lambda is_waiting: None
        # Whether a `Watch` lets children that fill memory run on past their CPU limit.
        self.memory_grace = True

        self.fork_servers: dict[str, ForkServerHandle] = {}
        self._controls: dict[str, socket.socket] = {}

        with no_fork():
            self._lifeline, their_lifeline = _socket_pair()
            their_controls = {}
            for name in roles:
                self._controls[name], their_controls[name] = _socket_pair()
            with self._closing_on_fault():
                self._launch(roles, their_lifeline, their_controls)
        with self._closing_on_fault():
            started = msgspec.json.decode(self._lifeline.recv(_MAX_ANSWER_BYTES), type=Started)

        self.mechanisms = started.mechanisms
        pids = dict(zip(roles, started.servers, strict=True))
        for name, pid in pids.items():
            self.fork_servers[name] = ForkServerHandle(self, name, self._controls[name], pid)
        logger.debug(
            "started a sandbox in %s with %s; fork servers: %s", self.root, self.mechanisms, pids
        )

    @contextmanager
    def _closing_on_fault(self) -> Iterator[None]:
        try:
            yield
        except (OSError, msgspec.DecodeError) as error:
            fault = self.fault(str(error))
            self.close()
            raise fault from None

    def _launch(
        self, roles: dict[str, Role], lifeline: socket.socket, controls: dict[str, socket.socket]
    ) -> None:
        """Start the launcher, and hand these ends of the sockets over to it."""
        try:
            launch = Launch(
                policy=self.policy,
                root=self.root,
                roles=[replace(roles[name], control=controls[name].fileno()) for name in roles],
                lifeline=lifeline.fileno(),
                host_packages=package_folders(),
                cores=cores_before_pin(),
            )
            python = sys.executable
            folders = [*launch.host_packages, os.path.dirname(PACKAGE)]
            if self.policy.packages:
                view = View(self.root, self.policy.packages)
                view.build()
                python = view.python
                folders += self.policy.packages.folders
            if self.policy.python:
                python = self.policy.python

            self._launcher = start_launcher(
                launch,
                python=python,
                folders=folders,
                environment=self._environment(python),
                output=self._log,
            )
        finally:
            # While the host holds a copy, it would not notice that the other end has gone.
            for end in lifeline, *controls.values():
                end.close()

    def _environment(self, python: str) -> dict[str, str]:
        """Made afresh, so that it holds no key and is the same on every machine."""
        return {
            "PATH": ":".join([os.path.dirname(python), *PROGRAM_FOLDERS]),
            "HOME": f"{self.root}/tmp",
            "TMPDIR": f"{self.root}/tmp",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONHASHSEED": str(self.policy.hash_seed),
            "PYTHONUTF8": "1",
            "MPLBACKEND": "Agg",
            # A thread for each core would make memory and CPU use depend on the machine.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
        }

    @property
    def alive(self) -> bool:
        """Whether the launcher still runs. A result that was reached without it is worthless."""
        return self._launcher is not None and self._launcher.poll() is None

    def fault(self, otherwise: str = "a fork server was killed") -> SandboxFault:
        """The exception to raise for a failure: with the cause that was printed, or `otherwise`."""
        printed = os.pread(self._log.fileno(), _MAX_LOG_BYTES, 0)
        cause = last_line(printed) or otherwise
        if not self._was_aborted:
            logger.debug("the sandbox in %s failed: %r", self.root, cause)
        return SandboxFault(cause)

    def who_killed(self, server: int, pid: int, *, is_first: bool) -> Sender:
        """Ask the launcher who sent the signal that ended a process of a server's latest child.

        `is_first` says that the process is that child itself, and not one that it started.
        """
        with suppress(OSError):
            self._lifeline.sendall(messages.WHO_KILLED.pack(server, pid, is_first))
            if answer := self._lifeline.recv(_MAX_ANSWER_BYTES):
                return cast(Sender, answer.decode())
        raise self.fault()

    def disk_used(self) -> int:
        """The bytes in the folders that children can write."""
        return sum(scratch.size(folder) for folder in self._scratch)

    def wipe(self) -> None:
        """Empty the folders that children can write. No child may be writing meanwhile."""
        for folder in self._scratch:
            scratch.empty(folder)

    def abort(self) -> None:
        """From any thread: end all that runs, so that the owner meets a `SandboxFault`."""
        self._was_aborted = True
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        """End every process of the sandbox, and remove its root."""
        # The launcher ends the others when its lifeline does. A fork of ours may hold that too.
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_RDWR)
        self._lifeline.close()
        for control in self._controls.values():
            control.close()
        for server in self.fork_servers.values():
            server.drop_ready()
        if self._launcher is not None:
            self._launcher.wait()
        self._log.close()
        scratch.remove(self.root)
        logger.debug("closed the sandbox in %s", self.root)


def _make_root(roles: dict[str, Role]) -> str:
    root = os.path.realpath(tempfile.mkdtemp(prefix="codebench_"))
    folders = set(_SCRATCH_FOLDERS)
    for role in roles.values():
        folders.update(role.reads)
    for folder in folders:
        os.mkdir(f"{root}/{folder}")
    return root


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """The host's end, which does not wait for ever, and the sandbox's."""
    ours, theirs = socket.socketpair()
    ours.settimeout(_PATIENCE_SECONDS)
    return ours, theirs


class ForkServerHandle:
    """The host's end of one fork server. The server has one child at a time."""

    def __init__(self, sandbox: Sandbox, role: str, control: socket.socket, pid: int) -> None:
        self.sandbox = sandbox
        self.role = role
        self.pid = pid
        self._control = control
        self._is_warm = False
        # A child that has been given nothing yet, and its limits.
        self._ready: tuple[Child, int, int] | None = None

    def spawn(
        self, memory_mb: int, disk_mb: int, message: bytes = b"", terminal: int | None = None
    ) -> "Child":
        """A new child in the server's role. The one before must have been killed or closed.

        The child must read all of `message` from its channel before it runs anything untrusted.
        `terminal` is a debugger's socket, which the child then prints to in place of its pipe.
        """
        ready, self._ready = self._ready, None
        if ready:
            child, *limits = ready
            if limits == [memory_mb, disk_mb] and terminal is None:
                child.send(message)
                return child
            child.close()
        return Child(self, orders.SPAWN, memory_mb, disk_mb, message, terminal)

    def spawn_ahead(self, memory_mb: int, disk_mb: int) -> None:
        """Have the next `spawn`'s child forked and confined now, while the host does other work.

        The one before must have been killed or closed, and the next order must be that `spawn`.
        """
        self._ready = Child(self, orders.SPAWN, memory_mb, disk_mb), memory_mb, disk_mb

    def drop_ready(self) -> None:
        """Let go of a child that was made ahead, as the sandbox closes and so ends it."""
        ready, self._ready = self._ready, None
        if ready:
            ready[0].close_descriptors()

    def warm(self) -> None:
        """Have the server load, once, what only some children need. Later children inherit it."""
        if not self._is_warm:
            logger.debug("warming the %s fork server", self.role)
            self.order(orders.WARM)
            self.answer()
            self._is_warm = True

    def order(
        self, order: bytes, memory: int = 0, file_size: int = 0, fds: list[int] | None = None
    ) -> None:
        """Send an `orders.ORDER`. Each has one `answer`, which must be read in its turn."""
        message = orders.ORDER.pack(order, memory, file_size)
        try:
            if fds:
                socket.send_fds(self._control, [message], fds)
            else:
                self._control.send(message)
        except OSError:
            raise self.sandbox.fault() from None

    def answer(self) -> tuple[int, float, bool]:
        """Wait for the next `orders.ANSWER`."""
        with suppress(OSError):
            if answer := self._control.recv(orders.ANSWER.size):
                number, seconds, had_ended = orders.ANSWER.unpack(answer)
                return number, seconds, had_ended
        raise self.sandbox.fault()


class Child:
    """The host's end of one confined process. Its owner must `close` it.

    `channel` is a socket to the process, and `output` the descriptor of the pipe that it prints to.
    """

    def __init__(
        self,
        server: ForkServerHandle,
        order: bytes,
        memory_mb: int,
        disk_mb: int,
        message: bytes = b"",
        terminal: int | None = None,
    ) -> None:
        self.server = server
        # None until `kill` is called, even if the process has ended by itself.
        self.exit_code: int | None = None
        # Of it and all that it started. `kill` sets the final figure.
        self.cpu_seconds = 0.0
        # Its processes that SIGKILL or SIGTERM had ended before `kill` was called.
        self.kills: list[Kill] = []
        self.descendants = Descendants()
        self._pid: int | None = None
        self._printed = b""

        logger.debug("spawning a child of the %s fork server", server.role)
        with no_fork():
            self.channel, their_channel = socket.socketpair()
            self.output, their_output = os.pipe()
            # What fits goes ahead, so that the child need not sleep and be woken for it.
            sent = self.channel.send(message, socket.MSG_DONTWAIT) if message else 0
            try:
                fds = [their_channel.fileno(), their_output if terminal is None else terminal]
                server.order(order, memory=memory_mb * MB, file_size=disk_mb * MB, fds=fds)
            except SandboxFault:
                self.close_descriptors()
                raise
            finally:
                their_channel.close()
                os.close(their_output)
        if sent < len(message):
            self.send(memoryview(message)[sent:])

    def send(self, message: bytes | memoryview) -> None:
        """If the child has ended, that shows when its channel is read."""
        with suppress(OSError):
            self.channel.sendall(message)

    def keep_printed(self, data: bytes) -> None:
        """Note what has been read from `output`. Only the end is kept."""
        self._printed = (self._printed + data)[-_PRINTED_BYTES_KEPT:]

    def take_printed(self) -> bytes:
        """The end of what it has printed since the last call, with what still waits in the pipe."""
        waiting = select.poll()
        waiting.register(self.output, select.POLLIN)
        # A pipe whose writers have gone is ready too, but with no POLLIN.
        if any(events & select.POLLIN for _, events in waiting.poll(0)):
            self.keep_printed(os.read(self.output, _LARGEST_PIPE_BYTES))
        printed, self._printed = self._printed, b""
        return printed

    @property
    def pid(self) -> int:
        """The process's id. It is read only when needed, so that the host works during the fork."""
        if self._pid is None:
            self._pid, _, _ = self.server.answer()
        return self._pid

    def kill(self) -> None:
        """End it and all that it started, and set `exit_code`, `cpu_seconds` and `kills`."""
        if self.exit_code is not None:
            return
        # If the server fails below, a later call must not order it again.
        self.exit_code = -1
        signal_by_pid = self.descendants.finish()

        self.server.order(orders.REAP)
        # The server's first answer is the id, which may not have been read yet.
        own_pid = self.pid
        self.exit_code, self.cpu_seconds, had_ended = self.server.answer()
        if had_ended and -self.exit_code in KILLS:
            signal_by_pid[own_pid] = -self.exit_code

        for pid, number in signal_by_pid.items():
            sender = self.server.sandbox.who_killed(self.server.pid, pid, is_first=pid == own_pid)
            self.kills.append(Kill(signal.Signals(number), sender))
            logger.debug("process %d was ended by signal %d; sender: %s", pid, number, sender)
        logger.debug(
            "%s %d %s with exit code %d, after %.3f s of CPU",
            self.server.role,
            own_pid,
            "ended" if had_ended else "was ended",
            self.exit_code,
            self.cpu_seconds,
        )

    def close(self) -> None:
        """Kill it, and close the channel and the pipe."""
        try:
            self.kill()
        finally:
            self.close_descriptors()

    def close_descriptors(self) -> None:
        self.channel.close()
        if self.output >= 0:
            os.close(self.output)
            self.output = -1
