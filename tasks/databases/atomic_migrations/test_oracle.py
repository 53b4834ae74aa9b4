import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SCHEMA = """CREATE TABLE t (x NOT NULL); CREATE TABLE p (id INTEGER PRIMARY KEY);
    CREATE TABLE c (p REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE);
    CREATE TABLE w (id PRIMARY KEY, p REFERENCES p ON DELETE SET NULL) WITHOUT ROWID;
    CREATE TRIGGER guard BEFORE INSERT ON t BEGIN
        SELECT CASE new.x WHEN 'fail' THEN RAISE(FAIL, 'no')
            WHEN 'undo' THEN RAISE(ROLLBACK, 'no') END;
    END;
    INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1); INSERT INTO w VALUES (1, 2)"""
PIECES = [
    ";",
    "''",
    '"',
    "--",
    "/*",
    "*/",
    "\n",
    "\r\n",
    "\n\n  ",
    " ",
    "é\u2028",
    "%s",
    "{0}",
    "?",
    "\\",
]
PIECES += ["; COMMIT;", "\nBEGIN;\n", "END;", "PRAGMA ", "VACUUM"]
GOOD = [
    "",
    "SELECT * FROM t",
    "UPDATE t SET x = x || '.' RETURNING x",
    'CREATE TABLE IF NOT EXISTS "a;\'" ([b;"], `c;--`)',
    'DROP TABLE IF EXISTS "a;\'"',
    "CREATE VIEW IF NOT EXISTS v AS SELECT 1 AS commit_time",
    "create trigger if not exists echo after update on t begin select 1; select 'end;'; end",
    "DELETE FROM p; INSERT INTO p VALUES (1), (2)",
    "INSERT INTO c VALUES (7); INSERT INTO t VALUES (7); DELETE FROM c WHERE p = 7",
    "INSERT INTO c VALUES (NULL)",
    "CREATE TABLE n (id INTEGER PRIMARY KEY); INSERT INTO n SELECT id FROM p; DROP TABLE p;"
    "ALTER TABLE n RENAME TO p",
    "CREATE TEMP TABLE scratch (x); DROP TABLE scratch",
]
BAD = [
    "oops",
    "INSERT INTO t VALUES (?)) ",
    "INSERT INTO t VALUES (1), ('fail')",
    "INSERT INTO t VALUES ('undo')",
    "INSERT OR FAIL INTO t VALUES (1), (NULL)",
    "INSERT INTO p VALUES ('text')",
    "SELECT zeroblob(3000000000)",
    "SELECT abs(column1) FROM (VALUES (1), (2), (3), (-9223372036854775807 - 1))",
    "INSERT INTO w VALUES (9, 9)",
    "INSERT INTO c VALUES (0)",
    "UPDATE p SET id = 5 WHERE id = 1",
    "DELETE FROM p WHERE id = 2",
    "DROP TABLE p",
]
JOINTS = [";", ";\n", ";\r\n", ";;", "; -- it's;\n", "; /* ; ' */ ", " -- a; b\n;"]
ENDS = ["", ";", " -- end", "; -- it's", " /* open", "\n"]


def state(path):
    with closing(sqlite3.connect(path, timeout=0)) as db:
        db.execute("BEGIN EXCLUSIVE")
        schema = db.execute("SELECT type, name FROM sqlite_master ORDER BY name").fetchall()
        rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in "tpcw"]
        return db.execute("PRAGMA user_version").fetchone(), schema, rows


def outcome(module, path, scripts):
    try:
        return module.migrate(path, scripts), state(path)
    except module.MigrationError as error:
        return error.version, state(path)
    except ValueError:
        return "newer", state(path)


def some_script(rng):
    statements = rng.choices(GOOD, k=rng.randrange(3))
    for _ in range(rng.randrange(3)):
        statements.append(f"INSERT INTO t VALUES ('{''.join(rng.choices(PIECES, k=5))}')")
    statements += [rng.choice(BAD)] * (rng.random() < 0.2)
    rng.shuffle(statements)
    return rng.choice(JOINTS).join(statements) + rng.choice(ENDS)


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_releases(solution, reference, tmp_path_factory, rng):
    ours, theirs = (str(tmp_path_factory.mktemp("case") / "my app?#.db") for _ in range(2))
    scripts = [SCHEMA]
    for _ in range(4):
        scripts += [some_script(rng) for _ in range(rng.randint(0, 3))]
        scripts += scripts[1:][-1:] * rng.randrange(2)
        before = list(scripts)
        expected = outcome(reference, theirs, before)
        assert outcome(solution, ours, scripts) == expected, before
        assert scripts == before
        del scripts[expected[1][0][0] :]
    for older in [], scripts[:-1]:
        assert outcome(solution, ours, older) == ("newer", expected[1])


@pytest.mark.parametrize("bad", BAD)
def test_a_later_script_mends_nothing(solution, tmp_path, bad):
    path = tmp_path / "app.db"
    _, before = outcome(solution, path, [SCHEMA])
    scripts = [SCHEMA, f"INSERT INTO t VALUES (0); {bad}", "DELETE FROM c; DELETE FROM w"]
    assert outcome(solution, path, scripts) == (2, before)


def test_an_old_violation_counts(solution, tmp_path):
    path = str(tmp_path / "app.db")
    solution.migrate(path, [SCHEMA])
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO c VALUES (9)")
    for script in "", "-- nothing", "CREATE TABLE other (x)":
        assert outcome(solution, path, [SCHEMA, script])[0] == 2
    assert solution.migrate(path, [SCHEMA]) == []
    assert solution.migrate(path, [SCHEMA, "INSERT INTO p VALUES (9)"]) == [2]


def test_nothing_of_a_connection_reaches_the_next_script(solution, tmp_path):
    scripts = [
        SCHEMA,
        "INSERT INTO t VALUES (last_insert_rowid()); CREATE TEMP VIEW t AS SELECT 1 AS x",
        "INSERT INTO t VALUES (total_changes())",
    ]
    for count in 1, 2, 3:
        solution.migrate(str(tmp_path / "steps.db"), scripts[:count])
    solution.migrate(str(tmp_path / "leap.db"), scripts)
    assert state(tmp_path / "leap.db") == state(tmp_path / "steps.db")


def test_many_scripts_and_many_statements(solution, tmp_path):
    path = str(tmp_path / "app.db")
    assert solution.migrate(path, []) == []
    scripts = [SCHEMA, *[""] * 128, "INSERT INTO t VALUES (1);" * 1100]
    assert solution.migrate(path, scripts) == list(range(1, 131))
    before = state(path)
    assert outcome(solution, path, [*scripts, scripts[-1] + "oops"]) == (131, before)
    assert len(before[2][0]) == 1100


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_long_statements_are_run_as_written(solution, tmp_path):
    text = "x" * 100_000 + ";é e\u0301 \U00020000"
    script = f"/* {text} */ INSERT INTO t VALUES ('{text}')"
    versions, (_, _, rows) = outcome(solution, tmp_path / "app.db", [SCHEMA, script])
    assert (versions, rows[0]) == ([1, 2], [(text,)])


def test_a_high_version(solution, tmp_path):
    path = tmp_path / "app.db"
    solution.migrate(path, [SCHEMA])
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 3000")
    results = [outcome(solution, path, [""] * count)[0] for count in (2999, 3000, 3001)]
    assert results == ["newer", [], [3001]]
