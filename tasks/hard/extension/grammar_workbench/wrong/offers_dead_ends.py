"""One weighted Earley chart answers every question, by reading from different automata."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

Element = str | dict[str, Any]
# Whether one of the words must follow or none may, and what is left of them.
Duty = tuple[bool, frozenset[str]]
# Edits, and then the length and the members of a listing or a text.
Weight = tuple[int, int, tuple[Any, ...]]
# The states that a character leads to from a state of an automaton, each with its edits.
Moves = Callable[[Any, str], Iterable[tuple[Hashable, int]]]

NOTHING: Weight = (0, 0, ())
GOAL = "goal"
FREE = "free"


class Place(NamedTuple):
    """A position: the automaton's state, what conditions see behind it, and what they ask ahead."""

    state: Hashable
    behind: str = ""
    duties: frozenset[Duty] = frozenset()

    def may_end(self) -> bool:
        return not any(wanted for wanted, _ in self.duties)


class Call(NamedTuple):
    """A search for the trees of a name that start at a place."""

    name: str
    origin: Place
    not_root: frozenset[int] = frozenset()
    not_left: frozenset[int] = frozenset()
    not_right: frozenset[int] = frozenset()


class Item(NamedTuple):
    """A rule that is read up to `dot`. `text` is None once it is part of no forbidden word."""

    call: Call
    rule: int
    dot: int
    text: str | None
    place: Place


class Found(NamedTuple):
    call: Call
    text: str | None
    place: Place


Node = Item | Found | str


def plus(first: Weight, second: Weight) -> Weight:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def still_open(duties: Iterable[Duty]) -> frozenset[Duty] | None:
    """Drops the duties that are met, or returns None if one is broken."""
    remaining = set()
    for wanted, words in duties:
        if words and "" not in words:
            remaining.add((wanted, words))
        elif bool(words) != wanted:
            return None
    return frozenset(remaining)


class Chart:
    """Derives nodes from the lightest on, and marks those that lead to the goal.

    `final` gives the edits that it takes to end in a state, or None where the text cannot end.
    `weighs` says whether weights spell out "rules", "text" or nothing.
    """

    def __init__(
        self, grammar: "Grammar", moves: Moves, final: Callable[[Any], int | None], weighs: str = ""
    ) -> None:
        self.grammar, self.moves, self.final, self.weighs = grammar, moves, final, weighs
        self.agenda: list[tuple[Weight, int, Node]] = []
        self.tickets = count()
        self.weights: dict[Node, Weight] = {}
        self.sources: dict[Node, list[tuple[Node, ...]]] = defaultdict(list)
        self.useful: set[Node] = {GOAL}
        self.waiting: dict[Call, list[Item]] = {}
        self.found: dict[Call, list[Found]] = defaultdict(list)
        self.reading: dict[Hashable, list[tuple[Item, str]]] = defaultdict(list)
        self.whole: set[Hashable] = set()
        self.top = Call(grammar.rules[0][0], Place(0))
        self.predict(self.top)
        self.run()

    def derive(self, node: Node, weight: Weight, *sources: Node) -> None:
        self.sources[node].append(sources)
        if node in self.useful:
            self.mark(list(sources))
        if node not in self.weights:
            heapq.heappush(self.agenda, (weight, next(self.tickets), node))

    def mark(self, nodes: list[Node]) -> None:
        for node in nodes:
            if node not in self.useful:
                self.useful.add(node)
                nodes.extend(source for sources in self.sources[node] for source in sources)

    def run(self) -> None:
        while self.agenda and not (self.weighs and GOAL in self.weights):
            weight, _, node = heapq.heappop(self.agenda)
            if node in self.weights:
                continue
            self.weights[node] = weight
            if isinstance(node, Item):
                self.extend(node, weight)
            elif isinstance(node, Found):
                self.finish(node, weight)

    def best(self) -> tuple[Any, ...] | None:
        return self.weights[GOAL][2] if GOAL in self.weights else None

    def predict(self, call: Call) -> None:
        self.waiting[call] = []
        banned = call.not_root | call.not_left | call.not_right
        for number, (name, _) in enumerate(self.grammar.rules):
            if name == call.name and number not in banned:
                weight = (0, 1, (number,)) if self.weighs == "rules" else NOTHING
                self.derive(Item(call, number, 0, self.grammar.joined(""), call.origin), weight)

    def extend(self, item: Item, weight: Weight) -> None:
        body = self.grammar.rules[item.rule][1]
        if item.dot == len(body):
            self.derive(Found(item.call, item.text, item.place), weight, item)
            return
        element = body[item.dot]
        if isinstance(element, str):
            self.reading[item.place.state].append((item, element))
            spelled = (1, (element,)) if self.weighs == "text" else (0, ())
            for state, edits in self.moves(item.place.state, element):
                if following := self.grammar.read(item, element, state):
                    self.derive(following, plus(weight, (edits, *spelled)), item)
        elif "child" in element:
            self.descend(item, element, item.dot == len(body) - 1)
        elif place := checked(item.place, element):
            self.derive(item._replace(dot=item.dot + 1, place=place), weight, item)

    def descend(self, item: Item, element: dict[str, Any], is_last: bool) -> None:
        root, left, right = (
            frozenset(element.get(key, ())) for key in ("not_root", "not_left", "not_right")
        )
        if item.dot == 0:
            left |= item.call.not_left
        if is_last:
            right |= item.call.not_right
        call = Call(element["child"], item.place, root, left, right)
        if call not in self.waiting:
            self.predict(call)
        self.waiting[call].append(item)
        for found in self.found[call]:
            self.combine(item, found)

    def finish(self, found: Found, weight: Weight) -> None:
        self.found[found.call].append(found)
        for item in self.waiting[found.call]:
            self.combine(item, found)
        if found.call == self.top and found.place.may_end():
            self.whole.add(found.place.state)
            edits = self.final(found.place.state)
            if edits is not None:
                self.derive(GOAL, plus(weight, (edits, 0, ())), found)

    def combine(self, item: Item, found: Found) -> None:
        if found.text not in self.grammar.rules[item.rule][1][item.dot].get("not_text", ()):
            text = self.grammar.joined(item.text, found.text)
            following = Item(item.call, item.rule, item.dot + 1, text, found.place)
            self.derive(following, plus(self.weights[item], self.weights[found]), item, found)

    def derivations(self) -> int | float:
        """Counts from the leaves up. What lies on a cycle, or above one, is never ready."""
        users: dict[Node, list[Node]] = defaultdict(list)
        missing = dict.fromkeys(self.useful, 0)
        for node in self.useful:
            for source in set().union(*self.sources[node]):
                users[source].append(node)
                missing[node] += 1
        counts: dict[Node, int] = {}
        ready = [node for node in self.useful if not missing[node]]
        for node in ready:
            counts[node] = sum(math.prod(map(counts.get, way)) for way in self.sources[node])
            for user in users[node]:
                missing[user] -= 1
                if not missing[user]:
                    ready.append(user)
        return counts.get(GOAL, math.inf)


