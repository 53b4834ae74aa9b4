"""SELECT as SQLite evaluates it."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

Value = int | float | str | None
Row = dict[Any, Any]  # The value of each column in sight, and the rows of GROUP and of WINDOW.
GROUP, WINDOW = "group", "window"

TABLES = {
    "t": (
        [("i", "NUMERIC", "BINARY"), ("s", "TEXT", "NOCASE"), ("b", "BLOB", "BINARY")],
        [(1, "a", "1"), (2, "A", 1), (2, "B", "a"), (None, "1", 2.5), (4, None, None)],
    ),
    "u": (
        [("r", "NUMERIC", "BINARY"), ("x", "TEXT", "BINARY"), ("n", "NUMERIC", "BINARY")],
        [(1.0, "1.0", "A"), (2.5, "a", 2), (None, "2", "1x"), (-1.5, "b", None)],
    ),
    "v": (
        [("k", "NUMERIC", "BINARY"), ("w", "TEXT", "RTRIM")],
        [(2, "a "), (0, "2 "), (None, "a")],
    ),
}
COLLATIONS = {None: str, "BINARY": str, "NOCASE": str.lower, "RTRIM": str.rstrip}
NUMBER = re.compile(r" *[-+]?(?:\d+\.?\d*|\.\d+) *")


def any_order(items: list) -> list:
    """Every choice that the spec leaves open is made here."""
    return items


# Values


def text(value: Value) -> str:
    if not isinstance(value, float):
        return str(value)
    digits = f"{value + 0:.15g}"
    return digits if "." in digits else digits + ".0"


def number(value: Value) -> int | float:
    if not isinstance(value, str):
        return value
    found = NUMBER.match(value)
    if not found:
        return 0
    return float(found[0]) if "." in found[0] else int(found[0])


def numeric_affinity(value: Value) -> Value:
    return number(value) if isinstance(value, str) and NUMBER.fullmatch(value) else value


def truth(value: Value) -> int | None:
    return None if value is None else int(number(value) != 0)


def cast(value: Value, kind: str) -> Value:
    if kind == "TEXT":
        return text(value)
    result = number(value)
    if kind == "INTEGER" or (kind == "NUMERIC" and isinstance(value, str) and result % 1 == 0):
        return int(result)
    return float(result) if kind == "REAL" else result


def key(value: Value, collation: str | None) -> tuple:
    if isinstance(value, str):
        return 2, COLLATIONS[collation](value)
    return () if value is None else (1, value)


def divide(left: float, right: float) -> Value:
    if not right:
        return None
    return int(left / right) if isinstance(left + right, int) else left / right


def remainder(left: float, right: float) -> Value:
    if not int(right):
        return None
    return type(left + right)(int(left) - int(right) * divide(int(left), int(right)))


def like(subject: Value, pattern: Value) -> int:
    expression = re.escape(text(pattern)).replace("%", ".*").replace("_", ".")
    return int(bool(re.fullmatch(expression, text(subject), re.IGNORECASE)))


def substr(value: Value, start: int, length: int) -> str:
    whole = text(value)
    first = start + len(whole) if start < 0 else start - 1
    low, high = sorted([first, first + length])
    return whole[max(low, 0) : max(high, 0)]


def connect(deciding: int, values: list[Value]) -> int | None:
    """AND if `deciding` is 0, and OR if it is 1."""
    truths = [truth(value) for value in values]
    if deciding in truths:
        return deciding
    return None if None in truths else 1 - deciding


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "%": remainder}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "IS": operator.eq,
}
STRICT = {
    "||": lambda left, right: text(left) + text(right),
    "LIKE": like,
    "NOT": lambda value: 1 - truth(value),
    "abs": lambda value: abs(float(number(value)) if isinstance(value, str) else value),
    "length": lambda value: len(text(value)),
    "upper": lambda value: text(value).upper(),
    "substr": substr,
}
LENIENT = {
    "AND": lambda *values: connect(0, values),
    "OR": lambda *values: connect(1, values),
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
    "typeof": lambda value: {int: "integer", float: "real", str: "text"}.get(type(value), "null"),
}


def distinct(items: list, identity: Callable) -> list:
    return list({identity(item): item for item in any_order(items)}.values())


def aggregate(name: str, values: list[Value], collation: str | None) -> Value:
    if name == "count":
        return len(values)
    if not values:
        return 0.0 if name == "total" else None
    if name in ("min", "max"):
        return (min if name == "min" else max)(any_order(values), key=lambda v: key(v, collation))
    converted = [numeric_affinity(value) for value in any_order(values)]
    total = sum(cast(value, "REAL") if isinstance(value, str) else value for value in converted)
    if name == "avg":
        return total / len(values)
    return total if name == "sum" else float(total)


# Syntax


class Term(NamedTuple):
    """A term of ORDER BY."""

    node: Any
    descending: bool
    nulls_first: bool


class Window(NamedTuple):
    partition: list
    order: list[Term]
    unit: str
    start: float  # An offset from the current row, negative for PRECEDING.
    end: float
    exclude: str | None


@dataclass
class Node:
    kind: str
    args: list["Node"] = field(default_factory=list)
    detail: Any = None
    distinct: bool = False
    filter: "Node | None" = None
    window: Window | None = None


class Source(NamedTuple):
    join: str
    table: "str | Select"
    alias: str
    condition: Node | None


class Core(NamedTuple):
    distinct: bool
    columns: list[tuple[Node, str | None]]
    sources: list[Source]
    where: Node | None
    group: list[Node]
    having: Node | None


class Select(NamedTuple):
    cores: list[Core]
    operators: list[str]
    order: list[Term]
    limit: slice


LEVELS = [
    "OR",
    "AND",
    "",
    "= <> IS IN LIKE BETWEEN NOT",
    "< <= > >=",
    "+ -",
    "* / %",
    "||",
    "COLLATE",
]
LEVEL = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}


class Parser:
    def __init__(self, sql: str) -> None:
        self.tokens = ["", *reversed(re.findall(r"'[^']*'|[\w.]+|<>|[<>]=|\|\||\S", sql))]

    def take(self, *choices: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in choices else None

    def listed(self, parse: Callable) -> list:
        items = [parse()]
        while self.take(","):
            items.append(parse())
        return items

    def by_clause(self, word: str, parse: Callable) -> list:
        return self.listed(parse) if self.take(word) and self.take("BY") else []

    def clause(self, word: str) -> Node | None:
        return self.expression() if self.take(word) else None

    def closed(self, result: Any) -> Any:
        self.tokens.pop()
        return result

    def select(self) -> Select:
        cores, operators = [self.core()], []
        while word := self.take("UNION", "INTERSECT", "EXCEPT"):
            operators.append(self.take("ALL") or word)
            cores.append(self.core())
        order, limit = self.by_clause("ORDER", self.term), slice(None)
        if self.take("LIMIT"):
            count = int(self.tokens.pop())
            offset = int(self.tokens.pop()) if self.take("OFFSET") else 0
            limit = slice(offset, offset + count)
        return Select(cores, operators, order, limit)

    def term(self) -> Term:
        node, descending = self.expression(), bool(self.take("DESC"))
        nulls_first = self.tokens.pop() == "FIRST" if self.take("NULLS") else not descending
        return Term(node, descending, nulls_first)

    def alias(self) -> str | None:
        return self.tokens.pop() if self.take("AS") else None

    def core(self) -> Core:
        self.tokens.pop()
        unique = bool(self.take("DISTINCT"))
        columns = self.listed(lambda: (self.expression(), self.alias()))
        sources = []
        while join := self.take("FROM", ",", "JOIN", "LEFT", "RIGHT", "FULL"):
            self.take("JOIN")
            table = self.closed(self.select()) if self.take("(") else self.tokens.pop()
            sources.append(Source(join, table, self.alias() or table, self.clause("ON")))
        where, group = self.clause("WHERE"), self.by_clause("GROUP", self.expression)
        return Core(unique, columns, sources, where, group, self.clause("HAVING"))

    def expression(self, level: int = 0) -> Node:
        left = self.primary()
        while self.tokens[-1] in LEVEL and LEVEL[self.tokens[-1]] >= level:
            negated = self.take("NOT")
            symbol = self.tokens.pop()
            negated = negated or (symbol == "IS" and self.take("NOT"))
            left = self.infix(symbol, left)
            if negated:
                left = Node("NOT", [left])
        return left

    def infix(self, symbol: str, left: Node) -> Node:
        if symbol == "COLLATE":
            return Node(symbol, [left], self.tokens.pop())
        if symbol == "IN":
            self.tokens.pop()
            if self.tokens[-1] == "SELECT":
                return Node(symbol, [left], self.closed(self.select()))
            return Node(
                "OR",
                [Node("=", [left, item]) for item in self.closed(self.listed(self.expression))],
            )
        right = self.expression(LEVEL[symbol] + 1)
        if symbol == "BETWEEN":
            self.tokens.pop()
            return Node(
                "AND", [Node(">=", [left, right]), Node("<=", [left, self.expression(LEVEL["<"])])]
            )
        return Node(symbol, [left, right])

    def primary(self) -> Node:
        token = self.tokens.pop()
        if token == "NOT":
            return Node(token, [self.expression(LEVEL["="])])
        if token == "-":
            return Node(token, [Node("literal", detail=0), self.primary()])
        if token == "+":
            return Node("plus", [self.primary()])
        if token == "(":
            if self.tokens[-1] == "SELECT":
                return Node("scalar", detail=self.closed(self.select()))
            return self.closed(self.expression())
        if token == "CASE":
            return self.case()
        if token[0] == "'":
            return Node("literal", detail=token[1:-1])
        if token[0].isdigit():
            return Node("literal", detail=number(token))
        if token == "NULL":
            return Node("literal")
        return self.call(token) if self.take("(") else Node("column", detail=token)

    def case(self) -> Node:
        base = None if self.tokens[-1] == "WHEN" else self.expression()
        args = []
        while test := self.clause("WHEN"):
            args += [Node("=", [base, test]) if base else test, self.clause("THEN")]
        return self.closed(Node("CASE", [*args, self.clause("ELSE") or Node("literal")]))

    def call(self, name: str) -> Node:
        if name == "EXISTS":
            return self.closed(Node(name, detail=self.select()))
        node = Node(name, distinct=bool(self.take("DISTINCT")))
        if self.take("*"):
            node.args = [Node("literal", detail=True)]
        elif self.tokens[-1] != ")":
            node.args = self.listed(self.expression)
        node.detail = self.closed(self.alias())
        if self.take("FILTER") and self.take("("):
            node.filter = self.closed(self.clause("WHERE"))
        if self.take("OVER") and self.take("("):
            node.window = self.closed(self.window())
        return node

    def window(self) -> Window:
        partition = self.by_clause("PARTITION", self.expression)
        order = self.by_clause("ORDER", self.term)
        unit = self.take("ROWS", "RANGE", "GROUPS")
        if not unit:
            return Window(partition, order, "RANGE", -float("inf"), 0, None)
        between = self.take("BETWEEN")
        start = self.bound()
        end = self.bound() if between and self.take("AND") else 0
        exclude = self.take("EXCLUDE") and self.tokens.pop()
        self.take("ROW")
        return Window(partition, order, unit, start, end, exclude)

    def bound(self) -> float:
        size, direction = self.tokens.pop(), self.tokens.pop()
        distance = float("inf") if size == "UNBOUNDED" else number(size)
        return -distance if direction == "PRECEDING" else distance


# Expressions


@dataclass(frozen=True, eq=False)
class Expr:
    run: Callable[[Row], Value]
    affinity: str | None = None
    collation: str | None = None
    explicit: bool = False  # Whether the collation comes from COLLATE.

    def key(self, row: Row) -> tuple:
        return key(self.run(row), self.collation)


def make_column(affinity: str | None, collation: str | None) -> Expr:
    column = Expr(lambda row: row.get(column), affinity, collation or "BINARY")
    return column


def first_collation(exprs: list[Expr]) -> str | None:
    return next((expr.collation for expr in exprs if expr.collation), None)


def comparer(symbol: str, left: Expr, right: Expr) -> Callable[[Value, Value], int | None]:
    collation = first_collation([side for side in (left, right) if side.explicit] + [left, right])
    affinities = {left.affinity, right.affinity}

    def compare(*values: Value) -> int | None:
        if None in values:
            return int(values[0] is values[1]) if symbol == "IS" else None
        if "NUMERIC" in affinities:
            values = map(numeric_affinity, values)
        elif affinities == {"TEXT", None}:
            values = map(text, values)
        return int(COMPARISONS[symbol](*(key(value, collation) for value in values)))

    return compare


def scalar_function(node: Node, args: list[Expr]) -> Callable[..., Value]:
    kind, collation = node.kind, first_collation(args)
    if kind in COMPARISONS:
        return comparer(kind, *args)
    if kind in LENIENT:
        return LENIENT[kind]
    if kind == "nullif":
        return lambda left, right: None if key(left, collation) == key(right, collation) else left
    if kind == "CASE":
        return lambda *v: next((v[at + 1] for at in range(0, len(v) - 1, 2) if truth(v[at])), v[-1])

    def strict(*values: Value) -> Value:
        if None in values:
            return None
        if kind in ARITHMETIC:
            return ARITHMETIC[kind](*map(number, values))
        if kind == "CAST":
            return cast(*values, node.detail)
        return STRICT[kind](*values) if kind in STRICT else aggregate(kind, list(values), collation)

    return strict


def sort_rows(rows: list[Row], terms: list[Term]) -> list[Row]:
    rows = list(any_order(rows))
    for expr, descending, nulls_first in reversed(terms):
        rows.sort(key=expr.key, reverse=descending)
        rows.sort(key=lambda row, expr=expr: expr.run(row) is None, reverse=nulls_first)
    return rows


def keys(exprs: list[Expr], row: Row) -> tuple:
    return tuple(expr.key(row) for expr in exprs)


def keep(rows: list[Row], condition: Expr | None) -> list[Row]:
    return [row for row in rows if not condition or truth(condition.run(row))]


class Partition:
    """The partition of one row, in the window's order."""

    def __init__(self, window: Window, row: Row) -> None:
        own, terms = keys(window.partition, row), [term.node for term in window.order]
        self.window = window
        self.rows = sort_rows(
            [r for r in row[WINDOW] if keys(window.partition, r) == own], window.order
        )
        self.index = [other is row for other in self.rows].index(True)
        runs = groupby(self.rows, lambda other: keys(terms, other))
        self.groups = [group for group, (_, peers) in enumerate(runs) for _ in peers]
        self.group = self.groups[self.index]

    def distance(self, at: int, bound: float) -> float:
        """How far a row lies after the current one, in the measure that `bound` has."""
        if self.window.unit == "ROWS":
            return at - self.index
        steps = self.groups[at] - self.group
        if self.window.unit == "GROUPS" or abs(bound) in (0, float("inf")):
            return steps
        [term] = self.window.order
        own, other = term.node.run(self.rows[self.index]), term.node.run(self.rows[at])
        if None in (own, other):
            return steps * float("inf") if steps else bound
        return own - other if term.descending else other - own

    def excluded(self, at: int) -> bool:
        if at == self.index:
            return self.window.exclude in ("CURRENT", "GROUP")
        return self.groups[at] == self.group and self.window.exclude in ("GROUP", "TIES")

    def frame(self) -> list[Row]:
        start, end = self.window.start, self.window.end
        return [
            row
            for at, row in enumerate(self.rows)
            if self.distance(at, start) >= start
            and self.distance(at, end) <= end
            and not self.excluded(at)
        ]

    def value(self, name: str, args: list[Expr]) -> Value:
        ranks = {
            "row_number": self.index + 1,
            "rank": self.groups.index(self.group) + 1,
            "dense_rank": self.group + 1,
            "cume_dist": sum(group <= self.group for group in self.groups) / len(self.rows),
        }
        if name in ranks:
            return ranks[name]
        extra = [arg.run(self.rows[self.index]) for arg in args[1:]]
        if name in ("lag", "lead"):
            step = extra[0] if extra else 1
            rows, at = self.rows, self.index + (step if name == "lead" else -step)
        else:
            rows = self.frame()
            at = len(rows) - 1 if name == "last_value" else sum(extra[:1] or [1]) - 1
        if 0 <= at < len(rows):
            return args[0].run(rows[at])
        return extra[1] if extra[1:] else None


