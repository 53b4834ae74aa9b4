from contextlib import closing

import pytest
from solution import Follower


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "app.log"


def test_new_lines_only(log):
    append(log, b"one\ntw")
    with closing(Follower(log)) as follower:
        assert follower.poll() == ["one"]
        append(log, b"o\n")
        assert follower.poll() == ["two"]


def test_no_file_yet(log):
    with closing(Follower(log)) as follower:
        assert follower.poll() == []
