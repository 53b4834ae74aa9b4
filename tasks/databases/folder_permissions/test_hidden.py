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


def test_order(solution, tmp_path):
    assert solution.tree(make(tmp_path, {0: 1}), "ann", 0) == [
        (0, "top"),
        (1, "b"),
        (2, "STRASSE"),
        (3, "deep"),
        (2, "strasse (2)"),
        (1, "B"),
        (1, "Straße"),
    ]


def test_nearest_grant_wins(solution, tmp_path):
    path = make(tmp_path, {0: 2, 2: 0, 4: 1})
    assert solution.tree(path, "ann", 0) == [(0, "top"), (1, "B"), (1, "Straße")]
    assert solution.tree(path, "ann", 4) == [(0, "deep")]
    for user, folder, error in (
        ("ann", 3, PermissionError),
        ("bo", 0, PermissionError),
        ("bo", 99, LookupError),
    ):
        with pytest.raises(error):
            solution.tree(path, user, folder)


@pytest.mark.parametrize(
    ("folder", "destination", "name"),
    [(1, 2, "Straße (3)"), (3, 0, "STRASSE (2)"), (3, 2, "STRASSE"), (2, 1, "b")],
)
def test_names(solution, tmp_path, folder, destination, name):
    path = make(tmp_path, {0: 2})
    assert solution.move(path, "ann", folder, destination) == name
    assert rows(path) == [
        (folder, destination, name) if row[0] == folder else row for row in FOLDERS
    ]


def test_move_within_a_shared_branch(solution, tmp_path):
    assert solution.move(make(tmp_path, {0: 1, 3: 2, 5: 2}), "ann", 4, 5) == "deep"


@pytest.mark.parametrize(
    ("grants", "folder", "destination", "error"),
    [
        ({}, 99, 0, LookupError),
        ({}, 0, 99, LookupError),
        ({0: 2}, 2, 2, ValueError),
        ({0: 2}, 2, 4, ValueError),
        ({0: 2, 7: 2}, 0, 7, ValueError),
        ({}, 4, 1, PermissionError),
        ({0: 2, 3: 1}, 4, 1, PermissionError),
        ({0: 2, 4: 1}, 4, 1, PermissionError),
    ],
)
def test_refused_move(solution, tmp_path, grants, folder, destination, error):
    folders = [*FOLDERS, (7, None, "other")]
    path = make(tmp_path, grants, folders)
    with pytest.raises(error):
        solution.move(path, "ann", folder, destination)
    assert rows(path) == folders


def test_deep_nesting(solution, tmp_path):
    path = make(tmp_path, {0: 2}, [(n, n - 1 if n else None, "f") for n in range(1100)])
    assert solution.tree(path, "ann", 0) == [(n, "f") for n in range(1100)]
    with pytest.raises(ValueError):
        solution.move(path, "ann", 1, 1099)


def test_an_id_too_large_for_sqlite_is_unknown(solution, tmp_path):
    path = make(tmp_path, {0: 2})
    with pytest.raises(LookupError):
        solution.tree(path, "ann", 2**63)
    with pytest.raises(LookupError):
        solution.move(path, "ann", 4, 2**63)
