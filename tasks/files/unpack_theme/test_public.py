import io
import tarfile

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


def test_unpacks(tmp_path):
    assert unpack_theme(pack(entry("css/a.css", b"p{}")), tmp_path / "t") == ["css/a.css"]
    assert (tmp_path / "t/css/a.css").read_bytes() == b"p{}"


def test_strips(tmp_path):
    assert unpack_theme(pack(entry("v1/index.html")), tmp_path / "t", strip=1) == ["index.html"]
