import sqlite3
import uuid
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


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


fields = st.fixed_dictionaries(
    {},
    optional={
        "name": st.sampled_from(["Bo", "Di"]),
        "email": st.sampled_from([None, "a@x", "b@x"]),
        "manager": st.sampled_from([None, 0, 1, 2]),
    },
)


def play(module, folder, patches):
    path = make(folder)
    try:
        return module.patch_contacts(path, 1, patches), table(path)
    except ValueError:
        return "invalid", table(path)


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=30, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(edits=st.lists(st.tuples(st.integers(0, 2), fields), min_size=1, max_size=4))
def test_any_batch(solution, reference, tmp_path, edits):
    patches = [patch(contact, **changes) for contact, changes in edits]
    assert play(solution, tmp_path, patches) == play(reference, tmp_path, patches)