class Scope:
    """Compiles the expressions of one SELECT core."""

    def __init__(self, outer: dict[str, Expr]) -> None:
        self.names = dict(outer)
        self.aggregated = False

    def optional(self, node: Node | None) -> Expr | None:
        return node and self.compile(node)

    def compile(self, node: Node) -> Expr:
        if node.kind == "literal":
            return Expr(lambda _: node.detail)
        if node.kind == "column":
            return self.names[node.detail]
        args = [self.compile(arg) for arg in node.args]
        if node.kind == "COLLATE":
            return replace(args[0], collation=node.detail, explicit=True)
        if node.kind == "plus":
            return replace(args[0], affinity=None)
        if node.kind == "scalar":
            query = Query(node.detail, self.names)
            return Expr(lambda row: [*query.run(row), (None,)][0][0], query.columns[0].affinity)
        run = self.operation(node, args)
        if node.kind == "CAST":
            return replace(
                args[0], run=run, affinity="TEXT" if node.detail == "TEXT" else "NUMERIC"
            )
        collation = first_collation([arg for arg in args if arg.explicit])
        return Expr(run, None, collation, bool(collation))

    def operation(self, node: Node, args: list[Expr]) -> Callable[[Row], Value]:
        if node.kind in ("EXISTS", "IN"):
            query = Query(node.detail, self.names)
            if not args:
                return lambda row: int(bool(query.run(row)))
            equal = comparer("=", args[0], query.columns[0])
            return lambda row: connect(
                1, [equal(args[0].run(row), item) for [item] in query.run(row)]
            )
        is_aggregate = (
            node.kind in ("count", "sum", "total", "avg", "min", "max") and len(args) == 1
        )
        if node.window:
            partition = [self.compile(item) for item in node.window.partition]
            order = [term._replace(node=self.compile(term.node)) for term in node.window.order]
            window = node.window._replace(partition=partition, order=order)
            if not is_aggregate:
                return lambda row: Partition(window, row).value(node.kind, args)
            return self.aggregator(node, *args, lambda row: Partition(window, row).frame())
        if is_aggregate:
            self.aggregated = True
            return self.aggregator(node, *args, lambda row: row[GROUP])
        function = scalar_function(node, args)
        return lambda row: function(*(arg.run(row) for arg in args))

    def aggregator(self, node: Node, arg: Expr, rows_of: Callable) -> Callable[[Row], Value]:
        condition = self.optional(node.filter)

        def run(row: Row) -> Value:
            values = [
                value
                for item in keep(rows_of(row), condition)
                if (value := arg.run(item)) is not None
            ]
            if node.distinct:
                values = distinct(values, lambda value: key(value, arg.collation))
            return aggregate(node.kind, values, arg.collation)

        return run


