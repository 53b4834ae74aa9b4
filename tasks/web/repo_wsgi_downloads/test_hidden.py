import hashlib
import os

import pytest
from porch import App
from porch.middleware import require_token
from porch.testing import call

BODY = b"0123456789"
TAG = f'"{hashlib.sha256(BODY).hexdigest()}"'


@pytest.fixture
def app(tmp_path):
    (tmp_path / "acme/a").mkdir(parents=True)
    (tmp_path / "acme/a/b.txt").write_bytes(BODY)
    app = App()
    app.static("/docs", tmp_path / "acme", name="docs")
    return app


def test_a_whole_file(app):
    headers = {"content-type": "text/plain", "etag": TAG, "accept-ranges": "bytes"}
    status, sent, body = call(app, app.url_for("docs", file="a/b.txt"))
    assert (status, body) == (200, BODY)
    assert headers.items() <= sent.items()


def test_a_part(app):
    status, headers, body = call(app, "/docs/a/b.txt", headers={"Range": "bytes=2-4"})
    assert (status, headers["content-range"], body) == (206, "bytes 2-4/10", b"234")


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [
        ("0-0", 0, 0),
        ("7-", 7, 9),
        ("0-", 0, 9),
        ("9-99", 9, 9),
        ("-3", 7, 9),
        ("-99", 0, 9),
        ("02-10", 2, 9),
    ],
)
def test_ranges(app, asked, first, last):
    status, headers, body = call(
        app, "/docs/a/b.txt", headers={"Range": f"bytes={asked}", "If-Range": TAG}
    )
    assert (status, body) == (206, BODY[first : last + 1])
    assert headers["content-range"] == f"bytes {first}-{last}/10"
    assert (headers["etag"], headers["content-length"]) == (TAG, str(len(body)))
    assert (headers["content-type"], headers["accept-ranges"]) == ("text/plain", "bytes")


@pytest.mark.parametrize("asked", ["10-", "10-12", "-0"])
def test_unsatisfiable(app, asked):
    status, headers, _ = call(app, "/docs/a/b.txt", headers={"Range": f"bytes={asked}"})
    assert (status, headers["content-range"]) == (416, "bytes */10")


@pytest.mark.parametrize(
    "headers",
    [
        *(
            {"Range": text}
            for text in [
                "bytes=-",
                "bytes=4-3",
                "bytes=40-30",
                "bytes=0-1,3-4",
                "items=0-1",
                "bytes=+1-2",
                "bytes=²-3",
            ]
        ),
        *({"Range": "bytes=0-1", "If-Range": text} for text in ['"old"', f"W/{TAG}", ""]),
        {"If-None-Match": '"old", "a*b"'},
        {"If-None-Match": TAG.strip('"')},
    ],
)
def test_ignored_headers(app, headers):
    status, sent, body = call(app, "/docs/a/b.txt", headers=headers)
    assert (status, body, sent.get("content-range")) == (200, BODY, None)


@pytest.mark.parametrize("known", ["*", TAG, f'"old", W/{TAG}', f'{TAG} ,"old"'])
def test_not_modified(app, known):
    status, headers, body = call(
        app, "/docs/a/b.txt", headers={"If-None-Match": known, "Range": "bytes=99-"}
    )
    assert (status, headers["etag"], body) == (304, TAG, b"")


def test_head_ignores_the_range(app):
    status, headers, body = call(app, "/docs/a/b.txt", "HEAD", {"Range": "bytes=0-1"})
    assert (status, headers["content-length"], body) == (200, "10", b"")


def test_an_empty_file(app, tmp_path):
    (tmp_path / "acme/v1..2").write_bytes(b"")
    status, headers, _ = call(app, "/docs/v1..2")
    assert (status, headers["content-type"]) == (200, "application/octet-stream")
    status, headers, _ = call(app, "/docs/v1..2", headers={"Range": "bytes=-5"})
    assert (status, headers["content-range"]) == (416, "bytes */0")


def test_a_changed_file(app, tmp_path):
    path = tmp_path / "acme/a/b.txt"
    before = path.stat()
    call(app, "/docs/a/b.txt")
    path.write_bytes(BODY[::-1])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert call(app, "/docs/a/b.txt", headers={"If-None-Match": TAG})[2] == BODY[::-1]


@pytest.mark.parametrize(
    "file", ["", "a", "a/", "none", "a/b.txt/c", "a%00", pytest.param("x" * 300, id="long")]
)
def test_not_a_file(app, file):
    assert call(app, f"/docs/{file}", headers={"If-None-Match": "*"})[0] == 404


def test_it_is_a_route(app, tmp_path):
    app.static("/more", str(tmp_path / "acme/a"))
    assert call(app, "/more/b.txt")[2] == BODY
    status, headers, _ = call(app, "/more/b.txt", "POST")
    assert (status, headers["allow"]) == (405, "GET, HEAD")
    app.use(require_token("t"))
    assert call(app, "/more/b.txt")[0] == 401
