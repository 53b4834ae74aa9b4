"""A pattern engine that labels each position with facts, and then matches with no backtracking.

A position's facts are the assertions that hold there, and the items that can consume their next
character on a way that succeeds. For a known text they are computed in one pass for each assertion.
For an unknown text, all sets of facts form a graph in which every text has exactly one path.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

Tree = tuple[Any, ...]
Facts = frozenset[Any]
Match = tuple[tuple[int, int] | None, ...]
Slots = tuple[int, ...]

ANY: Tree = ("item", (), True)
WORD: Tree = ("item", (("0", "9"), ("A", "Z"), ("_", "_"), ("a", "z")), False)
LOOKS = {"?=": (True, True), "?!": (True, False), "?<=": (False, True), "?<!": (False, False)}
REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
BOUNDARY: Tree = (
    "choice",
    ("sequence", ("look", WORD, False, True), ("look", WORD, True, False)),
    ("sequence", ("look", WORD, False, False), ("look", WORD, True, True)),
)
SYMBOLS = {
    ".": ANY,
    "^": ("look", ANY, False, False),
    "$": ("look", ANY, True, False),
    "\\b": BOUNDARY,
}


class Parser:
    def __init__(self, source: str) -> None:
        self.rest = source
        self.groups = 0

    def take(self, prefix: str) -> bool:
        found = self.rest.startswith(prefix)
        self.rest = self.rest.removeprefix(prefix)
        return found

    def choice(self) -> Tree:
        branches = [self.sequence()]
        while self.take("|"):
            branches.append(self.sequence())
        self.take(")")
        return ("choice", *branches)

    def sequence(self) -> Tree:
        parts = []
        while self.rest and self.rest[0] not in ("|", ")"):
            parts.append(self.repeated(self.atom()))
        return ("sequence", *parts)

    def repeated(self, body: Tree) -> Tree:
        if self.take("{"):
            bounds, self.rest = self.rest.split("}", 1)
            return ("repeat", body, *map(int, bounds.split(",")), self.take("?"))
        for sign, (least, most) in REPEATS.items():
            if self.take(sign):
                return ("repeat", body, least, most, self.take("?"))
        return body

    def atom(self) -> Tree:
        for symbol, tree in SYMBOLS.items():
            if self.take(symbol):
                return tree
        if self.take("("):
            return self.group()
        if self.take("["):
            negated = self.take("^")
            ranges = []
            while not self.take("]"):
                low = self.literal()
                ranges.append((low, self.literal() if self.take("-") else low))
            return ("item", tuple(ranges), negated)
        char = self.literal()
        return ("item", ((char, char),), False)

    def literal(self) -> str:
        self.take("\\")
        char, self.rest = self.rest[0], self.rest[1:]
        return char

    def group(self) -> Tree:
        if self.take("?:"):
            return self.choice()
        for opening, (ahead, wanted) in LOOKS.items():
            if self.take(opening):
                return ("look", self.choice(), ahead, wanted)
        self.groups += 1
        return ("capture", self.groups, self.choice())


@dataclass(eq=False)
class Step:
    """One instruction. `targets` are the instructions that may follow, from the best on."""

    kind: str
    targets: list["Step"] = field(default_factory=list)
    detail: Any = None

    def takes(self, char: str) -> bool:
        ranges, negated = self.detail
        return any(low <= char <= high for low, high in ranges) != negated


class Program:
    """The instructions of a pattern or an assertion. One that looks behind reads backwards."""

    def __init__(self, tree: Tree, ahead: bool, inner: dict[Tree, "Program"]) -> None:
        self.ahead, self.inner = ahead, inner
        self.items: list[Step] = []
        self.accept = Step("accept")
        self.start = self.compile(tree, self.accept)
        self.label = cache(self.label)
        self.label_after = cache(self.label_after)

    def compile(self, tree: Tree, then: Step) -> Step:
        kind, *parts = tree
        if kind == "item":
            self.items.append(Step("item", [then], parts))
            return self.items[-1]
        if kind == "choice":
            return Step("fork", [self.compile(part, then) for part in parts])
        if kind == "sequence":
            for part in reversed(parts) if self.ahead else parts:
                then = self.compile(part, then)
            return then
        if kind == "capture":
            number, body = parts
            closing = Step("save", [then], 2 * number + 1)
            return Step("save", [self.compile(body, closing)], 2 * number)
        if kind == "look":
            body, ahead, wanted = parts
            if (body, ahead) not in self.inner:
                self.inner[body, ahead] = Program(body, ahead, self.inner)
            return Step("look", [then], (self.inner[body, ahead], wanted))
        if kind == "consuming":
            return Step("enter", [self.compile(parts[0], Step("leave", [then]))])
        return self.compile_repeat(then, *parts)

    def compile_repeat(
        self, then: Step, body: Tree, least: int, most: int | None, lazy: bool
    ) -> Step:
        entry = then
        for _ in range(1 if most is None else most - least):
            fork = Step("fork")
            again = self.compile(("consuming", body), fork if most is None else entry)
            fork.targets = [then, again] if lazy else [again, then]
            entry = fork
        for _ in range(least):
            entry = self.compile(body, entry)
        return entry

    def best(self, start: Step, facts: Facts) -> tuple[Step, Slots] | None:
        """Where the best way from `start` next consumes or ends, and the slots that it saves."""
        stack: list[tuple[Step, bool, Slots]] = [(start, False, ())]
        seen = set()
        while stack:
            step, must_consume, saved = stack.pop()
            if step is self.accept or step in facts:
                return step, saved
            if (step, must_consume) in seen or step.kind == "item":
                continue
            seen.add((step, must_consume))
            if step.kind == "leave" and must_consume:
                continue
            if step.kind == "look" and (step.detail[0] in facts) != step.detail[1]:
                continue
            if step.kind == "save":
                saved += (step.detail,)
            must_consume = must_consume or step.kind == "enter"
            stack.extend((target, must_consume, saved) for target in reversed(step.targets))
        return None

    def label(self, facts: Facts) -> Facts:
        """Adds the program itself to the facts, if it matches from their position."""
        return facts | {self} if self.best(self.start, facts) else facts

    def label_after(self, facts: Facts, char: str, beyond: Facts) -> Facts:
        """Adds this program's facts, given its next character and the facts beyond that."""
        items = (i for i in self.items if i.takes(char) and self.best(i.targets[0], beyond))
        return self.label(facts.union(items))


