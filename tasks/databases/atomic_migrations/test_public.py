import sqlite3
from contextlib import closing

import pytest


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def state(path):
    names = sql(path, "SELECT name FROM sqlite_master ORDER BY name")
    return sql(path, "PRAGMA user_version")[0][0], [name for (name,) in names]


def test_applies_in_order(solution, tmp_path):
    path = str(tmp_path / "a.db")
    assert solution.migrate(path, ["CREATE TABLE a (x);", "CREATE TABLE b (x);"]) == [1, 2]
    assert state(path) == (2, ["a", "b"])


def test_failed_script_leaves_nothing(solution, tmp_path):
    path = str(tmp_path / "a.db")
    with pytest.raises(solution.MigrationError):
        solution.migrate(path, ["CREATE TABLE a (x); oops;"])
    assert state(path) == (0, [])
