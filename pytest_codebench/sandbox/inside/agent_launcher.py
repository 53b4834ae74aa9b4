"""An agent's parent: confines it as a candidate is confined, but for its network and its tools."""

import os
import resource
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

import msgspec

from pytest_codebench.sandbox.host.agent import Order
from pytest_codebench.sandbox.inside.seatbelt import profile
from pytest_codebench.sandbox.policy import PACKAGE, Policy, exposed, is_below, readable_roots
from pytest_codebench.sandbox.processes import end_descendants, kill

if TYPE_CHECKING:
    from pytest_codebench.sandbox.inside.syscalls.broker import Warden

_PROCESSES = 256
_FILE_BYTES = 1 << 30
# Node and Bun do not start without /proc. Landlock keeps other processes' memory and files shut.
_TOOLS = ("/proc", "/sys/fs/cgroup", "/etc/alternatives", "/etc/gitconfig", "/etc/terminfo")
_NETWORK = ("/etc/resolv.conf", "/etc/gai.conf", "/etc/host.conf", "/etc/pki", "/etc/ssl/cert.pem")
_ON_MACOS = '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))'


def main(descriptor: int) -> NoReturn:
    control, code = socket.socket(fileno=descriptor), 1
    control.set_inheritable(False)
    try:
        with control.makefile("rb") as reader:
            order = msgspec.json.decode(reader.readline(), type=Order)
            _open_network(order, control)
            variables = msgspec.json.decode(reader.readline(), type=dict[str, str])
        _prove(order)
        agent, warden = _spawn(order, ["/bin/sh", "-c", order.script], variables)
        control.sendall(b"+")
        code = _wait(agent, warden, control)
        kill(-agent)
    except BaseException as error:
        print(error)
    finally:
        sys.stdout.flush()
        end_descendants()
        os._exit(code)


def _open_network(order: Order, control: socket.socket) -> None:
    """A socket stays in the network where it was made, so the owner can listen from outside."""
    is_offline = False
    if sys.platform == "linux":
        from pytest_codebench.sandbox.inside import linux

        is_offline = order.offline and linux.enter_namespaces(loopback=True)
        linux.adopt_orphans()
    ports = [port for port in order.ports if is_offline or not port]
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    socket.send_fds(control, [b"1" if is_offline else b"0"], [end.fileno() for end in listeners])
    for end in listeners:
        end.close()


def _prove(order: Order) -> None:
    """Fail unless a process confined as the agent will be is refused a file of its owner's."""
    canary = f"{order.root}/canary"
    with open(canary, "w"):
        pass
    trial, warden = _spawn(
        order, ["/bin/sh", "-c", 'true <"$0" && exit 1; exit 7', canary], {}, quiet=True
    )
    if _wait(trial, warden, None) != 7:
        raise OSError("it could read the hidden tests here; agents need Landlock or Seatbelt")


def _spawn(
    order: Order, argv: list[str], variables: dict[str, str], *, quiet: bool = False
) -> tuple[int, "Warden | None"]:
    ours, theirs = socket.socketpair()
    if not (pid := os.fork()):
        try:
            os.setsid()
            os.chdir(f"{order.root}/work")
            os.dup2(os.open(order.stdin, os.O_RDONLY), 0)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            argv = _confine(order, theirs) + argv
            if quiet:
                os.close(2)
            os.execve(argv[0], argv, variables)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(126)
    theirs.close()
    with ours:
        for listener in socket.recv_fds(ours, 1, 1)[1]:
            from pytest_codebench.sandbox.inside import linux, seccomp
            from pytest_codebench.sandbox.inside.syscalls import broker as warden

            os.set_inheritable(listener, False)
            numbers, abi = seccomp.numbers(), linux.landlock_abi(Policy())
            return pid, warden.Warden(listener, os.getpid(), numbers, order.root, _PROCESSES, abi)
    return pid, None


def _confine(order: Order, parent: socket.socket) -> list[str]:
    """Confine this process, or return the words that confine a command."""
    secrets = [*order.hidden, os.path.dirname(order.root), f"{PACKAGE}/core"]
    asked = readable_roots([*order.read, *_TOOLS, *_NETWORK])
    read = [r for r in asked if not any(r == s or is_below(r, s) for s in order.hidden)]
    secrets = exposed(filter(os.path.exists, secrets), read)
    write = [f"{order.root}/work", f"{order.root}/tmp"]
    if sys.platform == "darwin":
        return ["/usr/bin/sandbox-exec", "-p", profile(read, write, secrets) + _ON_MACOS]
    from pytest_codebench.sandbox.inside import linux

    linux.drop_privileges()
    abi = linux.landlock_abi(Policy())
    if abi:
        linux.landlock(abi, read, write, secrets)()
    # The binding raises RuntimeError where the machine has no libseccomp.
    with suppress(RuntimeError):
        _filter(abi, parent)
    return []


def _filter(abi: int, parent: socket.socket) -> None:
    from pytest_codebench.sandbox.inside import seccomp

    for watched in True, False:
        with suppress(OSError):
            code = seccomp.program(abi, True, with_warden=watched)
            listener = seccomp.install(code, with_warden=watched)
            if watched:
                socket.send_fds(parent, [b"."], [listener])
                os.close(listener)
            return


def _wait(pid: int, warden: "Warden | None", control: socket.socket | None) -> int:
    """Answer the process's system calls until it ends, or the owner goes away."""
    poll = select.poll()
    for descriptor in warden and warden.listener, control and control.fileno():
        if descriptor:
            poll.register(descriptor, select.POLLIN)
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        for descriptor, event in poll.poll(20):
            if warden is None or descriptor != warden.listener:
                return 1
            if event & select.POLLIN:
                warden.answer()
    return os.waitstatus_to_exitcode(ended[1]) % 256
