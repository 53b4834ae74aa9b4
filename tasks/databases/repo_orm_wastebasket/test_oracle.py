import copy
from contextlib import closing, suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shelf import Conflict, Database, Field, NotFound, Table

VALUES = {
    "name": [None, "", "a", "A", "b", "c"],
    "order": [None, None, None, 0, 1, 2],
    "deleted_at": [None, date.min, date.max],
    "live": [False, True],
}
UNIQUE = ["name", "order"]


def open_table(db, name="group", **options):
    fields = {
        "name": Field("text", null=True, unique=True),
        "order": Field("int", null=True, unique=True),
        "deleted_at": Field("date", null=True),
        "live": Field("bool"),
    }
    return Table(db, name, fields, **options)


def outcome(method, *args, **kwargs):
    try:
        return method(*args, **kwargs)
    except (Conflict, NotFound) as error:
        return type(error)


class Model:
    def __init__(self, has_clock):
        self.has_clock, self.rows, self.times, self.last_id = has_clock, {}, {}, 0

    def side(self, is_trash):
        return [row for key, row in sorted(self.rows.items()) if (key in self.times) == is_trash]

    def clashes(self, rows):
        """Whether the live rows would break a unique field once these are among them."""
        rows = {row["id"]: row for row in self.side(False) + rows}.values()
        columns = [[row[name] for row in rows if row[name] is not None] for name in UNIQUE]
        return any(len(set(column)) < len(column) for column in columns)

    def get(self, key):
        return NotFound if key not in self.rows or key in self.times else self.rows[key]

    def write(self, row):
        if self.clashes([row]):
            return Conflict
        self.rows[row["id"]], self.last_id = row, max(self.last_id, row["id"])
        return row["id"]

    def delete(self, rows, now):
        for row in rows:
            if self.has_clock and row["id"] not in self.times:
                self.times[row["id"]] = now
            else:
                del self.rows[row["id"]]
                self.times.pop(row["id"], None)
        return len(rows)

    def restore(self, rows):
        if self.clashes(rows):
            return Conflict
        for row in rows:
            del self.times[row["id"]]
        return len(rows)


def some_query(rng, table):
    """Return a query, a test of whether a row meets it, and whether it is over the wastebasket."""
    query, tests, is_trash = table.query(), [], False
    for step in rng.choices(["trashed", "filter", "where", "order_by"], k=rng.randrange(4)):
        name, low = rng.choice(list(VALUES)), rng.randrange(9)
        value = rng.choice(VALUES[name])
        if step == "trashed":
            query, is_trash = query.trashed(), True
        elif step == "filter":
            query = query.filter(**{name: value})
            tests.append(lambda row, name=name, value=value: row[name] == value)
        elif step == "where":
            query = query.where('"group".id > ? OR live = ?', low, 1)
            tests.append(lambda row, low=low: row["id"] > low or row["live"])
        else:
            query = query.order_by('"group".id')
    return query, lambda row: all(test(row) for test in tests), is_trash