class Graph:
    """Every set of facts that a position can have, and the characters that lead between them."""

    def __init__(self, programs: list[Program]) -> None:
        blank: Facts = frozenset()
        self.first, self.last = {blank}, {blank}
        self.edges = [(blank, char, blank) for char in alphabet(programs)]
        for program in programs:
            if program.ahead:
                self.reverse()
            self.refine(program)
            if program.ahead:
                self.reverse()
        self.leaving = self.index()

    def index(self) -> dict[Facts, dict[str, list[Facts]]]:
        leaving: dict[Facts, dict[str, list[Facts]]] = defaultdict(lambda: defaultdict(list))
        for source, char, target in self.edges:
            leaving[source][char].append(target)
        return leaving

    def reverse(self) -> None:
        self.first, self.last = self.last, self.first
        self.edges = [(target, char, source) for source, char, target in self.edges]

    def refine(self, program: Program) -> None:
        leaving = self.index()
        coarse = {program.label(facts): facts for facts in self.first}
        self.first, self.edges = set(coarse), []
        queue = list(coarse)
        for source in queue:
            for char, targets in leaving[coarse[source]].items():
                for old in targets:
                    target = program.label_after(old, char, source)
                    self.edges.append((source, char, target))
                    if target not in coarse:
                        coarse[target] = old
                        queue.append(target)
        self.last = {facts for facts in coarse if coarse[facts] in self.last}


def alphabet(programs: list[Program]) -> dict[str, tuple[bool, ...]]:
    """The smallest character of each kind that the items tell apart, with the items' answers."""
    items = [item for program in programs for item in program.items]
    codes = {0}
    for item in items:
        for low, high in item.detail[0]:
            codes.update((ord(low), ord(high) + 1))
    kinds: dict[tuple[bool, ...], str] = {}
    for char in map(chr, sorted(codes - {0x110000})):
        kinds.setdefault(tuple(item.takes(char) for item in items), char)
    return {char: kind for kind, char in kinds.items()}


class Move(NamedTuple):
    """What the search does at one position: it may end a match, and may go on or start one."""

    ending: Slots
    item: Step | None
    saved: Slots


class Found:
    """The last match of a list that shares its front with others. `jump` makes indexing quick."""

    def __init__(self, before: "Found | None" = None, match: Match = ()) -> None:
        self.before, self.match = before, match
        if before is None:
            self.count, self.jump = 0, self
            return
        self.count, self.jump = before.count + 1, before
        middle = before.jump
        if before.count - middle.count == middle.count - middle.jump.count:
            self.jump = middle.jump

    def at(self, index: int) -> Match | None:
        if index >= self.count:
            return None
        found = self
        while found.count > index + 1:
            found = found.jump if found.jump.count > index else found.before
        return found.match


class Search(NamedTuple):
    item: Step | None
    slots: dict[int, int]
    found: Found


