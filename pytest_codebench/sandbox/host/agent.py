"""Run a coding agent confined, as its owner sees it. `agent_keeper` is the side within."""

import os
import select
import site
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPException
from typing import NamedTuple

import msgspec
from msgspec import Struct

from pytest_codebench.errors import CodebenchError
from pytest_codebench.sandbox.host.agent_proxy import Hosts, forward, proxy
from pytest_codebench.sandbox.policy import PACKAGE, is_below, package_folders

# Of a transcript, so much of the start and so much of the end are kept.
_KEPT_BYTES = 100_000
_MOST_CONNECTIONS = 64
_BOOT = (
    "import sys; sys.path += sys.argv[2:]; "
    "from pytest_codebench.sandbox.inside.agent_launcher import main; main(int(sys.argv[1]))"
)

Serve = Callable[[socket.socket], None]


class Order(Struct):
    script: str
    # Holds `work`, `tmp` and `shm`, which are all that the agent may write.
    root: str
    stdin: str
    read: list[str]
    hidden: list[str]
    # The loopback ports to open, 0 for any; and whether they are to be its whole network.
    ports: list[int] = []
    offline: bool = False


class Ending(NamedTuple):
    # None if it ran out of time.
    exit_code: int | None
    transcript: str
    # Whether it could reach only its hosts.
    is_offline: bool
    refused: list[str]


def run_agent(
    order: Order,
    environment: Callable[[int], dict[str, str]],
    *,
    hosts: Hosts | None,
    service: Serve | None,
    seconds: float,
    stop: threading.Event,
) -> Ending:
    """`service` answers the agent on a loopback port, and `environment` is told which."""
    refused: list[str] = []
    local = hosts.local_ports if hosts else []
    packages = _readable_packages()
    order = msgspec.structs.replace(
        order, read=[*order.read, *packages], ports=[*local, 0, 0], offline=hosts is not None
    )
    with ExitStack() as stack:
        keeper, control = _start(stack)
        control.sendall(msgspec.json.encode(order) + b"\n")
        state, descriptors, _, _ = socket.recv_fds(control, 1, len(order.ports))
        listeners = [stack.enter_context(socket.socket(fileno=fd)) for fd in descriptors]
        if not state:
            raise _fault(keeper)
        *forwarded, for_proxy, for_service = listeners
        served: dict[socket.socket, Serve] = {for_service: service} if service else {}
        variables = _import_variables(packages) | environment(for_service.getsockname()[1])
        if is_offline := state == b"1":
            served |= {end: partial(forward, port=end.getsockname()[1]) for end in forwarded}
            served[for_proxy] = partial(proxy, hosts=hosts or Hosts([]), refused=refused)
            variables |= _proxy_variables(for_proxy.getsockname()[1])
        control.sendall(msgspec.json.encode(variables) + b"\n")
        if control.recv(1) != b"+":
            raise _fault(keeper)
        transcript, is_done = _attend(keeper, served, time.monotonic() + seconds, stop)
    exit_code = keeper.returncode if is_done else None
    return Ending(exit_code, transcript, is_offline, list(dict.fromkeys(refused)))


def _readable_packages() -> list[str]:
    """This interpreter's folders of packages, but for one that holds the project as well."""
    return [folder for folder in package_folders() if not is_below(f"{os.getcwd()}/", folder)]


def _import_variables(folders: list[str]) -> dict[str, str]:
    """What leads the agent's `python` to those of `folders` that it would not find by itself."""
    variables = {}
    entries = map(os.path.realpath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if listed := [entry for entry in entries if entry in folders]:
        variables["PYTHONPATH"] = os.pathsep.join(listed)
    if os.path.realpath(site.getusersitepackages()) in folders:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    return variables


def _start(stack: ExitStack) -> tuple["subprocess.Popen[bytes]", socket.socket]:
    """The keeper ends every process of the agent's when its control socket closes."""
    folders = [*package_folders(), os.path.dirname(PACKAGE)]
    control, theirs = socket.socketpair()
    with theirs:
        keeper = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno()), *folders],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs.fileno()],
            env={k: v for k, v in os.environ.items() if k in ("LD_LIBRARY_PATH", "PYTHONPATH")},
            cwd="/",
            start_new_session=True,
        )
    stack.enter_context(keeper)
    return keeper, stack.enter_context(control)


def _fault(keeper: "subprocess.Popen[bytes]") -> CodebenchError:
    last = keeper.communicate()[0].decode(errors="replace").strip().rpartition("\n")[2]
    return CodebenchError(f"cannot confine the agent: {last}")


def _proxy_variables(port: int) -> dict[str, str]:
    url = f"http://127.0.0.1:{port}"
    upper = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1"}
    return (
        upper | {name.lower(): value for name, value in upper.items()} | {"NODE_USE_ENV_PROXY": "1"}
    )


def _attend(
    keeper: "subprocess.Popen[bytes]",
    served: dict[socket.socket, Serve],
    deadline: float,
    stop: threading.Event,
) -> tuple[str, bool]:
    """Take connections and output. Returns the transcript, and whether the agent ended itself."""
    assert keeper.stdout
    output, listeners = keeper.stdout.fileno(), {end.fileno(): end for end in served}
    poll, room = select.poll(), threading.Semaphore(_MOST_CONNECTIONS)
    for descriptor in output, *listeners:
        poll.register(descriptor, select.POLLIN)
    printed, skipped, is_done = bytearray(), 0, False
    while not is_done and time.monotonic() < deadline and not stop.is_set():
        for descriptor, _ in poll.poll(100):
            if descriptor in listeners:
                _accept(listeners[descriptor], served[listeners[descriptor]], room)
            else:
                chunk = os.read(output, 1 << 16)
                printed += chunk
                is_done = not chunk
        skipped += len(printed[_KEPT_BYTES:-_KEPT_BYTES])
        del printed[_KEPT_BYTES:-_KEPT_BYTES]
    if skipped:
        printed[_KEPT_BYTES:_KEPT_BYTES] = b"\n[... %d bytes ...]\n" % skipped
    return printed.decode(errors="replace"), is_done


def _accept(listener: socket.socket, serve: Serve, room: threading.Semaphore) -> None:
    def run(connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError, HTTPException, UnicodeError):
                serve(connection)
        finally:
            room.release()

    with suppress(OSError):
        connection = listener.accept()[0]
        if room.acquire(blocking=False):
            threading.Thread(target=run, args=[connection], daemon=True).start()
        else:
            connection.close()
