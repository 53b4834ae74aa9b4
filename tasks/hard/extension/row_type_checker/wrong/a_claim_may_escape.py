"""Type inference by unifying graphs, with levels for generalising and a trail for taking back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Expression = Any
Nodes = list[tuple[Any, ...]]

VARIABLES = ("var", "rest")
LABELLED = ("record", "variant")


class Rejected(Exception):
    pass


@dataclass(eq=False)
class Type:
    """A node of a graph. A rest that is known has a link to a "row" of further labels."""

    kind: str
    parts: tuple["Type", ...] = ()
    fields: dict[str, "Type"] = field(default_factory=dict)
    rest: "Type | None" = None
    level: int = 0
    comparable: bool = False
    lacks: frozenset[str] = frozenset()
    link: "Type | None" = None

    def resolved(self) -> "Type":
        node = self
        while node.link:
            node = node.link
        return node

    def row(self) -> tuple[dict[str, "Type"], "Type | None"]:
        fields, rest = dict(self.fields), self.rest
        while rest and rest.link:
            fields.update(rest.link.fields)
            rest = rest.link.rest
        return dict(sorted(fields.items())), rest

    def children(self) -> list["Type"]:
        fields, rest = self.row()
        return [child.resolved() for child in (*self.parts, *fields.values(), rest) if child]


class Scheme(NamedTuple):
    """A smallest graph. `shared` gives the live variable for each node that is not generalised."""

    nodes: Nodes
    shared: dict[int, Type]


def walk(roots: Iterable[Type], stop_at: str | None = None) -> list[Type]:
    """The nodes below the roots, in depth-first order."""
    seen: dict[Type, None] = {}
    stack = [root.resolved() for root in roots]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            if node.kind != stop_at:
                stack.extend(reversed(node.children()))
    return list(seen)


def classify(nodes: list[Type]) -> dict[Type, int]:
    """Numbers the distinct trees, in the order of their first nodes."""
    children = {node: node.children() for node in nodes}
    keys = {node: node if node.kind in VARIABLES else (node.kind, *node.row()[0]) for node in nodes}
    classes = None
    while True:
        numbers: dict[Any, int] = {}
        finer = {node: numbers.setdefault(keys[node], len(numbers)) for node in nodes}
        if finer == classes:
            return finer
        classes = finer
        keys = {node: (finer[node], *map(finer.get, children[node])) for node in nodes}


def freeze(root: Type, level: int) -> Scheme:
    """Generalises the variables above `level`."""
    classes = classify(walk([root]))
    order: dict[int, Type] = {}
    stack = [root.resolved()]
    while stack:
        node = stack.pop()
        if classes[node] not in order:
            order[classes[node]] = node
            stack.extend(reversed(node.children()))
    indexes = {number: index for index, number in enumerate(order)}
    index_of = {node: indexes[number] for node, number in classes.items()}
    variables = [node for node in classes if node.kind in VARIABLES]
    shared = {index_of[node]: node for node in variables if node.level <= level}
    return Scheme([describe(node, index_of) for node in order.values()], shared)


def describe(node: Type, index_of: dict[Type, int]) -> tuple[Any, ...]:
    if node.kind in LABELLED:
        fields, rest = node.row()
        indexes = {label: index_of[part.resolved()] for label, part in fields.items()}
        return node.kind, indexes, index_of.get(rest)
    details = [index_of[child] for child in node.children()]
    if node.kind == "rest":
        details.append(sorted(node.lacks))
    if node.comparable:
        details.append("eq")
    return node.kind, *details


def thaw(scheme: Scheme, level: int) -> list[Type]:
    types = [
        scheme.shared.get(index) or Type(node[0], level=level)
        for index, node in enumerate(scheme.nodes)
    ]
    for index, (kind, *details) in enumerate(scheme.nodes):
        node = types[index]
        if kind in LABELLED:
            node.fields = {label: types[part] for label, part in details[0].items()}
            node.rest = None if details[1] is None else types[details[1]]
        elif kind not in VARIABLES:
            node.parts = tuple(types[part] for part in details)
        elif index not in scheme.shared:
            node.comparable = "eq" in details
            if kind == "rest":
                node.lacks = frozenset(details[0])
    return types


def is_value(expression: Expression) -> bool:
    match expression:
        case ("record", fields):
            return all(map(is_value, fields.values()))
        case ("tag", _, content):
            return is_value(content)
        case (kind, *_):
            return kind in ("fun", "rec")
    return True


def unsafe_parts(root: Type) -> set[Type]:
    """All that lies in a cell, or behind an odd number of arguments."""
    queue = [(root.resolved(), False)]
    seen = set(queue)
    for node, odd in queue:
        for position, child in enumerate(node.children()):
            state = (child, odd != (node.kind == "fun" and position == 0))
            if state not in seen:
                seen.add(state)
                queue.append(state)
    cells = [node for node, _ in queue if node.kind == "ref"]
    return {node for node, odd in queue if odd}.union(walk(cells))


class Session:
    def __init__(self, recursive: bool = False) -> None:
        self.guards = LABELLED if recursive else ()
        self.scope: dict[str, Scheme | Type | None] = {}
        self.level = 0
        self.trail: list[tuple[dict[str, Any], str, Any]] = []
        self.marks: list[int] = []
        self.linked: list[Type] = []

    def infer(self, expression: Expression) -> Nodes:
        mark = len(self.trail)
        with self.attempt():
            nodes = freeze(self.check(expression), 0).nodes
        self.rewind(mark)
        return nodes

    def define(self, name: str, expression: Expression) -> Nodes:
        mark = len(self.trail)
        with self.attempt():
            self.assign(self.scope, name, self.generalise(expression))
        self.marks.append(mark)
        return self.type_of(name)

    def type_of(self, name: str) -> Nodes:
        nodes, shared = freeze(self.look_up(name, 1), 0)
        return [(*node, "weak") if index in shared else node for index, node in enumerate(nodes)]

    def undo(self) -> None:
        self.rewind(self.marks.pop())

    @contextmanager
    def attempt(self) -> Iterator[None]:
        mark, self.level, self.linked = len(self.trail), 0, []
        try:
            yield
            self.refuse_cycles()
        except Rejected:
            self.rewind(mark)
            raise

    def assign(self, table: dict[str, Any], key: str, value: Any) -> None:
        self.trail.append((table, key, table.get(key)))
        table[key] = value

    def rewind(self, mark: int) -> None:
        while len(self.trail) > mark:
            table, key, value = self.trail.pop()
            table[key] = value

    def refuse_cycles(self) -> None:
        """A new cycle passes through a new link, even if the result's type does not hold it."""
        edges = {node: node.children() for node in walk(self.linked)}
        edges.update({node: [] for node in edges if node.kind in self.guards})
        parents = Counter(child for children in edges.values() for child in children)
        free = [node for node in edges if not parents[node]]
        for node in free:
            for child in edges[node]:
                parents[child] -= 1
                if not parents[child]:
                    free.append(child)
        if len(free) < len(edges):
            raise Rejected

    def link(self, node: Type, target: Type) -> None:
        self.assign(vars(node), "link", target)
        self.linked.append(target)

    def lower(self, nodes: Iterable[Type], level: int) -> None:
        for node in nodes:
            self.assign(vars(node), "level", min(node.level, level))

    def demand_comparable(self, root: Type) -> None:
        for node in walk([root], stop_at="ref"):
            if node.kind == "fun":
                raise Rejected
            if node.kind in VARIABLES:
                self.assign(vars(node), "comparable", True)

    def bind(self, variable: Type, target: Type) -> None:
        self.link(variable, target)
        self.lower(walk([target]), variable.level)
        if variable.comparable:
            self.demand_comparable(target)

    def unify(self, first: Type, second: Type) -> None:
        pairs = [(first, second)]
        while pairs:
            one, other = (node.resolved() for node in pairs.pop())
            if one is other:
                continue
            if one.kind == "var":
                self.bind(one, other)
            elif other.kind == "var":
                self.bind(other, one)
            elif one.kind != other.kind:
                raise Rejected
            else:
                pairs.extend(zip(one.parts, other.parts, strict=True))
                pairs.extend(self.unify_rows(one, other))
                self.link(one, other)

    def unify_rows(self, one: Type, other: Type) -> list[tuple[Type, Type]]:
        """Gives both the same labels and rest, and returns the pairs that are still to unify."""
        (left, left_rest), (right, right_rest) = one.row(), other.row()
        rest = None
        if left_rest and right_rest:
            rest = self.fresh_rest(left_rest.lacks | right_rest.lacks)
        for own, others, old in ((left, right, left_rest), (right, left, right_rest)):
            extra = {label: others[label] for label in others if label not in own}
            if extra and not (old and old.lacks.isdisjoint(extra)):
                raise Rejected
            if old and left_rest is not right_rest:
                self.bind(old, Type("row", fields=extra, rest=rest))
        return [(left[label], right[label]) for label in left if label in right]

    def fresh(self) -> Type:
        return Type("var", level=self.level)

    def fresh_rest(self, lacks: Iterable[str]) -> Type:
        return Type("rest", level=self.level, lacks=frozenset(lacks))

    def look_up(self, name: str, level: int) -> Type:
        found = self.scope.get(name)
        if found is None:
            raise Rejected
        return thaw(found, level)[0] if isinstance(found, Scheme) else found

    def generalise(self, expression: Expression) -> Scheme:
        self.level += 1
        root = self.check(expression)
        self.level -= 1
        if not is_value(expression):
            self.lower(unsafe_parts(root), self.level)
        return freeze(root, self.level)

    def within(self, names: dict[str, Scheme | Type], body: Expression) -> Type:
        hidden = {name: self.scope.get(name) for name in names}
        self.scope.update(names)
        try:
            return self.check(body)
        finally:
            self.scope.update(hidden)

    def expect(self, expression: Expression, wanted: Type) -> Type:
        self.unify(self.check(expression), wanted)
        return wanted

    def check(self, expression: Expression) -> Type:
        if isinstance(expression, str):
            return self.look_up(expression, self.level)
        if isinstance(expression, int):
            return Type("bool" if isinstance(expression, bool) else "int")
        return getattr(self, "check_" + expression[0])(*expression[1:])

    def check_fun(self, name: str, body: Expression) -> Type:
        argument = self.fresh()
        return Type("fun", (argument, self.within({name: argument}, body)))

    def check_rec(self, own_name: str, name: str, body: Expression) -> Type:
        argument, result = self.fresh(), self.fresh()
        function = Type("fun", (argument, result))
        self.unify(self.within({own_name: function, name: argument}, body), result)
        return function

    def check_call(self, function: Expression, argument: Expression) -> Type:
        result = self.fresh()
        self.expect(function, Type("fun", (self.check(argument), result)))
        return result

    def check_if(self, condition: Expression, first: Expression, second: Expression) -> Type:
        self.expect(condition, Type("bool"))
        return self.expect(first, self.check(second))

    def check_add(self, first: Expression, second: Expression) -> Type:
        return self.expect(first, self.expect(second, Type("int")))

    def check_let(self, name: str, bound: Expression, body: Expression) -> Type:
        return self.within({name: self.generalise(bound)}, body)

    def check_ref(self, content: Expression) -> Type:
        return Type("ref", (self.check(content),))

    def check_read(self, cell: Expression) -> Type:
        return self.expect(cell, Type("ref", (self.fresh(),))).parts[0]

    def check_write(self, cell: Expression, content: Expression) -> Type:
        return self.expect(content, self.check_read(cell))

    def check_record(self, fields: dict[str, Expression]) -> Type:
        return Type("record", fields={label: self.check(part) for label, part in fields.items()})

    def having(self, record: Expression, label: str) -> Type:
        wanted = Type("record", fields={label: self.fresh()}, rest=self.fresh_rest([label]))
        return self.expect(record, wanted)

    def check_get(self, record: Expression, label: str) -> Type:
        return self.having(record, label).fields[label]

    def check_remove(self, record: Expression, label: str) -> Type:
        return Type("record", rest=self.having(record, label).rest)

    def check_extend(self, record: Expression, label: str, content: Expression) -> Type:
        rest = self.fresh_rest([label])
        self.expect(record, Type("record", rest=rest))
        return Type("record", fields={label: self.check(content)}, rest=rest)

    def check_tag(self, label: str, content: Expression) -> Type:
        return Type("variant", fields={label: self.check(content)}, rest=self.fresh_rest([label]))

    def check_match(self, subject: Expression, arms: dict[str, Any], other: Any) -> Type:
        fields = {label: self.fresh() for label in arms}
        rest = self.fresh_rest(arms) if other else None
        self.expect(subject, Type("variant", fields=fields, rest=rest))
        cases = [(fields[label], arm) for label, arm in arms.items()]
        if other:
            cases.append((Type("variant", rest=rest), other))
        result = self.fresh()
        for content, (name, body) in cases:
            self.unify(self.within({name: content}, body), result)
        return result

    def check_equal(self, first: Expression, second: Expression) -> Type:
        self.demand_comparable(self.expect(first, self.check(second)))
        return Type("bool")

    def check_has(self, expression: Expression, nodes: Nodes) -> Type:
        """The claim holds if unifying with it leaves it as general as it was."""
        scheme = self.generalise(expression)
        claimed = thaw(Scheme(nodes, {}), self.level + 1)[0]
        before = freeze(claimed, self.level)
        self.level += 1
        self.unify(thaw(scheme, self.level)[0], claimed)
        self.level -= 1
        if freeze(claimed, self.level).nodes != before.nodes:
            raise Rejected
        return thaw(before, self.level)[0]