# Queries


class Join:
    def __init__(self, source: Source, scope: Scope, outer: dict[str, Expr]) -> None:
        if isinstance(source.table, str):
            described, rows = TABLES[source.table]
            self.read = lambda _: rows
        else:
            query = Query(source.table, outer)
            names = [name for _, name in source.table.cores[0].columns]
            described = [
                (n, c.affinity, c.collation) for n, c in zip(names, query.columns, strict=True)
            ]
            self.read = query.run
        self.kind, self.columns = source.join, []
        for name, affinity, collation in described:
            self.columns.append(make_column(affinity, collation))
            scope.names[name] = scope.names[f"{source.alias}.{name}"] = self.columns[-1]
        self.condition = scope.optional(source.condition)

    def run(self, lefts: list[Row], outer: Row) -> list[Row]:
        rights = [dict(zip(self.columns, values, strict=True)) for values in self.read(outer)]
        output, matched = [], set()
        for left in lefts:
            partners = [
                at for at, right in enumerate(rights) if keep([left | right], self.condition)
            ]
            matched.update(partners)
            output += [left | rights[at] for at in partners]
            if not partners and self.kind in ("LEFT", "FULL"):
                output.append(left)
        if self.kind in ("RIGHT", "FULL"):
            output += [outer | right for at, right in enumerate(rights) if at not in matched]
        return output


