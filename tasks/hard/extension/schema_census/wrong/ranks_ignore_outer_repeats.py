"""Counts values by their kind: the set of the shapes that they fit, of those that matter.

A list's kind follows from its members' kinds by a deterministic automaton, so nothing is counted
twice. For "distinct", the automaton also remembers the sorts of the first members, and is told
whether the next one repeats one of them.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple

Shape = Any
# Inside, a list is a tuple, so that it can be a key.
Value = int | tuple[Any, ...]
Kind = frozenset[int]

COMPARED = 3
MAIN = 0


class State(NamedTuple):
    """Part of a list has been read. `held` has the sorts that the next member must not repeat.

    It is None when no later member matters to "distinct". A sort is a kind, with a size where
    sizes are counted.
    """

    places: frozenset[int]
    distinct: bool
    held: tuple[Hashable, ...] | None


class Automaton:
    """All the list patterns as one graph of places, and the kinds that they lead to."""

    def __init__(self, definitions: dict[str, Shape]) -> None:
        self.definitions = definitions
        self.asked: dict[Shape, int] = {"main": MAIN}
        self.cuts: set[int] = set()
        self.skips: dict[int, list[int]] = defaultdict(list)
        self.reads: dict[int, tuple[int, int]] = {}
        self.ends: dict[Shape, int] = {}
        self.places = count()
        self.starts: list[int] = []
        self.compares = False
        for shape in definitions.values():
            self.add_shape(shape)
        self.start = State(self.closure(self.starts), True, () if self.compares else None)
        self.follow = cache(self.follow)
        self.kind = cache(self.kind)

    def add_shape(self, shape: Shape) -> None:
        match shape:
            case ("int", low, high):
                self.cuts.update((low, high + 1))
            case ("list", pattern) if pattern not in self.ends:
                end = self.ends[pattern] = next(self.places)
                self.starts.append(self.add_pattern(pattern, end))
            case ("distinct",):
                self.compares = True
            case ("all" | "any" | "one" | "not", *parts):
                for part in parts:
                    self.add_shape(part)

    def add_pattern(self, pattern: Shape, then: int) -> int:
        place = next(self.places)
        match pattern:
            case ("seq", *parts):
                for part in reversed(parts):
                    then = self.add_pattern(part, then)
                return then
            case ("either", *parts):
                self.skips[place] = [self.add_pattern(part, then) for part in parts]
            case ("repeat", part, 0, None):
                self.skips[place] = [then, self.add_pattern(part, place)]
            case ("repeat", part, 0, 0):
                return then
            case ("repeat", part, low, high):
                rest = ("repeat", part, max(low - 1, 0), high and high - 1)
                once = self.add_pattern(("seq", part, rest), then)
                self.skips[place] = [once] if low else [once, then]
            case _:
                self.reads[place] = (self.asked.setdefault(pattern, len(self.asked)), then)
                self.add_shape(pattern)
        return place

    def closure(self, places: Iterable[int]) -> frozenset[int]:
        seen, stack = set(), list(places)
        while stack:
            place = stack.pop()
            if place not in seen:
                seen.add(place)
                stack.extend(self.skips[place])
        return frozenset(seen.intersection([*self.reads, *self.ends.values()]))

    def follow(self, places: frozenset[int], kind: Kind) -> frozenset[int]:
        reads = (self.reads[place] for place in places if place in self.reads)
        return self.closure(then for shape, then in reads if shape in kind)

    def step(self, state: State, kind: Kind, sort: Hashable, repeats: bool) -> State:
        places = self.follow(state.places, kind)
        if repeats or state.held is None or len(state.held) + 1 == COMPARED:
            return State(places, state.distinct and not repeats, None)
        return State(places, True, (*state.held, sort))

    def choices(
        self, state: State, kind: Kind, sort: Hashable, values: int
    ) -> Iterator[tuple[State, int]]:
        """Where the `values` members of one sort lead, and how many lead to each."""
        held = (state.held or ()).count(sort)
        if held:
            yield self.step(state, kind, sort, True), held
        if values > held:
            yield self.step(state, kind, sort, False), values - held

    def kind(self, subject: int | State) -> Kind:
        return frozenset(n for shape, n in self.asked.items() if self.fits(shape, subject))

    def fits(self, shape: Shape, subject: int | State) -> bool:
        if isinstance(shape, str):
            return self.fits(self.definitions[shape], subject)
        operator, *parts = shape
        if operator == "int":
            return isinstance(subject, int) and parts[0] <= subject <= parts[1]
        if operator == "list":
            return isinstance(subject, State) and self.ends[parts[0]] in subject.places
        if operator == "distinct":
            return isinstance(subject, State) and subject.distinct
        fitting = sum(self.fits(part, subject) for part in parts)
        if operator == "any":
            return fitting > 0
        return fitting == {"all": len(parts), "one": 1, "not": 0}[operator]


def frozen(value: Any) -> Value:
    return value if isinstance(value, int) else tuple(map(frozen, value))


def thawed(value: Value) -> Any:
    return value if isinstance(value, int) else list(map(thawed, value))


def size_of(value: Value) -> int:
    return 1 if isinstance(value, int) else 1 + sum(map(size_of, value))


def order_of(value: Value) -> tuple[Any, ...]:
    if isinstance(value, int):
        return 1, False, value
    return size_of(value), True, tuple(map(order_of, value))


class Weights(NamedTuple):
    """How many ranks a value takes up: so many for its kind, and for a few values some more."""

    by_kind: dict[Kind, int]
    extra: dict[Value, int]

    def of(self, kinds: dict[Kind, int]) -> int:
        return sum(number * self.by_kind.get(kind, 0) for kind, number in kinds.items())

    def mass(self, kinds: dict[Kind, int]) -> int:
        return self.of(kinds) + sum(self.extra.values())


class Schema:
    def __init__(self, definitions: dict[str, Shape], largest: int) -> None:
        self.automaton = Automaton(definitions)
        cuts = {cut for cut in self.automaton.cuts if 0 < cut <= largest}
        self.runs = [range(*ends) for ends in pairwise(sorted({0, *cuts, largest + 1}))]
        self.census = cache(self.census)
        self.endings = cache(self.endings)

    def check(self, value: Any) -> bool:
        return MAIN in self.kind_of(frozen(value))

    def kind_of(self, value: Value) -> Kind:
        return self.automaton.kind(value if isinstance(value, int) else self.state_after(value))

    def state_after(self, members: tuple[Value, ...]) -> State:
        state = self.automaton.start
        for position, member in enumerate(members):
            kind = self.kind_of(member)
            repeats = state.held is not None and member in members[:position]
            state = self.automaton.step(state, kind, (kind, size_of(member)), repeats)
        return state

    def ints_below(self, limit: float) -> Counter[Kind]:
        kinds: Counter[Kind] = Counter()
        for run in self.runs:
            if run.start < limit:
                kinds[self.automaton.kind(run.start)] += min(run.stop, limit) - run.start
        return kinds

    def census(self, size: int) -> Counter[Kind]:
        lists = self.endings(self.automaton.start, size - 1)
        return lists + self.ints_below(math.inf) if size == 1 else lists

    def endings(self, state: State, room: int) -> Counter[Kind]:
        """The kinds of the lists that go on from `state` with members of `room` in all."""
        if not room:
            return Counter([self.automaton.kind(state)])
        kinds: Counter[Kind] = Counter()
        for size in range(1, room + 1):
            for kind, values in self.census(size).items():
                for following, ways in self.automaton.choices(state, kind, (kind, size), values):
                    for final, number in self.endings(following, room - size).items():
                        kinds[final] += ways * number
        return kinds

    def count(self, size: int) -> int:
        return sum(number for kind, number in self.census(size).items() if MAIN in kind)

    def total(self) -> int | float:
        totals = [number for kind, number in self.totals.items() if MAIN in kind]
        return math.inf if math.inf in totals else sum(totals)

    def reachable(self) -> tuple[set[State], Counter[Kind]]:
        """The states that some list reaches, and how many values each kind has, up to COMPARED."""
        automaton = self.automaton
        states, kinds = Counter([automaton.start]), self.ints_below(math.inf)
        while True:
            more_states, more_kinds = Counter([automaton.start]), self.ints_below(math.inf)
            for state, lists in states.items():
                more_kinds[automaton.kind(state)] += lists
                for kind, values in kinds.items():
                    for following, ways in automaton.choices(state, kind, kind, values):
                        more_states[following] += lists * ways
            grown = capped(more_states), capped(more_kinds)
            if grown == (states, kinds):
                return set(states), kinds
            states, kinds = grown

    @cached_property
    def totals(self) -> dict[Kind, int | float]:
        """Counts from the leaves up. What is on a cycle, or above one, can grow without end."""
        automaton = self.automaton
        states, kinds = self.reachable()
        needs: dict[State | Kind, set[State | Kind]] = {node: set() for node in (*states, *kinds)}
        arrivals: dict[State | Kind, set[tuple[State, Kind]]] = defaultdict(set)
        for state in states:
            needs[automaton.kind(state)].add(state)
            for kind, values in kinds.items():
                for following, _ in automaton.choices(state, kind, kind, values):
                    needs[following].update((state, kind))
                    arrivals[following].add((state, kind))
        ints, exact = self.ints_below(math.inf), {}
        while ready := [n for n in needs if n not in exact and needs[n] <= exact.keys()]:
            for node in ready:
                if node in kinds:
                    exact[node] = ints[node] + sum(exact[state] for state in needs[node])
                    continue
                exact[node] = int(node == automaton.start)
                for state, kind in arrivals[node]:
                    ways = dict(automaton.choices(state, kind, kind, exact[kind]))
                    exact[node] += exact[state] * ways[node]
        return {kind: exact.get(kind, math.inf) for kind in kinds}

    def valid(self, size: int) -> Weights:
        return Weights({kind: 1 for kind in self.census(size) if MAIN in kind}, {})

    def next_member(
        self, weights: Weights, front: tuple[Value, ...], size: int, room: int
    ) -> Weights:
        """Weighs each member of `size` that may follow `front` by the lists that start so.

        `room` is what is left for the members after it.
        """
        state = self.state_after(front)

        def weigh(kind: Kind, repeats: bool) -> int:
            following = self.automaton.step(state, kind, (kind, size), repeats)
            return weights.of(self.endings(following, room))

        extra: dict[Value, int] = defaultdict(int)
        for member in front if state.held else ():
            if size_of(member) == size:
                kind = self.kind_of(member)
                extra[member] = weigh(kind, True) - weigh(kind, False)
        for value, more in weights.extra.items():
            if isinstance(value, tuple) and value[: len(front)] == front:
                if size_of(value[len(front)]) == size:
                    pass
        return Weights({kind: weigh(kind, False) for kind in self.census(size)}, extra)

    def mass_before(self, value: Value, weights: Weights) -> int:
        """The weight of the values of the same size that come before `value`."""
        mass = sum(
            more for other, more in weights.extra.items() if order_of(other) < order_of(value)
        )
        weights = weights._replace(extra={})
        if size_of(value) == 1:
            return mass + weights.of(self.ints_below(math.inf if value == () else value))
        room = size_of(value) - 1
        for position, member in enumerate(value):
            front, size = value[:position], size_of(member)
            for smaller in range(1, size):
                inner = self.next_member(weights, front, smaller, room - smaller)
                mass += inner.mass(self.census(smaller))
            room -= size
            mass += self.mass_before(member, self.next_member(weights, front, size, room))
        return mass

    def rank(self, value: Any) -> int:
        value = frozen(value)
        size = size_of(value)
        return sum(map(self.count, range(1, size))) + self.mass_before(value, self.valid(size))

    def select_leaf(self, weights: Weights, index: int) -> Value:
        if self.mass_before((), weights) <= index:
            return ()
        ints = range(self.runs[-1].stop)
        return bisect_right(ints, index, key=lambda n: self.mass_before(n, weights)) - 1

    def select(self, size: int, weights: Weights, index: int) -> tuple[Value, int]:
        """The value whose ranks hold `index`, and how far into them that is."""
        if size == 1:
            leaf = self.select_leaf(weights, index)
            return leaf, index - self.mass_before(leaf, weights)
        front: tuple[Value, ...] = ()
        room = size - 1
        while room:
            for member_size in count(1):
                inner = self.next_member(weights, front, member_size, room - member_size)
                mass = inner.mass(self.census(member_size))
                if index < mass:
                    break
                index -= mass
            member, index = self.select(member_size, inner, index)
            front += (member,)
            room -= member_size
        return front, index

    def nth(self, index: int) -> Any:
        if index >= self.total():
            return None
        size = 1
        while index >= self.count(size):
            index -= self.count(size)
            size += 1
        return thawed(self.select(size, self.valid(size), index)[0])


def capped(numbers: Counter[Any]) -> Counter[Any]:
    return Counter({key: min(number, COMPARED) for key, number in numbers.items()})
