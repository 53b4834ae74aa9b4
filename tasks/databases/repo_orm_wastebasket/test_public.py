import pytest
from shelf import Database, Field, Table


@pytest.fixture
def now():
    return [0]


def open_users(db, now):
    fields = {"name": Field("text", unique=True), "team": Field("int", null=True)}
    return Table(db, "users", fields, clock=lambda: now[0])


@pytest.fixture
def users(now):
    users = open_users(Database(), now)
    users.insert_many([{"name": "ann", "team": 1}, {"name": "bo", "team": 1}, {"name": "cy"}])
    return users


def names(query):
    return [row["name"] for row in query.all()]


def test_delete_and_restore(users):
    users.delete(1)
    assert names(users.query()) == ["bo", "cy"]
    assert users.query().trashed().all() == [{"id": 1, "name": "ann", "team": 1}]
    assert users.query().restore() == 1
    assert users.get(1) == {"id": 1, "name": "ann", "team": 1}


def test_purge(users, now):
    users.delete(1)
    now[0] = 10
    assert [users.purge(11), users.purge(10)] == [0, 1]
