import io
import os
import zipfile

import pytest
from solution import pack_release


def fill(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    return root


def opened(data):
    return zipfile.ZipFile(io.BytesIO(data))


NAMES = ["A.log", "a-b", "a/b", "a/c/b", "a/c/d.log", "b", "c", "x[1]"]


@pytest.mark.parametrize(
    ("patterns", "dropped"),
    [
        ([], []),
        (["b"], ["a/b", "a/c/b", "b"]),
        (["/b"], ["b"]),
        (["c/"], ["a/c/b", "a/c/d.log"]),
        (["/c/"], []),
        (["*/b"], ["a/b"]),
        (["/a?b"], ["a-b"]),
        (["x[1]"], ["x[1]"]),
        (["a.*"], []),
        (["/b*"], ["b"]),
        (["*.log", "!d.*"], ["A.log"]),
        (["!d.*", "*.log"], ["A.log", "a/c/d.log"]),
        (["a/c", "!a/c/b"], ["a/c/b", "a/c/d.log"]),
        (["a/*", "!c/"], ["a/b"]),
        (["*"], NAMES),
    ],
)
def test_patterns(tmp_path, patterns, dropped):
    assert opened(pack_release(fill(tmp_path, NAMES), iter(patterns))).namelist() == [
        name for name in NAMES if name not in dropped
    ]


def test_members(tmp_path):
    fill(tmp_path, [".x", "é/y"])
    (tmp_path / ".x").chmod(0o700)
    (tmp_path / "é/y").chmod(0o611)
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    archive = opened(pack_release(tmp_path))
    assert [(i.filename, i.external_attr, archive.read(i)) for i in archive.infolist()] == [
        (".x", 0o100755 << 16, b".x"),
        ("é/y", 0o100644 << 16, "é/y".encode()),
    ]
    assert {(i.date_time, i.compress_type) for i in archive.infolist()} == {
        ((1980, 1, 1, 0, 0, 0), zipfile.ZIP_DEFLATED)
    }


def test_same_bytes(tmp_path):
    first, second = fill(tmp_path / "1", NAMES), fill(tmp_path / "2", reversed(NAMES))
    os.utime(second / "b", (1, 1))
    assert pack_release(first) == pack_release(second)


@pytest.mark.parametrize(
    ("links", "packed"),
    [
        ({"a": "./d//g", "d/l": "../a", "z": "d/../d/l"}, ["a", "d/l", "z"]),
        ({"a": "../root/f", "b": "/f", "c": "../f", "e": "missing"}, []),
        ({"a": "f/", "b": "f/.", "c": "f/../f", "e": "d", "h": "e/g"}, []),
        ({"a": "b", "b": "a", "c": "c"}, []),
        ({"a": "x.log", "l.log": "f", "b": "l.log", "c": "empty/../f"}, []),
        ({"empty/l": "../f", "a": "empty/../f"}, ["a", "empty/l"]),
        ({"empty/l": "missing", "a": "empty/../f", "b": "a"}, []),
        ({"empty/l": "../empty/../f"}, ["empty/l"]),
    ],
    ids=range(8),
)
def test_links_that_work_once_unpacked(tmp_path, links, packed):
    root = fill(tmp_path / "root", ["f", "d/g", "x.log"])
    (root / "empty").mkdir()
    for name, text in links.items():
        os.symlink(text, root / name)
    archive = opened(pack_release(root, ["*.log", "a/"]))
    assert archive.namelist() == sorted(["f", "d/g", *packed])
    for name in packed:
        assert archive.read(name) == links[name].encode()
        assert archive.getinfo(name).external_attr == 0o120777 << 16
