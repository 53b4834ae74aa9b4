"""Records the cases from SQLite 3.40.1. Run `PYTHONPATH=.. python record.py` in this folder.

The reference is used for one thing: a query is left out if its answer changes with the choices
that the spec leaves open. Whether that answer is SQLite's plays no part.
"""

import random
import re
import sqlite3

import reference
from case_recording import OUTSIDE, record

# Automatic indexes miss rows that are equal under RTRIM.
DATABASE = """
PRAGMA automatic_index = OFF;
CREATE TABLE t(i INTEGER, s TEXT COLLATE NOCASE, b);
CREATE TABLE u(r REAL, x TEXT, n NUMERIC);
CREATE TABLE v(k INTEGER, w TEXT COLLATE RTRIM);
INSERT INTO t VALUES (1,'a','1'), (2,'A',1), (2,'B','a'), (NULL,'1',2.5), (4,NULL,NULL);
INSERT INTO u VALUES (1.0,'1.0','A'), (2.5,'a',2), (NULL,'2','1x'), (-1.5,'b',NULL);
INSERT INTO v VALUES (2,'a '), (0,'2 '), (NULL,'a');
"""
COLUMNS = {"t": "isb", "u": "rxn", "v": "kw"}
LITERALS = ["1", "2", "0", "1.0", "2.5", "'1'", "'2'", "'a'", "'A'", "'b'", "'a '", "'1.0'", "NULL"]
BOUNDS = ["UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW"]
BOUNDS += ["1 FOLLOWING", "2 FOLLOWING", "UNBOUNDED FOLLOWING"]


