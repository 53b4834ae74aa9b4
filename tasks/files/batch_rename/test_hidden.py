import os

import pytest
from solution import rename_all


def fill(root, names):
    for name in names:
        (root / name).write_text(name)
    return root


def state(root):
    return {path.name: path.read_text() for path in root.iterdir()}


def recorder(calls, fail_at=None, error=OSError):
    def rename(source, target):
        calls.append((source, target))
        if len(calls) == fail_at:
            raise error("drive gone")
        assert not os.path.lexists(target)
        os.rename(source, target)

    return rename


MIXED = {"a": "b", "b": "X", "c": "d", "d": "e", "e": "c", "f": "f", "g": "h", "h": "g"}


def test_chains_and_cycles(tmp_path):
    calls, mapping = [], dict(MIXED)
    rename_all(fill(tmp_path, [*MIXED, "z"]), mapping, recorder(calls))
    assert state(tmp_path) == {new: old for old, new in MIXED.items()} | {"z": "z"}
    assert (len(calls), mapping) == (9, MIXED)


@pytest.mark.parametrize(
    ("fail_at", "error"),
    [(1, OSError), (2, RuntimeError), (4, OSError), (7, KeyboardInterrupt), (9, OSError)],
)
def test_rolls_back(tmp_path, fail_at, error):
    with pytest.raises(error, match="drive gone"):
        rename_all(fill(tmp_path, MIXED), dict(MIXED), recorder([], fail_at, error))
    assert state(tmp_path) == {name: name for name in MIXED}


@pytest.mark.parametrize(
    ("mapping", "error"),
    [
        *(({"gone": "x", "a": name}, ValueError) for name in ["", ".", "..", "d/e", "n\0", "x"]),
        ({"./a": "x"}, ValueError),
        ({"a": "a", "b": "a"}, ValueError),
        ({"a": "b", "gone": "gone"}, FileNotFoundError),
        ({"a": "x", "b": "c"}, FileExistsError),
    ],
)
def test_refused(tmp_path, mapping, error):
    calls = []
    with pytest.raises(error):
        rename_all(fill(tmp_path, "abc"), mapping, recorder(calls))
    assert calls == []


def test_links_and_folders(tmp_path):
    (tmp_path / "link").symlink_to("nowhere")
    (tmp_path / "dir").mkdir()
    with pytest.raises(FileExistsError):
        rename_all(tmp_path, {"dir": "link"})
    rename_all(tmp_path, {"dir": "link", "link": "dir"})
    assert os.readlink(tmp_path / "dir") == "nowhere"
    assert (tmp_path / "link").is_dir()


def test_longest_names(tmp_path):
    a, b = "a" * 255, "b" * 255
    rename_all(fill(tmp_path, [a, b]), {a: b, b: a})
    assert state(tmp_path) == {a: b, b: a}
