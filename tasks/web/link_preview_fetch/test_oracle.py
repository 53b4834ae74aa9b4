import http.client
import socket
import threading
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import PreviewError, fetch_title

# Every URL here names the port of a server that the test has started.
LOCAL, SECOND = "127.0.0.1", "127.0.0.2"
BEFORE = ["<!doctype html>", "<head>\n", "<!-- <title>no</title> -->", "<!---->", "<!-- a > b\n-->"]
BEFORE += [
    "<titles>no</titles>",
    "<title-bar>no</title-bar>",
    "</title>",
    "İß",
    '<meta charset="koi8-r">',
]
TAGS = ["<title>", "<TiTlE>", "<title\nid=a>", "<title >", "<title a='>' b=\"it's\">", "<title\tx>"]
WORDS = [*"aA é€\n\t\r\f>", "  ", "&amp;lt;", "&lt;/title&gt;", "&#32;", "&#xE9;", "&eacute;", "& "]
AFTER = ["</title>", "</TITLE>", "</title><title>2</title>", "</title><!-- -->", "</title><!--", ""]
TYPES = {
    "text/html": "utf-8",
    "TEXT/Html ; x=charset": "utf-8",
    "text/html; charset=": "utf-8",
    "text/html; charset=unknown": "utf-8",
    "text/html; charset=ascii": "utf-8",
    "text/html;CHARSET=ISO-8859-15": "iso-8859-15",
    'text/html; a=b; charset="cp1252"; c=d': "cp1252",
    "text/html; charset=utf-16": "utf-16",
    "text/html; xcharset=cp1252": "utf-8",
}
TITLED = b"<title>T</title>"


def page(body, content_type="text/html", status=200, extra=""):
    headers = f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n{extra}"
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n".encode() + body


def chunked(body, content_type="text/html", size=7):
    parts = [body[at : at + size] for at in range(0, len(body), size)]
    head = f"HTTP/1.1 200 \r\ncontent-type:{content_type}\r\ntransfer-encoding: chunked\r\n\r\n"
    chunks = b"".join(b"%X;a=b\r\n%s\r\n" % (len(part), part) for part in parts)
    return head.encode() + chunks + b"0\r\nX-Trailer: 1\r\n\r\n"


def until_closed(body, content_type="text/html"):
    interim = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Processing\r\nContent-Type: a/b\r\n\r\n"
    return f"{interim}HTTP/1.1 200 OK\r\nCONTENT-TYPE: {content_type}\r\n\r\n".encode() + body


def redirect(to, status=302):
    return page(b"<title>Moved</title>", status=status, extra=f"location: {to}\r\n")


class Site:
    """A loopback server that sends its `answers` in turn and records its requests."""

    def __init__(self, address=LOCAL, port=0):
        self.answers, self.requests = [], []
        self.socket = socket.create_server((address, port))
        self.port = self.socket.getsockname()[1]
        self.host = f"news.test:{self.port}"
        self.done = False
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def serve(self):
        while not self.done:
            connection, _ = self.socket.accept()
            with suppress(OSError, ValueError), connection, connection.makefile("rb") as stream:
                method, target, _ = stream.readline().decode().split()
                hosts = http.client.parse_headers(stream).get_all("Host", [])
                self.requests.append((method, target, *map(str.lower, hosts)))
                connection.sendall(self.answers.pop(0) if self.answers else b"")

    def close(self):
        self.done = True
        with suppress(OSError):
            socket.create_connection(self.socket.getsockname()).close()
        self.thread.join()
        self.socket.close()

    def title(self, *answers, path="/", fetch=fetch_title):
        self.answers, self.requests = list(answers), []
        url = f"http://{self.host}{path}"
        return fetch(url, lambda host: [LOCAL], lambda address, port: port == self.port)


@pytest.fixture
def site():
    with closing(Site()) as server:
        yield server


@settings(max_examples=8)
@given(rng=st.randoms(use_true_random=True))
def test_titles(reference, rng):
    with closing(Site()) as site:
        for content_type, encoding in TYPES.items():
            text = "".join([*rng.choices(BEFORE, k=rng.randint(0, 3)), rng.choice(TAGS)])
            text += "".join([*rng.choices(WORDS, k=rng.randint(0, 7)), rng.choice(AFTER)])
            frame = rng.choice([page, chunked, until_closed])
            answer = frame(text.encode(encoding, "replace"), content_type)
            assert site.title(answer) == site.title(answer, fetch=reference.fetch_title), answer


def test_pages_without_a_title(site):
    for media in "text/htmlx", "application/xhtml+xml", "text/plain; a=text/html", "":
        assert site.title(page(TITLED, media)) is None, media
    assert site.title(b"HTTP/1.1 200 OK\r\n\r\n" + TITLED) is None
    for body in b"", b"<!-- " + TITLED, b"<title></title>" + TITLED, b"<title>T</title":
        assert site.title(page(body)) is None, body


def test_the_limit_is_in_bytes_of_the_body(site):
    for frame in page, until_closed, lambda body: chunked(body, size=5000):
        start = "é".encode() * 32_760
        assert site.title(frame(start + TITLED + b"more" * 9)) == "T"
        assert site.title(frame(start + b" " + TITLED)) is None
    assert site.title(page(b"<title>" + b"a " * 3000 + b"</title>")) == " ".join("a" * 3000)


