import os
from contextlib import suppress

import pytest
from solution import sweep


def fill(root, files):
    for name, (mtime, size) in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (mtime, mtime))


@pytest.mark.parametrize("target", ["home", "home/thesis"])
def test_nothing_outside_is_removed(tmp_path, target):
    fill(tmp_path, {"home/thesis": (1, 9), "spool/user/job": (1, 1)})
    (tmp_path / "spool/user/link").symlink_to(tmp_path / target)
    with suppress(Exception):
        sweep(tmp_path / "spool", 100, 50, 0)
    assert (tmp_path / "home/thesis").exists()
