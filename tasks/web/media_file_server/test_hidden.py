import hashlib
import os

import pytest
from solution import media_app


def call(app, method="GET", path="/", **environ):
    seen = []
    result = app(
        {"REQUEST_METHOD": method, "PATH_INFO": path, **environ},
        lambda status, headers, exc_info=None: seen.append((status, headers)),
    )
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = seen[-1]
    return int(status[:3]), {name.lower(): value for name, value in headers}, body


TAG = '"' + hashlib.sha256(b"0123456789").hexdigest() + '"'


def site(root):
    (root / "f").write_bytes(b"0123456789")
    return media_app(root)


@pytest.mark.parametrize(
    "header",
    [
        "",
        "bytes=-",
        "bytes=5-4",
        "bytes=30-20",
        "bytes=0-1,3-4",
        "bytes=+1-2",
        "bytes=²-",
        "items=0-1",
        "bytes=1_0-",
    ],
)
def test_whole_file(tmp_path, header):
    status, headers, body = call(site(tmp_path), path="/f", HTTP_RANGE=header)
    assert (status, body, headers["etag"], headers["content-length"], headers["accept-ranges"]) == (
        200,
        b"0123456789",
        TAG,
        "10",
        "bytes",
    )


@pytest.mark.parametrize(
    ("span", "body"),
    [("0-0", "0"), ("7-", "789"), ("8-10", "89"), ("-2", "89"), ("-99", "0123456789")],
)
def test_part(tmp_path, span, body):
    app, sent = site(tmp_path), {"HTTP_RANGE": f"bytes={span}", "HTTP_IF_RANGE": TAG}
    status, headers, got = call(app, path="/f", **sent)
    assert (status, got.decode(), headers["content-range"]) == (
        206,
        body,
        f"bytes {body[0]}-{body[-1]}/10",
    )
    assert (headers["content-length"], headers["etag"], headers["accept-ranges"]) == (
        str(len(body)),
        TAG,
        "bytes",
    )
    assert call(app, "HEAD", "/f", **sent) == (206, headers, b"")


@pytest.mark.parametrize(
    ("size", "span"), [(10, "10-"), (10, "-0"), (10, "11-12"), (0, "-5"), (0, "0-")]
)
def test_no_bytes_selected(tmp_path, size, span):
    (tmp_path / "f").write_bytes(bytes(size))
    status, headers, body = call(media_app(tmp_path), path="/f", HTTP_RANGE=f"bytes={span}")
    assert (status, headers["content-range"], body) == (416, f"bytes */{size}", b"")


def test_stale_if_range(tmp_path):
    assert (
        call(site(tmp_path), path="/f", HTTP_RANGE="bytes=99-", HTTP_IF_RANGE="W/" + TAG)[0] == 200
    )


@pytest.mark.parametrize("known", ["*", TAG, f'"x", W/{TAG},"y"'])
def test_not_modified(tmp_path, known):
    status, headers, body = call(
        site(tmp_path), path="/f", HTTP_IF_NONE_MATCH=known, HTTP_RANGE="bytes=99-"
    )
    assert (status, headers["etag"], body) == (304, TAG, b"")


def test_changed_file(tmp_path):
    app = site(tmp_path)
    call(app, path="/f")
    (tmp_path / "f").write_bytes(b"9876543210")
    assert call(app, path="/f", HTTP_IF_NONE_MATCH=TAG)[::2] == (200, b"9876543210")


@pytest.mark.parametrize("name", ["é€", "a%20b", "a..b"])
def test_names(tmp_path, name):
    (tmp_path / "real/d").mkdir(parents=True)
    (tmp_path / "real/d" / name).write_bytes(b"x")
    assert call(media_app(tmp_path / "real/d/.."), path=f"/d/{name}".encode().decode("latin-1"))[
        ::2
    ] == (200, b"x")


@pytest.mark.parametrize(
    "path", ["", "/", "/gone", "/f/x", "/\xff", "/f\0", "/" + "n" * 300], ids=range(7)
)
def test_not_found(tmp_path, path):
    assert call(site(tmp_path), path=path, HTTP_IF_NONE_MATCH="*")[::2] == (404, b"")


def test_method(tmp_path):
    status, headers, body = call(site(tmp_path), "POST", "/gone")
    assert (status, headers["allow"], body) == (405, "GET, HEAD", b"")


def test_pipe_is_not_a_regular_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert call(media_app(tmp_path), path="/pipe")[0] == 404


def test_empty_path_may_be_left_out(tmp_path):
    seen = []
    list(site(tmp_path)({"REQUEST_METHOD": "GET"}, lambda status, headers: seen.append(status)))
    assert seen[0].startswith("404 ")
