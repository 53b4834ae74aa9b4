"""Run a coding agent's command confined, and serve the connections that it makes.

This runs in the controller, and `inside/agent_launcher.py` is the other side.
"""

import logging
import os
import select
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
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.sandbox.host.agent_proxy import Hosts, forward, proxy
from pytest_codebench.sandbox.host.launching import last_line, start_launcher
from pytest_codebench.sandbox.messages import AGENT_CONFINED, AGENT_STARTED, AgentLaunch
from pytest_codebench.sandbox.policy import PACKAGE, package_folders

logger = logging.getLogger(__name__)

# Of a transcript, so much of the start and so much of the end are kept.
_KEPT_BYTES = 100_000
_MOST_CONNECTIONS = 64
_READ_BYTES = 1 << 16
# How often the deadline and the order to stop are looked at.
_TICK_MS = 100

# Serves one connection that the agent has made, in a thread of its own.
Serve = Callable[[socket.socket], None]


class Ending(NamedTuple):
    """How an agent's command ended."""

    # None if it ran out of time, or was stopped.
    exit_code: int | None
    transcript: str
    # Each HOST:PORT that it asked the proxy for and was refused.
    refused: list[str]


def run_agent(
    launch: AgentLaunch,
    environment: Callable[[int], dict[str, str]],
    *,
    hosts: Hosts | None,
    service: Serve | None,
    seconds: float,
    must_stop: Callable[[], bool],
) -> Ending:
    """Run the agent until it ends, `seconds` have passed or `must_stop` says so.

    `service` answers it on a loopback port. `environment` is called with that port's number, and
    returns the agent's variables. It can reach only its `hosts`, or with None the whole network.
    Where it cannot be confined so, it is not started, and this raises `CodebenchError`.
    """
    refused: list[str] = []
    with ExitStack() as stack:
        if hosts:
            canary = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            launch = replace(launch, ports=hosts.local_ports, canary_port=_port(canary))
        launcher, lifeline = _start(launch, stack)
        said, descriptors, _, _ = socket.recv_fds(lifeline, 1, len(launch.ports) + 2)
        listeners = [stack.enter_context(socket.socket(fileno=fd)) for fd in descriptors]
        if said != AGENT_CONFINED:
            raise _fault(launcher)
        *for_local_ports, for_proxy, for_service = listeners

        servers: dict[socket.socket, Serve] = {}
        if service:
            servers[for_service] = service
        variables = environment(_port(for_service))
        if hosts:
            for listener in for_local_ports:
                servers[listener] = partial(forward, port=_port(listener))
            servers[for_proxy] = partial(proxy, hosts=hosts, refused=refused)
            variables = variables | _proxy_variables(_port(for_proxy))

        lifeline.sendall(msgspec.json.encode(variables) + b"\n")
        if lifeline.recv(1) != AGENT_STARTED:
            raise _fault(launcher)
        logger.debug("started an agent in %s; whole network: %s", launch.root, hosts is None)
        transcript, has_ended = _attend(launcher, servers, time.monotonic() + seconds, must_stop)

    exit_code = launcher.returncode if has_ended else None
    logger.debug("the agent in %s ended with exit code %s", launch.root, exit_code)
    return Ending(exit_code, transcript, refused=list(dict.fromkeys(refused)))


def _start(
    launch: AgentLaunch, stack: ExitStack
) -> tuple["subprocess.Popen[bytes]", socket.socket]:
    """Start the launcher, and return it with its lifeline. Closing `stack` ends the agent."""
    environment = {}
    if "PYTHONPATH" in os.environ:
        environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    lifeline, theirs = socket.socketpair()
    with theirs:
        launcher = start_launcher(
            replace(launch, lifeline=theirs.fileno()),
            python=sys.executable,
            folders=[*package_folders(), os.path.dirname(PACKAGE)],
            environment=environment,
            output=subprocess.PIPE,
        )
    # In this order, so that the lifeline is closed before the launcher is waited for.
    stack.enter_context(launcher)
    stack.enter_context(lifeline)
    return launcher, lifeline


def _fault(launcher: "subprocess.Popen[bytes]") -> CodebenchError:
    assert launcher.stdout
    return CodebenchError(f"cannot confine the agent: {last_line(launcher.stdout.read())}")


def _port(listener: socket.socket) -> int:
    _, port = listener.getsockname()
    return int(port)


def _proxy_variables(port: int) -> dict[str, str]:
    """What leads HTTP clients to the proxy. Some read upper case, and some lower."""
    url = f"http://127.0.0.1:{port}"
    upper = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1"}
    lower = {name.lower(): value for name, value in upper.items()}
    return {**upper, **lower, "NODE_USE_ENV_PROXY": "1"}


class _Transcript:
    """The start and the end of what an agent prints, however much that is."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._skipped_bytes = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = len(self._kept) - 2 * _KEPT_BYTES
        if excess > 0:
            del self._kept[_KEPT_BYTES:-_KEPT_BYTES]
            self._skipped_bytes += excess

    def text(self) -> str:
        start, end = self._kept[:_KEPT_BYTES], self._kept[_KEPT_BYTES:]
        if self._skipped_bytes:
            start += b"\n[... %d bytes ...]\n" % self._skipped_bytes
        return (start + end).decode(errors="replace")


def _attend(
    launcher: "subprocess.Popen[bytes]",
    servers: dict[socket.socket, Serve],
    deadline: float,
    must_stop: Callable[[], bool],
) -> tuple[str, bool]:
    """Take connections and output. Returns the transcript, and whether the agent ended itself."""
    assert launcher.stdout
    output = launcher.stdout.fileno()
    listeners = {listener.fileno(): listener for listener in servers}
    poll = select.poll()
    for descriptor in output, *listeners:
        poll.register(descriptor, select.POLLIN)

    free_slots = threading.Semaphore(_MOST_CONNECTIONS)
    transcript = _Transcript()
    has_ended = False
    while not has_ended and time.monotonic() < deadline and not must_stop():
        for descriptor, _ in poll.poll(_TICK_MS):
            if descriptor == output:
                chunk = os.read(output, _READ_BYTES)
                transcript.add(chunk)
                has_ended = not chunk
            else:
                listener = listeners[descriptor]
                _accept(listener, servers[listener], free_slots)
    return transcript.text(), has_ended


def _accept(listener: socket.socket, serve: Serve, free_slots: threading.Semaphore) -> None:
    """Serve the next connection in a thread, or close it if the agent has too many open."""

    def run(connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError, HTTPException, UnicodeError):
                serve(connection)
        finally:
            free_slots.release()

    with suppress(OSError):
        connection, _ = listener.accept()
        if free_slots.acquire(blocking=False):
            threading.Thread(target=run, args=[connection], daemon=True).start()
        else:
            connection.close()
