"""A cell as its owner sees it: warm servers that fork confined children, and their scratch."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import cast

import msgspec
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.endings import KILLS, Descendants, Kill, Sender
from pytest_codebench.sandbox.inside import fork_server as server
from pytest_codebench.sandbox.inside.launcher import WHO_KILLED, Launch, Role, Started
from pytest_codebench.sandbox.policy import PACKAGE, Policy, package_folders
from pytest_codebench.sandbox.view import View

_WRITABLE = ("work", "tmp", "shm")
_PATIENCE_SECONDS = 120
_BOOT = (
    "import sys; own, given = sys.path[:], sys.argv[1:]; del sys.argv[1:]; "
    "sys.path[:] = [p for p in own if p not in given] + given; "
    "from pytest_codebench.sandbox.inside.launcher import main; main(own)"
)


class CellFault(Exception):
    """The cell itself failed. That is never a candidate's result."""


class Child:
    """A confined process: a channel to it, and the pipe that it prints to."""

    def __init__(self, nursery: "Nursery", order: bytes, memory_mb: int, disk_mb: int) -> None:
        self.nursery = nursery
        self.channel, theirs = socket.socketpair()
        self.output, sink = os.pipe()
        self.exit_code: int | None = None
        # With all that it started. Final once reaped.
        self.cpu_seconds = 0.0
        # Its processes that SIGKILL or SIGTERM had ended before it was reaped. Set once it is.
        self.kills: list[Kill] = []
        self.descendants = Descendants()
        self._pid = 0
        try:
            nursery.order(order, memory_mb << 20, disk_mb << 20, [theirs.fileno(), sink])
        except CellFault:
            self._close()
            raise
        finally:
            theirs.close()
            os.close(sink)

    @property
    def pid(self) -> int:
        self._pid = self._pid or self.nursery.answer()[0]
        return self._pid

    def kill(self) -> None:
        """End it and all that it started."""
        if self.exit_code is None:
            self.exit_code = -1
            killed = self.descendants.finish()
            self.nursery.order(server.REAP)
            assert self.pid
            self.exit_code, self.cpu_seconds, had_ended = self.nursery.answer()
            if had_ended and -self.exit_code in KILLS:
                killed[self.pid] = -self.exit_code
            for pid, number in killed.items():
                sender = self.nursery.who_killed(pid, is_first=pid == self.pid)
                self.kills.append(Kill(signal.Signals(number), sender))

    def close(self) -> None:
        try:
            self.kill()
        finally:
            self._close()

    def _close(self) -> None:
        self.channel.close()
        if self.output >= 0:
            os.close(self.output)
            self.output = -1


class Nursery:
    """The owner's end of one fork server."""

    def __init__(self, cell: "Cell", control: socket.socket, pid: int) -> None:
        self.pid = pid
        self._cell = cell
        self._control = control
        self._warm = False

    def spawn(self, memory_mb: int, disk_mb: int) -> Child:
        return Child(self, server.SPAWN, memory_mb, disk_mb)

    def warm(self) -> None:
        if not self._warm:
            self.order(server.WARM)
            self.answer()
            self._warm = True

    def order(
        self, order: bytes, memory: int = 0, disk: int = 0, fds: list[int] | None = None
    ) -> None:
        message = server.ORDER.pack(order, memory, disk)
        try:
            socket.send_fds(self._control, [message], fds) if fds else self._control.send(message)
        except OSError:
            raise self._cell.fault() from None

    def answer(self) -> tuple[int, float, bool]:
        with suppress(OSError):
            if answer := self._control.recv(server.ANSWER.size):
                number, seconds, had_ended = server.ANSWER.unpack(answer)
                return number, seconds, had_ended
        raise self._cell.fault()

    def who_killed(self, pid: int, *, is_first: bool) -> Sender:
        """Of a process of the latest child's. `is_first` says that it is that child itself."""
        return cast(Sender, self._cell.ask(WHO_KILLED.pack(self.pid, pid, is_first)))


