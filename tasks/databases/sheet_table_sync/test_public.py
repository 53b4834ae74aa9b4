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


def test_sync(solution, tmp_path):
    path = make(tmp_path)
    counts = solution.sync_sheet(path, "my items", "sku", "sku,order\n1,a\n2,b\n4,d\n")
    assert counts == {"deleted": 1, "inserted": 1, "updated": 1}
    assert items(path) == [("1", "a", "x"), ("2", "b", "y"), ("4", "d", "new")]


def test_no_key(solution, tmp_path):
    with pytest.raises(ValueError):
        solution.sync_sheet(make(tmp_path), "my items", "sku", "order\na\n")
