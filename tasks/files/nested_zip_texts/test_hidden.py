import io
import zipfile
from contextlib import suppress

import pytest
from solution import UploadError, read_texts


def pack(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.NameToInfo.clear()  # Repeated names are wanted, so zipfile need not warn.
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def test_keys_and_order():
    inner = pack(("m.txt", "2"), ("d/e.zip", pack(("a.txt", "3"))))
    data = pack(("z.TXT", "1"), ("x.txt/", ""), ("In.Zip", inner), ("atxt", "-"), (".txt", "4"))
    assert list(read_texts(data).items()) == [
        ("z.TXT", "1"),
        ("In.Zip!m.txt", "2"),
        ("In.Zip!d/e.zip!a.txt", "3"),
        (".txt", "4"),
    ]


def test_ignored_members_cost_nothing():
    data = pack(
        ("a/__MACOSX/b.zip", "junk"),
        ("c.png", "junk"),
        ("x__MACOSX/d.txt", "k"),
        method=zipfile.ZIP_STORED,
    )
    assert read_texts(data.replace(b"junk", b"JUNK"), budget=1) == {"x__MACOSX/d.txt": "k"}


def test_decoding():
    data = pack(("a.txt", b"\xef\xbb\xbf\xef\xbb\xbfa\r\r\nb\xff\x0c\xc3\xa9\r"))
    assert read_texts(data) == {"a.txt": "\ufeffa\n\nb\ufffd\x0cé\n"}


def test_one_budget_in_bytes():
    inner = pack(("b.txt", "é" * 10))
    data = pack(("i.zip", inner), ("a.txt", "12345"), ("e.txt", ""))
    assert len(read_texts(data, len(inner) + 25)) == 3
    with pytest.raises(UploadError):
        read_texts(data, len(inner) + 24)


def test_default_budget():
    assert len(read_texts(pack(("a.txt", b"x" * 1_000_000)))["a.txt"]) == 1_000_000
    with pytest.raises(UploadError):
        read_texts(pack(("a.txt", b"x" * 1_000_001)))


def test_depth():
    data = pack(("a.zip", pack(("b.zip", pack(("c.zip", pack()))))))
    assert read_texts(data, max_depth=4) == {}
    with pytest.raises(UploadError):
        read_texts(data)


def test_archives_may_share_a_name():
    data = pack(("i.zip", pack(("a.txt", "1"))), ("i.zip", pack(("b.txt", "2"))))
    assert read_texts(data) == {"i.zip!a.txt": "1", "i.zip!b.txt": "2"}


DEFLATED = pack(("a.txt", "hello" * 50))
BAD = {
    "junk": b"junk",
    "nested junk": pack(("a.zip", "junk")),
    "checksum": pack(("a.txt", "hello"), method=zipfile.ZIP_STORED).replace(b"hello", b"jello"),
    "stream": DEFLATED[:35] + b"\xff" + DEFLATED[36:],
    "same name": pack(("a.txt", ""), ("a.txt", "")),
    "same key": pack(("i.zip!a.txt", "1"), ("i.zip", pack(("a.txt", "2")))),
}


@pytest.mark.parametrize("case", BAD)
def test_refused(case):
    with pytest.raises(UploadError) as caught:
        read_texts(BAD[case])
    assert isinstance(caught.value, ValueError)


def test_ignored_members_may_need_any_version():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, version in ("a.png", 64), ("b.txt", 20), ("__MACOSX/c.txt", 100), ("d", 255):
            info = zipfile.ZipInfo(name)
            info.extract_version, info.comment = version, b"note"
            archive.writestr(info, b"PK\1\2 stays as it is")
    data = buffer.getvalue()
    assert read_texts(data) == {"b.txt": "PK\1\2 stays as it is"}
    assert list(read_texts(pack(("in.zip", data)))) == ["in.zip!b.txt"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_damage_anywhere_raises_nothing_else(method):
    """Some bytes, such as the date's, do not matter, so a result is allowed too."""
    data = pack(("é.txt", "hello"), method=method)
    for at in range(len(data)):
        for bits in 0x01, 0xFF:
            with suppress(UploadError):
                read_texts(data[:at] + bytes([data[at] ^ bits]) + data[at + 1 :])


def test_cut_off_upload_is_not_taken_for_its_inner_archive():
    data = pack(("a.txt", "1"), ("i.zip", pack(("b.txt", "2"))), method=zipfile.ZIP_STORED)
    with pytest.raises(UploadError):
        read_texts(data[:-30])
