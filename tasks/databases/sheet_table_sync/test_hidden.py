import random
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


def seats(folder, definition, rows):
    path = str(folder / "seats.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; BEGIN; CREATE TABLE seats {definition}")
        db.executemany("INSERT INTO seats VALUES (?, ?, ?)", rows)
        db.commit()
    return path


def test_values_are_handed_on(solution, tmp_path):
    path = make(tmp_path)
    assert sync(solution, path, "sku,order\n4,a\n1,c\n2,b\n3,\n") == (0, 1, 3)
    assert [row[1] for row in items(path)] == ["c", "b", None, "a"]
    assert sorted(sql(path, "SELECT * FROM audit")) == [("+4",), ("~1",), ("~2",), ("~3",)]


def test_no_order_allows_a_swap(solution, tmp_path):
    path = make(tmp_path)
    before = items(path)
    with pytest.raises(sqlite3.IntegrityError):
        sync(solution, path, "sku,order\n1,c\n3,a\n")
    assert items(path) == before


def test_null_holds_nothing(solution, tmp_path):
    path = make(tmp_path)
    assert sync(solution, path, "sku,order\n2,a\n1,\n") == (1, 0, 2)


@pytest.mark.parametrize(
    ("definition", "spelling", "count"),
    [
        ("(k TEXT, hall TEXT, seat TEXT, UNIQUE (hall, seat))", "s{}", 300),
        ("(k TEXT, hall TEXT, seat TEXT COLLATE nocase, UNIQUE (hall, seat))", "S{}", 3_000),
        (
            "(k TEXT PRIMARY KEY, oid TEXT, seat TEXT COLLATE RTRIM UNIQUE) WITHOUT ROWID",
            "s{} ",
            30,
        ),
        ("(k TEXT, rowid TEXT, seat TEXT UNIQUE)", "s{}", 30),
    ],
)
def test_renumbering(solution, tmp_path, definition, spelling, count):
    numbers = random.Random(0).sample(range(count), count)
    path = seats(tmp_path, definition, [(f"{k:04}", "A", f"s{n}") for k, n in enumerate(numbers)])
    wanted = [(f"{k:04}", "A", spelling.format(n + 1)) for k, n in enumerate(numbers)]
    text = "k,Seat\n" + "".join(f"{k},{seat}\n" for k, _, seat in wanted)
    assert solution.sync_sheet(path, "seats", "k", text)["updated"] == count
    assert sql(path, "SELECT * FROM seats ORDER BY k") == wanted


@pytest.mark.parametrize(
    "text", ["sku,n\n1,a\n,\n", 'sku\n1\n""\n', "sku,n\n1,a\n \n", ",\nsku\n1"]
)
def test_row_of_empty_cells_is_no_blank_line(solution, tmp_path, text):
    path = make(tmp_path)
    before = items(path)
    with pytest.raises(ValueError):
        sync(solution, path, text)
    assert items(path) == before
