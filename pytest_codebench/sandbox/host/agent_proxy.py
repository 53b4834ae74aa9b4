"""The only way out of an agent's private network. It runs outside, in the controller."""

import base64
import re
import select
import socket
import urllib.request
from contextlib import suppress
from fnmatch import fnmatchcase
from http.client import HTTPConnection
from urllib.parse import unquote, urlsplit

from pytest_codebench.errors import CodebenchError

_LOCAL = ("localhost", "127.0.0.1")
_HOST = re.compile(r"(?:(https?)://)?((?:\*\.)?[a-z0-9_.-]+)(?::([0-9]{1,5}))?(?:/.*)?")
_REQUEST = re.compile(
    rb"(?:CONNECT |([A-Z]+) http://)([\w.-]+)(?::([0-9]{1,5}))?(/\S*)? HTTP/1\.[01]"
)
_CONNECT_SECONDS = 30


class Hosts:
    """What an agent may reach: `HOST`, `*.DOMAIN` or a URL, each with a port or on 80 and 443."""

    def __init__(self, names: list[str]) -> None:
        self._allowed: list[tuple[str, int]] = []
        for name in names:
            found = _HOST.fullmatch(name.strip().lower())
            if found is None or not 0 < int(found[3] or 1) < 65536:
                raise CodebenchError(f"{name!r} is not a host; write it as HOST or HOST:PORT")
            if found[2] in _LOCAL and not found[3]:
                raise CodebenchError(f"name a port of this machine, as in {found[2]}:8000")
            ports = [int(found[3])] if found[3] else [80, 443]
            self._allowed += [(found[2], port) for port in ports]

    @property
    def local_ports(self) -> list[int]:
        """Clients pass a proxy by for these, so the agent gets ports of the same numbers."""
        return sorted({port for host, port in self._allowed if host in _LOCAL})

    def allows(self, host: str, port: int) -> bool:
        return any(port == p and fnmatchcase(host.lower(), h) for h, p in self._allowed)


def forward(connection: socket.socket, port: int) -> None:
    with socket.create_connection(("localhost", port), _CONNECT_SECONDS) as far:
        _relay(connection, far)


def proxy(connection: socket.socket, hosts: Hosts, refused: list[str]) -> None:
    """Serve one HTTP proxy connection. All that follows its first request goes to the same host."""
    with connection.makefile("rb", buffering=0) as reader:
        request = _REQUEST.fullmatch(reader.readline(8192).rstrip())
        headers: list[bytes] = []
        while (line := reader.readline(8192)).strip() and len(headers) < 200:
            if not line.lower().startswith((b"connection:", b"proxy-")):
                headers.append(line)
    if request is None:
        return connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
    method, host, port = request[1], request[2].decode(), int(request[3] or 80)
    if not hosts.allows(host, port):
        refused.append(f"{host}:{port}")
        return connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
    with _connect(host, port, "http" if method else "https") as far:
        if method:
            start = b"%b %b HTTP/1.1\r\n" % (method, request[4] or b"/")
            far.sendall(b"".join([start, *headers, b"Connection: close\r\n\r\n"]))
        else:
            connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        _relay(connection, far)


def _connect(host: str, port: int, scheme: str) -> socket.socket:
    """Through the user's own proxy, if there is one."""
    outer = urllib.request.getproxies().get(scheme)
    if not outer or host.startswith("127.") or urllib.request.proxy_bypass(host):
        return socket.create_connection((host, port), _CONNECT_SECONDS)
    parts = urlsplit(outer if "//" in outer else f"//{outer}")
    tunnel = HTTPConnection(parts.hostname or "", parts.port or 80, timeout=_CONNECT_SECONDS)
    login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    tunnel.set_tunnel(
        host, port, {"Proxy-Authorization": f"Basic {login}"} if parts.username else {}
    )
    tunnel.connect()
    far: socket.socket = tunnel.sock
    return far


def _relay(near: socket.socket, far: socket.socket) -> None:
    ends = {near.fileno(): (near, far), far.fileno(): (far, near)}
    poll = select.poll()
    for descriptor in ends:
        poll.register(descriptor, select.POLLIN)
    while ends:
        for descriptor, _ in poll.poll():
            source, sink = ends[descriptor]
            if chunk := source.recv(1 << 16):
                sink.sendall(chunk)
                continue
            poll.unregister(descriptor)
            del ends[descriptor]
            with suppress(OSError):
                sink.shutdown(socket.SHUT_WR)
