import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import update_credentials

NAMES = ["A", "A", "a", "AB", "_", "A1"]
BEFORE = [*[""] * 10, " ", "   ", "\t", "#", "\ufeff", "\xa0", "\r", "export ", "1", "é"]
AFTER = [*["="] * 10, " =", "  = ", "\t=", "\xa0=", "", ":", "é=", "=="]
VALUES = ["", "1", "1", " 1 ", "a=b", "#", '"q"', r"\1\n\g<0>", "é\0", "\x0b\x0c\x1c\x85\u2028A=1"]


def some_text(rng):
    lines = [
        rng.choice(BEFORE) + rng.choice(NAMES) + rng.choice(AFTER) + rng.choice([*VALUES, "\rA=1"])
        if rng.random() < 0.85
        else rng.choice(["", " ", "\r", "="])
        for _ in range(rng.choice([0, 1, 1, 2, 3, 9]))
    ]
    text = "".join(line + rng.choice(["\n", "\r\n"]) for line in lines)
    return text.removesuffix(rng.choice(["", "", "\n", "\r\n"]))


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_edits(reference, tmp_path_factory, rng):
    ours, theirs = (tmp_path_factory.mktemp("case") / "env" for _ in range(2))
    for _ in range(25):
        old = some_text(rng).encode()
        names = rng.sample(NAMES, rng.choice([0, 1, 1, 2, 4]))
        changes = {name: rng.choice([None, None, None, *VALUES]) for name in names}
        for path in ours, theirs:
            path.write_bytes(old)
        for _ in range(2):
            os.utime(ours, (5, 5))
            sent, changed = dict(changes), reference.update_credentials(theirs, changes)
            assert update_credentials(ours, sent) is changed, (old, changes)
            assert ours.read_bytes() == theirs.read_bytes(), (old, changes)
            assert changed or ours.stat().st_mtime == 5
            assert sent == changes
    assert os.listdir(ours.parent) == ["env"]


@pytest.mark.parametrize("name", ["env", ".env", "a.tmp", "n" * 255], ids=len)
def test_large_private_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path, comment = Path(name), "#" + "é" * 600_000 + "\r\n"
    mask = os.umask(0)
    try:
        assert update_credentials(path, {}) is False
        assert os.listdir() == []
        path.write_bytes((comment + "A=1\n" * 300).encode())
        assert update_credentials(path, {"A": "2", "B" * 300: "x" * 70_000}) is True
    finally:
        os.umask(mask)
    is_right = path.read_bytes().decode() == f"{comment}A=2\n{'B' * 300}={'x' * 70_000}\r\n"
    assert is_right
    assert (os.listdir(), path.stat().st_mode & 0o077) == ([name], 0)


def test_bad_changes(tmp_path):
    path, changes = tmp_path / "env", {}
    path.write_bytes(b"A=1\n")
    names = [
        "",
        " A",
        "A ",
        "A\n",
        "A\r",
        "A=",
        "A-B",
        "A.B",
        "1",
        "Aé",
        "A٣",
        "\u212a",
        "A\0",
        "A[",
    ]
    cases = [(name, value) for name in names for value in (None, "", "1")]
    cases += [(name, value) for name in "AB" for value in ("\n", "1\n", "1\r", "1\r2", "\r\n1")]
    for name, value in cases:
        changes.clear()
        changes.update({"FIRST": "1", name: value, "LAST": "1"})
        with pytest.raises(ValueError):
            update_credentials(path, changes)
        assert (os.listdir(tmp_path), path.read_bytes()) == (["env"], b"A=1\n")


def test_refused_replacement_leaves_no_token_behind(tmp_path, monkeypatch):
    """A sticky folder refuses to replace a file that belongs to somebody else."""
    path, modes = tmp_path / "env", []
    path.write_bytes(b"A=1\n")

    def refuse(*args, **kwargs):
        others = [other for other in tmp_path.iterdir() if other != path]
        modes.append({other.stat().st_mode & 0o077 for other in others})
        raise PermissionError

    with monkeypatch.context() as patch, suppress(OSError):
        patch.setattr(os, "replace", refuse)
        patch.setattr(os, "rename", refuse)
        update_credentials(path, {"A": "s3cret"})
    assert os.listdir(tmp_path) == ["env"]
    if modes:
        assert path.read_bytes() == b"A=1\n"
        assert modes[0] <= {0}


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_values_are_compared_exactly(tmp_path):
    path = tmp_path / "env"
    for value in "é", "e\u0301", "x" * 100_000 + "a", "x" * 100_000 + "b":
        assert update_credentials(path, {"A": value}) is True
        assert path.read_bytes() == f"A={value}\n".encode()


def test_thousands_of_entries(tmp_path):
    path, names = tmp_path / "env", [f"N{n}" for n in range(4200)]
    path.write_text("".join(f"{name}=old\n" for name in names))
    assert update_credentials(path, dict.fromkeys(names[-300:], "new")) is True
    assert path.read_text().split() == [
        f"{name}={'old' if n < 3900 else 'new'}" for n, name in enumerate(names)
    ]