def act(rng, table, model, now):
    """Take one step on both, and return its name and the two results."""
    action = rng.choice(["insert"] * 3 + ["update", "get", "delete", "query", "restore", "purge"])
    key = rng.choice([*model.rows, model.last_id + 1])
    values = {name: rng.choice(options) for name, options in VALUES.items()}
    if action == "insert":
        return (
            action,
            outcome(table.insert, **values),
            model.write({"id": model.last_id + 1} | values),
        )
    if action == "purge":
        age = rng.choice([-1, 0, 1, 2, 5, 9])
        old = [row for row in model.side(True) if now - model.times[row["id"]] >= age]
        return action, table.purge(age), model.delete(old, now)
    if action in ("query", "restore"):
        query, meets, is_trash = some_query(rng, table)
        rows = list(filter(meets, model.side(is_trash)))
        assert (query.all(), query.count()) == (rows, len(rows))
        if action == "query":
            return action, query.delete(), model.delete(rows, now)
        return action, outcome(query.restore), model.restore(list(filter(meets, model.side(True))))
    row = model.get(key)
    if action == "get" or row is NotFound:
        return action, outcome(getattr(table, action), key), row
    if action == "delete":
        model.delete([row], now)
        return action, table.delete(key), None
    values = dict(rng.sample(list(values.items()), rng.randrange(3)))
    expected = Conflict if model.write(row | values) is Conflict else None
    return action, outcome(table.update, key, **values), expected


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_histories(tmp_path_factory, rng):
    now, has_clock = rng.choice([0, 0, -6, 2**60]), rng.random() < 0.85
    path, model, history = str(tmp_path_factory.mktemp("case") / "db"), Model(has_clock), []
    options = {"clock": lambda: now} if has_clock else {}
    with closing(Database(path)) as first, closing(Database(path)) as second:
        tables = [open_table(first, **options), open_table(second, **options)]
        for _ in range(50):
            now += rng.choice([0, 0, 0, 1])
            table = rng.choice(tables)
            if rng.random() < 0.12:
                with suppress(KeyError), table.db.transaction():
                    history.append(("undone", act(rng, table, copy.deepcopy(model), now)))
                    raise KeyError
            else:
                history.append(act(rng, table, model, now))
                assert history[-1][1] == history[-1][2], history
            query = rng.choice(tables).query()
            assert [query.all(), query.trashed().all()] == [model.side(False), model.side(True)], (
                history
            )


def test_failed_restore_inside_a_transaction():
    table = open_table(Database(), clock=lambda: 0)
    with table.db.transaction():
        for name in "ab":
            table.delete(table.insert(name=name, live=True))
        table.insert(name="b", live=True)
        with pytest.raises(Conflict):
            table.query().restore()
    assert (table.query().count(), table.query().trashed().count()) == (1, 2)


def test_each_table_has_its_own_wastebasket():
    db = Database()
    names = ["t", "t_trash", "t_deleted", "t_name", "trash", "wastebasket"]
    tables = [open_table(db, name, clock=lambda: 0) for name in names]
    for table in tables:
        table.delete(table.insert(name="a", live=True))
    assert [table.purge(0) for table in tables] == [1] * len(names)
    assert [table.insert(name="a", live=True) for table in tables] == [2] * len(names)


def test_many_rows():
    table = open_table(Database(), clock=lambda: 0)
    table.db.execute(
        """WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1100)
        INSERT INTO "group" ("order", live) SELECT i, 1 FROM n"""
    )
    query = table.query()
    assert [query.delete(), query.restore(), query.delete(), table.purge(0)] == [1100] * 4


def test_table_without_a_clock_is_stored_as_before():
    db = Database()
    Table(db, "t", {"name": Field("text", unique=True)})
    names = db.execute("SELECT name FROM sqlite_master ORDER BY name")
    assert names == [("sqlite_autoindex_t_1",), ("sqlite_sequence",), ("t",)]
    assert db.execute("SELECT name FROM pragma_table_info('t')") == [("id",), ("name",)]


@pytest.mark.parametrize("start", [0, -5, 2**60])
def test_purge_is_exact(start):
    now = start
    table = open_table(Database(), clock=lambda: now)
    for _ in range(3):
        table.delete(table.insert(live=True))
        now += 1
    table.insert(live=True)
    assert [table.purge(age) for age in (4, 3, 3, 2, 0, -1)] == [0, 1, 0, 1, 1, 0]
    assert [table.query().restore(), table.query().count()] == [0, 1]


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


@pytest.mark.parametrize("joint", ["", "_", "__", "_live_", "_unique_"])
def test_names_that_run_together_stay_unique(joint):
    db = Database()
    for name, field in (f"a{joint}b", "c"), ("a", f"b{joint}c"):
        table = Table(db, name, {field: Field("int", unique=True)}, clock=lambda: 0)
        table.insert(**{field: 1})
        assert outcome(table.insert, **{field: 1}) is Conflict


def test_values_that_look_alike_do_not_conflict():
    table = open_table(Database(), clock=lambda: 0)
    for name in TWINS[::2]:
        table.delete(table.insert(name=name, live=True))
    for name in TWINS[1::2]:
        table.insert(name=name, live=True)
    assert table.query().restore() == len(TWINS) // 2
