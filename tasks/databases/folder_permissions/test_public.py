import sqlite3
import uuid
from contextlib import closing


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


def test_tree(solution, tmp_path):
    assert solution.tree(make(tmp_path, {2: 1}), "ann", 3) == [(0, "STRASSE"), (1, "deep")]


def test_move(solution, tmp_path):
    path = make(tmp_path, {0: 2})
    assert solution.move(path, "ann", 4, 1) == "deep"
    assert rows(path)[4] == (4, 1, "deep")
