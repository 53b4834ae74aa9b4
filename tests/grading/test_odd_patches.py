"""A patch that no file system or report could hold fails. What the machine does to git does not."""

import os
import shutil
import tempfile

import pytest

from pytest_codebench import Grader, Unscored

# A `Grader` that hangs is one of the faults looked for.
pytestmark = pytest.mark.timeout(60)

RIGHT = "--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-ONE = 0\n+ONE = 1\n"
GIT_RIGHT = f"diff --git a/calc.py b/calc.py\n{RIGHT}"


def new_file(name, text="x = 1", mode="100644"):
    return (
        f'diff --git "a/{name}" "b/{name}"\nnew file mode {mode}\n--- /dev/null\n+++ "b/{name}"\n'
        f"@@ -0,0 +1 @@\n+{text}\n\\ No newline at end of file\n"
    )


def link(name, target):
    return new_file(name, target, "120000")


def copy(name):
    return f"diff --git a/big.txt b/{name}\ncopy from big.txt\ncopy to {name}\n"


def path_of(length):
    folders = ("d" * 199 + "/") * (length // 200)
    return folders + "f.py".rjust(length % 200, "f")


@pytest.fixture
def repository(write_task):
    def write(isolation):
        more = {
            "repo/calc.py": "ONE = 0\n",
            "repo/big.txt": "x" * 2**20,
            "overlay/samples/one.txt": "1",
            "reference.patch": RIGHT,
            "task.toml": f"isolation = '{isolation}'",
        }
        return write_task(None, "import calc\ndef test_it(): assert calc.ONE == 1", more)

    return write


@pytest.fixture
def grader(tmp_path):
    with Grader("scan", 1, store=tmp_path / "store", split_only=False) as grader:
        yield grader


REFUSED = {
    "long path": [new_file(path_of(length)) for length in (4010, 4040, 4062, 4090, 5004)],
    "long name": [new_file("n" * 300)],
    "deep path": [new_file("d/" * 1500 + "f.py")],
    "not UTF-8": [new_file(r"caf\351.py"), new_file(r"\377/data.txt"), link(r"\377", "/")],
    "chain of links": ["".join(link(f"link{n}", f"link{n + 1}") for n in range(1500))],
    "settings too slow to parse": [new_file("setup.cfg", "a" + " " * 10_000 + "b")],
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_patch_that_cannot_be_held_fails(grader, repository, kind, tmp_path, monkeypatch):
    task = repository("split")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for extra in REFUSED[kind]:
        attempt = grader.grade(task, patch=GIT_RIGHT + extra)
        assert (attempt.outcome, attempt.reason) == ("failed", "patch")
    assert not list(tmp_path.glob("codebench-*"))


def test_git_is_not_asked_to_fill_the_disk_with_copies(grader, repository, monkeypatch):
    task = repository("split")
    assert grader.grade(task, patch=GIT_RIGHT + copy("twin")).outcome == "passed"
    monkeypatch.setenv("PATH", "")
    attempt = grader.grade(task, patch="".join(copy(f"copy{n}") for n in range(300)))
    assert "too large" in attempt.output["hidden"]


def test_unusual_names_that_can_be_held_are_kept(grader, repository):
    names = [r"caf\303\251.py", r"two\nlines.txt", path_of(700)]
    attempt = grader.grade(repository("split"), patch=GIT_RIGHT + "".join(map(new_file, names)))
    assert attempt.outcome == "passed"


@pytest.mark.parametrize("name", ["test_hidden.py/inner.txt", "samples", "samples/one.txt/inner"])
def test_a_file_in_the_way_of_the_tests_gives_way(grader, repository, name):
    task = repository("shared")
    assert grader.grade(task, patch=new_file(name)).reason == "assertion"
    assert grader.grade(task, patch=GIT_RIGHT + new_file(name)).outcome == "passed"


def test_a_killed_git_fails_no_patch(grader, repository, tmp_path, monkeypatch):
    task = repository("split")
    assert grader.grade(task, patch=RIGHT).outcome == "passed"
    git = shutil.which("git")
    (tmp_path / "git").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unscored, match="git was ended"):
        grader.grade(task, patch=GIT_RIGHT)
    monkeypatch.setenv("PATH", os.path.dirname(git))
    assert grader.grade(task, patch=GIT_RIGHT).outcome == "passed"
