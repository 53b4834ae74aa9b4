"""Records the cases from SQLite 3.40.1. Run `PYTHONPATH=.. python record.py` in this folder."""

import sqlite3

from case_recording import OUTSIDE, record

POLICIES = "IGNORE|REPLACE|REPLACE|REPLACE|FAIL|ROLLBACK|ABORT"
# SET NULL is left out: with it, this version skips some checks of foreign keys.
ACTIONS = "CASCADE|CASCADE|CASCADE|CASCADE|SET DEFAULT|SET DEFAULT|RESTRICT"


class Scripts:
    def __init__(self, rng):
        self.rng, self.names = rng, rng.choice(["t", "tu", "tu", "tu"])
        self.unique = [name for name in self.names if rng.random() < 0.7]

    def pick(self, choices):
        return self.rng.choice(choices.split("|"))

    def maybe(self, share, text):
        return text if self.rng.random() < share else ""

    def reference(self, name):
        parent = "t" if name == "u" else self.rng.choice(self.names)
        text = f" REFERENCES {parent}" + self.maybe(0.3 * (parent in self.unique), "(a)")
        text += self.maybe(0.7, " ON DELETE " + self.pick(ACTIONS))
        text += self.maybe(0.55, " ON UPDATE " + self.pick(ACTIONS))
        return text + self.maybe(0.2, " DEFERRABLE INITIALLY DEFERRED")

    def table(self, name):
        a = ""
        if name in self.unique:
            a = " UNIQUE" + self.maybe(0.3, " ON CONFLICT " + self.pick(POLICIES))
        a += self.maybe(0.12, " CHECK(a<5)") + self.maybe(
            0.15 * (name == "u"), self.reference(name)
        )
        b = self.maybe(0.15, " NOT NULL" + self.maybe(0.5, " ON CONFLICT " + self.pick(POLICIES)))
        b += self.maybe(0.3, " DEFAULT " + self.pick("1|2"))
        b += self.maybe(
            {"t": 0.65, "tu": 0.95 if name == "u" else 0.15}[self.names], self.reference(name)
        )
        return f"CREATE TABLE {name}(k INTEGER PRIMARY KEY,a{a},b{b})"

    def value(self, rows, key=False):
        if rows and self.rng.random() < 0.7:
            return (
                self.rng.choice(rows) + ("k" if key else self.pick("k|a|b")) + self.pick("|||+1|-1")
            )
        return self.pick("1|2|3|4|5" if key else "1|1|2|2|3|3|4|5|NULL")

    def where(self, rows):
        subject = self.rng.choice(rows) + self.pick("k|a|b") if rows else self.pick("1|2|3")
        return self.maybe(0.7, f" WHERE {self.pick('k=|k=|k>|k<|b=')}{subject}")

    def changes(self, rows):
        columns = self.rng.sample("kab", self.rng.choice([1, 1, 1, 2]))
        values = [
            [self.pick(f"{c}+1|{c}-1|{c}+3|4-{c}"), self.value(rows, c == "k")] for c in columns
        ]
        return ",".join(f"{c}={self.rng.choice(v)}" for c, v in zip(columns, values, strict=True))

    def change(self, rows):
        rng, roll = self.rng, self.rng.random()
        table, policy = rng.choice("t" + self.names), self.maybe(0.55, " OR " + self.pick(POLICIES))
        if roll < 0.22:
            return f"DELETE FROM {table}{self.where(rows)}"
        if roll < 0.65:
            return f"UPDATE{policy} {table} SET {self.changes(rows)}{self.where(rows)}"
        values = [
            f"({self.value(rows, True)},{self.value(rows)},{self.value(rows)})"
            for _ in range(rng.randint(1, 1 if rows else 3))
        ]
        action = f"UPDATE SET {self.changes(['excluded.'])}{self.maybe(0.2, ' WHERE b<2')}"
        target = self.pick("k|a") if table in self.unique else "k"
        upsert = self.maybe(
            0.25, f" ON CONFLICT({target})DO {rng.choice(['NOTHING', action, action, action])}"
        )
        return f"INSERT{policy} INTO {table} VALUES{','.join(values)}{upsert}"

    def trigger(self, name):
        rng, timing, event = (
            self.rng,
            self.pick("BEFORE|AFTER|AFTER|AFTER"),
            self.pick("INSERT|UPDATE|UPDATE|DELETE"),
        )
        rows = {"INSERT": ["new."], "UPDATE": ["new.", "old."], "DELETE": ["old."]}[event]
        event += self.maybe(0.25 * (event == "UPDATE"), " OF " + self.pick("k|a|b"))
        logged = rng.choice(
            [self.value(rows), rows[0] + "k", f"(SELECT count(*)FROM {rng.choice(self.names)})"]
        )
        steps = [
            self.maybe(0.6, f"SELECT log({logged});"),
            self.maybe(0.75 * (timing == "AFTER"), self.change(rows) + ";"),
        ]
        raised = self.maybe(
            0.25, "SELECT RAISE(" + self.pick("IGNORE|IGNORE|FAIL,''|ABORT,''|ROLLBACK,''") + ");"
        )
        when = self.maybe(
            0.9 if raised else 0.15,
            f" WHEN {rng.choice(rows)}{self.pick('k|a|b')}{self.pick('=2|>2|<2')}",
        )
        body = "".join(steps) + raised or f"SELECT log({rows[0]}k);"
        table = rng.choice(self.names)
        return f"CREATE TRIGGER {name} {timing} {event} ON {table}{when} BEGIN {body}END"

    def fill(self, name):
        rows = zip([1, 2, 3], self.rng.sample("123", 3), self.rng.choices("1123", k=3), strict=True)
        return f"INSERT INTO {name} VALUES" + ",".join(f"({k},{a},{b})" for k, a, b in rows)


