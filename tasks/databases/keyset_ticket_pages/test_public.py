import sqlite3
import uuid
from contextlib import closing


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def make(folder, rows):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    sql(
        path,
        "CREATE TABLE tickets (id INTEGER PRIMARY KEY, "
        "title TEXT NOT NULL, priority INTEGER, due TEXT)",
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", rows)
    return path


def ids(page):
    return [ticket["id"] for ticket in page]


def test_two_pages(solution, tmp_path):
    path = make(tmp_path, [(1, "a", 1, None), (2, "b", 3, None), (3, "c", 2, None)])
    page, cursor = solution.list_tickets(path, "-priority", 2)
    assert ids(page) == [2, 3]
    assert solution.list_tickets(path, "-priority", 2, cursor) == (
        [{"id": 1, "title": "a", "priority": 1, "due": None}],
        None,
    )


def test_empty(solution, tmp_path):
    assert solution.list_tickets(make(tmp_path, [])) == ([], None)
