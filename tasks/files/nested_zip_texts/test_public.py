import io
import zipfile

from solution import read_texts


def pack(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.NameToInfo.clear()  # Repeated names are wanted, so zipfile need not warn.
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def test_texts_only():
    assert read_texts(pack(("a.txt", "hi"), ("b.png", "x"))) == {"a.txt": "hi"}


def test_nested():
    assert read_texts(pack(("in.zip", pack(("a.txt", "hi"))))) == {"in.zip!a.txt": "hi"}
