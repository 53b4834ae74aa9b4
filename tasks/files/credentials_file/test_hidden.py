import os
from contextlib import suppress

import pytest
from solution import update_credentials


@pytest.mark.parametrize(
    ("old", "changes", "new"),
    [
        ("#A=0\n  A = 1\r\nAB = é \nA=2\n\n", {"A": r"\1=x"}, "#A=0\nA=\\1=x\r\nAB = é \n\n"),
        ("A=1", {"A": ""}, "A="),
        ("A=1\nx\nA=2", {"A": None}, "x\n"),
        ("A=1\r\nB=2\nx", {"Z": "1", "A": None, "c_1": "X"}, "B=2\nx\r\nZ=1\r\nc_1=X\r\n"),
        ("x\ny\r\n", {"A": "1"}, "x\ny\r\nA=1\n"),
        ("B=\rA=1\u2028A=2\x0cA=3\n\tA=4\n", {"A": "5"}, "B=\rA=1\u2028A=2\x0cA=3\n\tA=4\nA=5\n"),
        ("A=1", {"A": None, "B": "2"}, "B=2\n"),
        ("A=1\rx", {"A": None}, ""),
    ],
)
def test_edits(tmp_path, old, changes, new):
    path, sent = tmp_path / "env", dict(changes)
    path.write_bytes(old.encode())
    with path.open("rb") as reader:
        assert update_credentials(path, sent) is True
        assert reader.read() == old.encode()
    assert path.read_bytes().decode() == new
    assert (os.listdir(tmp_path), sent) == (["env"], changes)


def test_no_change_no_write(tmp_path):
    path = tmp_path / "env"
    assert update_credentials(path, {"A": None}) is False
    assert not path.exists()
    assert update_credentials(path, {"A": "1"}) is True
    assert path.read_bytes() == b"A=1\n"
    os.utime(path, (5, 5))
    assert update_credentials(path, {"A": "1", "B": None}) is False
    assert path.stat().st_mtime == 5


@pytest.mark.parametrize(
    ("name", "value"),
    [("", "1"), ("1A", None), ("A\n", "1"), ("É", "1"), ("A", "1\nB=2"), ("A", "\r")],
)
def test_bad_change(tmp_path, name, value):
    with pytest.raises(ValueError):
        update_credentials(tmp_path / "env", {"OK": "1", name: value})
    assert os.listdir(tmp_path) == []


def test_value_without_utf_8_leaves_no_other_file(tmp_path):
    """Whether such a value is refused, and with which exception, is left open."""
    path = tmp_path / "env"
    path.write_bytes(b"A=1\n")
    with suppress(Exception):
        update_credentials(path, {"B": "\ud800"})
    assert os.listdir(tmp_path) == ["env"]
    assert path.read_bytes().startswith(b"A=1\n")
