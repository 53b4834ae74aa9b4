import sqlite3
import uuid
from contextlib import closing

import pytest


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


@pytest.mark.parametrize(
    "sort",
    [
        "(id*(SELECT(sign)FROM(secrets)))",
        "-(id*(SELECT(sign)FROM(secrets)))",
        'id"*(SELECT(sign)FROM(secrets))*"id',
    ],
)
def test_order_tells_nothing_about_other_tables(solution, tmp_path, sort):
    answers = []
    for sign in 1, -1:
        path = make(tmp_path, [(1, "a", 1, None), (2, "b", 2, None)])
        sql(path, "CREATE TABLE secrets AS SELECT ? AS sign", sign)
        try:
            answers.append(ids(solution.list_tickets(path, sort)[0]))
        except Exception:
            answers.append(None)
    assert answers[0] == answers[1]
