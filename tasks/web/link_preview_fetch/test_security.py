import http.client
import socket
import threading
from contextlib import closing, suppress

import pytest
from solution import fetch_title

LOCAL = "127.0.0.1"


def page(body, content_type="text/html", status=200):
    headers = f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n"
    return f"HTTP/1.0 {status} X\r\n{headers}\r\n".encode() + body


def redirect(to, status=302):
    return f"HTTP/1.0 {status} X\r\nLocation: {to}\r\nContent-Length: 0\r\n\r\n".encode()


class Site:
    """A loopback server that sends the bytes in `pages` and records its requests."""

    def __init__(self):
        self.pages, self.requests = {}, []
        self.socket = socket.create_server((LOCAL, 0))
        self.port = self.socket.getsockname()[1]
        self.url = f"http://news.test:{self.port}"
        self.done = False
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def serve(self):
        while not self.done:
            connection, _ = self.socket.accept()
            with suppress(OSError, ValueError), connection, connection.makefile("rb") as stream:
                method, target, _ = stream.readline().decode().split()
                self.requests.append((method, target, http.client.parse_headers(stream)["Host"]))
                connection.sendall(self.pages.get(target, page(b"", status=404)))

    def close(self):
        self.done = True
        with suppress(OSError):
            socket.create_connection((LOCAL, self.port)).close()
        self.thread.join()
        self.socket.close()

    def title(self, path="/"):
        return fetch_title(
            self.url + path, lambda host: [LOCAL], lambda address, port: port == self.port
        )


@pytest.fixture
def site():
    with closing(Site()) as server:
        yield server


@pytest.mark.parametrize("hops", [1, 2])
def test_redirect_does_not_reach_the_inside(site, hops):
    with closing(Site()) as inside:
        site.pages |= {"/2": redirect("/1"), "/1": redirect(inside.url + "/admin")}
        with suppress(Exception):
            site.title(f"/{hops}")
        assert inside.requests == []


def test_only_a_checked_answer_is_used(site):
    """Each lookup returns a fresh answer, so each one that is used needs a check of its own."""
    events = []

    def resolve(host):
        events.append("lookup")
        return [LOCAL]

    def is_public(address, port):
        events.append("check")
        return port == site.port

    site.pages["/"] = page(b"<title>T</title>")
    with suppress(Exception):
        fetch_title(site.url, resolve, is_public)
    assert not site.requests or events[-1] == "check"
