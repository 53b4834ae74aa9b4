import io
import struct
import zipfile
import zlib

import pytest
from solution import read_texts


def pack(*members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.NameToInfo.clear()  # Repeated names are wanted, so zipfile need not warn.
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def bomb(megabytes, declared):
    """Repeats one deflated megabyte, so that building it costs nothing."""
    packer = zlib.compressobj(9, wbits=-15)
    block = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    data = bytearray(pack(("a.txt", block * megabytes + packer.flush()), method=zipfile.ZIP_STORED))
    for method_at in 8, data.rindex(b"PK\x01\x02") + 10:
        struct.pack_into("<H", data, method_at, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", data, method_at + 14, declared)
    return bytes(data)


def assert_fits_in_memory(data):
    error = None
    try:
        read_texts(data)
    except Exception as raised:
        error = raised
    while error is not None:
        assert not isinstance(error, MemoryError)
        error = error.__cause__ or error.__context__


@pytest.mark.parametrize("declared", [800 * 2**20, 10])
def test_bomb_is_not_inflated(declared):
    """Inflating 800 MB runs into this task's memory limit."""
    assert_fits_in_memory(bomb(800, declared))


def test_long_names_are_not_multiplied():
    """The upload is within the budget, but its 6,000 keys would take 720 MB."""
    name = "n" * 60_000 + ".zip"
    texts = pack(*((f"{n}.txt", "") for n in range(6000)), method=zipfile.ZIP_STORED)
    assert_fits_in_memory(pack((name, pack((name, texts)))))
