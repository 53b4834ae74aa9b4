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


def test_swaps(solution, tmp_path):
    path = make(tmp_path)
    result = solution.patch_contacts(
        path, 1, [patch(0, email="b@x", manager=1), patch(1, email="a@x", manager=None)]
    )
    assert [contact["version"] for contact in result] == [2, 2]
    assert table(path)[:3] == [
        (0, 1, 2, "Ann", "b@x", 1, 1),
        (1, 1, 2, "Bo", "a@x", None, 0),
        (2, 1, 1, "Cy", None, 1, 0),
    ]


def test_only_the_final_state_counts(solution, tmp_path):
    path = make(tmp_path)
    patches = [
        patch(2, name=""),
        patch(1, email=None),
        patch(0),
        patch(2, name="Cy"),
        patch(1, name="O'Neil"),
    ]
    assert solution.patch_contacts(path, 1, patches) == [
        {"id": 2, "version": 1, "name": "Cy", "email": None, "manager": 1},
        {"id": 1, "version": 2, "name": "O'Neil", "email": None, "manager": 0},
        {"id": 0, "version": 1, "name": "Ann", "email": "a@x", "manager": None},
    ]
    assert [row[2] for row in table(path)] == [1, 2, 1, 1]
    assert solution.patch_contacts(path, 1, []) == []


def test_other_tenants_addresses_are_free(solution, tmp_path):
    assert solution.patch_contacts(make(tmp_path), 1, [patch(2, email="z@x")])[0]["email"] == "z@x"


@pytest.mark.parametrize(
    ("patches", "error"),
    [
        ([patch(1, 7), patch(5)], "LookupError"),
        ([patch(1, 7), patch(2, manager=5)], "LookupError"),
        ([patch(1, name=""), patch(2, 0)], "Conflict"),
        ([patch(1, name="B"), patch(1, 2, name="C")], "Conflict"),
        ([patch(1, name=None)], "ValueError"),
        ([patch(1, name="")], "ValueError"),
        ([patch(2, email="b@x")], "ValueError"),
        ([patch(1, email=""), patch(2, email="")], "ValueError"),
        ([patch(0, manager=0)], "ValueError"),
        ([patch(0, manager=2)], "ValueError"),
    ],
)
def test_refused_batch_changes_nothing(solution, tmp_path, patches, error):
    path = make(tmp_path)
    before = table(path)
    kind = {"LookupError": LookupError, "Conflict": solution.Conflict, "ValueError": ValueError}[
        error
    ]
    with pytest.raises(kind):
        solution.patch_contacts(path, 1, [patch(0, name="Anna"), *patches])
    assert table(path) == before
