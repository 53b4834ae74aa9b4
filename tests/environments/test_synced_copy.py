"""A copy of a repository is exactly what is asked for, whatever the last run did in it."""

import os
import shutil
import time

import pytest

from pytest_codebench.environments.synced_copy import SyncedCopy
from pytest_codebench.suite.repository import Repository
from pytest_codebench.suite.trees import ChangedTree, write_tree

FILES = {"top.py": b"1\n", "a/one.py": b"2\n", "a/deep/two.py": b"3\n", "b/deep/two.py": b"4\n"}


def swap_folders(root):
    (root / "a").rename(root / "c")
    (root / "b").rename(root / "a")
    (root / "c").rename(root / "b")


def add_a_file_and_set_the_time_back(root):
    then = (root / "a/deep").stat()
    (root / "a/deep/conftest.py").touch()
    os.utime(root / "a/deep", ns=(then.st_atime_ns, then.st_mtime_ns))


def put_a_link_in_place_of_a_folder(root):
    shutil.rmtree(root / "a/deep")
    (root / "a/deep").symlink_to("../b/deep")


DEEDS = {
    "nothing": lambda root: None,
    "a write": lambda root: (root / "a/deep/two.py").write_bytes(b"5\n"),
    "a deletion": lambda root: (root / "a/deep/two.py").unlink(),
    "a new folder": lambda root: (root / "b/deep/new").mkdir(),
    "a locked folder": lambda root: (root / "a/deep").chmod(0o500),
    "a new file": add_a_file_and_set_the_time_back,
    "swapped folders": swap_folders,
    "a link": put_a_link_in_place_of_a_folder,
}


def state(root):
    return {
        path.relative_to(root): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


@pytest.fixture
def tree(tmp_path):
    write_tree(str(tmp_path / "source"), FILES)
    return ChangedTree(Repository.at(tmp_path / "source").files(), {})


@pytest.mark.parametrize("deed", DEEDS)
def test_a_deed_is_undone_in_folders_that_earlier_walks_have_listed(tmp_path, tree, deed):
    copy, root = SyncedCopy(str(tmp_path)), tmp_path / "repo"
    copy.lend(str(root), tree, {})
    clean = state(root)
    for act in DEEDS["nothing"], DEEDS[deed]:
        act(root)
        copy.take_back()
        # A folder's listing is kept only once its time has settled.
        time.sleep(0.03)
        copy.lend(str(root), tree, {})
        assert state(root) == clean


def test_a_moved_copy_is_not_written_again(tmp_path, tree):
    copy, root = SyncedCopy(str(tmp_path)), tmp_path / "repo"
    copy.lend(str(root), tree, {})
    written_at = (root / "a/one.py").stat().st_ctime_ns
    copy.take_back()
    (tmp_path / "elsewhere").mkdir()
    copy.move_to(str(tmp_path / "elsewhere"))
    copy.lend(str(root), ChangedTree(tree.base, {"top.py": b"6\n"}), {})
    assert (root / "a/one.py").stat().st_ctime_ns == written_at
    assert (root / "top.py").read_bytes() == b"6\n"
