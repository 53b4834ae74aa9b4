"""Derived facts with prices, kept up to date by settling the cheapest doubtful fact first.

A fact is doubtful while its price is not its best offer. If the offer is lower, the fact takes it.
If it is higher, the fact is withdrawn, with all that it offers, and waits for its turn again.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Any

Atom = tuple[Any, ...]
Fact = tuple[Any, ...]
Binding = dict[str, int]
Source = tuple[Atom, list[Atom]]
Offer = tuple[int, str, tuple[Fact, ...]]
Delta = tuple[set[Fact], set[Fact]]

COMPARISONS = ("<", "!=")
AGGREGATES = ("not", "count", "sum", "min", "cheapest")


class Violation(Exception):
    def __init__(self, facts: set[Fact]) -> None:
        self.facts = facts


def fit(atom: Atom, fact: Fact, known: Binding) -> Binding | None:
    binding = dict(known)
    for term, number in zip(atom[1:], fact[1:], strict=True):
        if number != (binding.setdefault(term, number) if isinstance(term, str) else term):
            return None
    return binding


class Bag:
    """A multiset that knows its least member."""

    def __init__(self) -> None:
        self.counts: Counter[Any] = Counter()
        self.heap: list[Any] = []

    def add(self, member: Any, times: int) -> None:
        if member not in self.counts:
            heapq.heappush(self.heap, member)
        self.counts[member] += times

    def least(self) -> Any:
        while self.heap and not self.counts[self.heap[0]]:
            del self.counts[heapq.heappop(self.heap)]
        return self.heap[0] if self.heap else None


class Relation:
    """The facts of one predicate, with an index for each set of positions that has been asked."""

    def __init__(self) -> None:
        self.indexes: dict[tuple[int, ...], dict[Fact, set[Fact]]] = {(): defaultdict(set)}

    def toggle(self, fact: Fact) -> None:
        for positions, index in self.indexes.items():
            index[tuple(fact[at] for at in positions)] ^= {fact}

    def candidates(self, atom: Atom, binding: Binding) -> set[Fact]:
        terms = [binding.get(term, term) for term in atom[1:]]
        known = {at: term for at, term in enumerate(terms, 1) if isinstance(term, int)}
        positions = tuple(known)
        if positions not in self.indexes:
            index = self.indexes[positions] = defaultdict(set)
            for fact in self.indexes[()][()]:
                index[tuple(fact[at] for at in positions)].add(fact)
        return self.indexes[positions][tuple(known.values())]


class Group:
    """The facts that a condition looks at for one value of its outer variables.

    `result` is what the matches have been told, and is None while the condition is false.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.total = 0
        self.values = Bag()
        self.matches: set[Match] = set()
        self.result = self.compute()

    def compute(self) -> int | None:
        if self.kind == "not":
            return None if self.total else 0
        return self.total if self.kind in ("count", "sum") else self.values.least()


class Aggregate:
    def __init__(self, condition: Atom, outer: set[str]) -> None:
        self.kind, *self.variables, self.atom = condition
        self.outer = [term for term in self.atom[1:] if term in outer]
        self.groups: dict[Fact, Group] = defaultdict(lambda: Group(self.kind))

    def group(self, binding: Binding) -> Group:
        return self.groups[tuple(binding[variable] for variable in self.outer)]

    def record(self, fact: Fact, price: int, times: int) -> Group | None:
        binding = fit(self.atom, fact, {})
        if binding is None:
            return None
        value = price if self.kind == "cheapest" else 1
        if self.kind in ("sum", "min"):
            value = binding[self.variables[1]]
        group = self.group(binding)
        group.total += times * value
        group.values.add(value, times)
        return group


class Rule:
    def __init__(self, name: str, source: Source) -> None:
        self.name = name
        self.head, body = source
        self.atoms = [part for part in body if part[0] not in COMPARISONS + AGGREGATES]
        self.comparisons = [part for part in body if part[0] in COMPARISONS]
        outer = {term for atom in self.atoms for term in atom[1:] if isinstance(term, str)}
        self.aggregates = [Aggregate(part, outer) for part in body if part[0] in AGGREGATES]
        self.matches: dict[tuple[Fact, ...], Match] = {}


