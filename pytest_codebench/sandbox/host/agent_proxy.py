"""An agent's only way out to its hosts: an HTTP proxy, and forwarded local ports.

This runs in the controller, in a thread for each connection.
"""

import base64
import logging
import re
import select
import socket
import urllib.request
from contextlib import suppress
from fnmatch import fnmatchcase
from http.client import HTTPConnection
from urllib.parse import unquote, urlsplit

from pytest_codebench.errors import CodebenchError

logger = logging.getLogger(__name__)

_LOCAL_HOSTS = ("localhost", "127.0.0.1")
_HTTP_PORT = 80
_HTTPS_PORT = 443
_HIGHEST_PORT = 65535
_HOST = re.compile(
    r"(?:https?://)?(?P<host>(?:\*\.)?[a-z0-9_.-]+)(?::(?P<port>[0-9]{1,5}))?(?:/.*)?"
)
# "CONNECT host:443 HTTP/1.1" asks for a tunnel, and "GET http://host/path HTTP/1.1" for a page.
_REQUEST = re.compile(
    rb"(?:CONNECT |(?P<method>[A-Z]+) http://)"
    rb"(?P<host>[\w.-]+)(?::(?P<port>[0-9]{1,5}))?(?P<path>/\S*)? HTTP/1\.[01]"
)
_MAX_LINE_BYTES = 8192
_MOST_HEADERS = 200
_READ_BYTES = 1 << 16
_CONNECT_SECONDS = 30


class Hosts:
    """What an agent may reach: `HOST`, `*.DOMAIN` or a URL, each with a port or on 80 and 443."""

    def __init__(self, names: list[str]) -> None:
        self._allowed: list[tuple[str, int]] = []
        for name in names:
            host, ports = _parse_host(name)
            self._allowed += [(host, port) for port in ports]

    @property
    def local_ports(self) -> list[int]:
        """The ports of this machine that are allowed.

        Clients use no proxy for localhost, so each is forwarded from the same port of the agent's.
        """
        return sorted({port for host, port in self._allowed if host in _LOCAL_HOSTS})

    def allows(self, host: str, port: int) -> bool:
        return any(
            port == allowed_port and fnmatchcase(host.lower(), pattern)
            for pattern, allowed_port in self._allowed
        )


def _parse_host(name: str) -> tuple[str, list[int]]:
    """The host or pattern that the user has written, and its ports."""
    not_a_host = f"{name!r} is not a host; write it as HOST or HOST:PORT"
    found = _HOST.fullmatch(name.strip().lower())
    if found is None:
        raise CodebenchError(not_a_host)
    host = found["host"]

    if found["port"] is None:
        if host in _LOCAL_HOSTS:
            raise CodebenchError(f"name a port of this machine, as in {host}:8000")
        return host, [_HTTP_PORT, _HTTPS_PORT]

    port = int(found["port"])
    if not 1 <= port <= _HIGHEST_PORT:
        raise CodebenchError(not_a_host)
    return host, [port]


def forward(connection: socket.socket, port: int) -> None:
    """Join a connection of the agent's to a port of this machine."""
    with socket.create_connection(("localhost", port), _CONNECT_SECONDS) as upstream:
        _relay(connection, upstream)


def proxy(connection: socket.socket, hosts: Hosts, refused: list[str]) -> None:
    """Serve one HTTP proxy connection, and add its target to `refused` if that is not allowed.

    Only the first request is read. All that follows it goes to the same host.
    """
    first_line, headers = _read_head(connection)
    request = _REQUEST.fullmatch(first_line)
    if request is None:
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        return

    host = request["host"].decode()
    port = int(request["port"] or _HTTP_PORT)
    if not hosts.allows(host, port):
        logger.debug("refused an agent's connection to %r, port %d", host, port)
        refused.append(f"{host}:{port}")
        connection.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        return

    is_tunnel = request["method"] is None
    with _connect(host, port, scheme="https" if is_tunnel else "http") as upstream:
        if is_tunnel:
            connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        else:
            start = b"%b %b HTTP/1.1\r\n" % (request["method"], request["path"] or b"/")
            upstream.sendall(b"".join([start, *headers, b"Connection: close\r\n\r\n"]))
        _relay(connection, upstream)


def _read_head(connection: socket.socket) -> tuple[bytes, list[bytes]]:
    """A request's first line, and those of its headers that are not meant for the proxy."""
    headers: list[bytes] = []
    # With no buffer, so that the body stays in the socket for `_relay`.
    with connection.makefile("rb", buffering=0) as reader:
        first_line = reader.readline(_MAX_LINE_BYTES).rstrip()
        while True:
            line = reader.readline(_MAX_LINE_BYTES)
            if not line.strip() or len(headers) >= _MOST_HEADERS:
                return first_line, headers
            if not line.lower().startswith((b"connection:", b"proxy-")):
                headers.append(line)


def _connect(host: str, port: int, scheme: str) -> socket.socket:
    """Connect to a host, through the user's own proxy for `scheme` if there is one."""
    users_proxy = urllib.request.getproxies().get(scheme)
    if not users_proxy or host.startswith("127.") or urllib.request.proxy_bypass(host):
        return socket.create_connection((host, port), _CONNECT_SECONDS)

    if "//" not in users_proxy:
        users_proxy = f"//{users_proxy}"
    address = urlsplit(users_proxy)
    headers = {}
    if address.username:
        login = unquote(f"{address.username}:{address.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"

    tunnel = HTTPConnection(
        address.hostname or "", address.port or _HTTP_PORT, timeout=_CONNECT_SECONDS
    )
    tunnel.set_tunnel(host, port, headers)
    tunnel.connect()
    upstream: socket.socket = tunnel.sock
    return upstream


def _relay(one: socket.socket, other: socket.socket) -> None:
    """Copy what each sends to the other, until both have finished sending."""
    directions = {one.fileno(): (one, other), other.fileno(): (other, one)}
    poll = select.poll()
    for descriptor in directions:
        poll.register(descriptor, select.POLLIN)
    while directions:
        for descriptor, _ in poll.poll():
            source, sink = directions[descriptor]
            if chunk := source.recv(_READ_BYTES):
                sink.sendall(chunk)
                continue
            poll.unregister(descriptor)
            del directions[descriptor]
            with suppress(OSError):
                sink.shutdown(socket.SHUT_WR)
