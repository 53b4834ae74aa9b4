import contextlib
import sqlite3
import uuid
from contextlib import closing

import pytest


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


FOLDERS = [
    (0, None, "top"),
    (1, 0, "Straße"),
    (2, 0, "b"),
    (3, 2, "STRASSE"),
    (4, 3, "deep"),
    (5, 2, "strasse (2)"),
    (6, 0, "B"),
]


def make(folder, grants, folders=FOLDERS):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""PRAGMA synchronous = OFF; BEGIN;
            CREATE TABLE folders (id INTEGER PRIMARY KEY, parent INTEGER, name TEXT NOT NULL);
            CREATE TABLE grants (folder INTEGER NOT NULL, user TEXT NOT NULL,
                level INTEGER NOT NULL, PRIMARY KEY (folder, user));
            INSERT INTO grants VALUES (0, 'boss', 2), (1, 'guest', 0)""")
        db.executemany("INSERT INTO folders VALUES (?, ?, ?)", folders)
        db.executemany("INSERT INTO grants VALUES (?, 'ann', ?)", grants.items())
        db.commit()
    return path


def rows(path):
    return sql(path, "SELECT * FROM folders ORDER BY id")


@pytest.mark.parametrize(
    "grants",
    [
        pytest.param({3: 2}, id="into a stranger's folder"),
        pytest.param({0: 2, 1: 1}, id="into a read-only folder"),
        pytest.param({0: 2, 3: 1, 4: 2}, id="out of a read-only folder"),
        pytest.param({1: 2, 4: 2}, id="out of a stranger's folder"),
    ],
)
def test_move_changes_only_what_the_user_may_change(solution, tmp_path, grants):
    path = make(tmp_path, grants)
    with contextlib.suppress(Exception):
        solution.move(path, "ann", 4, 1)
    assert rows(path) == FOLDERS