class Block:
    """A compiled SELECT core."""

    def __init__(self, core: Core, outer: dict[str, Expr]) -> None:
        self.scope = scope = Scope(outer)
        self.joins = [Join(source, scope, outer) for source in core.sources]
        self.columns = [scope.compile(node) for node, _ in core.columns]
        self.group = [scope.compile(node) for node in core.group]
        self.where, self.having = scope.optional(core.where), scope.optional(core.having)
        self.distinct = core.distinct

    def run(self, outer: Row) -> list[Row]:
        rows = [outer]
        for join in self.joins:
            rows = join.run(rows, outer)
        rows = keep(rows, self.where)
        if self.group or self.scope.aggregated:
            groups: dict[tuple, list[Row]] = {} if self.group else {(): []}
            for row in any_order(rows):
                groups.setdefault(keys(self.group, row), []).append(row)
            rows = [[*members, outer][0] | {GROUP: members} for members in groups.values()]
        visible: list[Row] = []
        visible += [row | {WINDOW: visible} for row in keep(rows, self.having)]
        return distinct(visible, lambda row: keys(self.columns, row)) if self.distinct else visible


class Query:
    def __init__(self, select: Select, outer: dict[str, Expr]) -> None:
        self.select = select
        self.blocks = [Block(core, outer) for core in select.cores]
        self.columns = self.blocks[0].columns
        if select.operators:
            stacks = zip(*(block.columns for block in self.blocks), strict=True)
            self.columns = [
                Expr(operator.itemgetter(at), None, first_collation(s))
                for at, s in enumerate(stacks)
            ]
        self.order = [term._replace(node=self.order_term(term.node)) for term in select.order]

    def order_term(self, node: Node) -> Expr:
        if node.kind == "COLLATE":
            return replace(self.order_term(node.args[0]), collation=node.detail)
        if node.kind == "literal":
            return self.columns[node.detail - 1]
        return self.blocks[0].scope.compile(node)

    def compound(self, outer: Row) -> list[tuple]:
        rows, *others = (project(block.columns, block.run(outer)) for block in self.blocks)
        for word, other in zip(self.select.operators, others, strict=True):
            if word in ("INTERSECT", "EXCEPT"):
                present = {keys(self.columns, row) for row in other}
                rows = [
                    row
                    for row in rows
                    if (keys(self.columns, row) in present) == (word == "INTERSECT")
                ]
            else:
                rows += other
            if word != "ALL":
                rows = distinct(rows, lambda row: keys(self.columns, row))
        return rows

    def run(self, outer: Row) -> list[tuple]:
        rows = self.compound(outer) if self.select.operators else self.blocks[0].run(outer)
        return project(self.columns, sort_rows(rows, self.order)[self.select.limit])


def project(columns: list[Expr], rows: list[Row]) -> list[tuple]:
    return [tuple(column.run(row) for column in columns) for row in rows]


def show(value: Value) -> str:
    if value is None:
        return ""
    return f"'{value}'" if isinstance(value, str) else text(value)


def query(sql: str) -> list[str]:
    return sorted(",".join(map(show, row)) for row in Query(Parser(sql).select(), {}).run({}))
