import itertools
import sqlite3
import uuid
from contextlib import closing

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def sql(path, statement, *args):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, args).fetchall()


def state(path):
    names = sql(path, "SELECT name FROM sqlite_master ORDER BY name")
    return sql(path, "PRAGMA user_version")[0][0], [name for (name,) in names]


text = st.text("a;'-/*\n", max_size=4)


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(plan=st.lists(st.tuples(st.lists(text, max_size=2), st.integers(0, 3)), max_size=3))
def test_database_is_always_at_a_whole_version(solution, tmp_path, plan):
    path = str(tmp_path / f"{uuid.uuid4().hex}.db")
    sql(path, "CREATE TABLE t (x NOT NULL)")
    scripts = []
    for values, sound in plan:
        literals = ["'" + value.replace("'", "''") + "'" for value in values] + ["NULL"] * (
            not sound
        )
        scripts.append(";".join(f"INSERT INTO t VALUES ({literal})" for literal in literals))
    good = list(itertools.takewhile(lambda step: step[1], plan))
    try:
        assert solution.migrate(path, scripts) == list(range(1, len(plan) + 1))
        assert good == plan
    except solution.MigrationError as error:
        assert error.version == len(good) + 1 <= len(plan)
    assert state(path)[0] == len(good)
    assert sql(path, "SELECT x FROM t") == [(value,) for values, _ in good for value in values]
