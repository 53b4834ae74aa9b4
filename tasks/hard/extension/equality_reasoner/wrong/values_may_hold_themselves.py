"""Congruence closure with a trail, which trades equalities with one solver for each operation.

All the laws are Horn clauses, and no two operations share one. So it is enough for each solver to
report the classes that it finds equal, until none finds more.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

Term = Any
# How often each class occurs in a product, a union or a sum.
Form = tuple[int, ...]
Equations = list[tuple[Form, Form]]
Normaliser = Callable[[Form], Hashable]


def plus(form: Form, other: Form, times: int = 1) -> Form:
    return tuple(mine + times * theirs for mine, theirs in zip(form, other, strict=True))


def products(equations: Equations) -> Normaliser:
    """Completes the equations to rules that give each product one normal form."""
    rules: Equations = []

    def normal(form: Form) -> Form:
        while rule := next((rule for rule in rules if divides(rule[0], form)), None):
            form = plus(plus(form, rule[0], -1), rule[1])
        return form

    pending = list(equations)
    while pending:
        pending.sort(key=lambda sides: -sum(map(sum, sides)))
        small, large = sorted(map(normal, pending.pop()), key=lambda form: (sum(form), form))
        if small == large:
            continue
        for left, right in list(rules):
            if divides(large, left):
                rules.remove((left, right))
                pending.append((left, right))
            elif any(map(min, large, left)):
                both = tuple(map(max, large, left))
                pending.append(
                    (plus(plus(both, large, -1), small), plus(plus(both, left, -1), right))
                )
        rules.append((large, small))
    return normal


def divides(part: Form, whole: Form) -> bool:
    return all(map(int.__le__, part, whole))


def unions(equations: Equations) -> Normaliser:
    """The normal form of a union has every operand that it absorbs."""

    def members(form: Form) -> frozenset[int]:
        return frozenset(index for index, times in enumerate(form) if times)

    sides = [(members(left), members(right)) for left, right in equations]

    def normal(form: Form) -> frozenset[int]:
        found, before = members(form), None
        while found != before:
            before = found
            for left, right in sides:
                if left <= found or right <= found:
                    found |= left | right
        return found

    return normal


def sums(equations: Equations) -> Normaliser:
    """Brings the sums that are zero to echelon form. Nothing may be divided."""
    rows = [plus(left, right, -1) for left, right in equations]
    pivots: list[tuple[int, Form]] = []
    while rows := [row for row in rows if any(row)]:
        column = min(next(at for at, times in enumerate(row) if times) for row in rows)
        pivot = min((row for row in rows if row[column]), key=lambda row: abs(row[column]))
        rows = [plus(row, pivot, -(row[column] // pivot[column])) for row in rows]
        if any(row[column] for row in rows):
            rows.append(pivot)
        else:
            pivots.append((column, pivot))

    def normal(form: Form) -> Form:
        for column, pivot in pivots:
            form = plus(form, pivot, -(form[column] // pivot[column]))
        return form

    return normal


SOLVERS = {"*": products, "|": unions, "+": sums}


@dataclass(eq=False)
class Node:
    """A term. The last four fields describe its class, and count only in the class's root."""

    name: str
    arguments: tuple["Node", ...]
    times: tuple[int, ...] = ()
    parent: "Node | None" = None
    size: int = 1
    users: list["Node"] = field(default_factory=list)
    unlike: list["Node"] = field(default_factory=list)
    built: "Node | None" = None

    def root(self) -> "Node":
        node = self
        while node.parent:
            node = node.parent
        return node

    def signature(self) -> tuple[str, tuple["Node", ...], tuple[int, ...]]:
        return self.name, tuple(argument.root() for argument in self.arguments), self.times


