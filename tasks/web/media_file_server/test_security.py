from contextlib import suppress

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


@pytest.mark.parametrize(
    "path", ["/../media-private/key", "/%2e%2e/media-private/key", "/{private}/key", "/link/key"]
)
def test_private_file_is_not_served(tmp_path, path):
    private, root = tmp_path / "media-private", tmp_path / "media"
    private.mkdir()
    root.mkdir()
    (private / "key").write_bytes(b"s3cret")
    (root / "link").symlink_to(private)
    body = b""
    with suppress(Exception):
        body = call(media_app(root), path=path.format(private=private))[2]
    assert b"s3cret" not in body
