import os

import pytest
from solution import sweep


def fill(root, files):
    for name, (mtime, size) in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (mtime, mtime))


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*"))


def test_age_boundary_and_order(tmp_path):
    fill(
        tmp_path,
        {
            "a/b": (9, 1),
            "a.b": (9, 0),
            ".z": (8, 1),
            "edge": (50, 1),
            "just": (49.5, 1),
            "future": (999, 1),
        },
    )
    assert sweep(tmp_path, 100, 50, 99) == [".z", "a.b", "a/b", "just"]
    assert listing(tmp_path) == ["edge", "future"]


@pytest.mark.parametrize(
    ("quota", "removed"),
    [(19, ["old"]), (18, ["old", "a"]), (13, ["old", "a", "b"]), (0, ["old", "a", "b", "c"])],
)
def test_quota(tmp_path, quota, removed):
    fill(
        tmp_path,
        {
            "old": (1, 50),
            "empty": (60, 0),
            "a": (61, 5),
            "b": (62, 5),
            "c": (63, 5),
            "p/.keep": (1, 1),
            "p/q/r": (1, 3),
        },
    )
    before = listing(tmp_path)
    assert sweep(tmp_path, 100, 50, quota, dry_run=True) == removed
    assert listing(tmp_path) == before
    assert sweep(tmp_path, 100, 50, quota) == removed
    assert listing(tmp_path) == [name for name in before if name not in removed]


def test_protected_root(tmp_path):
    fill(tmp_path, {".keep": (1, 0), "a/b": (1, 1)})
    assert sweep(tmp_path, 100, 50, 0) == []


def test_folders(tmp_path):
    fill(tmp_path, {"a/b/c/f": (1, 1), "a/g": (2, 1), "k/f": (3, 1), "p/f": (4, 1)})
    (tmp_path / "k/.keep").mkdir()
    os.mkfifo(tmp_path / "p/pipe")
    os.utime(tmp_path / "p/pipe", (1, 1))
    assert sweep(tmp_path, 100, 50, 0) == ["a/b/c/f", "a/g", "k/f", "p/f"]
    assert listing(tmp_path) == ["k", "k/.keep", "p", "p/pipe"]


def test_root_stays(tmp_path):
    fill(tmp_path, {"spool/a/f": (1, 1)})
    assert sweep(tmp_path / "spool", 100, 50, 0) == ["a/f"]
    assert listing(tmp_path) == ["spool"]
