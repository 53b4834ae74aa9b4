import hashlib

import pytest
from porch import App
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
