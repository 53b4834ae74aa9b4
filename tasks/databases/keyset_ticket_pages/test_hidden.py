import re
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


ROWS = [
    (1, "it's", None, "05"),
    (2, "É?>>", 0, None),
    (3, "Z", 2, "05"),
    (4, "", None, None),
    (5, "a,b|c", 2, ""),
    (6, "Z", 0, "10"),
]


@pytest.mark.parametrize("limit", [1, 2, 6])
@pytest.mark.parametrize(
    ("sort", "order"),
    [
        ("-id", [6, 5, 4, 3, 2, 1]),
        ("title", [4, 3, 6, 5, 1, 2]),
        ("priority", [2, 6, 3, 5, 1, 4]),
        ("-priority", [3, 5, 2, 6, 1, 4]),
        ("-priority,due", [5, 3, 6, 2, 1, 4]),
        ("due,-id", [5, 3, 1, 6, 4, 2]),
        ("-due,-priority,title", [6, 3, 1, 5, 2, 4]),
    ],
)
def test_walk(solution, tmp_path, sort, order, limit):
    path, cursor = make(tmp_path, ROWS), None
    for start in range(0, 6, limit):
        page, cursor = solution.list_tickets(path, sort, limit, cursor)
        assert ids(page) == order[start : start + limit]
        assert cursor is None if start + limit == 6 else re.fullmatch(r"[\w-]+", cursor, re.ASCII)


def test_defaults_and_largest_page(solution, tmp_path):
    path = make(tmp_path, [(n, "t", -n, None) for n in range(130)])
    page, cursor = solution.list_tickets(path)
    assert page == [{"id": n, "title": "t", "priority": -n, "due": None} for n in range(20)]
    assert ids(solution.list_tickets(path, "id", limit=100, cursor=cursor)[0]) == list(
        range(20, 120)
    )


@pytest.mark.parametrize(
    "change", ["DELETE FROM tickets WHERE id = 6", "UPDATE tickets SET priority = -1 WHERE id = 6"]
)
def test_cursor_is_a_position(solution, tmp_path, change):
    path = make(tmp_path, ROWS)
    _, cursor = solution.list_tickets(path, "priority", 2)
    sql(path, change)
    sql(path, "INSERT INTO tickets VALUES (7, '', 0, ''), (0, '', 0, ''), (8, '', -4, '')")
    assert ids(solution.list_tickets(path, "priority", 9, cursor)[0]) == [7, 3, 5, 1, 4]


@pytest.mark.parametrize("limit", [0, -1, 101])
def test_bad_limit(solution, tmp_path, limit):
    with pytest.raises(ValueError):
        solution.list_tickets(make(tmp_path, ROWS), limit=limit)


def test_misspelt_column(solution, tmp_path):
    with pytest.raises(ValueError):
        solution.list_tickets(make(tmp_path, ROWS), "due,priorty")


def test_bad_cursors(solution, tmp_path):
    path = make(tmp_path, ROWS)
    _, cursor = solution.list_tickets(path, "due", 1)
    for sort, text in [
        ("-due", cursor),
        ("due,id", cursor),
        *(("due", t) for t in ["", "é", "!", "e30", "7b7d", "MTIz"]),
    ]:
        with pytest.raises(ValueError):
            solution.list_tickets(path, sort, 1, text)


def test_cursor_with_a_foreign_character(solution, tmp_path):
    path = make(tmp_path, ROWS)
    _, cursor = solution.list_tickets(path, "due", 1)
    for text in cursor + " ", cursor + "\n", cursor[:4] + " " * 4 + cursor[4:], "!!!!" + cursor:
        with pytest.raises(ValueError):
            solution.list_tickets(path, "due", 1, text)