def replacements(scripts):
    """Let the deletion that REPLACE makes come back to its own table, through a cascade."""
    scripts.names, scripts.unique = "t", ["t"]
    step = scripts.rng.choice(
        [scripts.change(["old."]), "INSERT INTO t VALUES(old.k+4,old.a,0)", "DELETE FROM t"]
    )
    parts = [
        "CREATE TABLE t(k INTEGER PRIMARY KEY,a UNIQUE,b)",
        "CREATE TABLE u(k INTEGER PRIMARY KEY,a,"
        "b REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE)",
        *map(scripts.fill, "tu"),
        f"CREATE TRIGGER x AFTER DELETE ON u BEGIN SELECT log(old.k);{step};SELECT log(old.b);END",
        f"UPDATE OR REPLACE t SET {scripts.changes([])}{scripts.where([])}",
        f"INSERT OR REPLACE INTO t VALUES({scripts.value([], True)},{scripts.value([])},1)",
    ]
    return [";".join(parts) + ";"]


def generate(rng, deep):
    scripts = Scripts(rng)
    if rng.random() < 0.012:
        return replacements(scripts)
    parts = [*map(scripts.table, scripts.names), *map(scripts.fill, scripts.names)]
    parts += map(scripts.trigger, "xyz"[: rng.choice([1, 1, 2]) + (deep and scripts.names == "t")])
    changes = [scripts.change([]) for _ in range(rng.randint(3, 4 + deep))]
    if rng.random() < 0.35:
        changes.insert(rng.randint(0, 1), "BEGIN")
        changes.insert(
            rng.randint(3, len(changes)),
            scripts.pick("COMMIT|COMMIT|COMMIT;ROLLBACK|ROLLBACK|BEGIN"),
        )
    script = ";".join(parts + changes) + ";"
    if "REFERENCES t" in parts[0]:
        # SQLite miscounts violations when it replaces rows of a table that refers to itself.
        script = script.replace("REPLACE", scripts.pick("IGNORE|FAIL"))
    return [script]


def show(value):
    return "N" if value is None else str(value)


def answer(script):
    database, trace, statement = sqlite3.connect(":memory:", isolation_level=None), [], ""
    database.execute("PRAGMA foreign_keys = ON")
    database.create_function("log", 1, lambda value: trace.append(show(value)))
    for piece in script.split(";")[:-1]:
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            try:
                database.execute(statement)
                trace += [] if statement.startswith("CREATE") else ["."]
            except (sqlite3.IntegrityError, sqlite3.OperationalError):
                trace.append("!")
            statement = ""
    names = [name for name in "tu" if f"TABLE {name}" in script]
    if len(script) > 620 or "!" in trace[: len(names)] or len(trace) > 30:
        return OUTSIDE
    logged = sum(entry not in ".!" for entry in trace)
    if logged < 3 or trace.count("!") > 2:
        return OUTSIDE  # Too little happened.
    tables = [database.execute(f"SELECT * FROM {name} ORDER BY k") for name in names]
    return [
        " ".join(trace),
        *(" ".join(",".join(map(show, row)) for row in rows) for rows in tables),
    ]


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], scale=0.36)