def checked(place: Place, condition: dict[str, list[str]]) -> Place | None:
    [(kind, words)] = condition.items()
    if kind == "not_after":
        return None if place.behind.endswith(tuple(words)) else place
    duties = still_open([*place.duties, (kind == "before", frozenset(words))])
    return None if duties is None else place._replace(duties=duties)


def pieces(words: Iterable[str]) -> set[str]:
    return {
        word[start:stop]
        for word in words
        for stop in range(len(word) + 1)
        for start in range(stop + 1)
    }


def spell(chars: tuple[str, ...] | None) -> str | None:
    return None if chars is None else "".join(chars)


class Grammar:
    def __init__(self, rules: list[tuple[str, list[Element]]]) -> None:
        self.rules = rules
        conditions = [part for _, body in rules for part in body if isinstance(part, dict)]
        self.inside = pieces(word for part in conditions for word in part.get("not_text", ()))
        self.behind = pieces(word for part in conditions for word in part.get("not_after", ()))

    def joined(self, *texts: str | None) -> str | None:
        text = None if None in texts else "".join(texts)
        return text if text in self.inside else None

    def read(self, item: Item, char: str, state: Hashable) -> Item | None:
        duties = still_open(
            (wanted, frozenset(word[1:] for word in words if word[0] == char))
            for wanted, words in item.place.duties
        )
        if duties is None:
            return None
        behind = item.place.behind + char
        while behind and behind not in self.behind:
            behind = behind[1:]
        place = Place(state, behind, duties)
        return Item(item.call, item.rule, item.dot + 1, self.joined(item.text, char), place)

    def chart_of(self, text: str, gap: int | None = None, weighs: str = "") -> Chart:
        """Reads the text, with any characters at the position `gap`."""

        def moves(position: int, char: str) -> Iterator[tuple[int, int]]:
            if position == gap:
                yield position, 0
            if text.startswith(char, position):
                yield position + 1, 0

        return Chart(self, moves, {len(text): 0}.get, weighs)

    def count(self, text: str) -> int | float:
        return self.chart_of(text).derivations()

    def parse(self, text: str) -> list[int] | None:
        listing = self.chart_of(text, weighs="rules").best()
        return None if listing is None else list(listing)

    def fill(self, start: str, end: str) -> str | None:
        return spell(self.chart_of(start + end, len(start), "text").best())

    def repair(self, text: str) -> str | None:
        def moves(position: int, char: str) -> Iterator[tuple[int, int]]:
            yield position, 1
            if position < len(text):
                yield position + 1, int(text[position] != char)
            # A deletion need only ever come before a match, or at the end.
            match = text.find(char, position)
            if match > position:
                yield match + 1, match - position

        return spell(Chart(self, moves, lambda position: len(text) - position, "text").best())

    def editor(self) -> "Editor":
        return Editor(self)

    def unused_rules(self) -> list[int]:
        used = {node.rule for node in self.chart_of("", 0).useful if isinstance(node, Item)}
        return [number for number in range(len(self.rules)) if number not in used]


class Editor:
    """Each keystroke has a state that is never used again, and FREE stands for all that may follow.

    Whether an item in FREE leads to the goal depends only on the text before its origin, so what
    the chart has learnt about it stays true.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.chart = Chart(grammar, self.moves, {FREE: 0}.get)
        self.states: list[Hashable] = [0]

    @staticmethod
    def moves(state: Hashable, _char: str) -> list[tuple[Hashable, int]]:
        return [(FREE, 0)] if state == FREE else []

    def advance(self, state: Hashable, only: str | None = None) -> list[tuple[Item, str]]:
        moved = [
            (following, char)
            for item, char in self.chart.reading[self.states[-1]]
            if only in (None, char) and (following := self.grammar.read(item, char, state))
        ]
        for item, _ in moved:
            self.chart.derive(item, NOTHING)
        self.chart.run()
        return moved

    def type(self, char: str) -> None:
        state = object()
        self.advance(state, char)
        self.states.append(state)

    def erase(self) -> None:
        self.states.pop()

    def options(self) -> set[str]:
        options = {char for item, char in self.advance(FREE)}
        if self.states[-1] in self.chart.whole:
            options.add("")
        return options