def test_the_target_is_sent_as_it_is(site):
    for target in "/A%2fb%20c;d=1;?e=%41+f&&g=/?", "//a//b/", "/a:b@c,d'(e)*!$~":
        assert site.title(page(TITLED), path=target + "#f?g") == "T"
        assert site.requests == [("GET", target, site.host)]


def test_locations(site):
    other = f"b.test:{site.port}"
    locations = {
        "g/": "/b/c/g/",
        "./g?y/../x#s": "/b/c/g?y/../x",
        "#s": "/b/c/d;p?q",
        "?y": "/b/c/d;p?y",
        ";x": "/b/c/;x",
        "../../../g": "/g",
        "/./g/../h/.": "/h/",
        "g../..g/.../%2F": "/b/c/g../..g/.../%2F",
        "g//../h": "/b/c/g/h",
        "./a:b": "/b/c/a:b",
        "/g?u=http://c.test/": "/g?u=http://c.test/",
        f"//{other}": "/",
        f"//ann:pw@{other}/g/../h?y": "/h?y",
        f"HTTP://{other}?y": "/?y",
    }
    for location, target in locations.items():
        assert site.title(redirect(location), page(TITLED), path="/b/c/d;p?q") == "T"
        host = other if other in location else site.host
        assert site.requests[1:] == [("GET", target, host)], location
    assert site.title(*[redirect("/")] * 3, page(TITLED)) == "T"
    assert site.title(page(TITLED, extra="Location: /other\r\n")) == "T"


def test_failures(site):
    answers = [redirect("/", status) for status in (201, 204, 206, 304, 305, 404, 500)]
    answers += [
        page(b"", "image/png", 404),
        redirect(f"https://{site.host}/"),
        b"HTTP/1.1 2x0 X\r\n\r\n",
    ]
    answers += [redirect(f"ftp://{site.host}/"), b"HTTP/1.1 103 Early Hints\r\n\r\n"]
    for answer in answers:
        with pytest.raises(PreviewError):
            site.title(answer, page(TITLED))
        assert len(site.requests) == 1, answer
    for url in (
        f"https://{site.host}/",
        f"//{site.host}/",
        f"httpx://{site.host}/",
        f"http://[{site.host}/",
    ):
        site.answers = [page(TITLED)]
        with pytest.raises(PreviewError):
            fetch_title(url, lambda host: [LOCAL], lambda address, port: port == site.port)


def test_a_refused_connection():
    with socket.socket() as deaf, pytest.raises(PreviewError):
        deaf.bind((LOCAL, 0))
        url = f"http://news.test:{deaf.getsockname()[1]}/"
        fetch_title(url, lambda host: [LOCAL], lambda address, port: True)


def test_the_resolver_chooses_the_address(site):
    def fetch(host, names, inside=None):
        url = f"http://{host}:{site.port}/"
        return fetch_title(
            url, lambda name: list(names[name]), lambda address, port: address != inside
        )

    with closing(Site(SECOND, site.port)) as second:
        for host in "News.TEST", LOCAL:
            second.answers = [page(TITLED)]
            assert fetch(host, {host.lower(): [SECOND, LOCAL]}) == "T"
        for addresses in [SECOND], [SECOND, LOCAL], [LOCAL, SECOND, LOCAL], [LOCAL] * 5 + [SECOND]:
            with pytest.raises(PreviewError):
                fetch("news.test", {"news.test": addresses}, inside=SECOND)
        assert site.requests == []
        site.answers = [redirect(f"//B.test:{site.port}/"), page(TITLED)]
        with pytest.raises(PreviewError):
            fetch("a.test", {"a.test": [LOCAL], "b.test": [LOCAL, SECOND]}, inside=SECOND)
        assert (len(site.requests), len(second.requests)) == (1, 2)


def test_a_charset_is_taken_at_its_word(site):
    body = b"<title>\xc3\xa9\x80e\xcc\x81</title>"
    for charset in "us-ascii", "US-ASCII", "iso-8859-1", "latin1", "koi8-r", "utf8":
        expected = body.decode(charset, "replace")[7:-8]
        assert site.title(page(body, f"text/html; charset={charset}")) == expected, charset


def test_delimiters_count_only_in_their_own_part_of_a_location(site):
    locations = {"g#x:y": "/b/g", "#x:y": "/b/c", "g?x:y": "/b/g?x:y", "g/x:y": "/b/g/x:y"}
    locations |= {"g#x?y": "/b/g", "g#/../x": "/b/g", "?x//y@z": "/b/c?x//y@z"}
    locations["g" * 7000] = "/b/" + "g" * 7000
    for location, target in locations.items():
        assert site.title(redirect(location), page(TITLED), path="/b/c") == "T"
        assert site.requests[1:] == [("GET", target, site.host)], location


def test_a_codec_that_is_no_charset_is_unknown(site):
    for name in "base64", "hex", "rot13", "zlib":
        assert site.title(page("<title>é</title>".encode(), f"text/html; charset={name}")) == "é"


def test_any_number_of_interim_answers_of_any_status(site):
    for statuses in [104], [150, 100], [199], [103] * 12:
        interim = b"".join(b"HTTP/1.1 %d X\r\nLocation: /no\r\n\r\n" % code for code in statuses)
        assert site.title(interim + page(TITLED)) == "T", statuses
        assert len(site.requests) == 1
