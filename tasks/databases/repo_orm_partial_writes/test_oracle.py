import sqlite3
from contextlib import closing, nullcontext, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shelf import Conflict, Database, Field, Invalid, Table, migrate

PIECES = [
    ";",
    "'",
    '"',
    "--",
    "/*",
    "*/",
    "\n",
    "\r\n",
    "\n\n ",
    " ",
    "é\u2028",
    "?",
    "; END;",
    "\\",
]
JOINTS = [";", ";\n", ";\r\n", ";;", "; -- it's;\n", "; /* ; ' */ ", " -- a; b\n;"]
ENDS = ["", ";", " -- end", "; -- it's;", " /* open", ";\n"]
FILLERS = [
    "SELECT * FROM t",
    'CREATE TABLE IF NOT EXISTS "a;\'" ([b;"], `c;--`)',
    "create trigger if not exists idle after update on t begin select 1; select 'end;'; end",
]
FAULTS = {
    "INSERT INTO t (x) VALUES (NULL)": Conflict,
    "oops": sqlite3.OperationalError,
    "SELECT abs(column1) FROM (VALUES (1), (2), (3), (-9223372036854775807 - 1))": (
        sqlite3.OperationalError
    ),
}


class Interrupted(BaseException):
    pass


class Run:
    """Random work in nested blocks, beside a list of the values that it should leave."""

    def __init__(self, rng, path):
        self.rng, self.db, self.other = rng, Database(path), sqlite3.connect(path, timeout=0)
        self.table = Table(self.db, "t", {"x": Field("text")})
        self.db.execute("CREATE TABLE child (t REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
        self.values, self.committed, self.history = [], [], []
        self.depth = self.version = self.orphans = 0

    def text(self):
        return "".join(self.rng.choices(PIECES, k=4))

    def step(self):
        actions = [self.insert_many, self.script, self.migration]
        actions += [self.block] * 3 * (self.depth < 4) + [self.orphan] * (self.depth > 0)
        action = self.rng.choice(actions)
        self.history.append((self.depth, action.__name__))
        action()
        if not self.depth:
            self.committed = list(self.values)
        query = "SELECT x FROM t ORDER BY id"
        assert [x for (x,) in self.db.execute(query)] == self.values, self.history
        assert [x for (x,) in self.other.execute(query)] == self.committed, self.history
        assert self.db.execute("PRAGMA user_version") == [(self.version,)], self.history

    def block(self):
        before = list(self.values), self.version, self.orphans
        planned = self.rng.choice(
            [None, None, None, KeyError, Interrupted, Conflict, GeneratorExit]
        )
        raised = None
        self.depth += 1
        try:
            with self.db.transaction():
                for _ in range(self.rng.randrange(4)):
                    self.step()
                if planned:
                    raise planned
        except (KeyError, Interrupted, Conflict, GeneratorExit) as error:
            raised = type(error)
        self.depth -= 1
        self.history.append((self.depth, "end", planned))
        fails_to_commit = self.orphans and not self.depth
        assert raised is (planned or (Conflict if fails_to_commit else None)), self.history
        if raised:
            self.values, self.version, self.orphans = before

    def orphan(self):
        if self.rng.random() < 0.4:
            self.db.execute("INSERT INTO child VALUES (-1)")
            self.orphans += 1

    def insert_many(self):
        texts = [self.text(), self.text()]
        if self.rng.random() < 0.3:
            with pytest.raises(Invalid):
                self.table.insert_many([{"x": x} for x in [*texts, None]])
        else:
            self.table.insert_many([{"x": x} for x in texts])
            self.values += texts

    def some_script(self):
        """Return a script, what it inserts before any fault, and that fault's exception."""
        texts = [self.text() for _ in range(self.rng.randrange(3))]
        literals = [text.replace("'", "''") for text in texts]
        statements = self.rng.choices(FILLERS, k=self.rng.randrange(2))
        statements += [f"INSERT INTO t (x) VALUES ('{literal}')" for literal in literals]
        fault = self.rng.choice([*FAULTS, *[None] * 6])
        statements += [fault, "INSERT INTO t (x) VALUES ('late')"] if fault else []
        self.history.append(self.rng.choice(JOINTS).join(statements) + self.rng.choice(ENDS))
        return self.history[-1], texts, FAULTS.get(fault)

    def script(self):
        script, texts, error = self.some_script()
        with pytest.raises(error) if error else nullcontext():
            self.db.script(script)
        self.values += texts

    def migration(self):
        scripts, error = ["oops"] * self.version, None
        for _ in range(2):
            script, texts, fault = self.some_script()
            scripts.append(script)
            error = error or fault
            if not error:
                self.values += texts
                self.version += 1
        with pytest.raises(error) if error else nullcontext():
            assert migrate(self.db, tuple(scripts)) == 2


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_nested_work(tmp_path_factory, rng):
    run = Run(rng, str(tmp_path_factory.mktemp("case") / "db"))
    with closing(run.db), closing(run.other):
        for _ in range(12):
            run.step()


def test_deep_blocks_on_two_databases():
    def descend(depth):
        with first.transaction(), second.transaction():
            for db in first, second:
                db.execute("INSERT INTO t VALUES (?)", (depth,))
            if depth < 70:
                with suppress(KeyError):
                    descend(depth + 1)
            if depth == 66:
                raise KeyError

    first, second = Database(), Database()
    for db in first, second:
        db.script("CREATE TABLE t (x)")
    descend(0)
    for db in first, second:
        assert db.execute("SELECT x FROM t") == [(n,) for n in range(66)]


def test_migration_that_cannot_commit():
    db = Database()
    scripts = [
        "CREATE TABLE p (id PRIMARY KEY);"
        "CREATE TABLE c (p REFERENCES p DEFERRABLE INITIALLY DEFERRED)",
        "INSERT INTO p VALUES (1);"
        + "INSERT INTO c VALUES (1);" * 1100
        + "INSERT INTO c VALUES (2)",
    ]
    with pytest.raises(Conflict):
        migrate(db, scripts)
    assert db.execute("SELECT * FROM c") + db.execute("PRAGMA user_version") == [(1,)]
    assert migrate(db, [scripts[0], scripts[1] + "; INSERT INTO p VALUES (2)"]) == 1
    assert db.execute("SELECT count(*) FROM c") == [(1101,)]
    with pytest.raises(Conflict):
        db.execute("INSERT INTO c VALUES (3)")


def test_commit_that_finds_the_file_busy(tmp_path):
    path = str(tmp_path / "db")
    with closing(Database(path)) as db, closing(sqlite3.connect(path, timeout=0)) as reader:
        db.execute("PRAGMA busy_timeout = 0")
        db.execute("CREATE TABLE t (x)")
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM t").fetchall()
        with pytest.raises(sqlite3.OperationalError), db.transaction():
            db.execute("INSERT INTO t VALUES (1)")
        reader.rollback()
        with db.transaction():
            db.execute("INSERT INTO t VALUES (2)")
        assert reader.execute("SELECT * FROM t").fetchall() == [(2,)]


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


class FalsyError(Exception):
    def __len__(self):
        return 0


@pytest.mark.parametrize("kind", [FalsyError, StopIteration, SystemExit])
def test_any_exception_undoes_the_block(kind):
    db = Database()
    db.execute("CREATE TABLE t (x)")
    with pytest.raises(kind), db.transaction():
        with pytest.raises(kind), db.transaction():
            db.execute("INSERT INTO t VALUES (1)")
            raise kind
        assert db.execute("SELECT * FROM t") == []
        db.execute("INSERT INTO t VALUES (2)")
        raise kind
    assert db.execute("SELECT * FROM t") == []


def test_long_statements_are_run_as_written():
    db, text = Database(), "x" * 100_000 + ";é e\u0301 \U00020000"
    db.script(f"CREATE TABLE t (x); /* {text} */ INSERT INTO t VALUES ('{text}')")
    assert db.execute("SELECT * FROM t") == [(text,)]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("end", ENDS, ids=ascii)
def test_the_last_statement_fails_like_any_other(fault, end):
    with closing(Database()) as db:
        with pytest.raises(FAULTS[fault]):
            db.script(f"CREATE TABLE t (x NOT NULL); INSERT INTO t VALUES (1); {fault}{end}")
        assert db.execute("SELECT x FROM t") == [(1,)]
