import sqlite3

import pytest
from shelf import Database, Field, Table, migrate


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
