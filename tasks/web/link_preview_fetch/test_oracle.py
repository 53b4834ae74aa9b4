import html
import http.client
import socket
import threading
from contextlib import closing, suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import fetch_title

LOCAL = "127.0.0.1"


def page(body, content_type="text/html", status=200):
    headers = f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n"
    return f"HTTP/1.0 {status} X\r\n{headers}\r\n".encode() + body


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


@settings(max_examples=25)
@given(
    text=st.text("a<&; \né", max_size=10), charset=st.sampled_from(["utf-8", "latin-1", "utf-16"])
)
def test_title_round_trips(text, charset):
    with closing(Site()) as server:
        server.pages["/"] = page(
            f"<title>{html.escape(text)}</title>".encode(charset), f"text/html; charset={charset}"
        )
        assert server.title() == (" ".join(text.split()) or None)
