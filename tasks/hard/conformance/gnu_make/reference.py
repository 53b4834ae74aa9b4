"""What GNU Make 4.3 prints under -n -r."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

MISSING, NEW = float("-inf"), float("inf")


class NoRule(Exception):
    pass


class Variable(NamedTuple):
    text: str
    recursive: bool = False
    appends: bool = False  # Whether it follows the value of the next scope that has the name.


Table = dict[str, Variable]
Scopes = list[Table]  # From the innermost.


def stem_of(pattern: str, word: str) -> str | None:
    prefix, percent, suffix = pattern.partition("%")
    found = re.fullmatch(
        re.escape(prefix) + ("(.*)" if percent else "()") + re.escape(suffix), word
    )
    return found and found[1]


def patsubst(pattern: str, replacement: str, text: str) -> str:
    stems = [(word, stem_of(pattern, word)) for word in text.split()]
    return " ".join(
        word if stem is None else replacement.replace("%", stem, 1) for word, stem in stems
    )


def select(patterns: str, text: str, wanted: bool) -> str:
    def matches(word: str) -> bool:
        return any(stem_of(pattern, word) is not None for pattern in patterns.split())

    return " ".join(word for word in text.split() if matches(word) == wanted)


def on_words(change: Callable[[str], str], text: str) -> str:
    return " ".join(map(change, text.split()))


def folder(name: str) -> str:
    return name[: name.rfind("/") + 1]


def suffix(name: str) -> str:
    return re.search(r"(\.[^./]*)?$", name)[0]


FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text + new),
    "patsubst": (3, patsubst),
    "filter": (2, lambda patterns, text: select(patterns, text, True)),
    "filter-out": (2, lambda patterns, text: select(patterns, text, False)),
    "findstring": (2, lambda part, text: part if part in text else ""),
    "strip": (1, lambda text: on_words(str, text)),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "words": (1, lambda text: str(len(text.split()))),
    "word": (2, lambda number, text: "".join(text.split()[int(number) - 1 : int(number)])),
    "addprefix": (2, lambda prefix, text: on_words(lambda word: prefix + word, text)),
    "join": (
        2,
        lambda a, b: " ".join(x + y for x, y in zip_longest(a.split(), b.split(), fillvalue="")),
    ),
    "dir": (1, lambda text: on_words(lambda word: folder(word) or "./", text)),
    "notdir": (1, lambda text: on_words(lambda word: word.removeprefix(folder(word)), text)),
    "basename": (1, lambda text: on_words(lambda word: word.removesuffix(suffix(word)), text)),
    "suffix": (1, lambda text: " ".join(filter(None, map(suffix, text.split())))),
}


def outside(text: str, letters: str, start: int = 0) -> int:
    """Find the first of `letters` that is in no parentheses, or else the end."""
    depth = 0
    for index in range(start, len(text)):
        if not depth and text[index] in letters:
            return index
        depth += (text[index] == "(") - (text[index] == ")")
    return len(text)


def split_arguments(text: str, most: int = 0) -> list[str]:
    comma = outside(text, ",")
    if most == 1 or comma == len(text):
        return [text]
    return [text[:comma], *split_arguments(text[comma + 1 :], most - 1)]


def lookup(name: str, scopes: Scopes) -> Variable | None:
    return next((table[name] for table in scopes if name in table), None)


class Expander:
    def __init__(self, makefile: "Makefile", scopes: Scopes) -> None:
        self.makefile, self.scopes = makefile, scopes

    def within(self, values: dict[str, str]) -> "Expander":
        return Expander(
            self.makefile, [{name: Variable(text) for name, text in values.items()}, *self.scopes]
        )

    def expand(self, text: str) -> str:
        head, dollar, rest = text.partition("$")
        if not dollar:
            return text
        if rest[0] == "(":
            end = outside(rest, ")", 1)
            return head + self.reference(rest[1:end]) + self.expand(rest[end + 1 :])
        return head + ("$" if rest[0] == "$" else self.value(rest[0])) + self.expand(rest[1:])

    def value(self, name: str, level: int = 0) -> str:
        for index in range(level, len(self.scopes)):
            if variable := self.scopes[index].get(name):
                start = self.value(name, index + 1) if variable.appends else ""
                text = self.expand(variable.text) if variable.recursive else variable.text
                return f"{start} {text}" if start else text
        return ""

    def reference(self, text: str) -> str:
        name, _, rest = text.partition(" ")
        rest = rest.lstrip()
        if name in FUNCTIONS:
            count, function = FUNCTIONS[name]
            return function(*map(self.expand, split_arguments(rest, count)))
        if function := getattr(self, "call_" + name, None):
            return function(rest)
        text = self.expand(text)
        if found := re.fullmatch("(.*?):(.*?)=(.*)", text):
            wildcard = "" if "%" in found[2] else "%"
            return patsubst(wildcard + found[2], wildcard + found[3], self.value(found[1]))
        return self.value(text)

    def call_if(self, text: str) -> str:
        test, yes, *no = split_arguments(text, 3)
        return self.expand(yes if self.expand(test.strip()) else "".join(no))

    def operands(self, text: str) -> Iterator[str]:
        return (self.expand(part.strip()) for part in split_arguments(text))

    def call_or(self, text: str) -> str:
        return next(filter(None, self.operands(text)), "")

    def call_and(self, text: str) -> str:
        for result in self.operands(text):
            if not result:
                break
        return result

    def call_foreach(self, text: str) -> str:
        name, words, body = split_arguments(text, 3)
        return on_words(lambda word: self.within({name: word}).expand(body), self.expand(words))

    def call_call(self, text: str) -> str:
        parts = [*map(self.expand, split_arguments(text)), ""]
        return self.within({str(number): part for number, part in enumerate(parts)}).value(parts[0])

    def call_value(self, name: str) -> str:
        variable = lookup(name, self.scopes)
        return variable.text if variable else ""

    def call_flavor(self, name: str) -> str:
        variable = lookup(name, self.scopes)
        if not variable:
            return "undefined"
        return "recursive" if variable.recursive else "simple"

    def call_eval(self, text: str) -> str:
        self.makefile.read_line(self.expand(text).lstrip(), self)
        return ""

    def assign(self, table: Table, name: str, symbol: str, text: str) -> None:
        old = table.get(name)
        if symbol == ":=":
            table[name] = Variable(self.expand(text))
        elif symbol == "+=" and old:
            text = text if old.recursive else self.expand(text)
            table[name] = old._replace(text=" ".join(filter(None, [old.text, text])))
        elif symbol != "?=" or not lookup(name, self.scopes):
            table[name] = Variable(
                text, True, symbol == "+=" and table is not self.makefile.globals
            )

    def holds(self, line: str) -> bool:
        word, _, rest = line.partition(" ")
        if word.endswith("def"):
            return bool(self.call_value(rest)) == (word == "ifdef")
        left, right = split_arguments(rest[1:-1], 2)
        return (self.expand(left.rstrip()) == self.expand(right.lstrip())) == (word == "ifeq")


class Need(NamedTuple):
    """A prerequisite."""

    name: str
    order_only: bool


class Rule(NamedTuple):
    target: str
    needs: list[Need]
    recipe: str | None


@dataclass
class File:
    name: str
    time: float
    needs: list[Need] = field(default_factory=list)
    recipe: str | None = None
    stem: str = ""
    variables: Table = field(default_factory=dict)
    is_target: bool = False
    phony: bool = False
    intermediate: bool = False
    searched: bool = False
    done: bool = False


def instantiate(needs: list[Need], stem: str, prefix: str = "") -> list[Need]:
    return [
        need._replace(name=prefix + need.name.replace("%", stem)) if "%" in need.name else need
        for need in needs
    ]


def parse_needs(text: str) -> list[Need]:
    normal, _, later = text.partition("|")
    return [Need(name, False) for name in normal.split()] + [
        Need(name, True) for name in later.split()
    ]


ASSIGNMENT = re.compile(r" *(\w+) *([:+?]?=) *(.*)")


class Makefile:
    def __init__(self, times: dict[str, int]) -> None:
        self.times = times
        self.globals: Table = {}
        self.files: dict[str, File] = {}
        self.patterns: list[Rule] = []
        self.pattern_variables: list[tuple[str, str, str, str]] = []

    def file(self, name: str) -> File:
        return self.files.setdefault(name, File(name, self.times.get(name, MISSING)))

    def read(self, text: str) -> None:
        expander = Expander(self, [self.globals])
        branches: list[bool] = []
        for line in text.splitlines():
            if line.startswith("if"):
                branches.append(all(branches) and expander.holds(line))
            elif line == "else":
                branches[-1] = not branches[-1]
            elif line == "endif":
                branches.pop()
            elif all(branches):
                self.read_line(line, expander)

    def read_line(self, line: str, expander: Expander) -> None:
        if found := ASSIGNMENT.fullmatch(line):
            expander.assign(self.globals, *found.groups())
            return
        colon = outside(line, ":")
        targets, rest = expander.expand(line[:colon]).split(), line[colon + 1 :]
        if found := ASSIGNMENT.fullmatch(rest):
            for target in targets:
                self.assign_for(expander, target, *found.groups())
            return
        head, _, recipe = rest.partition(";")
        pattern, _, listed = expander.expand(head).rpartition(":")
        for target in targets:
            self.add_rule(Rule(target, parse_needs(listed), recipe or None), pattern.strip())

    def assign_for(
        self, expander: Expander, target: str, name: str, symbol: str, text: str
    ) -> None:
        if "%" not in target:
            table = self.file(target).variables
            Expander(self, [table, *expander.scopes]).assign(table, name, symbol, text)
            return
        if symbol == ":=":
            text = expander.expand(text)
        self.pattern_variables.append((target, name, symbol, text))

    def add_rule(self, rule: Rule, static_pattern: str) -> None:
        if "%" in rule.target:
            names = [need.name for need in rule.needs]
            self.patterns = [
                old
                for old in self.patterns
                if (old.target, [need.name for need in old.needs]) != (rule.target, names)
            ]
            if rule.recipe:
                self.patterns.append(rule)
            return
        file, needs = self.file(rule.target), rule.needs
        file.is_target = True
        if static_pattern:
            file.stem = stem_of(static_pattern, file.name)
            needs = instantiate(needs, file.stem)
        file.needs = needs + file.needs if rule.recipe else file.needs + needs
        file.recipe = rule.recipe or file.recipe
        for need in needs:
            other = self.file(need.name)
            other.intermediate |= file.name == ".INTERMEDIATE"
            if file.name == ".PHONY":
                other.phony = other.is_target = other.searched = True
                other.time = MISSING

    def scopes(self, file: File) -> Scopes:
        table: Table = {}
        for pattern, *assignment in sorted(self.pattern_variables, key=lambda entry: len(entry[0])):
            if stem_of(pattern, file.name):
                Expander(self, [table, self.globals]).assign(table, *assignment)
        return [file.variables, table]


class Choice(NamedTuple):
    """A pattern rule for one file, and those for the files that only a chain can make."""

    stem: str
    needs: list[Need]
    recipe: str
    links: dict[str, "Choice"]


class Builder:
    def __init__(self, makefile: Makefile) -> None:
        self.makefile = makefile
        self.stack: list[File] = []
        self.output: list[str] = []

    def candidates(self, name: str) -> list[Choice]:
        found = []
        for rule in self.makefile.patterns:
            prefix = "" if "/" in rule.target else folder(name)
            stem = stem_of(rule.target, name.removeprefix(prefix))
            if stem is not None and prefix + stem:
                found.append(
                    Choice(prefix + stem, instantiate(rule.needs, stem, prefix), rule.recipe, {})
                )
        return sorted(found, key=lambda choice: len(choice.stem))

    def search(self, name: str) -> Choice | None:
        known, choices = self.makefile.files | self.makefile.times, self.candidates(name)
        lacking = [
            [need.name for need in choice.needs if need.name not in known] for choice in choices
        ]
        for choice, names in sorted(
            zip(choices, lacking, strict=True), key=lambda pair: bool(pair[1])
        ):
            choice.links.update({link: self.search(link) for link in names})
            if all(choice.links.values()):
                return choice
        return None

    def adopt(self, file: File, choice: Choice) -> None:
        file.needs, file.recipe, file.stem = choice.needs + file.needs, choice.recipe, choice.stem
        for need in choice.needs:
            other = self.makefile.file(need.name)
            if need.name in choice.links and not other.recipe:
                other.intermediate = True
                self.adopt(other, choice.links[need.name])

    def enter(self, file: File) -> list[tuple[Need, File]]:
        """Settle the file's rule, and drop the prerequisites that close a cycle."""
        self.stack.append(file)
        if not file.recipe and not file.searched and (choice := self.search(file.name)):
            self.adopt(file, choice)
        file.searched = True
        active = [other.name for other in self.stack]
        file.needs = [need for need in file.needs if need.name not in active]
        return [(need, self.makefile.files[need.name]) for need in file.needs]

    def outdates(self, file: File, time: float) -> bool:
        if file.phony or not file.intermediate:
            self.update(file)
            return file.time == MISSING or file.time > time
        needs = self.enter(file)
        results = [file.time > time]
        if not any(results):
            results = [self.outdates(other, time) and not need.order_only for need, other in needs]
        self.stack.pop()
        return any(results)

    def update(self, file: File) -> None:
        if file.done:
            return
        needs, stale, changed = self.enter(file), file.time == MISSING, []
        for need, other in needs:
            before = other.time
            stale |= self.outdates(other, file.time) and not need.order_only
            changed.append(other.time != before or before == MISSING)
        if stale:
            for index, (_, other) in enumerate(needs):
                if other.intermediate:
                    before = other.time
                    self.update(other)
                    changed[index] = other.time != before
            newer = [
                need.name
                for (need, other), differs in zip(needs, changed, strict=True)
                if differs or file.time == MISSING or other.time > file.time
            ]
            self.remake(file, newer)
        file.done = True
        self.stack.pop()

    def remake(self, file: File, newer: list[str]) -> None:
        if not file.recipe:
            if not file.is_target:
                raise NoRule
            return
        normal = [need.name for need in file.needs if not need.order_only]
        unique = dict.fromkeys(need.name for need in file.needs)
        lists = {
            "@": [file.name],
            "*": [file.stem],
            "<": normal[:1],
            "+": normal,
            "^": [name for name in unique if name in normal],
            "?": [name for name in unique if name in normal and name in newer],
            "|": [name for name in unique if name not in normal],
        }
        scopes = [table for other in reversed(self.stack) for table in self.makefile.scopes(other)]
        expander = Expander(self.makefile, [*scopes, self.makefile.globals])
        automatic = {name: " ".join(words) for name, words in lists.items()}
        self.output.append(expander.within(automatic).expand(file.recipe))
        if not file.phony:
            file.time = NEW


def make(text: str, times: dict[str, int], goals: list[str]) -> list[str]:
    makefile = Makefile(times)
    makefile.read(text)
    builder = Builder(makefile)
    try:
        for file in [makefile.file(goal) for goal in goals]:
            builder.update(file)
    except NoRule:
        builder.output.append("error")
    return builder.output
