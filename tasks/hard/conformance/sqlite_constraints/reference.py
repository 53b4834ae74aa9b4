"""How SQLite's constraints, foreign keys, triggers and transactions act on one another."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Row = dict[str, int | None]
Expression = Callable[[Row], int | None]  # The row holds every name in sight, such as "new.a".
COLUMNS = "kab"
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


class Violation(Exception):
    def __init__(self, policy: str = "ABORT") -> None:
        self.policy = policy


class SkipRow(Exception):
    pass


def refuse(policy: str) -> None:
    raise SkipRow if policy == "IGNORE" else Violation(policy)


def qualified(prefix: str, row: Row) -> Row:
    return {f"{prefix}.{column}": value for column, value in row.items()}


class ForeignKey(NamedTuple):
    child: str
    column: str
    parent: str
    key: str
    actions: dict[str, str]
    deferred: bool


@dataclass
class Table:
    defaults: Row = field(default_factory=lambda: dict.fromkeys(COLUMNS))
    not_null: dict[str, str] = field(default_factory=dict)  # The policy of each constraint.
    unique: dict[str, str] = field(default_factory=lambda: {"k": "ABORT"})
    checks: list[Expression] = field(default_factory=list)


class Upsert(NamedTuple):
    column: str
    changes: dict[str, Expression]
    where: Expression


class Statement(NamedTuple):
    kind: str
    policy: str | None = None
    table: str = ""
    rows: tuple[dict[str, Expression], ...] = ()  # What to insert, or the one list of changes.
    where: Expression = lambda _: 1
    upsert: Upsert | None = None


class Trigger(NamedTuple):
    moment: tuple[str, str, str]  # Such as ("AFTER", "DELETE", "t").
    column: str | None
    when: Expression
    body: list[Statement]


class Parser:
    def __init__(self, script: str, database: "Database") -> None:
        self.tokens = [*reversed(re.findall(r"[\w.]+|\S", script))]
        self.database = database

    def take(self, phrase: str) -> bool:
        words = phrase.split()[::-1]
        if self.tokens[-len(words) :] != words:
            return False
        del self.tokens[-len(words) :]
        return True

    def word_after(self, phrase: str) -> str | None:
        return self.tokens.pop() if self.take(phrase) else None

    def closed(self, result: Any) -> Any:
        self.tokens.pop()
        return result

    def listed(self, parse: Callable) -> list:
        items = [parse()]
        while self.take(","):
            items.append(parse())
        return items

    def term(self) -> Expression:
        if table := self.word_after("( SELECT count ( * ) FROM"):
            return self.closed(lambda _: len(self.database.rows[table]))
        token = self.tokens.pop()
        return lambda row: int(token) if token.isdigit() else row.get(token)

    def expression(self) -> Expression:
        left = self.term()
        if self.tokens[-1] not in OPERATORS:
            return left
        operation, right = OPERATORS[self.tokens.pop()], self.term()

        def evaluate(row: Row) -> int | None:
            values = left(row), right(row)
            return None if None in values else int(operation(*values))

        return evaluate

    def condition(self, word: str) -> Expression:
        return self.expression() if self.take(word) else lambda _: 1

    def changes(self) -> dict[str, Expression]:
        return dict(self.listed(lambda: (self.closed(self.tokens.pop()), self.expression())))

    def values(self) -> dict[str, Expression]:
        self.tokens.pop()
        return self.closed(dict(zip(COLUMNS, self.listed(self.expression), strict=True)))

    def upsert(self) -> Upsert | None:
        column = self.word_after("ON CONFLICT (")
        if not column:
            return None
        if self.take(") DO UPDATE SET"):
            return Upsert(column, self.changes(), self.condition("WHERE"))
        self.take(") DO NOTHING")
        return Upsert(column, {}, lambda _: 0)

    def statement(self) -> Statement:
        kind, policy = self.tokens.pop(), self.word_after("OR")
        if kind == "INSERT":
            table = self.closed(self.word_after("INTO"))
            return Statement(
                kind, policy, table, tuple(self.listed(self.values)), upsert=self.upsert()
            )
        if kind == "UPDATE":
            return Statement(
                kind,
                policy,
                self.closed(self.tokens.pop()),
                (self.changes(),),
                self.condition("WHERE"),
            )
        if kind == "DELETE":
            return Statement(kind, table=self.word_after("FROM"), where=self.condition("WHERE"))
        if self.take("log ("):
            return Statement("log", where=self.closed(self.expression()))
        if policy := self.word_after("RAISE ("):
            self.take(", ' '")
            return self.closed(Statement("RAISE", policy))
        return Statement(kind)

    def foreign_key(self, child: str, column: str) -> ForeignKey:
        parent, key, actions = self.tokens.pop(), "k", {}
        if self.take("( a )"):
            key = "a"
        while event := self.word_after("ON"):
            actions[event] = self.word_after("SET") or self.tokens.pop()
        return ForeignKey(
            child, column, parent, key, actions, self.take("DEFERRABLE INITIALLY DEFERRED")
        )

    def column(self, name: str, table: Table) -> None:
        column = self.tokens.pop()
        self.take("INTEGER PRIMARY KEY")
        for phrase, policies in [("NOT NULL", table.not_null), ("UNIQUE", table.unique)]:
            if self.take(phrase):
                policies[column] = self.word_after("ON CONFLICT") or "ABORT"
        if default := self.word_after("DEFAULT"):
            table.defaults[column] = int(default)
        if self.take("CHECK ("):
            table.checks.append(self.closed(self.expression()))
        if self.take("REFERENCES"):
            self.database.keys.insert(0, self.foreign_key(name, column))

    def trigger(self) -> Trigger:
        timing, event, column = self.tokens.pop(), self.tokens.pop(), self.word_after("OF")
        trigger = Trigger(
            (timing, event, self.word_after("ON")), column, self.condition("WHEN"), []
        )
        self.take("BEGIN")
        while not self.take("END"):
            trigger.body.append(self.closed(self.statement()))
        return trigger

    def run(self) -> None:
        while self.tokens:
            if name := self.word_after("CREATE TABLE"):
                self.database.tables[name], self.database.rows[name] = Table(), {}
                while self.tokens.pop() != ")":
                    self.column(name, self.database.tables[name])
            elif self.word_after("CREATE TRIGGER"):
                self.database.triggers.insert(0, self.trigger())
            else:
                self.database.run_top(self.statement())
            self.tokens.pop()


class Database:
    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.rows: dict[str, dict[int, Row]] = {}
        self.keys: list[ForeignKey] = []  # The newest first, as are the triggers.
        self.triggers: list[Trigger] = []
        self.running: list[Trigger] = []
        self.committed: dict | None = None  # The rows at BEGIN, while a transaction is open.
        self.trace: list[str] = []

    def snapshot(self) -> dict:
        return {name: dict(rows) for name, rows in self.rows.items()}

    def find(self, table: str, column: str, value: int | None) -> list[Row]:
        return [
            row for row in self.rows[table].values() if value is not None and row[column] == value
        ]

    def is_broken(self, deferred_too: bool) -> bool:
        return any(
            row[key.column] is not None and not self.find(key.parent, key.key, row[key.column])
            for key in self.keys
            if deferred_too or not key.deferred
            for row in self.rows[key.child].values()
        )

    def run_top(self, statement: Statement) -> None:
        is_open = self.committed is not None
        if statement.table:
            policy = self.run_change(statement)
        elif is_open == (statement.kind == "BEGIN") or (
            statement.kind == "COMMIT" and self.is_broken(True)
        ):
            policy = "ABORT"
        else:
            policy = None
            if statement.kind == "ROLLBACK":
                self.rows = self.committed
            self.committed = None if is_open else self.snapshot()
        self.trace.append("!" if policy else ".")

    def run_change(self, statement: Statement) -> str | None:
        before, policy = self.snapshot(), None
        try:
            self.run(statement, {}, None)
        except Violation as violation:
            policy = violation.policy
        if policy == "ROLLBACK":
            self.rows, self.committed = self.committed or before, None
        elif policy == "ABORT" or self.is_broken(self.committed is None):
            self.rows, policy = before, "ABORT"
        return policy

    def run(self, statement: Statement, scope: Row, inherited: str | None) -> None:
        table, policy = statement.table, inherited or statement.policy
        if statement.kind == "log":
            self.trace.append(show(statement.where(scope)))
        elif statement.kind == "RAISE":
            refuse(statement.policy)
        elif statement.kind == "INSERT":
            for values in statement.rows:
                with suppress(SkipRow):
                    row = {column: value(scope) for column, value in values.items()}
                    self.insert(table, row, policy, statement.upsert, scope)
        else:
            for key in sorted(
                key for key, row in self.rows[table].items() if statement.where(scope | row)
            ):
                with suppress(SkipRow):
                    if key not in self.rows[table]:
                        continue
                    if statement.kind == "UPDATE":
                        self.update(table, key, *statement.rows, scope, policy)
                    else:
                        self.delete(table, key)

    def fire(self, moment: tuple, scope: Row, policy: str | None, columns: Any = ()) -> None:
        for trigger in self.triggers:
            if (
                trigger.moment != moment
                or trigger in self.running
                or trigger.column not in (None, *columns)
            ):
                continue
            if trigger.when(scope):
                self.running.append(trigger)
                try:
                    for statement in trigger.body:
                        self.run(statement, scope, policy)
                finally:
                    self.running.pop()

    def check_values(self, name: str, row: Row, policy: str | None) -> None:
        table = self.tables[name]
        for column, own in table.not_null.items():
            if row[column] is None:
                if (policy or own) != "REPLACE":
                    refuse(policy or own)
                if table.defaults[column] is None:
                    raise Violation
                row[column] = table.defaults[column]
        if any(check(row) == 0 for check in table.checks):
            refuse("ABORT" if policy in (None, "REPLACE") else policy)

    def rivals(self, table: str, column: str, row: Row, own_key: int | None) -> list[int]:
        return [
            other["k"] for other in self.find(table, column, row[column]) if other["k"] != own_key
        ]

    def make_room(self, table: str, row: Row, own_key: int | None, policy: str | None) -> None:
        unique = self.tables[table].unique
        for column, own in unique.items():
            for key in self.rivals(table, column, row, own_key):
                if (policy or own) != "REPLACE":
                    refuse(policy or own)
                self.act("DELETE", table, self.rows[table].pop(key), {})
        if any(self.rivals(table, column, row, own_key) for column in unique):
            raise Violation

    def insert(
        self, table: str, row: Row, policy: str | None, upsert: Upsert | None, scope: Row
    ) -> None:
        self.fire(("BEFORE", "INSERT", table), qualified("new", row), policy)
        self.check_values(table, row, policy)
        if upsert and (keys := self.rivals(table, upsert.column, row, None)):
            scope = scope | qualified("excluded", row)
            if upsert.where(scope | self.rows[table][keys[0]]):
                self.update(table, keys[0], upsert.changes, scope, "ABORT")
            return
        self.make_room(table, row, None, policy)
        self.rows[table][row["k"]] = row
        self.fire(("AFTER", "INSERT", table), qualified("new", row), policy)

    def update(self, table: str, key: int, changes: dict, scope: Row, policy: str | None) -> None:
        old = self.rows[table][key]
        new = old | {column: value(scope | old) for column, value in changes.items()}
        self.fire(
            ("BEFORE", "UPDATE", table),
            qualified("old", old) | qualified("new", new),
            policy,
            changes,
        )
        self.check_values(table, new, policy)
        self.make_room(table, new, key, policy)
        if not self.rows[table].pop(key, None):
            return
        self.rows[table][new["k"]] = new
        self.act("UPDATE", table, old, new)
        self.fire(
            ("AFTER", "UPDATE", table),
            qualified("old", old) | qualified("new", new),
            policy,
            changes,
        )

    def delete(self, table: str, key: int) -> None:
        old = self.rows[table][key]
        self.fire(("BEFORE", "DELETE", table), qualified("old", old), None)
        del self.rows[table][key]
        self.act("DELETE", table, old, {})
        self.fire(("AFTER", "DELETE", table), qualified("old", old), None)

    def act(self, event: str, table: str, old: Row, new: Row) -> None:
        """Take the actions of the foreign keys whose parent row was deleted or updated."""
        for key in self.keys:
            if (
                key.parent == table
                and event in key.actions
                and old[key.key] not in (None, new.get(key.key))
            ):
                self.follow(key, event, old[key.key], new.get(key.key))

    def follow(self, key: ForeignKey, event: str, old: int, new: int | None) -> None:
        action = key.actions[event]
        if action == "RESTRICT":
            if self.find(key.child, key.column, old):
                raise Violation
            return
        value = {"CASCADE": new, "DEFAULT": self.tables[key.child].defaults[key.column]}.get(action)
        kind = event if action == "CASCADE" else "UPDATE"
        changes = {key.column: lambda _: value}
        self.run(
            Statement(kind, "ABORT", key.child, (changes,), lambda row: row[key.column] == old),
            {},
            None,
        )


def show(value: int | None) -> str:
    return "N" if value is None else str(value)


def execute(script: str) -> list[str]:
    database = Database()
    Parser(script, database).run()
    tables = [
        " ".join(",".join(map(show, rows[key].values())) for key in sorted(rows))
        for rows in database.rows.values()
    ]
    return [" ".join(database.trace), *tables]