class Cell:
    def __init__(self, policy: Policy, roles: dict[str, Role]) -> None:
        if sys.platform == "win32":
            raise CodebenchError("the sandbox needs Linux or macOS; on Windows, run inside WSL 2")
        self.policy = policy
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="codebench_"))
        for folder in {*_WRITABLE, *(name for role in roles.values() for name in role.reads)}:
            os.mkdir(f"{self.root}/{folder}")
        self._writable = [f"{self.root}/{folder}" for folder in _WRITABLE]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        pairs = [socket.socketpair() for _ in range(len(roles) + 1)]
        self._sockets = [ours for ours, _ in pairs]
        lifeline, *controls = (theirs.fileno() for _, theirs in pairs)
        wired = [replace(r, control=c) for r, c in zip(roles.values(), controls, strict=True)]
        self._launcher: subprocess.Popen[bytes] | None = None
        try:
            try:
                self._launch(Launch(policy, self.root, wired, lifeline, package_folders()))
            finally:
                for ours, theirs in pairs:
                    ours.settimeout(_PATIENCE_SECONDS)
                    theirs.close()
            started = msgspec.json.decode(self._sockets[0].recv(4096), type=Started)
        except (OSError, msgspec.DecodeError) as error:
            fault = self.fault(str(error))
            self.close()
            raise fault from None
        self.mechanisms = started.mechanisms
        ends = zip(roles, self._sockets[1:], started.servers, strict=True)
        self.nurseries = {name: Nursery(self, control, pid) for name, control, pid in ends}

    def _launch(self, launch: Launch) -> None:
        paths = [*launch.fallback, os.path.dirname(PACKAGE)]
        python = self.policy.python or sys.executable
        if self.policy.packages:
            view = View(self.root, self.policy.packages)
            view.build()
            python = self.policy.python or view.python
            paths += self.policy.packages.folders
        self._launcher = subprocess.Popen(
            [python, "-P", "-c", _BOOT, *dict.fromkeys(paths)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            pass_fds=[launch.lifeline, *(role.control for role in launch.roles)],
            env=self._environment(python),
            cwd="/",
            # Out of the way of Ctrl-C. In a session of its own it would escape `nice` too.
            process_group=0,
        )
        assert self._launcher.stdin
        with self._launcher.stdin as pipe:
            pipe.write(msgspec.json.encode(launch))

    def _environment(self, python: str) -> dict[str, str]:
        # An interpreter from a cluster's modules does not start without this one.
        kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
        return kept | {
            "PATH": f"{os.path.dirname(python)}:/usr/local/bin:/usr/bin:/bin",
            "HOME": f"{self.root}/tmp",
            "TMPDIR": f"{self.root}/tmp",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONHASHSEED": str(self.policy.hash_seed),
            "PYTHONUTF8": "1",
            "MPLBACKEND": "Agg",
            # A thread for each core would make memory and CPU use depend on the machine.
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        }

    @property
    def alive(self) -> bool:
        return self._launcher is not None and self._launcher.poll() is None

    def fault(self, otherwise: str = "a fork server was killed") -> CellFault:
        printed = os.pread(self._log.fileno(), 1 << 16, 0).decode(errors="replace").strip()
        return CellFault(printed.splitlines()[-1] if printed else otherwise)

    def ask(self, question: bytes) -> str:
        """The launcher's answer."""
        with suppress(OSError):
            self._sockets[0].sendall(question)
            if answer := self._sockets[0].recv(64):
                return answer.decode()
        raise self.fault()

    def disk_used(self) -> int:
        return sum(map(scratch.size, self._writable))

    def wipe(self) -> None:
        for folder in self._writable:
            scratch.empty(folder)

    def abort(self) -> None:
        """From any thread: end all that runs, so that the owner meets a `CellFault`."""
        with suppress(OSError):
            self._sockets[0].shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        """The launcher ends every process of the cell when its lifeline closes."""
        for end in self._sockets:
            end.close()
        if self._launcher is not None:
            self._launcher.wait()
        self._log.close()
        scratch.remove(self.root)
