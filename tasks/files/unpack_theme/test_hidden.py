import gzip
import io
import random
import stat
import tarfile

import pytest
from solution import ThemeError, unpack_theme


def entry(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, io.BytesIO(content)


def folder(name):
    return entry(name, type=tarfile.DIRTYPE, mode=0o755)


def pack(*entries, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for info, content in entries:
            archive.addfile(info, content)
    return buffer.getvalue()


def tree(root):
    return {
        p.relative_to(root).as_posix(): p.read_bytes() if p.is_file() else None
        for p in root.rglob("*")
    }


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_files_and_folders(tmp_path, mode):
    data = pack(
        entry("a/b/c", b"1"),
        folder("a"),
        folder("e/f"),
        entry("a.b", b"old"),
        entry("./a.b", b"2"),
        entry("a/..x"),
        mode=mode,
    )
    assert unpack_theme(data, tmp_path / "t") == ["a.b", "a/..x", "a/b/c"]
    assert tree(tmp_path / "t") == {
        "a": None,
        "a/b": None,
        "a/b/c": b"1",
        "a/..x": b"",
        "e": None,
        "e/f": None,
        "a.b": b"2",
    }


def test_strip_counts_real_components(tmp_path):
    data = pack(folder("."), entry("./top"), entry("./v1//./x"), entry("v2/y/z"))
    assert unpack_theme(data, tmp_path / "t", 1) == ["x", "y/z"]


def test_nothing_left_still_creates_dest(tmp_path):
    assert unpack_theme(pack(entry("a")), tmp_path / "t", 2) == []
    assert tree(tmp_path) == {"t": None}


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_other_kinds_leave_no_trace(tmp_path, kind):
    data = pack(entry("a"), entry("d/l", type=kind, linkname="a"), entry("z"))
    assert unpack_theme(data, tmp_path / "t") == ["a", "z"]
    assert tree(tmp_path / "t") == {"a": b"", "z": b""}


@pytest.mark.parametrize(
    ("given_mode", "mode"), [(0o100, 0o755), (0o4777, 0o755), (0o611, 0o644), (0, 0o644)]
)
def test_mode_and_time(tmp_path, given_mode, mode):
    unpack_theme(
        pack(entry("a", mode=0o755), entry("a", mode=given_mode, mtime=12345)), tmp_path / "t"
    )
    info = (tmp_path / "t/a").stat()
    assert (stat.S_IMODE(info.st_mode), info.st_mtime) == (mode, 12345)


NOISE = random.Random(0).randbytes(40_000)
BAD = {
    "junk": b"not an archive",
    "cut": pack(entry("a"), entry("b", NOISE))[:20_000],
    "cut gzip": pack(entry("a"), entry("b", NOISE), mode="w:gz")[:30_000],
    "below file": pack(entry("a"), entry("a/b/c")),
    "file on implied folder": pack(entry("a/b"), entry("a")),
    "folder on file": pack(entry("a"), folder("a")),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_archive_leaves_nothing(tmp_path, case):
    with pytest.raises(ThemeError) as caught:
        unpack_theme(BAD[case], tmp_path / "t")
    assert isinstance(caught.value, ValueError)
    assert tree(tmp_path) == {}


def test_existing_dest_survives(tmp_path):
    (tmp_path / "t").mkdir()
    with pytest.raises(FileExistsError):
        unpack_theme(pack(entry("a")), tmp_path / "t")
    assert tree(tmp_path) == {"t": None}


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
@pytest.mark.parametrize("header", [0, 1024, 2048])
def test_wrong_header_checksum(tmp_path, wrap, header):
    data = bytearray(pack(entry("a", b"1"), entry("b", b"2"), entry("c")))
    data[header] ^= 8
    with pytest.raises(ThemeError):
        unpack_theme(wrap(data), tmp_path / "theme")
    assert tree(tmp_path) == {}


def test_wrong_gzip_checksum(tmp_path):
    data = gzip.compress(pack(entry("a", b"original")) + bytes(300_000), compresslevel=0)
    with pytest.raises(ThemeError):
        unpack_theme(data.replace(b"original", b"0riginal"), tmp_path / "theme")
    assert tree(tmp_path) == {}


def test_header_inside_a_file_is_only_content(tmp_path):
    inner = b"X" + pack(entry("a", b"1"))[1:]
    assert unpack_theme(pack(entry("bad.tar", inner)), tmp_path / "theme") == ["bad.tar"]


@pytest.mark.parametrize("headers", [{"mtime": "1e30"}, {"path": "b\0c"}], ids=["time", "name"])
def test_any_failure_leaves_nothing(tmp_path, headers):
    """Whether such a member is refused, and with which exception, is left open."""
    data = pack(entry("a"), entry("b", pax_headers=headers))
    try:
        unpack_theme(data, tmp_path / "t")
    except Exception:
        assert tree(tmp_path) == {}
