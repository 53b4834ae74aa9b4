from contextlib import ExitStack, closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Follower

PIECES = [
    b"a",
    b"a",
    b" ",
    b"\n",
    b"\n",
    b"\n",
    b"\r",
    b"\r\n",
    b"\0",
    b"\xff",
    b"\xe2\x82",
    b"\xac",
]
PIECES += [char.encode() for char in "é😀\ufeff\x0c\x85\u2028"]


def some_bytes(rng):
    return b"".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 3, 8])))


class Log:
    """A writer, which keeps its file when that is renamed or deleted."""

    def __init__(self, path, stack):
        self.path, self.stack, self.file, self.history = path, stack, None, []

    def create(self):
        if not self.path.exists():
            self.file = self.stack.enter_context(self.path.open("ab", buffering=0))

    def write(self, data):
        self.history.append(data)
        if self.file:
            self.file.write(data)

    def delete(self):
        self.path.unlink(missing_ok=True)

    def rename(self):
        if self.path.exists():
            self.path.replace(self.path.with_suffix(".1"))

    def replace(self):
        self.rename()
        self.create()

    def touch(self):
        if self.path.exists():
            self.path.touch()
            self.path.chmod(0o600)

    def truncate(self, rng):
        """Leave the file shorter than it was, if it held anything."""
        if self.file and (size := self.file.seek(0, 2)):
            kept = rng.choice([0, 0, size - 1, rng.randrange(size)])
            self.history.append(("truncate", kept))
            self.file.truncate(kept)
            self.write(some_bytes(rng)[: size - kept - 1])


@settings(max_examples=60)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, tmp_path_factory, rng):
    with ExitStack() as stack:
        log = Log(tmp_path_factory.mktemp("case") / "app", stack)
        if rng.random() < 0.75:
            log.create()
            log.write(some_bytes(rng) + some_bytes(rng))
        options = rng.choice([[], [True], [False], [False]])
        ours = stack.enter_context(closing(Follower(log.path, *options)))
        theirs = stack.enter_context(closing(reference.Follower(log.path, *options)))
        for step in range(25):
            if step and rng.random() < 0.15:
                log.truncate(rng)
            else:
                log.write(some_bytes(rng))
            if rng.random() < 0.35:
                action = rng.choice(["create", "create", "delete", "rename", "replace", "touch"])
                log.history.append(action)
                last = log.file
                getattr(log, action)()
                if log.file is not last:
                    log.write(some_bytes(rng))
            log.history.append("poll")
            lines = ours.poll()
            assert lines == theirs.poll(), (options, log.history)
            lines.append("not a line")


@pytest.mark.parametrize("from_start", [True, False])
def test_large_writes(tmp_path, from_start):
    path, long, many = tmp_path / "app", "€" * 400_000, [f"{n}é" for n in range(12_000)]
    path.write_bytes(f"old\n{long}".encode())
    with closing(Follower(path, from_start)) as follower, path.open("ab", buffering=0) as file:
        file.write("\r\n".join(["", *many, ""]).encode())
        is_right = follower.poll() == ["old"] * from_start + [long, *many]
        assert is_right
        file.write(f"{long}\n{long}".encode())
        path.unlink()
        path.write_bytes(f"{long}\nnew\n".encode())
        is_right = follower.poll() == [long, long, long, "new"]
        assert is_right


def test_file_that_comes_back_is_not_new(tmp_path):
    path, away = tmp_path / "app", tmp_path / "away"
    path.write_bytes(b"a\nb")
    with closing(Follower(path)) as follower:
        path.rename(away)
        assert follower.poll() == ["a"]
        away.rename(path)
        assert follower.poll() == []
    path.unlink()
    path.write_bytes(b"c\n")
    with pytest.raises(ValueError):
        follower.poll()


def test_path_may_be_a_link(tmp_path):
    path = tmp_path / "current"
    (tmp_path / "1").write_bytes(b"a\nb")
    (tmp_path / "2").write_bytes(b"c\n")
    path.symlink_to("1")
    with closing(Follower(path)) as follower:
        assert [follower.poll(), follower.poll()] == [["a"], []]
        path.unlink()
        path.symlink_to("2")
        assert [follower.poll(), follower.poll()] == [["b", "c"], []]


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_long_line_is_held_back_whole(tmp_path):
    path, line = tmp_path / "app", "e\u0301" + "x" * 5_000_000
    path.write_bytes(line.encode())
    with closing(Follower(path)) as follower, path.open("ab", buffering=0) as file:
        assert follower.poll() == []
        file.write(b"\n")
        is_right = follower.poll() == [line]
        assert is_right


def test_a_backlog_of_many_megabytes_is_taken_at_once(tmp_path):
    path, line, count = tmp_path / "app", "x" * 99_999, 180
    path.write_bytes(f"{line}\n".encode() * count + b"un")
    with closing(Follower(path, False)) as late, closing(Follower(path)) as early:
        with path.open("ab") as file:
            file.write(b"finished\n")
        is_right = late.poll() == ["unfinished"]
        assert is_right
        is_right = early.poll() == [line] * count + ["unfinished"]
        assert is_right
