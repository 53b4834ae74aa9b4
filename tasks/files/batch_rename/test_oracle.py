import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import rename_all

NAMES = ["a", "A", "a ", " ", "a\n", "a\\b", "...", ".a", "a..b", "é", "e\u0301", "*", "~", "-"]
NAMES += ["tmp", ".tmp", "a.tmp", "\udcff", "é" * 127 + "x", "n" * 255]
BAD_NAMES = ["", ".", "..", "a/", "./a", "a/b", "\0", "a\0"]


class Interrupted(BaseException):
    pass


def fill(root, names):
    """Make files, folders, links to nothing and links to a neighbour, in turn."""
    for n, name in enumerate(names):
        if n % 4 == 0:
            (root / name).touch()
        elif n % 4 == 1:
            (root / name).mkdir()
        else:
            (root / name).symlink_to("nowhere" if n % 4 == 2 else names[n % 8 // 4])
    return root


def state(root):
    return {name: os.lstat(root / name).st_ino for name in os.listdir(root)}


def recorder(root, calls, fail_at=None, error=None):
    def rename(source, target):
        calls.append((source, target))
        assert source.parent == target.parent == root
        if len(calls) == fail_at:
            raise error
        assert not os.path.lexists(target)
        os.rename(source, target)

    return rename


def fewest_calls(mapping):
    moves = {old: new for old, new in mapping.items() if old != new}
    calls = len(moves)
    while moves:
        start, name = moves.popitem()
        while name in moves:
            name = moves.pop(name)
        calls += name == start
    return calls


def check(root, mapping):
    before, calls, sent = state(root), [], dict(mapping)
    rename_all(root, sent, recorder(root, calls))
    assert state(root) == {mapping.get(name, name): inode for name, inode in before.items()}
    assert len(calls) == fewest_calls(mapping), mapping
    assert list(sent.items()) == list(mapping.items())
    return calls


def test_long_chain_and_cycle(tmp_path):
    names = [str(n) for n in range(1050)]
    for name in names:
        (tmp_path / name).touch()
    for last in "0", "new":
        before, mapping = state(tmp_path), dict(zip(names, [*names[1:], last], strict=True))
        rename_all(tmp_path, mapping)
        assert state(tmp_path) == {mapping[name]: inode for name, inode in before.items()}


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_result_cost_and_undoing(tmp_path_factory, rng):
    names = rng.sample(NAMES, 12)
    root = fill(tmp_path_factory.mktemp("case"), names[:9])
    olds = rng.sample(names[:9], rng.choice([0, 2, 5, 9, 9]))
    news = rng.sample(olds + names[9 : rng.choice([9, 9, 10, 12])], len(olds))
    mapping, before = dict(zip(olds, news, strict=True)), state(root)
    if cost := fewest_calls(mapping):
        kind = rng.choice(
            [Interrupted, FileExistsError, FileNotFoundError, StopIteration, KeyError]
        )
        with pytest.raises(kind) as caught:
            rename_all(root, mapping, recorder(root, [], rng.randint(1, cost), kind("gone")))
        assert (type(caught.value), caught.value.args) == (kind, ("gone",))
        assert state(root) == before
        assert list(mapping.items()) == list(zip(olds, news, strict=True))
    check(root, mapping)


@pytest.mark.parametrize("fail_at", range(1, 11))
def test_failure_at_every_call(tmp_path, fail_at):
    mapping = dict(zip("abcdefgh", "badecghx", strict=True))
    before = state(fill(tmp_path, list(mapping)))
    with pytest.raises(Interrupted):
        rename_all(tmp_path, mapping, recorder(tmp_path, [], fail_at, Interrupted()))
    assert state(tmp_path) == before


def test_temporary_name_is_not_one_that_is_needed(tmp_path):
    swap = {"a": "b", "b": "a"}
    calls = check(fill(tmp_path, "abc"), swap)
    [spare] = {target.name for _, target in calls} - set(swap)
    check(tmp_path, swap | {"c": spare})
    check(tmp_path, {spare: "c"})
    check(tmp_path, {"c": spare} | swap)
    (tmp_path / spare).unlink()
    (tmp_path / spare).symlink_to("nowhere")
    check(tmp_path, swap)


def test_relative_folder_and_hard_links(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    root = fill(Path("photos"), "ab")
    os.link(root / "a", root / "c")
    with pytest.raises(FileExistsError):
        rename_all(root, {"a": "c"})
    rename_all(root, {"a": "c", "c": "d"})
    assert sorted(state(root)) == ["b", "c", "d"]


@settings(max_examples=6)
@given(rng=st.randoms(use_true_random=True))
def test_refusals(reference, tmp_path_factory, rng):
    names, mapping = rng.sample(NAMES, 10), {}
    root = fill(tmp_path_factory.mktemp("case"), names[:8])
    for _ in range(50):
        mapping.clear()
        for _ in range(rng.randint(1, 4)):
            old, new = (rng.choice(BAD_NAMES if rng.random() < 0.06 else names) for _ in range(2))
            mapping[old] = rng.choice([new, new, new, old])
        expected, calls = None, []
        try:
            reference.rename_all(root, mapping, lambda source, target: None)
        except (ValueError, FileNotFoundError, FileExistsError) as error:
            expected = type(error)
        if expected:
            with suppress(expected):
                rename_all(root, mapping, recorder(root, calls))
                pytest.fail(f"no {expected.__name__} for {mapping!r}")
        assert calls == [], mapping


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


class FalsyFunction:
    def __init__(self, function):
        self.function = function

    def __call__(self, *args):
        return self.function(*args)

    def __bool__(self):
        return False


class FalsyError(Exception):
    def __len__(self):
        return 0


def test_falsy_function_and_exception(tmp_path):
    before, calls = state(fill(tmp_path, "ab")), []
    rename = FalsyFunction(recorder(tmp_path, calls, 2, FalsyError()))
    with pytest.raises(FalsyError):
        rename_all(tmp_path, {"a": "b", "b": "a"}, rename)
    assert state(tmp_path) == before


def test_names_that_look_alike_differ(tmp_path):
    names = ["é", "e\u0301", ".\n", "..\n", "[a]", "a", "%61"]
    check(fill(tmp_path, names), dict(zip(names, [*names[1:], names[0]], strict=True)))


@pytest.mark.parametrize("error", [OSError, Interrupted])
@pytest.mark.parametrize("fail_at", [2, 3, 4, 6, 7])
def test_undoing_goes_through_the_given_function(tmp_path, fail_at, error):
    mapping, calls = dict(zip("abcdef", "bcaexf", strict=True)) | {"g": "y"}, []
    before = state(fill(tmp_path, list(mapping)))
    with pytest.raises(error):
        rename_all(tmp_path, mapping, recorder(tmp_path, calls, fail_at, error()))
    del calls[fail_at - 1]
    replayed = dict(before)
    for source, target in calls:
        replayed[target.name] = replayed.pop(source.name)
    assert replayed == state(tmp_path) == before


def test_a_long_cycle_is_undone_from_its_last_call(tmp_path):
    names = [str(n) for n in range(70)]
    before = state(fill(tmp_path, names))
    mapping = dict(zip(names, [*names[1:], names[0]], strict=True))
    with pytest.raises(PermissionError):
        rename_all(tmp_path, mapping, recorder(tmp_path, [], 71, PermissionError()))
    assert state(tmp_path) == before
