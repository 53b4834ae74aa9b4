import io
import tarfile
from contextlib import suppress

import pytest
from solution import unpack_theme


def entry(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for key, value in fields.items():
        setattr(info, key, value)
    return info, io.BytesIO(content)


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


@pytest.mark.parametrize(
    ("name", "strip"),
    [
        ("../t-other/page", 0),
        ("v1/../t-other/page", 1),
        ("a/../../t-other/page", 0),
        ("{other}/page", 0),
        ("link/page", 0),
    ],
)
def test_neighbour_is_untouched(tmp_path, name, strip):
    other = tmp_path / "t-other"
    other.mkdir()
    (other / "page").write_bytes(b"mine")
    data = pack(
        entry("link", type=tarfile.SYMTYPE, linkname=str(other)),
        entry(name.format(other=other), b"defaced"),
    )
    with suppress(Exception):
        unpack_theme(data, tmp_path / "t", strip)
    assert tree(other) == {"page": b"mine"}
