"""The store, when it is shared, is damaged or lies in a git repository."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pytest_codebench.store import Store


@pytest.mark.parametrize("damage", ["'[1, '", "'{}'", "NULL", "7", "CAST(x'ff' AS TEXT)", "x''"])
def test_a_damaged_entry_is_missing_and_spares_the_others(tmp_path, damage):
    with closing(Store(tmp_path)) as store:
        store.put("reply", "bad", [1])
        store.put("reply", "good", [2])
        with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db, db:
            db.execute(f"UPDATE entries SET value = {damage} WHERE key = 'bad'")
        assert [store.get("reply", key, list[int]) for key in ("bad", "good")] == [None, [2]]
        assert "damaged reply" in store.trouble


def test_a_damaged_page_ends_no_run_and_what_it_held_is_made_once(tmp_path):
    with closing(Store(tmp_path)) as store:
        store.put("grade", "key", [1])
    with (tmp_path / "store.sqlite").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
    with closing(Store(tmp_path)) as store:
        assert store.get("grade", "key", list[int]) is None
        assert "malformed" in store.trouble
        store.put("grade", "key", [2])
    with closing(Store(tmp_path)) as store:
        assert (store.get("grade", "key", list[int]), store.trouble) == ([2], None)


def test_a_reply_is_committed_at_once_and_waiting_grades_lock_nobody_out(tmp_path, monkeypatch):
    monkeypatch.setattr("pytest_codebench.store.database._COMMIT_SECONDS", 3600)
    monkeypatch.setattr("pytest_codebench.store.database._WAIT_SECONDS", 0)
    with closing(Store(tmp_path)) as other:
        with closing(Store(tmp_path)) as store:
            store.put("grade", "key", 1)
            store.put("reply", "key", 2)
            other.put("reply", "its own", 3)
            assert (store.get("grade", "key", int), store.get("reply", "its own", int)) == (1, 3)
            assert (other.get("grade", "key", int), other.get("reply", "key", int)) == (None, 2)
        assert (other.get("grade", "key", int), other.trouble) == (1, None)


def test_grades_are_committed_though_the_store_is_never_closed(tmp_path):
    program = (
        "import pathlib, pytest_codebench.store as module\n"
        "store = module.Store(pathlib.Path.cwd())\n"
        "for number in range(300): store.put('grade', str(number), number)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    with closing(Store(tmp_path)) as store:
        assert [store.get("grade", str(number), int) for number in range(300)] == list(range(300))


def test_git_ignores_the_store_and_none_of_the_users_files(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    (tmp_path / ".codebench").mkdir()
    (tmp_path / "mine").mkdir()
    for name in (".codebench", "new", "mine"):
        Store(tmp_path / name).close()
        (tmp_path / name / "notes.md").touch()
    command = ["git", "ls-files", "--others", "--exclude-standard"]
    seen = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert seen == ["mine/notes.md", "mine/store.lock", "mine/store.sqlite", "new/notes.md"]
