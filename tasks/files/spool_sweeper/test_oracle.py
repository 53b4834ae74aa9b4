import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import sweep

FOLDERS = ["d", "d-", "dd", "D", ".d", "é\n", ".keep"]
FILES = ["f", "F", "d.f", "d0", "10", "9", ".f", ".KEEP", "x.keep", ".keep2", "a\\b", " ", "\udcff"]
SIZES = [0, 0, 1, 2, 3, 5000]


def some_tree(rng, now):
    folders, tree = [""], {}
    for _ in range(rng.randrange(7)):
        folders.append(rng.choice(folders) + rng.choice(FOLDERS) + "/")
        tree[folders[-1][:-1]] = "folder", 0, 0
    for _ in range(rng.choice([2, 6, 12])):
        name = ".keep" if rng.random() < 0.12 else rng.choice(FILES)
        kind = rng.choice([*["file"] * 10, "pipe", "nowhere", "..", "f"])
        mtime = now - rng.choice([-2, 0, 0.25, 1, 1, 1 + 2**-12, 2, 2, 2.5])
        tree.setdefault(rng.choice(folders) + name, (kind, mtime, rng.choice(SIZES)))
    return tree


def build(root, tree):
    root.mkdir()
    for name, (kind, mtime, size) in tree.items():
        if kind == "folder":
            (root / name).mkdir()
        elif kind == "pipe":
            os.mkfifo(root / name)
        elif kind == "file":
            (root / name).write_bytes(bytes(size))
        else:
            (root / name).symlink_to(kind)
        os.utime(root / name, (7, mtime), follow_symlinks=False)
    return root


def listing(root):
    return sorted(
        os.path.relpath(os.path.join(folder, name), root)
        for folder, folders, files in os.walk(root)
        for name in folders + files
    )


@settings(max_examples=70)
@given(rng=st.randoms(use_true_random=True))
def test_trees(reference, tmp_path_factory, rng):
    now, case = rng.choice([1, 1.7e9]), tmp_path_factory.mktemp("case")
    tree = some_tree(rng, now)
    (case / ".keep").touch()
    ours, theirs = build(case / "ours", tree), build(case / "theirs", tree)
    sizes = [size for kind, _, size in tree.values() if kind == "file"]
    for _ in range(6):
        near = sum(rng.sample(sizes, rng.randint(0, len(sizes))))
        args = now, rng.choice([0, 0.25, 1, 2, 9, 9]), max(0, near - rng.randrange(2))
        assert sweep(ours, *args, True) == reference.sweep(theirs, *args, True), (tree, args)
    assert listing(ours) == sorted(tree)
    assert sweep(ours, *args) == reference.sweep(theirs, *args), (tree, args)
    assert listing(ours) == listing(theirs), (tree, args)


@pytest.mark.parametrize("spelling", ["spool", "link", "spool/../spool", "."])
def test_spellings_of_the_root(tmp_path, monkeypatch, spelling):
    tree = {"d": ("folder", 0, 0), "d/e": ("folder", 0, 0), "d/e/f": ("file", 1, 1)}
    root = build(tmp_path / "spool", tree)
    (tmp_path / "link").symlink_to(root)
    monkeypatch.chdir(root if spelling == "." else tmp_path)
    assert sweep(Path(spelling), 100, 50, 9) == ["d/e/f"]
    assert os.listdir(root) == []


def test_every_name_counts_at_its_full_size(tmp_path):
    root = build(tmp_path / "spool", {"a": ("file", 1, 0)})
    os.truncate(root / "a", 10**6)
    os.link(root / "a", root / "b")
    now = (root / "a").stat().st_mtime
    assert sweep(root, now, 50, 2 * 10**6) == []
    assert sweep(root, now, 50, 2 * 10**6 - 1) == ["a"]


def test_deep_and_wide(tmp_path):
    tree = {"/".join("d" * depth): ("folder", 0, 0) for depth in range(1, 140)}
    files = [max(tree) + "/f", *sorted(map(str, range(1050)))]
    root = build(tmp_path / "spool", tree | {name: ("file", name.isdigit(), 0) for name in files})
    assert sweep(root, 100, 50, 0) == files
    assert os.listdir(root) == []


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


@pytest.mark.parametrize(("max_age", "quota"), [(50, 10**400), (500, 0)], ids=["age", "quota"])
def test_ties_are_in_the_order_of_strings(tmp_path, max_age, quota):
    names = ["\U00020000", "\uff21", "\udcff", "\udc80", "é", "e\u0301", "f", ".keep\n", "[a]", "*"]
    root = build(tmp_path / "spool", dict.fromkeys(names, ("file", 1, 1)))
    assert sweep(root, 100, max_age, quota) == sorted(names)
    assert os.listdir(root) == []


def test_ages_that_differ_by_a_nanosecond_are_no_tie(tmp_path):
    now = 1_700_000_001
    for name, nanoseconds in ("a", 2), ("b", 1):
        (tmp_path / name).write_text("x")
        os.utime(tmp_path / name, ns=(0, (now - 1) * 10**9 + nanoseconds))
    is_exact = (tmp_path / "a").stat().st_mtime_ns != (tmp_path / "b").stat().st_mtime_ns
    assert sweep(tmp_path, now, 100, 1) == ["b" if is_exact else "a"]


@pytest.mark.parametrize("name", ["a" * 254, "a" * 255, "語" * 85], ids=["254", "255", "255 bytes"])
def test_the_longest_names(tmp_path, name):
    tree = dict.fromkeys([name, f"{name}/{name}", "d", f"d/{name}"], ("folder", 0, 0))
    files = sorted([f"{name}/f", f"{name}/{name}/{name}", f"d/{name}/f"])
    root = build(tmp_path / "spool", tree | dict.fromkeys(files, ("file", 1, 1)))
    assert sweep(root, 100, 50, 9) == files
    assert os.listdir(root) == []
