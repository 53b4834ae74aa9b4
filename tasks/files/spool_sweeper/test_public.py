import os

from solution import sweep


def fill(root, files):
    for name, (mtime, size) in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (mtime, mtime))


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*"))


def test_age(tmp_path):
    fill(tmp_path, {"old": (10, 1), "new": (95, 1)})
    assert sweep(tmp_path, 100, 50, 99) == ["old"]
    assert listing(tmp_path) == ["new"]


def test_quota(tmp_path):
    fill(tmp_path, {"a": (92, 5), "b": (91, 5)})
    assert sweep(tmp_path, 100, 50, 5) == ["b"]