def implied(name: str, known: tuple[tuple[Node, Any], ...]) -> list[tuple[Node, Node]]:
    """The classes that one operation makes equal, given the class and signature of each use."""
    operands = list(dict.fromkeys(root for _, (_, roots, _) in known for root in roots))
    forms = {root: [tuple(int(root is other) for other in operands)] for root in operands}
    for root, (_, roots, times) in known:
        counts: Counter[Node] = Counter()
        for operand, number in zip(roots, times, strict=True):
            counts[operand] += number
        forms.setdefault(root, []).append(tuple(counts[operand] for operand in operands))
    normal = SOLVERS[name]([pair for same in forms.values() for pair in pairwise(same)])
    classes = defaultdict(list)
    for root, same in forms.items():
        classes[normal(same[0])].append(root)
    return [pair for roots in classes.values() for pair in pairwise(roots)]


def operation_of(term: Term) -> str | None:
    if isinstance(term, str):
        return None
    if term == 0 or term[0] == "-" or isinstance(term[0], int):
        return "+"
    return term[0] if term[0] in SOLVERS else None


def operands_of(term: Term, name: str, times: int) -> Iterator[tuple[Term, int]]:
    if operation_of(term) != name:
        yield term, times
    elif term != 0:
        head, *parts = term
        factor = {name: 1, "-": -1}.get(head, head)
        for part in parts:
            yield from operands_of(part, name, times * factor)


class Fact(NamedTuple):
    equal: bool
    left: Term
    right: Term


