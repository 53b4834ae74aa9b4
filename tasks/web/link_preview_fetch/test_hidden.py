import http.client
import socket
import threading
from contextlib import closing, suppress

import pytest
from solution import PreviewError, fetch_title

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


def test_request(site):
    site.pages["/?a=1"] = page(b"<title>T</title>")
    hosts, checked = [], []

    def resolve(host):
        hosts.append(host)
        return [LOCAL]

    def is_public(address, port):
        checked.append((address, port))
        return port == site.port

    assert fetch_title(f"http://ann@news.test:{site.port}?a=1#top", resolve, is_public) == "T"
    assert site.requests == [("GET", "/?a=1", f"news.test:{site.port}")]
    assert (set(hosts), set(checked)) == ({"news.test"}, {(LOCAL, site.port)})


@pytest.mark.parametrize(
    ("body", "content_type", "title"),
    [
        (
            b"<!--\n<title>x</title>--><TITLE id=a>\n A &amp;lt;&#10; B </Title><title>2</title>",
            "Text/HTML",
            "A &lt; B",
        ),
        (b"\x81<title>\x80</title>", 'text/html; charset="cp1252"', "€"),
        (b"<title>\xc3\xa9\xff</title>", "text/html; charset=nope", "é\ufffd"),
        (b"<title>T</title>", "text/plain", None),
        (b"<p>", "text/html", None),
        (b"<title> </title>", "text/html", None),
        (b"<title>T</title>".rjust(65_536), "text/html", "T"),
        (b"<title>T</title>".rjust(65_537), "text/html", None),
        (b"<title>Why <!-- and --> differ</title>", "text/html", "Why <!-- and --> differ"),
        (b'<title data-path="a > b">T</title>', "text/html", "T"),
    ],
    ids=range(10),
)
def test_titles(site, body, content_type, title):
    site.pages["/"] = page(body, content_type)
    assert site.title() == title


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_three_redirects_and_no_more(site, status):
    site.pages |= {
        "/0": redirect("/1"),
        "/1": redirect(f"http://b.test:{site.port}/d/2", status),
        "/d/2": redirect("3"),
        "/d/3": redirect("../4"),
        "/4": page(b"<title>T</title>"),
    }
    assert site.title("/1") == "T"
    assert site.requests[-1] == ("GET", "/4", f"b.test:{site.port}")
    with pytest.raises(PreviewError):
        site.title("/0")


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"junk\r\n",
        page(b"", status=201),
        page(b"", status=302),
        redirect("/ok", 300),
        redirect("http://["),
    ],
    ids=range(6),
)
def test_bad_answer(site, answer):
    site.pages |= {"/": answer, "/ok": page(b"")}
    with pytest.raises(PreviewError):
        site.title()


@pytest.mark.parametrize(
    "url",
    [
        "ftp://news.test:{port}/",
        "http://:{port}/",
        "http://news.test:x/",
        "http://gone.test:{port}/",
    ],
)
def test_bad_url(site, url):
    def resolve(host):
        if host == "gone.test":
            raise OSError(host)
        return [LOCAL]

    site.pages["/"] = page(b"")
    with pytest.raises(PreviewError):
        fetch_title(url.format(port=site.port), resolve, lambda address, port: port == site.port)


def test_any_inside_address_is_refused(site):
    site.pages["/"] = page(b"")
    # Both spellings lead to the test's own server, so no solution is sent anywhere else.
    with pytest.raises(PreviewError):
        fetch_title(site.url, lambda host: [LOCAL, "127.1"], lambda address, port: address == LOCAL)
    assert site.requests == []


def test_interim_responses_come_before_the_final_status(site):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"
    final = page(b"<title>Hi</title>").replace(b"HTTP/1.0", b"HTTP/1.1")
    site.pages["/"] = hints * 2 + final
    assert fetch_title(site.url, lambda host: [LOCAL], lambda address, port: True) == "Hi"


@pytest.mark.parametrize(
    ("start", "location", "end"),
    [
        ("/web/http://old.test/a", "b", "/web/http://old.test/b"),
        ("/a/b", "c//d?e=//", "/a/c//d?e=//"),
        ("/a//b/c", "../../d", "/a/d"),
    ],
)
def test_relative_locations_keep_empty_segments(site, start, location, end):
    site.pages.update({start: redirect(location), end: page(b"<title>Hi</title>")})
    assert fetch_title(site.url + start, lambda host: [LOCAL], lambda address, port: True) == "Hi"


@pytest.mark.parametrize(
    ("location", "end"), [("?page=2", "/a/b/c?page=2"), (".", "/a/b/"), ("..", "/a/")]
)
def test_locations_without_a_name(site, location, end):
    site.pages.update({"/a/b/c?page=1": redirect(location), end: page(b"<title>Hi</title>")})
    assert site.title("/a/b/c?page=1") == "Hi"
