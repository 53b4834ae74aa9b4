import csv
import io
import sqlite3
import uuid
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def make(folder):
    path = str(folder / f"{uuid.uuid4().hex}.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""PRAGMA synchronous = OFF; BEGIN;
            CREATE TABLE "my items" (
                sku TEXT, "order" TEXT UNIQUE, "é" TEXT DEFAULT 'new');
            INSERT INTO "my items" VALUES ('1', 'a', 'x'), ('2', NULL, 'y'), ('3', 'c', 'z');
            CREATE TABLE audit (entry);
            CREATE TRIGGER i AFTER INSERT ON "my items"
                BEGIN INSERT INTO audit VALUES ('+' || new.sku); END;
            CREATE TRIGGER u AFTER UPDATE ON "my items"
                BEGIN INSERT INTO audit VALUES ('~' || new.sku); END;
            CREATE TRIGGER d AFTER DELETE ON "my items"
                BEGIN INSERT INTO audit VALUES ('-' || old.sku); END;
            COMMIT""")
    return path


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def items(path):
    return sql(path, 'SELECT * FROM "my items" ORDER BY sku')


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    rows=st.dictionaries(
        st.sampled_from(["1", "2", "3", "1.0", " "]),
        st.sampled_from(["x", "y", ""]) | st.text("'\",\n ", max_size=3),
    )
)
def test_table_mirrors_the_sheet_and_a_repeat_is_free(solution, tmp_path, rows):
    path, text = make(tmp_path), io.StringIO()
    csv.writer(text).writerows([("sku", "é"), *rows.items()])
    counts = solution.sync_sheet(path, "my items", "sku", text.getvalue())
    assert {sku: cell for sku, _, cell in items(path)} == {k: v or None for k, v in rows.items()}
    assert not any(solution.sync_sheet(path, "my items", "sku", text.getvalue()).values())
    assert len(sql(path, "SELECT * FROM audit")) == sum(counts.values())
