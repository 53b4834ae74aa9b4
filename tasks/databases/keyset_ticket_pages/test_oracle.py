import sqlite3
import uuid
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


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


row = st.tuples(
    st.text("aB'", max_size=1), st.none() | st.integers(-1, 1), st.sampled_from([None, "", "x"])
)
key = st.tuples(st.sampled_from(["id", "title", "priority", "due"]), st.booleans())


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    rows=st.lists(row, max_size=6),
    keys=st.lists(key, min_size=1, max_size=3, unique_by=lambda k: k[0]),
    limit=st.integers(1, 3),
)
def test_pages_join_up_to_the_sorted_table(solution, tmp_path, rows, keys, limit):
    rows = [(n, *rest) for n, rest in enumerate(rows)]
    path = make(tmp_path, rows)
    want = [dict(zip(["id", "title", "priority", "due"], r, strict=True)) for r in rows]
    for name, down in reversed(keys):
        known = sorted(
            (t for t in want if t[name] is not None), key=lambda t: t[name], reverse=down
        )
        want = known + [t for t in want if t[name] is None]
    sort, cursor = ",".join("-" * down + name for name, down in keys), None
    for start in range(0, len(want), limit):
        page, cursor = solution.list_tickets(path, sort, limit, cursor)
        assert page == want[start : start + limit]
    assert cursor is None
