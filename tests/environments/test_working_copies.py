"""Each check meets exactly its own files, whatever the check before it did to the copy."""

import mmap
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench.environments.working_copies import WorkingCopy
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.files import read_tree
from pytest_codebench.suite.repository import Repository
from pytest_codebench.suite.trees import ChangedTree, folders_of, write_tree

FILES = {"a.py": b"a = 1\n", "pkg/b.py": b"b = 1\n", "pkg/deep/c.py": b"c = 1\n"}
NAMES = ["a.py", "a.py/inner", "pkg", "pkg/b.py", "pkg/deep", "pkg/deep/c.py", "new/d.py"]


def code_base_in(folder):
    write_tree(str(folder / "repo"), FILES)
    return Repository.at(folder / "repo").files()


def folders_below(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_dir()}


@st.composite
def changes(draw):
    """Files written over the code base, even in a folder's place, and then some deleted."""
    tree = ChangedTree(FILES, {})
    for name in draw(st.lists(st.sampled_from(NAMES), max_size=3)):
        tree = tree.overlaid({name: draw(st.sampled_from([b"", b"x = 2\n"]))})
    return {**tree.changes, **dict.fromkeys(draw(st.lists(st.sampled_from(NAMES), max_size=2)))}


@settings(max_examples=60)
@given(st.lists(changes(), min_size=2, max_size=4))
def test_one_patch_after_another_leaves_nothing_behind(tmp_path_factory, sequence):
    folder = tmp_path_factory.mktemp("copies")
    code_base, place = code_base_in(folder), folder / "work/copy"
    copy = WorkingCopy(str(folder / "shelf"), is_writable=True)
    for each in sequence:
        tree = ChangedTree(code_base, each)
        with copy.lent(str(place), tree):
            assert read_tree(place) == dict(tree)
            assert folders_below(place) == folders_of(tree)
        assert not place.exists()


def write_through_mmap(path):
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as view:
        view[:1] = b"z"


def rewrite_keeping_its_time(path):
    status = path.stat()
    path.write_bytes(b"a = 2\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def put_a_link_in_its_place(path):
    path.rename(path.parent / "moved")
    path.symlink_to("moved")


DEEDS = {
    "mmap": lambda root: write_through_mmap(root / "a.py"),
    "same size and time": lambda root: rewrite_keeping_its_time(root / "a.py"),
    "new file": lambda root: (root / "pkg/deep/conftest.py").touch(),
    "new folder": lambda root: (root / "pkg/__pycache__").mkdir(),
    "mode": lambda root: (root / "pkg/b.py").chmod(0o600),
    "deleted": lambda root: (root / "pkg/b.py").unlink(),
    "linked folder": lambda root: put_a_link_in_its_place(root / "pkg"),
    "all gone": shutil.rmtree,
}


@pytest.mark.parametrize("deed", DEEDS)
def test_a_copy_that_was_touched_is_not_lent_again(tmp_path, deed):
    tree = ChangedTree(code_base_in(tmp_path), {})
    copy = WorkingCopy(str(tmp_path / "shelf"), is_writable=True)
    with copy.lent(str(tmp_path / "first"), tree):
        DEEDS[deed](tmp_path / "first")
    assert not (tmp_path / "shelf").exists()
    with copy.lent(str(tmp_path / "second"), tree):
        assert read_tree(tmp_path / "second") == FILES


def test_an_untouched_copy_is_not_written_again(tmp_path):
    code_base = code_base_in(tmp_path)
    copy = WorkingCopy(str(tmp_path / "shelf"), is_writable=True)
    seen = set()
    for content in b"a = 2\n", b"a = 3\n":
        with copy.lent(str(tmp_path / "work"), ChangedTree(code_base, {"a.py": content})):
            status = (tmp_path / "work/pkg/b.py").stat()
            seen.add((status.st_ino, status.st_ctime_ns))
    assert len(seen) == 1


def test_a_code_base_that_is_edited_during_a_run_is_refused(tmp_path):
    code_base = code_base_in(tmp_path)
    (tmp_path / "repo/a.py").write_text("a = 2\n")
    copy = WorkingCopy(str(tmp_path / "shelf"), is_writable=True)
    refused = pytest.raises(CodebenchError, match=r"a\.py has changed since its task was loaded")
    with refused, copy.lent(str(tmp_path / "work"), ChangedTree(code_base, {})):
        pass
