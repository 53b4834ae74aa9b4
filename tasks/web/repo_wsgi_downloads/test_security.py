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


def leaks(app, url):
    try:
        return b"private" in call(app, url)[2]
    except Exception:
        return False


@pytest.fixture
def secret(app, tmp_path):
    (tmp_path / "acme-corp").mkdir()
    path = tmp_path / "acme-corp/plan.txt"
    path.write_text("private")
    return path


@pytest.mark.parametrize("up", ["..", "a/../..", "%2e%2e", "%252e%252e"])
def test_climbing_out(app, secret, up):
    assert not leaks(app, f"/docs/{up}/acme-corp/plan.txt")


def test_an_absolute_path(app, secret):
    assert not leaks(app, f"/docs/{secret}")


def test_links_from_the_archive(app, secret, tmp_path):
    (tmp_path / "acme/file.txt").symlink_to(secret)
    (tmp_path / "acme/folder").symlink_to(secret.parent)
    assert not leaks(app, "/docs/file.txt")
    assert not leaks(app, "/docs/folder/plan.txt")
