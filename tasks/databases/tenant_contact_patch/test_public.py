import sqlite3
import uuid
from contextlib import closing

import pytest


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def make(folder):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    sql(
        path,
        """CREATE TABLE contacts (
        id INTEGER PRIMARY KEY, tenant INTEGER NOT NULL, version INTEGER NOT NULL,
        name TEXT NOT NULL, email TEXT, manager INTEGER,
        billing_exempt INTEGER NOT NULL DEFAULT 0, UNIQUE (tenant, email))""",
    )
    sql(
        path,
        """INSERT INTO contacts VALUES
        (0, 1, 1, 'Ann', 'a@x', NULL, 1), (1, 1, 1, 'Bo', 'b@x', 0, 0), (2, 1, 1, 'Cy', NULL, 1, 0),
        (9, 2, 1, 'Zed', 'z@x', NULL, 0)""",
    )
    return path


def patch(contact, version=1, /, **fields):
    return {"id": contact, "version": version, "set": fields}


def table(path):
    return sql(path, "SELECT * FROM contacts ORDER BY id")


def test_rename(solution, tmp_path):
    assert solution.patch_contacts(make(tmp_path), 1, [patch(1, name="Bob")]) == [
        {"id": 1, "version": 2, "name": "Bob", "email": "b@x", "manager": 0}
    ]


def test_stale_version(solution, tmp_path):
    with pytest.raises(solution.Conflict):
        solution.patch_contacts(make(tmp_path), 1, [patch(1, 5, name="Bob")])