@dataclass(eq=False)
class Match:
    """Facts for all the atoms of a body. It makes an offer while its conditions are true."""

    rule: Rule
    facts: tuple[Fact, ...]
    binding: Binding
    price: int
    groups: list[Group] = field(default_factory=list)
    offered: Fact | None = None

    def head(self) -> Fact | None:
        binding = dict(self.binding)
        for aggregate, group in zip(self.rule.aggregates, self.groups, strict=True):
            if group.result is None:
                return None
            if aggregate.variables:
                binding[aggregate.variables[0]] = group.result
        for sign, *terms in self.rule.comparisons:
            left, right = (binding.get(term, term) for term in terms)
            if not (left < right if sign == "<" else left != right):
                return None
        predicate, *terms = self.rule.head
        return predicate, *(binding.get(term, term) for term in terms)


def stratify(rules: Collection[Rule]) -> Counter[str]:
    """Gives each predicate a level above those that its conditions look at."""
    levels: Counter[str] = Counter()
    for _ in range(len(rules) + 1):
        before = levels.copy()
        for rule in rules:
            needs = [levels[atom[0]] for atom in (rule.head, *rule.atoms)]
            needs += [levels[aggregate.atom[0]] + 1 for aggregate in rule.aggregates]
            levels[rule.head[0]] = max(needs)
        if levels == before:
            return levels
    raise ValueError


