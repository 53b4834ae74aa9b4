from datetime import date

import pytest
from shelf import Conflict, Database, Field, Invalid, NotFound, Table, migrate


@pytest.fixture
def users():
    fields = {"name": Field("text", unique=True), "born": Field("date", null=True)}
    return Table(Database(), "users", fields)


def test_life_of_a_row(users):
    key = users.insert(name="ann")
    users.update(key, born=date(2000, 1, 2))
    assert users.get(key) == {"id": key, "name": "ann", "born": date(2000, 1, 2)}
    users.delete(key)
    assert users.db.execute("SELECT * FROM users") == []
    with pytest.raises(NotFound):
        users.get(key)


@pytest.mark.parametrize("values", [{}, {"name": 1}, {"name": "ann", "age": 3}])
def test_bad_values(users, values):
    with pytest.raises(Invalid):
        users.insert(**values)


def test_insert_many_is_atomic(users):
    with pytest.raises(Conflict):
        users.insert_many([{"name": "ann"}, {"name": "ann"}])
    assert users.query().count() == 0


def test_queries(users):
    users.insert_many([{"name": "ann"}, {"name": "bo"}, {"name": "cy", "born": date(2000, 1, 2)}])
    unknown = users.query().filter(born=None)
    assert [row["name"] for row in unknown.order_by("length(name)").all()] == ["bo", "ann"]
    assert unknown.where("name = ? OR name = ?", "ann", "cy").delete() == 1
    assert unknown.count() == 1


def test_migrations():
    db = Database()
    scripts = ["CREATE TABLE t (x); INSERT INTO t VALUES ('a;b');", "INSERT INTO t VALUES (2)"]
    assert [migrate(db, scripts[:1]), migrate(db, scripts), migrate(db, scripts)] == [1, 1, 0]
    assert db.execute("SELECT x FROM t") == [("a;b",), (2,)]
