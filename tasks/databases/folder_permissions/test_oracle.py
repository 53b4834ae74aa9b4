import sqlite3
import uuid
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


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


def play(module, folder, folders, barred, moves):
    path, trace = make(folder, {0: 2, barred: 0}, folders), []
    for source, destination in moves:
        try:
            trace.append(module.move(path, "boss", source, destination))
        except ValueError:
            trace.append(None)
    return trace, rows(path), module.tree(path, "ann", 0)


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    shape=st.lists(
        st.tuples(st.integers(0, 4), st.sampled_from(["a", "A", "é", "É", "a (2)"])),
        min_size=5,
        max_size=5,
    ),
    barred=st.integers(1, 5),
    moves=st.lists(st.tuples(st.integers(1, 5), st.integers(0, 5)), max_size=3),
)
def test_any_tree(solution, reference, tmp_path, shape, barred, moves):
    folders = [
        (0, None, "top"),
        *((n, parent % n, name) for n, (parent, name) in enumerate(shape, 1)),
    ]
    assert play(solution, tmp_path, folders, barred, moves) == play(
        reference, tmp_path, folders, barred, moves
    )
