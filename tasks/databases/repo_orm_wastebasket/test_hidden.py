import pytest
from shelf import Conflict, Database, Field, NotFound, Table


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


def test_a_deleted_row_is_gone(users):
    users.delete(1)
    for action in users.get, users.delete, users.update, lambda key: users.update(key, team=2):
        with pytest.raises(NotFound):
            action(1)
    assert users.query().count() == 2
    assert names(users.query().where("team = 1 OR name = ?", "ann")) == ["bo"]
    assert users.query().trashed().all() == [{"id": 1, "name": "ann", "team": 1}]


def test_unique_among_the_living(users):
    users.delete(1)
    users.delete(users.insert(name="ann"))
    users.update(2, name="ann")
    with pytest.raises(Conflict):
        users.insert(name="ann")
    with pytest.raises(Conflict):
        users.update(3, name="ann")
    assert names(users.query().trashed()) == ["ann", "ann"]


def test_restore_is_all_or_nothing(users):
    assert users.query().delete() == 3
    users.delete(users.insert(name="cy"))
    with pytest.raises(Conflict):
        users.query().restore()
    assert users.query().count() == 0
    users.insert(name="bo")
    with pytest.raises(Conflict):
        users.query().filter(team=1).restore()
    assert users.query().trashed().filter(id=3).restore() == 1
    assert names(users.query()) == ["cy", "bo"]


def test_trashed_anywhere_in_a_chain(users):
    team = users.query().filter(team=1).order_by("name DESC")
    assert team.delete() == 2
    users.insert(name="di", team=1)
    assert names(team.trashed().trashed()) == ["bo", "ann"]
    assert names(team) == ["di"]
    assert team.trashed().where("name = ? OR name = ?", "bo", "di").delete() == 1
    assert team.restore() == 1
    assert names(team) == ["di", "ann"]


def test_age_counts_from_the_last_deletion(users, now):
    users.delete(1)
    users.delete(2)
    now[0] = 50
    users.query().filter(id=2).restore()
    assert users.query().filter(team=1).delete() == 1
    now[0] = 60
    assert users.purge(11) == 1
    assert names(users.query().trashed()) == ["bo"]
    assert [users.purge(0), users.query().count()] == [1, 1]


def test_a_table_without_a_clock():
    db = Database()
    plain = Table(db, "plain", {"name": Field("text")})
    plain.insert_many([{"name": "ann"}, {"name": "bo"}])
    plain.delete(1)
    trash = plain.query().trashed()
    assert [trash.all(), trash.count(), trash.delete(), trash.restore(), plain.purge(0)] == [
        [],
        0,
        0,
        0,
        0,
    ]
    assert db.execute("SELECT * FROM plain") == [(2, "bo")]


def test_any_field_name_is_allowed():
    fields = {name: Field("int", null=True) for name in ["deleted_at", "deleted", "order"]}
    table = Table(Database(), "group", fields, clock=lambda: 5)
    table.insert(deleted_at=1)
    assert table.query().delete() == 1
    assert table.query().trashed().all() == [
        {"id": 1, "deleted_at": 1, "deleted": None, "order": None}
    ]


def test_each_table_enforces_its_own_fields():
    db = Database()
    for name, column in [("user", "group_name"), ("user_group", "name"), ("team", "name")]:
        table = Table(db, name, {column: Field("text", unique=True)}, clock=lambda: 5)
        table.insert(**{column: "x"})
        with pytest.raises(Conflict):
            db.execute(f'INSERT INTO "{name}" ({column}) VALUES (?)', ("x",))


def test_stored_and_transactional(tmp_path, now):
    path = str(tmp_path / "db")
    users = open_users(Database(path), now)
    users.delete(users.insert(name="ann"))
    with pytest.raises(KeyError), users.db.transaction():
        assert users.query().restore() == 1
        raise KeyError
    users.db.close()
    assert names(open_users(Database(path), now).query().trashed()) == ["ann"]