class Pattern:
    def __init__(self, source: str) -> None:
        parser = Parser(source)
        tree = ("capture", 0, ("consuming", parser.choice()))
        inner: dict[Tree, Program] = {}
        self.main = Program(tree, True, inner)
        self.programs = [*inner.values(), self.main]
        self.groups = parser.groups
        self.move = cache(self.move)
        self.distance = cache(self.distance)
        self.representative = cache(self.representative)

    def move(self, item: Step | None, facts: Facts) -> Move:
        ending: Slots = ()
        if item:
            step, ending = self.main.best(item.targets[0], facts)
            if step is not self.main.accept:
                return Move((), step, ending)
        return Move(ending, *(self.main.best(self.main.start, facts) or (None, ())))

    def advance(self, search: Search, facts: Facts, position: int) -> Search:
        ending, item, saved = self.move(search.item, facts)
        _, slots, found = search
        if ending:
            slots = slots | dict.fromkeys(ending, position)
            starts = range(0, 2 * self.groups + 1, 2)
            match = tuple((slots[s], slots[s + 1]) if s in slots else None for s in starts)
            slots, found = {}, Found(found, match)
        return Search(item, slots | dict.fromkeys(saved, position), found)

    def find_all(self, text: str) -> list[Match]:
        labels: list[Facts] = [frozenset()] * (len(text) + 1)
        for program in self.programs:
            order = -1 if program.ahead else 1
            old = labels[::order]
            labels = [program.label(old[0])]
            for facts, char in zip(old[1:], text[::order], strict=True):
                labels.append(program.label_after(facts, char, labels[-1]))
            labels = labels[::order]
        search = Search(None, {}, Found())
        for position, facts in enumerate(labels):
            search = self.advance(search, facts, position)
        return [search.found.at(index) for index in range(search.found.count)]

    def stream(self) -> "Stream":
        return Stream(self)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.programs)

    def representative(self, char: str) -> str:
        kind = tuple(item.takes(char) for program in self.programs for item in program.items)
        return next(other for other, its in alphabet(self.programs).items() if its == kind)

    def distance(self, facts: Facts) -> int | None:
        """How soon a match can start, from a position that is in none."""
        queue, seen = [(facts, 0)], {facts}
        for source, distance in queue:
            if self.main in source:
                return distance
            for targets in self.graph.leaving[source].values():
                queue.extend((target, distance + 1) for target in targets if target not in seen)
                seen.update(targets)
        return None


class Stream:
    """Runs one search for each set of facts that the rest of the text could give this position."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.position = self.returned = 0
        idle = Search(None, {}, Found())
        self.searches = {facts: pattern.advance(idle, facts, 0) for facts in pattern.graph.first}

    def feed(self, chunk: str) -> list[Match]:
        pattern = self.pattern
        for char in map(pattern.representative, chunk):
            self.position += 1
            self.searches = {
                target: pattern.advance(search, target, self.position)
                for facts, search in self.searches.items()
                for target in pattern.graph.leaving[facts][char]
            }
        return self.agreed(self.searches)

    def close(self) -> list[Match]:
        return self.agreed(self.pattern.graph.last & self.searches.keys())

    def agreed(self, possible: Iterable[Facts]) -> list[Match]:
        lists = {self.searches[facts].found for facts in possible}
        matches = []
        while True:
            following = {found.at(self.returned) for found in lists}
            if None in following or len(following) > 1:
                return matches
            matches.extend(following)
            self.returned += 1

    def keep_from(self) -> int | None:
        starts = []
        for facts, search in self.searches.items():
            if match := search.found.at(self.returned):
                starts.append(match[0][0])
            elif search.item:
                starts.append(search.slots[0])
            elif (distance := self.pattern.distance(facts)) is not None:
                starts.append(self.position + distance)
        return min(starts, default=None)


# The items that two searches are at, and the slots in which they differ.
# It is None once their lists are sure to differ.
Pair = tuple[Step | None, Step | None, frozenset[int]] | None


def advance_pair(first: Pattern, second: Pattern, pair: Pair, facts: Facts) -> Pair:
    if pair is None:
        return None
    one, other = first.move(pair[0], facts), second.move(pair[1], facts)
    unequal = after_saving(pair[2], one.ending, other.ending)
    if (one.ending or other.ending) and (unequal & {0, 1} or first.groups != second.groups):
        return None
    return one.item, other.item, after_saving(unequal, one.saved, other.saved)


def after_saving(unequal: frozenset[int], one: Slots, other: Slots) -> frozenset[int]:
    return unequal.union(one, other) - set(one).intersection(other)


def difference(first: Pattern, second: Pattern) -> str | None:
    graph = Graph(first.programs + second.programs)
    idle = (None, None, frozenset())
    level = {(facts, advance_pair(first, second, idle, facts)): "" for facts in graph.first}
    seen = set(level)
    while level:
        texts = [text for (facts, pair), text in level.items() if not pair and facts in graph.last]
        if texts:
            return min(texts)
        following: dict[tuple[Facts, Pair], str] = {}
        for (facts, pair), text in level.items():
            for char, targets in graph.leaving[facts].items():
                for target in targets:
                    state = (target, advance_pair(first, second, pair, target))
                    if state not in seen:
                        following[state] = min(text + char, following.get(state, text + char))
        seen.update(following)
        level = following
    return None
