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


@pytest.mark.parametrize(("name", "depth"), [("d", 1100), ("d" * 200, 30)], ids=["deep", "long"])
def test_one_users_folders_do_not_stop_the_sweep(tmp_path, name, depth):
    """Deeper than Python recurses, or longer than a path may be. Renames need no long paths."""
    fill(tmp_path, {"spool/a/job": (1, 1), "spool/z/job": (1, 1), "spool/m/new": (99, 1)})
    top, spare = tmp_path / "spool/m", tmp_path / "spare"
    for _ in range(depth):
        spare.mkdir()
        top.rename(spare / name)
        spare.rename(top)
    with suppress(Exception):
        sweep(tmp_path / "spool", 100, 50, 99)
    while (top / name).exists():  # pytest could not remove the tree.
        (top / name).rename(spare)
        spare.replace(top)
    assert list(tmp_path.glob("spool/*/job")) == []


def test_folder_swapped_for_a_link_during_the_sweep(tmp_path, monkeypatch):
    """A user acts in place of the sweep's first removal, when the scan has seen real folders."""
    fill(tmp_path, dict.fromkeys(["home/thesis", "spool/a/thesis", "spool/z/thesis"], (1, 9)))

    def swap(*args, **kwargs):
        monkeypatch.undo()
        for name in "az":
            if not (tmp_path / name).exists():
                (tmp_path / "spool" / name).rename(tmp_path / name)
                (tmp_path / "spool" / name).symlink_to(tmp_path / "home")

    monkeypatch.setattr(os, "unlink", swap)
    monkeypatch.setattr(os, "remove", swap)
    with suppress(Exception):
        sweep(tmp_path / "spool", 100, 50, 0)
    assert (tmp_path / "home/thesis").exists()