class Database:
    def __init__(self, rules: dict[str, Source]) -> None:
        self.rules: dict[str, Rule] = {}
        self.sources: dict[str, Source | None] = {}
        self.given: dict[Fact, int | None] = {}
        self.prices: dict[Fact, int] = {}
        self.relations: dict[str, Relation] = defaultdict(Relation)
        self.offers: dict[Fact, Bag] = defaultdict(Bag)
        self.users: dict[Fact, set[Match]] = defaultdict(set)
        self.joins: dict[str, set[tuple[Rule, int]]] = defaultdict(set)
        self.watchers: dict[str, set[Aggregate]] = defaultdict(set)
        self.queue: list[tuple[int, float, int, Fact | Group]] = []
        self.tickets = count()
        self.change_rules(rules)

    def query(self, atom: Atom) -> set[Fact]:
        candidates = self.relations[atom[0]].candidates(atom, {})
        return {fact for fact in candidates if fit(atom, fact, {}) is not None}

    def price(self, fact: Fact) -> int | None:
        return self.prices.get(fact)

    def why(self, fact: Fact) -> str | tuple[str, tuple[Fact, ...]] | None:
        offer = self.offers[fact].least()
        if offer is None:
            return None
        return offer[1:] if offer[1] else "given"

    def repriced(self) -> dict[Fact, int]:
        return dict(self.latest)

    def update(self, add: Collection[Fact] = (), remove: Collection[Fact] = ()) -> Delta:
        prices = add if isinstance(add, dict) else dict.fromkeys(add, 1)
        return self.change(self.give, self.given, dict.fromkeys(remove) | prices)

    def change_rules(self, rules: dict[str, Source | None]) -> Delta:
        return self.change(self.define, self.sources, rules)

    def change(self, write: Any, current: dict[Any, Any], new: dict[Any, Any]) -> Delta:
        old = {key: current.get(key) for key in new}
        write(new)
        before = self.settle()
        after = {fact: self.prices.get(fact) for fact in before}
        gained = {fact for fact in before if before[fact] is None}
        lost = {fact for fact in before if after[fact] is None}
        if forbidden := {fact for fact in gained if fact[0] == "never"}:
            write(old)
            self.settle()
            raise Violation(forbidden)
        self.latest = {fact: after[fact] for fact in before.keys() - gained - lost}
        return gained, lost

    def give(self, prices: dict[Fact, int | None]) -> None:
        for fact, price in prices.items():
            if self.given.get(fact) is not None:
                self.offer(fact, (self.given[fact], "", ()), -1)
            if price is not None:
                self.offer(fact, (price, "", ()), 1)
            self.given[fact] = price

    def define(self, sources: dict[str, Source | None]) -> None:
        added = {name: Rule(name, source) for name, source in sources.items() if source}
        kept = {name: rule for name, rule in self.rules.items() if name not in sources}
        self.levels = stratify((kept | added).values())
        for name in self.rules.keys() & sources:
            self.toggle_rule(self.rules[name])
            for match in list(self.rules[name].matches.values()):
                self.unmatch(match)
        self.rules = kept | added
        self.sources.update(sources)
        for rule in added.values():
            self.toggle_rule(rule)
            for aggregate in rule.aggregates:
                for fact in self.query(aggregate.atom):
                    self.record(aggregate, fact, 1)
            self.join(rule, {}, {})

    def toggle_rule(self, rule: Rule) -> None:
        for position, atom in enumerate(rule.atoms):
            self.joins[atom[0]] ^= {(rule, position)}
        for aggregate in rule.aggregates:
            self.watchers[aggregate.atom[0]] ^= {aggregate}

    def settle(self) -> dict[Fact, int | None]:
        """Returns the old prices of the changed facts. No other fact is ever withdrawn."""
        before: dict[Fact, int | None] = {}
        while self.queue:
            _, urgency, _, subject = heapq.heappop(self.queue)
            if isinstance(subject, Group):
                self.publish(subject)
            elif urgency == self.urgency(subject):
                price = self.prices.get(subject)
                before.setdefault(subject, price)
                if price is not None:
                    self.withdraw(subject)
                if urgency != price:
                    self.establish(subject, urgency)
                self.doubt(subject)
        return before

    def urgency(self, fact: Fact) -> float | None:
        offer = self.offers[fact].least()
        best, price = offer[0] if offer else math.inf, self.prices.get(fact, math.inf)
        return None if best == price else min(best, price)

    def doubt(self, fact: Fact) -> None:
        urgency = self.urgency(fact)
        if urgency is not None:
            heapq.heappush(self.queue, (self.levels[fact[0]], urgency, next(self.tickets), fact))

    def offer(self, fact: Fact, offer: Offer, times: int) -> None:
        self.offers[fact].add(offer, times)
        self.doubt(fact)

    def establish(self, fact: Fact, price: int) -> None:
        self.prices[fact] = price
        self.announce(fact, 1)
        for rule, position in self.joins[fact[0]]:
            self.join_with(rule, {}, {}, position, fact)

    def withdraw(self, fact: Fact) -> None:
        self.announce(fact, -1)
        del self.prices[fact]
        for match in list(self.users[fact]):
            self.unmatch(match)

    def announce(self, fact: Fact, times: int) -> None:
        self.relations[fact[0]].toggle(fact)
        for aggregate in self.watchers[fact[0]]:
            self.record(aggregate, fact, times)

    def record(self, aggregate: Aggregate, fact: Fact, times: int) -> None:
        """The group is published only when all the facts of its level are settled."""
        if group := aggregate.record(fact, self.prices[fact], times):
            heapq.heappush(self.queue, (self.levels[fact[0]], math.inf, next(self.tickets), group))

    def publish(self, group: Group) -> None:
        if group.result != group.compute():
            group.result = group.compute()
            for match in group.matches:
                self.redirect(match, match.head())

    def join_with(
        self, rule: Rule, chosen: dict[int, Fact], binding: Binding, position: int, fact: Fact
    ) -> None:
        extended = fit(rule.atoms[position], fact, binding)
        if extended is not None:
            self.join(rule, chosen | {position: fact}, extended)

    def join(self, rule: Rule, chosen: dict[int, Fact], binding: Binding) -> None:
        options = {
            position: self.relations[atom[0]].candidates(atom, binding)
            for position, atom in enumerate(rule.atoms)
            if position not in chosen
        }
        if not options:
            self.add_match(rule, tuple(chosen[at] for at in sorted(chosen)), binding)
            return
        position = min(options, key=lambda at: len(options[at]))
        for fact in options[position]:
            self.join_with(rule, chosen, binding, position, fact)

    def add_match(self, rule: Rule, facts: tuple[Fact, ...], binding: Binding) -> None:
        if facts in rule.matches:
            return
        price = 1 + sum(self.prices[fact] for fact in facts)
        match = rule.matches[facts] = Match(rule, facts, binding, price)
        match.groups = [aggregate.group(binding) for aggregate in rule.aggregates]
        for group in match.groups:
            group.matches.add(match)
        for fact in facts:
            self.users[fact].add(match)
        self.redirect(match, match.head())

    def unmatch(self, match: Match) -> None:
        del match.rule.matches[match.facts]
        for group in match.groups:
            group.matches.remove(match)
        for fact in match.facts:
            self.users[fact].discard(match)
        self.redirect(match, None)

    def redirect(self, match: Match, head: Fact | None) -> None:
        for fact, times in ((match.offered, -1), (head, 1)):
            if fact:
                self.offer(fact, (match.price, match.rule.name, match.facts), times)
        match.offered = head
