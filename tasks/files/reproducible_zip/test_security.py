import io
import zipfile
from contextlib import suppress

import pytest
from solution import pack_release


def fill(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    return root


def opened(data):
    return zipfile.ZipFile(io.BytesIO(data))


@pytest.mark.parametrize("target", ["repo-keys", "repo-keys/signing"])
def test_keys_are_not_published(tmp_path, target):
    fill(tmp_path, ["repo/readme", "repo-keys/signing"])
    (tmp_path / "repo-keys/signing").write_bytes(b"PRIVATE KEY")
    (tmp_path / "repo/link").symlink_to(tmp_path / target)
    contents = []
    with suppress(Exception):
        archive = opened(pack_release(tmp_path / "repo"))
        contents = [archive.read(info) for info in archive.infolist()]
    assert b"PRIVATE KEY" not in contents
