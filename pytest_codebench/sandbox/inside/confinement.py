"""How a launcher confines a process. The sandbox's launcher and the agent's both use this.

The steps, in order:

1. `Confinement(...)` moves the launcher into namespaces, and finds the version of Landlock.
2. `choose_filter` finds the strongest seccomp filter that this kernel accepts.
3. `fork` starts a process with no privileges under that filter, and a syscall broker for it.
4. `restriction` gives the function that limits which files a process can reach.
5. A `BrokerLoop` answers the calls that the filter refers to the launcher.

A mechanism that the machine lacks is left out in silence. A probe then finds what that costs.
"""

import os
import select
import socket
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypeVar

import msgspec

from pytest_codebench.sandbox.inside import ruleset
from pytest_codebench.sandbox.messages import WRITABLE_FOLDERS, AgentLaunch, AgentRules, Launch
from pytest_codebench.sandbox.policy import PACKAGE, Policy, exposed

if sys.platform == "linux":
    from pytest_codebench.sandbox.inside import linux

if TYPE_CHECKING:
    from pytest_codebench.sandbox.inside.seccomp import Filter
    from pytest_codebench.sandbox.inside.syscalls.broker import SyscallBroker

# What a shell reports for a command that it could not run.
_COULD_NOT_START = 126

_Launch = TypeVar("_Launch", Launch, AgentLaunch)


def read_launch(kind: type[_Launch]) -> _Launch:
    """Read the host's message from the standard input, and leave /dev/null in its place."""
    launch = msgspec.json.decode(sys.stdin.buffer.read(), type=kind)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return launch


class FileAccess(NamedTuple):
    """The paths that a process may read and write, and those among them that it may not read."""

    read: list[str]
    write: list[str]
    secrets: list[str]
    # Whether it may make pseudo-terminals.
    has_terminals: bool = False


def file_access(root: str, readable: list[str], hidden: Iterable[str]) -> FileAccess:
    """Access to the real paths in `readable` but for `hidden`, and to the scratch in `root`."""
    # The roots of other sandboxes lie beside this one, and the bundled suite in the package.
    secrets = [*hidden, os.path.dirname(root), f"{PACKAGE}/core"]
    return FileAccess(
        read=list(readable),
        write=[f"{root}/{folder}" for folder in WRITABLE_FOLDERS],
        secrets=exposed(filter(os.path.exists, secrets), readable),
    )


class Confinement:
    """The mechanisms that work on this machine, as one launcher applies them.

    Making one changes the launcher itself: it leaves the machine's network if it can, and becomes
    the parent of every orphan among its descendants.
    """

    def __init__(self, policy: Policy, root: str) -> None:
        self._policy = policy
        self._root = root
        self.has_namespaces = False
        # The version of Landlock that is in use, or 0 for none.
        self.landlock_abi = 0
        self.filter: Filter | None = None
        # One for each process that `fork` has started, if the filter has a broker.
        self.brokers: list[SyscallBroker] = []
        if sys.platform == "linux":
            if "namespaces" not in policy.without:
                self.has_namespaces = linux.enter_namespaces(policy.loopback)
            linux.adopt_orphans()
            self.landlock_abi = linux.landlock_abi(policy)

    @property
    def mechanisms(self) -> list[str]:
        if sys.platform == "darwin":
            return ["seatbelt"]
        in_use = {
            "landlock": self.landlock_abi > 0,
            "seccomp": self.filter is not None,
            "namespaces": self.has_namespaces,
        }
        return [name for name, is_used in in_use.items() if is_used]

    def choose_filter(self, *, network: bool, agent: AgentRules | None = None) -> None:
        """Set `filter`: with a broker if the kernel allows one, or else without, or else none.

        `seccomp.Filter` says what the arguments mean.
        """
        if sys.platform != "linux" or "seccomp" in self._policy.without:
            return
        try:
            from pytest_codebench.sandbox.inside.seccomp import Filter
        except RuntimeError:
            # The binding raises this where the machine has no libseccomp.
            return

        for with_broker in True, False:
            if with_broker and "broker" in self._policy.without:
                continue
            try:
                built = Filter(
                    self.landlock_abi, network=network, with_broker=with_broker, agent=agent
                )
            except (OSError, RuntimeError):
                continue
            if built.is_accepted():
                self.filter = built
                return

    def fork(self, run: Callable[[], object], *, is_server: bool) -> int:
        """Call `run` in a new process under the filter, and add its broker to `brokers`.

        `run` must restrict its files before it runs anything untrusted, and must not return.
        A fork server is trusted, so the broker judges only what its descendants do. Any other
        process is judged itself. Returns the process's id.
        """
        ours, theirs = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            ours.close()
            self._become_filtered(run, theirs)
        theirs.close()
        with ours:
            _, listeners, _, _ = socket.recv_fds(ours, 1, 1)

        if self.filter and listeners:
            (listener,) = listeners
            ancestor = pid if is_server else os.getpid()
            broker = self.filter.broker(listener, ancestor, self._root, self._policy.processes)
            self.brokers.append(broker)
        return pid

    def _become_filtered(self, run: Callable[[], object], launcher: socket.socket) -> NoReturn:
        """In the new process. Whoever holds a listener answers its calls, so it must keep none."""
        try:
            for broker in self.brokers:
                os.close(broker.listener)
            if sys.platform == "linux":
                linux.drop_privileges()
            if self.filter:
                listener = self.filter.install()
                if listener is not None:
                    socket.send_fds(launcher, [b"."], [listener])
                    os.close(listener)
            launcher.close()
            run()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(_COULD_NOT_START)

    def restriction(self, access: FileAccess) -> Callable[[], None]:
        """A function that holds the process which calls it to `access`, for good.

        The slow part is done here, so that a fork server does it once for all its children.
        """
        if sys.platform == "darwin":
            from pytest_codebench.sandbox.inside.seatbelt import seatbelt

            return seatbelt(access.read, access.write, access.secrets)
        return partial(ruleset.enter, self.landlock_rules(access))

    def landlock_rules(self, access: FileAccess) -> int | None:
        """The descriptor of Landlock's rules for `access`. None where there is no Landlock."""
        if sys.platform != "linux" or not self.landlock_abi:
            return None
        return linux.landlock(
            self.landlock_abi,
            access.read,
            access.write,
            access.secrets,
            has_terminals=access.has_terminals,
        )


class BrokerLoop:
    """What a launcher waits on while its processes run: their system calls, and its lifeline."""

    def __init__(self, lifeline: int, brokers: Iterable["SyscallBroker"]) -> None:
        self._handlers: dict[int, Callable[[], None]] = {}
        self._poll = select.poll()
        self._poll.register(lifeline, select.POLLIN)
        for broker in brokers:
            self.add(broker.listener, broker.answer)

    def add(self, descriptor: int, handler: Callable[[], None]) -> None:
        """Call `handler` whenever `descriptor` is readable."""
        self._handlers[descriptor] = handler
        self._poll.register(descriptor, select.POLLIN)

    def turn(self, timeout_ms: int | None = None) -> list[int]:
        """Wait once, and answer what is waiting. Returns the descriptors left to the caller.

        Those are the lifeline, if the host has spoken or gone, and the listener of any broker whose
        processes have all ended.
        """
        unhandled = []
        for descriptor, event in self._poll.poll(timeout_ms):
            if event == select.POLLIN and descriptor in self._handlers:
                self._handlers[descriptor]()
            else:
                unhandled.append(descriptor)
        return unhandled
