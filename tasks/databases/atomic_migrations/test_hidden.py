import sqlite3
from contextlib import closing

import pytest


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def state(path):
    names = sql(path, "SELECT name FROM sqlite_master ORDER BY name")
    return sql(path, "PRAGMA user_version")[0][0], [name for (name,) in names]


FAMILY = """CREATE TABLE p (id INTEGER PRIMARY KEY);
CREATE TABLE c (p REFERENCES p (id) ON DELETE CASCADE);
INSERT INTO p VALUES (1); INSERT INTO c VALUES (1)"""


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "app.db")


def test_resumes(solution, path):
    scripts = ["CREATE TABLE a (x)", "", "-- nothing", "CREATE TABLE b (x)"]
    assert solution.migrate(path, scripts[:1]) == [1]
    assert solution.migrate(path, scripts) == [2, 3, 4]
    assert solution.migrate(path, scripts) == []
    with pytest.raises(ValueError):
        solution.migrate(path, scripts[:3])
    assert state(path) == (4, ["a", "b"])


@pytest.mark.parametrize("end", ["", ";;", " -- done; really", "; /* left open;"])
def test_real_sql(solution, path, end):
    script = """CREATE TABLE "a;b" (x); CREATE TABLE log (x); -- it's; a comment
    CREATE TRIGGER t AFTER INSERT ON "a;b" BEGIN
        INSERT INTO log VALUES (new.x); INSERT INTO log VALUES ('END;');
    END; SELECT * FROM sqlite_master; INSERT INTO "a;b" VALUES ('x;--')"""
    assert solution.migrate(path, [script + end]) == [1]
    assert sql(path, "SELECT x FROM log") == [("x;--",), ("END;",)]
    assert state(path)[0] == 1


def test_rebuilding_a_parent(solution, path):
    rebuild = """CREATE TABLE n (id INTEGER PRIMARY KEY, name); INSERT INTO n (id) SELECT id FROM p;
    DROP TABLE p; ALTER TABLE n RENAME TO p"""
    assert solution.migrate(path, [FAMILY, rebuild]) == [1, 2]
    assert sql(path, "SELECT * FROM c") == [(1,)]


@pytest.mark.parametrize(
    "bad",
    [
        "oops",
        "INSERT INTO p VALUES (1)",
        "INSERT OR ROLLBACK INTO p VALUES (1)",
        "DELETE FROM p",
        "INSERT INTO c VALUES (2)",
        "SELECT 'open",
    ],
)
def test_failure(solution, path, bad):
    solution.migrate(path, [FAMILY])
    scripts = [
        FAMILY,
        "CREATE TABLE a (x)",
        f"DROP TABLE a; CREATE TABLE b (x); {bad}",
        "CREATE TABLE z (x)",
    ]
    with pytest.raises(solution.MigrationError) as caught:
        solution.migrate(path, scripts)
    assert caught.value.version == 3
    with closing(sqlite3.connect(path, timeout=0)) as db:
        db.execute("BEGIN EXCLUSIVE")
    assert state(path) == (2, ["a", "c", "p"])
    assert sql(path, "SELECT * FROM p, c") == [(1, 1)]


def test_temporary_objects_do_not_reach_the_next_script(solution, path):
    scripts = [
        """CREATE TABLE a (x); CREATE TEMP TABLE scratch (x);
        CREATE TEMP TRIGGER doubling AFTER INSERT ON a BEGIN UPDATE a SET x = 2 * x; END""",
        "CREATE TEMP TABLE scratch AS SELECT 1; INSERT INTO a SELECT * FROM scratch",
    ]
    assert solution.migrate(path, scripts) == [1, 2]
    assert sql(path, "SELECT x FROM a") == [(1,)]
