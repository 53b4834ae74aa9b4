import contextlib
import csv
import io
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


@pytest.mark.parametrize("close", ['"', "]", "`"])
def test_header_cannot_plant_a_column_definition(solution, tmp_path, close):
    path, text = make(tmp_path), io.StringIO()
    csv.writer(text).writerow(["sku", f"n{close} REFERENCES audit --"])
    with contextlib.suppress(Exception):
        solution.sync_sheet(path, "my items", "sku", text.getvalue())
    assert sql(path, "SELECT * FROM pragma_foreign_key_list('my items')") == []


@pytest.mark.parametrize("close", ['"', "]", "`"])
def test_table_name_cannot_reach_another_table(solution, tmp_path, close):
    path, name = make(tmp_path), f"my items{close} --"
    quoted = name.replace('"', '""')
    sql(path, f'CREATE TABLE "{quoted}" (sku TEXT)')
    sql(path, f'INSERT INTO "{quoted}" VALUES (1)')
    before = items(path)
    with contextlib.suppress(Exception):
        solution.sync_sheet(path, name, "sku", "sku\n")
    assert items(path) == before
