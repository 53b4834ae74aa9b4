import sqlite3

import pytest
from shelf import Conflict, Database, Field, Table, migrate


@pytest.fixture
def db(tmp_path):
    db = Database(str(tmp_path / "db"))
    db.execute("CREATE TABLE t (x UNIQUE)")
    yield db
    db.close()


def values(db):
    return [x for (x,) in db.execute("SELECT x FROM t ORDER BY rowid")]


def test_a_failed_migration_can_be_retried(db):
    with pytest.raises(sqlite3.OperationalError):
        migrate(db, ["CREATE TABLE a (x); CREATE TABEL b (x);"])
    assert migrate(db, ["CREATE TABLE a (x); CREATE TABLE b (x);"]) == 1


def test_a_failed_import_leaves_nothing(db):
    orders = Table(db, "orders", {"n": Field("int")})
    with pytest.raises(KeyError), db.transaction():
        orders.insert_many([{"n": 1}])
        raise KeyError
    assert orders.query().count() == 0


def add(db, x):
    db.execute("INSERT INTO t VALUES (?)", (x,))


def committed(tmp_path):
    other = Database(str(tmp_path / "db"))
    found = values(other)
    other.close()
    return found


def test_inner_failures_undo_only_their_own(db, tmp_path):
    with db.transaction():
        add(db, 1)
        with pytest.raises(KeyError), db.transaction():
            add(db, 2)
            with db.transaction():
                add(db, 3)
            with pytest.raises(Conflict), db.transaction():
                add(db, 4)
                add(db, 1)
            assert values(db) == [1, 2, 3]
            raise KeyError
        with db.transaction():
            db.script("INSERT INTO t VALUES (5)")
        assert committed(tmp_path) == []
    assert committed(tmp_path) == [1, 5]


def test_exit_is_a_failure_too(db, tmp_path):
    with pytest.raises(SystemExit), db.transaction():
        add(db, 1)
        raise SystemExit
    add(db, 2)
    assert committed(tmp_path) == [2]


def test_a_failed_commit(db, tmp_path):
    db.execute("CREATE TABLE child (x REFERENCES t (x) DEFERRABLE INITIALLY DEFERRED)")
    with pytest.raises(Conflict), db.transaction():
        add(db, 1)
        db.execute("INSERT INTO child VALUES (9)")
    add(db, 2)
    assert committed(tmp_path) == [2]
    with db.transaction():
        with db.transaction():
            db.execute("INSERT INTO child VALUES (9)")
        add(db, 9)
    assert committed(tmp_path) == [2, 9]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", []),
        (" ;; -- nothing; at all", []),
        ("INSERT INTO t VALUES ('a;''b'); INSERT INTO t VALUES (2) -- it's; done", ["a;'b", 2]),
        (
            "/* one; */ INSERT INTO t VALUES (1); -- two;\nINSERT INTO t VALUES ('--\r\n;');",
            [1, "--\r\n;"],
        ),
        ('CREATE TABLE "a;b" ([c;d]); SELECT 1; INSERT INTO t VALUES (1) /* open; ', [1]),
        (
            "CREATE TRIGGER more AFTER INSERT ON t WHEN new.x = 1 BEGIN\n"
            "INSERT INTO t VALUES (CASE WHEN 1 THEN 2 END);\n"
            "INSERT INTO t VALUES (3); END; INSERT INTO t VALUES (1)",
            [1, 2, 3],
        ),
    ],
)
def test_scripts(db, script, expected):
    assert migrate(db, [script]) == 1
    assert values(db) == expected


def test_an_unfinished_statement_is_an_error(db):
    with pytest.raises(sqlite3.OperationalError):
        migrate(db, ["INSERT INTO t VALUES (1); INSERT INTO t VALUES ('a;"])
    assert values(db) == []


def test_a_script_outside_a_block(db, tmp_path):
    with pytest.raises(Conflict):
        db.script("INSERT INTO t VALUES (1); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
    assert committed(tmp_path) == [1]


def test_earlier_migrations_stay(db, tmp_path):
    with pytest.raises(Conflict):
        migrate(db, ["INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2); UPDATE t SET x = 1"])
    assert (committed(tmp_path), db.execute("PRAGMA user_version")) == ([1], [(1,)])


def test_migrations_inside_a_block(db):
    with pytest.raises(KeyError), db.transaction():
        migrate(db, ["INSERT INTO t VALUES (1)"])
        raise KeyError
    assert (values(db), db.execute("PRAGMA user_version")) == ([], [(0,)])