class Queries:
    def __init__(self, rng):
        self.rng, self.aliases = rng, iter("acdefghjlmoyz" * 20)

    def pick(self, choices):
        return self.rng.choice(choices.split("|"))

    def chance(self, share):
        return self.rng.random() < share

    def operand(self, names):
        name = self.rng.choice(names)
        shapes = ["{}"] * 14 + ["+{}", "+{}", "CAST({} AS TEXT)", "{}||''", "{} COLLATE NOCASE"]
        shapes += [
            "{} COLLATE " + self.pick("BINARY|RTRIM"),
            f"CAST({{}} AS {self.pick('INTEGER|REAL|NUMERIC')})",
        ]
        return self.rng.choice(shapes).format(name)

    def value(self, names, depth):
        rng, roll = self.rng, self.rng.random()
        if depth <= 0 or roll < 0.35:
            return self.operand(names)
        a, b = self.value(names, depth - 1), self.other(names, depth - 1)
        if roll < 0.5:
            return self.pick("{}{}{}|({}{}{})").format(
                a, rng.choice(["+", " - ", "*", "/", "%", "||"]), b
            )
        if roll < 0.62:
            return f"{self.pick('coalesce|nullif|nullif|min|max')}({a},{b})"
        if roll < 0.68:
            substr = f"substr({{}},{rng.randint(-3, 2)},{rng.randint(-2, 3)})"
            return rng.choice(
                ["abs({})", "length({})", "upper({})", "typeof({})", "-({})", substr]
            ).format(a)
        if roll < 0.76:
            test = f"{a} WHEN {b}" if self.chance(0.6) else "WHEN " + self.test(names, depth - 1)
            return f"CASE {test} THEN {self.other(names, 0)}{self.pick('| ELSE 7')} END"
        if roll < 0.86:
            return f"({self.select(names, depth - 1, 1, 'scalar')})"
        return f"({self.test(names, depth - 1)})"

    def other(self, names, depth):
        return self.rng.choice(LITERALS) if self.chance(0.45) else self.value(names, depth)

    def test(self, names, depth):
        rng, roll = self.rng, self.rng.random()
        a, b, negation = (
            self.value(names, depth - 1),
            self.other(names, depth - 1),
            self.pick("|| NOT"),
        )
        if roll < 0.15 and depth > 0:
            tests = (
                self.test(names, depth - 1),
                self.pick("AND|OR|OR NOT"),
                self.test(names, depth - 1),
            )
            return " ".join(tests)
        if roll < 0.33 and depth > 0:
            return f"{a}{negation} IN({self.select(names, depth - 1, 1, 'in')})"
        if roll < 0.38 and depth > 0:
            return f"{negation} EXISTS({self.select(names, depth - 1, 1, 'in')})".strip()
        if roll < 0.5:
            return f"{a}{negation} IN({','.join(rng.sample(LITERALS, rng.randint(1, 3)))})"
        if roll < 0.57:
            return f"{a}{negation} BETWEEN {b} AND {self.other(names, 0)}"
        if roll < 0.6:
            return f"{a}{negation} LIKE " + rng.choice(["'a%'", "'_'", "'%.0'", b])
        return self.pick("=|=|=|<|>|<=|>=|<>| IS | IS NOT ").join(rng.sample([a, b], 2))

    def aggregate(self, names, windowed=False):
        name = self.pick("count|count|sum|sum|total|avg|min|max")
        if windowed and name == "sum":
            name = "total"  # SQLite's sliding sum stays real after a real has left the frame.
        if windowed and name in ("min", "max"):
            return f"{name}({self.operand(names)})"  # With FILTER these lose rows.
        unique = "DISTINCT " if not windowed and self.chance(0.25) else ""
        call = "count(*)" if self.chance(0.15) else f"{name}({unique}{self.operand(names)})"
        return call + (f" FILTER(WHERE {self.test(names, 0)})" if self.chance(0.12) else "")

    def order(self, terms):
        suffixes = "||| DESC| DESC| NULLS LAST| DESC NULLS FIRST"
        return "ORDER BY " + ",".join(term + self.pick(suffixes) for term in terms)

    def window(self, names):
        rng, name = self.rng, self.operand(names)
        call = self.pick(
            "row_number()|rank()|dense_rank()|cume_dist()|lag({})|lead({},2,0)|lag({},1,7)"
        )
        parts = [f"PARTITION BY {self.operand(names)}"] if self.chance(0.25) else []
        terms, frame = [self.operand(names) for _ in range(rng.choice([1, 1, 2]))], ""
        if self.chance(0.75):
            call = (
                self.pick("first_value({})|last_value({})|nth_value({},2)")
                if self.chance(0.25)
                else self.aggregate(names, True)
            )
            low = rng.randrange(6)
            bounds = f"BETWEEN {BOUNDS[low]} AND {BOUNDS[rng.randint(max(low, 1), 6)]}"
            unit = self.pick("ROWS|GROUPS|RANGE|RANGE")
            frame = f"{unit} {rng.choice(BOUNDS[:4]) if self.chance(0.3) else bounds}"
            frame += self.pick("||| EXCLUDE TIES| EXCLUDE GROUP| EXCLUDE CURRENT ROW")
            numeric = [name for name in names if name[-1] in "irk"]
            if unit == "RANGE" and re.search(r"\d", frame):
                terms, frame = ([rng.choice(numeric)], frame) if numeric else (terms, "")
        return f"{call.format(name)} OVER({' '.join([*parts, self.order(terms), frame]).strip()})"

    def sources(self, depth, simple):
        sql, names = "", []
        tables = self.rng.sample("ttuv", self.rng.choice([1] if simple else [1, 1, 1, 2, 2, 3]))
        for position, table in enumerate(tables):
            if depth > 0 and self.chance(0.3):
                alias, width = next(self.aliases), self.rng.randint(1, 2)
                source = f"({self.select([], depth - 1, width, 'from')}) AS {alias}"
                own = [f"{alias}.{name}" for name in "pq"[:width]]
            elif tables.count(table) > 1:
                alias = next(self.aliases)
                source, own = f"t AS {alias}", [f"{alias}.{name}" for name in "isb"]
            else:
                source, own = table, list(COLUMNS[table])
            if position:
                sides = self.rng.sample([self.operand(names), self.operand(own)], 2)
                condition = self.pick("=|=|=|<| IS ").join(sides)
                if self.chance(0.2):
                    condition += self.pick(" AND | OR ") + self.test(names + own, 0)
                source = f"{self.pick('|| LEFT| LEFT| RIGHT| FULL')} JOIN {source} ON {condition}"
            sql, names = sql + source, names + own
        return sql, names

    def core(self, outer, depth, width, place, bare=False):
        rng, nested = self.rng, place in ("scalar", "in")
        source, own = self.sources(depth, nested or bare)
        names, tail, roll = own * 2 + outer, "", rng.random()
        if self.chance(0.7 if nested else 0.35):
            tail = " WHERE " + self.test(names, depth)
        columns = [
            self.value(own, depth) if self.chance(0.7) else self.test(own, depth)
            for _ in range(width)
        ]
        if roll < (0.5 if place == "scalar" else 0.08):
            columns, own = [self.aggregate(own) for _ in range(width)], []
        elif roll < 0.3:
            group = self.operand(own)
            columns = [self.aggregate(own), rng.choice([group, self.aggregate(own)])][:width]
            tail += f" GROUP BY {group}"
            if self.chance(0.3):
                subject = rng.choice([self.aggregate(own), group])
                tail += f" HAVING {subject}{self.pick('>|=|<')}{rng.choice(LITERALS)}"
            if not nested and self.chance(0.2):
                columns[0] = self.window([self.aggregate(own), "count(*)"])
            own = []
        elif roll < 0.52 and not nested:
            columns = [self.window(own), rng.choice(own)][:width]
        if place == "from":
            shape = "+({}) AS {}" if bare else "{} AS {}"
            columns = [shape.format(*pair) for pair in zip(columns, "pq", strict=False)]
        return (
            f"SELECT {'DISTINCT ' * self.chance(0.12)}{','.join(columns)} FROM {source}{tail}",
            own,
        )

    def select(self, outer, depth, width, place):
        rng = self.rng
        compound = place in ("top", "from") and self.chance(0.17)
        sql, own = self.core(outer, depth - compound, width, place, compound)
        for _ in range(rng.choice([1, 1, 2]) * compound):
            word = self.pick("UNION|UNION ALL|INTERSECT|EXCEPT")
            sql += f" {word} {self.core([], 0, width, place, True)[0]}"
        if self.chance(0.15) or (place == "scalar" and own):
            terms = [
                str(at + 1) + self.pick("" if compound else "||| COLLATE NOCASE")
                for at in range(width)
            ]
            if own and not compound and "DISTINCT" not in sql and self.chance(0.5):
                terms.insert(0, self.operand(own))
            sql += " " + self.order(terms)
            if place != "scalar":
                sql += f" LIMIT {rng.randint(1, 3)}{self.pick('|| OFFSET 1')}"
        return sql


def generate(rng, deep):
    return [Queries(rng).select([], 1 + deep, rng.choice([1, 2, 2]), "top")]


def depends_on_choices(sql):
    rng, answers = random.Random(sql), set()
    for order in [
        list,
        lambda items: items[::-1],
        *[lambda items: rng.sample(items, len(items))] * 10,
    ]:
        reference.any_order = order
        answers.add(tuple(reference.query(sql)))
        if len(answers) > 1:
            return True
    return False


def show(connection, value):
    if isinstance(value, str):
        return f"'{value}'"
    return connection.execute("SELECT CAST(? AS TEXT)", [value]).fetchone()[0] or ""


def answer(connection, sql):
    if not 45 < len(sql) < 260:
        return OUTSIDE
    rows = connection.execute(sql).fetchall()
    lines = sorted(",".join(show(connection, value) for value in row) for row in rows)
    dull = len(set(lines)) < 2 and len(sql) % 4
    return OUTSIDE if dull or len(str(lines)) > 80 or depends_on_choices(sql) else lines


if __name__ == "__main__":
    database = sqlite3.connect(":memory:")
    database.executescript(DATABASE)
    record(__file__, generate, lambda calls: [answer(database, *args) for args in calls])
