import sqlite3
import uuid
from contextlib import closing

import pytest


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


def sync(solution, path, text):
    counts = solution.sync_sheet(path, "my items", "Sku", text)
    assert counts.keys() == {"deleted", "inserted", "updated"}
    return counts["deleted"], counts["inserted"], counts["updated"]


def test_only_needed_writes(solution, tmp_path):
    path = make(tmp_path)
    assert sync(solution, path, "\r\nORDER,SKU,Unit price\r\nc,03,007\r\n\r\n,2,\r\n,1,\r\n") == (
        1,
        1,
        1,
    )
    assert items(path) == [
        ("03", "c", "new", "007"),
        ("1", None, "x", None),
        ("2", None, "y", None),
    ]
    assert sorted(sql(path, "SELECT * FROM audit")) == [("+03",), ("-3",), ("~1",)]
    assert sql(path, "SELECT name, type FROM pragma_table_info('my items')")[3] == (
        "Unit price",
        "TEXT",
    )


def test_cells_and_names_are_kept_exactly(solution, tmp_path):
    path = make(tmp_path)
    assert sync(solution, path, 'sku,é,É\n1,"a\r\n\r\nb",it\'s\u2028 \n') == (2, 0, 1)
    assert items(path) == [("1", "a", "a\r\n\r\nb", "it's\u2028 ")]


def test_keys_alone(solution, tmp_path):
    path = make(tmp_path)
    assert sync(solution, path, "sku\n1\n5") == (2, 1, 0)
    assert items(path) == [("1", "a", "x"), ("5", None, "new")]
    assert sync(solution, path, "sku") == (2, 0, 0)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        *(
            (text, ValueError)
            for text in [
                "",
                "\n\n",
                "order\na",
                "sku,n,N\n1,a,b",
                "sku,n\n1",
                "sku,n\n1,a,b",
                "sku,n\n,a",
                "sku,n\n1,a\n1,a",
            ]
        ),
        ("sku,order,n\n7,same,\n8,same,", sqlite3.IntegrityError),
    ],
)
def test_failure_changes_nothing(solution, tmp_path, text, error):
    path = make(tmp_path)
    before = items(path)
    with pytest.raises(error):
        sync(solution, path, text)
    assert (items(path), sql(path, "SELECT * FROM audit")) == (before, [])
