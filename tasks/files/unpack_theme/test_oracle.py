import gzip
import io
import os
import stat
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import ThemeError, unpack_theme

from pytest_codebench import assert_agrees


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
    def described(path):
        info = path.lstat()
        if stat.S_ISDIR(info.st_mode):
            return None
        return info.st_mode, info.st_mtime, path.read_bytes()

    return {path.relative_to(root).as_posix(): described(path) for path in root.rglob("*")}


PARTS = [
    "a",
    "a",
    "b",
    "A",
    "a.b",
    "a-",
    ".a",
    "...",
    "a..",
    " ",
    "a\\b",
    "é\n",
    "\udcff",
    "n" * 120,
]
FILES = [tarfile.REGTYPE, tarfile.REGTYPE, tarfile.AREGTYPE, tarfile.CONTTYPE]
OTHERS = [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE, tarfile.BLKTYPE]
MODES = [0, 0o100, 0o011, 0o444, 0o600, 0o744, 0o777, 0o6655, 0o7777]


def some_member(rng, parts):
    steps = rng.choices(parts, k=rng.choice([1, 2, 2, 3]))
    name = rng.choice(["", "", "./", ".//"]) + rng.choice(["/", "/", "//", "/./"]).join(steps)
    fields = {"mode": rng.choice(MODES), "mtime": rng.choice([0, 1, 1.5, 1_700_000_001, 2**32])}
    roll = rng.random()
    if roll < 0.15:
        return entry(name, type=rng.choice(OTHERS), linkname=rng.choice(parts), **fields)
    if roll < 0.35:
        return entry(name + rng.choice(["", "/", "/."]), type=tarfile.DIRTYPE, **fields)
    content = rng.choice([b"", b"\r\n\0", bytes(1024), rng.randbytes(513)])
    return entry(name + rng.choice(["", "", "/."]), content, type=rng.choice(FILES), **fields)


@settings(max_examples=70)
@given(rng=st.randoms(use_true_random=True))
def test_same_tree(reference, tmp_path_factory, rng):
    parts = rng.sample(PARTS, rng.choice([2, 5, 9]))
    members = [some_member(rng, parts) for _ in range(rng.choice([0, 2, 4, 6]))]
    if members and rng.random() < 0.5:
        members.append(entry(members[0][0].name.rstrip("/"), b"last", mtime=0, mode=0o400))
    data = rng.choice([bytes, gzip.compress])(pack(*members))
    strip = rng.choice([(), (), (1,), (2,)])
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    mask = os.umask(rng.choice([0, 0o077]))
    try:
        assert_agrees(
            lambda: unpack_theme(data, ours / "t", *strip),
            lambda: reference.unpack_theme(data, theirs / "t", *strip),
        )
    finally:
        os.umask(mask)
    assert tree(ours) == tree(theirs), (members, strip)


def test_leading_slash_means_nothing(tmp_path):
    name = str(tmp_path / "page")
    assert unpack_theme(pack(entry(name)), tmp_path / "one") == [name[1:]]
    assert unpack_theme(pack(entry(name)), tmp_path / "two", name.count("/") - 1) == ["page"]


def test_large_archive_in_two_gzip_members(tmp_path):
    content, names = bytes(range(256)) * 4200, ["a.b", "a/b", "a0", "d/" * 70 + "f"]
    data = pack(*(entry(name, content if name == "a0" else b"") for name in reversed(names)))
    data = gzip.compress(data[:700], 1) + gzip.compress(data[700:], 1)
    assert unpack_theme(data, tmp_path / "t") == names
    is_right = (tmp_path / "t/a0").read_bytes() == content
    assert is_right


def flipped(data, at):
    damaged = bytearray(data)
    damaged[at] ^= 1
    return bytes(damaged)


def test_damage(tmp_path):
    for name in "t.tmp", ".t", "t.partial":
        (tmp_path / name).write_bytes(b"mine")
    before = tree(tmp_path)
    link = entry("d/l", type=tarfile.SYMTYPE, linkname="a")
    data = pack(entry("d/a", bytes(600)), link, entry("é", b"x" * 600))
    headers = [0, 1536, 2048, 3072]
    plain = [b"", data[:100], *(data[:cut] for cut in (512, 513, 1024, 1111, 3584, 4183))]
    plain += [flipped(data, start + at) for start in headers for at in (0, 150, 511)]
    plain += [data[:start] + b"\0" + data[start + 1 :] for start in headers]
    zipped = gzip.compress(data)
    uploads = [*plain, *map(gzip.compress, plain), zipped[:2], zipped[:30], flipped(zipped, -8)]
    uploads.append(zipped + flipped(gzip.compress(bytes(512)), -8))
    uploads.append(flipped(gzip.compress(pack()), -8))
    for upload in uploads:
        for strip in 0, 5:
            with pytest.raises(ThemeError):
                unpack_theme(upload, tmp_path / "t", strip)
            assert tree(tmp_path) == before


@pytest.mark.parametrize("name", ["file", "folder", "link", "dangling"])
def test_whatever_exists_survives(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a").write_bytes(b"mine")
    (tmp_path / "file").write_bytes(b"mine")
    (tmp_path / "link").symlink_to("folder")
    (tmp_path / "dangling").symlink_to("nowhere")
    with pytest.raises(FileExistsError):
        unpack_theme(pack(entry("a")), tmp_path / name)
    assert sorted(os.listdir(tmp_path)) == ["dangling", "file", "folder", "link"]
    assert (tmp_path / "folder/a").read_bytes() == (tmp_path / "file").read_bytes() == b"mine"


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_paths_are_in_the_order_of_strings(tmp_path):
    names = ["\U00020000", "\uff21", "\udcff", "é", "e\u0301", "f", ".\n", "[a]", "%41", "A", "*"]
    assert unpack_theme(pack(*map(entry, names)), tmp_path / "[t]") == sorted(names)
    assert sorted(os.listdir(tmp_path / "[t]")) == sorted(names)


def test_time_before_1970(tmp_path):
    unpack_theme(pack(entry("a", mtime=-100)), tmp_path / "t")
    assert (tmp_path / "t/a").stat().st_mtime == -100


def test_sparse_file_is_a_regular_file(tmp_path):
    info, _ = entry("a", b"end", type=tarfile.GNUTYPE_SPARSE)
    header = bytearray(info.tobuf(tarfile.GNU_FORMAT))
    # These fields are the offset and size of the only piece, the full size, and the checksum.
    header[386:410] = b"%011o\0%011o\0" % (1024, 3)
    header[483:495] = b"%011o\0" % 1027
    header[148:156] = b" " * 8
    header[148:155] = b"%06o\0" % sum(header)
    assert unpack_theme(bytes(header) + b"end".ljust(1536, b"\0"), tmp_path / "t") == ["a"]
    assert (tmp_path / "t/a").read_bytes() == bytes(1024) + b"end"
