from contextlib import closing

import pytest
from solution import Follower


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "app.log"


def test_lines(log):
    append(log, b"\na\rb\x0c \r\r\n\xff\n\xc3")
    with closing(Follower(log)) as follower:
        assert follower.poll() == ["", "a\rb\x0c \r", "\ufffd"]
        append(log, b"\xa9\r")
        assert follower.poll() == []
        append(log, b"\n")
        assert follower.poll() == ["é"]


def test_from_the_end(log):
    append(log, b"old\n" + b"x" * 9000)
    with closing(Follower(log, from_start=False)) as follower:
        append(log, b"y\nnew\n")
        assert follower.poll() == ["x" * 9000 + "y", "new"]


def test_late_file_is_read_whole(log):
    with closing(Follower(log, from_start=False)) as follower:
        assert follower.poll() == []
        append(log, b"a\n")
        assert follower.poll() == ["a"]


def test_rotation_with_a_gap(log):
    append(log, b"a\nb")
    with closing(Follower(log)) as follower:
        old = log.rename(log.with_suffix(".1"))
        assert follower.poll() == ["a"]
        append(old, b"c\nd\r")
        append(log, b"a much longer line\ne")
        assert follower.poll() == ["bc", "d", "a much longer line"]
        append(old, b"late\n")
        log.unlink()
        append(log, b"")
        assert follower.poll() == ["e"]


def test_truncation(log):
    append(log, b"first\nhalf")
    with closing(Follower(log)) as follower:
        assert follower.poll() == ["first"]
        log.write_bytes(b"second\n")
        assert follower.poll() == ["half", "second"]
        assert follower.poll() == []
        log.write_bytes(b"x\n")
        log.rename(log.with_suffix(".1"))
        append(log, b"y\n")
        assert follower.poll() == ["x", "y"]


@pytest.mark.parametrize("exists", [True, False])
def test_closed(log, exists):
    if exists:
        append(log, b"a\n")
    follower = Follower(log)
    follower.close()
    follower.close()
    with pytest.raises(ValueError):
        follower.poll()
