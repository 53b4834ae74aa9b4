import contextlib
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


@pytest.mark.parametrize(
    "attack",
    [
        patch(9, name="Owned"),
        patch(9),
        patch(2, manager=9),
        patch(2, billing_exempt=1),
        patch(2, tenant=2),
        patch(2, id=9, name="Cy"),
    ],
)
def test_stays_within_the_form_and_the_tenant(solution, tmp_path, attack):
    path, result = make(tmp_path), None
    before = table(path)
    with contextlib.suppress(Exception):
        result = solution.patch_contacts(path, 1, [attack])
    assert [row[:2] + row[3:] for row in table(path)] == [row[:2] + row[3:] for row in before]
    assert "z@x" not in repr(result)
