import hashlib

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


def test_file(tmp_path):
    status, headers, body = call(site(tmp_path), path="/f")
    assert (status, headers["etag"], body) == (200, TAG, b"0123456789")


def test_range(tmp_path):
    assert call(site(tmp_path), path="/f", HTTP_RANGE="bytes=2-4")[::2] == (206, b"234")