class Closure:
    def __init__(self) -> None:
        self.table: dict[Hashable, Node] = {}
        self.operations: dict[str, list[Node]] = {name: [] for name in SOLVERS}
        self.broken = False
        self.trail: list[tuple[Any, ...]] = []
        self.implied = lru_cache(implied)

    def rewind(self, mark: int) -> None:
        while len(self.trail) > mark:
            undo, *arguments = self.trail.pop()
            undo(*arguments)

    @contextmanager
    def supposing(self, *facts: Fact) -> Iterator[None]:
        mark = len(self.trail)
        for fact in facts:
            self.assume(fact)
        yield
        self.rewind(mark)

    def assign(self, owner: object, attribute: str, value: Any) -> None:
        self.trail.append((setattr, owner, attribute, getattr(owner, attribute)))
        setattr(owner, attribute, value)

    def extend(self, items: list[Node], more: list[Node]) -> None:
        self.trail.append((items.__delitem__, slice(len(items), None)))
        items.extend(more)

    def enter(self, node: Node) -> Node:
        """Returns the node that has this one's signature, which it becomes if there is none."""
        signature = node.signature()
        if signature not in self.table:
            self.table[signature] = node
            self.trail.append((self.table.pop, signature))
        return self.table[signature]

    def add(self, term: Term) -> Node:
        if name := operation_of(term):
            operands = list(operands_of(term, name, 1))
            arguments = tuple(self.add(operand) for operand, _ in operands)
            node = Node(name, arguments, tuple(times for _, times in operands))
        else:
            name, *parts = [term] if isinstance(term, str) else term
            node = Node(name, tuple(map(self.add, parts)))
        known = self.enter(node)
        if known is node:
            for argument in node.arguments:
                self.extend(argument.root().users, [node])
            if name in SOLVERS:
                self.extend(self.operations[name], [node])
            elif name[0].isupper():
                node.built = node
        return known

    def assume(self, fact: Fact) -> None:
        left, right = self.add(fact.left).root(), self.add(fact.right).root()
        if fact.equal:
            self.settle([(left, right)])
        elif left is right:
            self.assign(self, "broken", True)
        else:
            self.extend(left.unlike, [right])
            self.extend(right.unlike, [left])
            self.settle([])

    def settle(self, pairs: list[tuple[Node, Node]]) -> None:
        merged = []
        while not self.broken and (pairs := pairs or self.ask_solvers()):
            one, other = (node.root() for node in pairs.pop())
            if one is not other:
                pairs += self.merge(*sorted((one, other), key=lambda root: root.size))
                merged.append(one)
        if False:
            self.assign(self, "broken", True)

    def ask_solvers(self) -> list[tuple[Node, Node]]:
        pairs = []
        for name, nodes in self.operations.items():
            if nodes:
                pairs += self.implied(name, tuple((n.root(), n.signature()) for n in nodes))
        return pairs

    def merge(self, small: Node, large: Node) -> list[tuple[Node, Node]]:
        """Returns the pairs that must be merged in consequence."""
        self.assign(small, "parent", large)
        self.assign(large, "size", large.size + small.size)
        self.extend(large.users, small.users)
        self.extend(large.unlike, small.unlike)
        pairs = [(user, self.enter(user)) for user in small.users]
        clash = any(node.root() is large for node in small.unlike)
        if not large.built:
            self.assign(large, "built", small.built)
        elif small.built and small.built.name == large.built.name:
            pairs += zip(small.built.arguments, large.built.arguments, strict=True)
        elif small.built:
            clash = True
        if clash:
            self.assign(self, "broken", True)
        return pairs

    def refutes(self, *facts: Fact) -> bool:
        with self.supposing(*facts):
            return self.broken

    def blame(self, facts: list[tuple[str, Fact]]) -> list[tuple[str, Fact]]:
        """The best part of these facts that breaks the closure, as all of them do."""
        if self.broken:
            return []
        if len(facts) == 1:
            return facts
        older, newer = facts[: len(facts) // 2], facts[len(facts) // 2 :]
        with self.supposing(*(fact for _, fact in older)):
            newer = self.blame(newer)
        with self.supposing(*(fact for _, fact in newer)):
            return self.blame(older) + newer


def has_cycle(starts: list[Node]) -> bool:
    """Whether the constructors below these classes lead in a circle."""
    finished: dict[Node, bool] = {}
    stack = [(node.root(), False) for node in starts]
    while stack:
        root, leaving = stack.pop()
        if leaving:
            finished[root] = True
        elif root in finished:
            if not finished[root]:
                return True
        elif root.built:
            finished[root] = False
            stack.append((root, True))
            stack.extend((argument.root(), False) for argument in root.built.arguments)
    return False


class Reasoner:
    def __init__(self) -> None:
        self.closure = Closure()
        self.facts: dict[str, Fact] = {}
        self.marks: dict[str, int] = {}

    def assume(self, label: str, fact: Fact) -> None:
        self.facts[label], self.marks[label] = fact, len(self.closure.trail)
        self.closure.assume(fact)

    def assume_equal(self, label: str, a: Term, b: Term) -> None:
        self.assume(label, Fact(True, a, b))

    def assume_different(self, label: str, a: Term, b: Term) -> None:
        self.assume(label, Fact(False, a, b))

    def consistent(self) -> bool:
        return not self.closure.broken

    def equal(self, a: Term, b: Term) -> bool:
        return self.closure.refutes(Fact(False, a, b))

    def different(self, a: Term, b: Term) -> bool:
        return self.closure.refutes(Fact(True, a, b))

    def partition(self, terms: list[Term]) -> list[int]:
        closure = self.closure
        if closure.broken:
            return [0] * len(terms)
        firsts: dict[Node, int] = {}
        with closure.supposing():
            nodes = [closure.add(term) for term in terms]
            closure.settle([])
            return [firsts.setdefault(node.root(), index) for index, node in enumerate(nodes)]

    def retract(self, label: str) -> None:
        self.closure.rewind(self.marks[label])
        later = []
        while label in self.facts:
            later.append(self.facts.popitem())
        for entry in reversed(later[:-1]):
            self.assume(*entry)

    def explain(self, a: Term, b: Term) -> list[str] | None:
        return self.culprits(Fact(False, a, b))

    def conflict(self) -> list[str] | None:
        return self.culprits()

    def culprits(self, *supposed: Fact) -> list[str] | None:
        if not self.closure.refutes(*supposed):
            return None
        closure = Closure()
        with closure.supposing(*supposed):
            return [label for label, _ in closure.blame(list(self.facts.items()))]
