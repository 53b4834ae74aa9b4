"""A large part of the language of jq 1.7.1."""

import json
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

Node = tuple  # A kind, which names a method of Evaluator, and its parts.
Scope = dict[Any, Any]
IDENTITY, NULL = ("identity",), ("literal", None)


class FilterError(Exception):
    def __init__(self, value: Any = "E", label: object = None) -> None:
        self.value, self.label = value, label
        self.past: tuple = ()  # Each `try` whose consumer raised this, and which must let it by.


# Values

TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def dump(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def to_string(value: Any) -> str:
    return value if isinstance(value, str) else dump(value)


def is_true(value: Any) -> bool:
    return value is not None and value is not False


def need(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise FilterError
    return value


def order(value: Any) -> tuple:
    rank = list(TYPES).index(type(value))
    if isinstance(value, dict):
        return rank, sorted(value), [order(value[key]) for key in sorted(value)]
    return rank, [order(item) for item in value] if isinstance(value, list) else value


def entries(value: Any) -> list[tuple]:
    return list(value.items() if isinstance(value, dict) else enumerate(need(value, list)))


def span(value: list | str, key: dict) -> slice:
    ends = (need(key.get(name, ""), int, type(None)) for name in ("start", "end"))
    return slice(*slice(*ends).indices(len(value)))


def get(value: Any, key: Any) -> Any:
    if isinstance(key, list):
        starts = range(len(need(value, list)))
        return [at for at in starts if key and order(value[at : at + len(key)]) == order(key)]
    need(key, str, int, dict)
    if value is None:
        return None
    if isinstance(key, str):
        return need(value, dict).get(key)
    if isinstance(key, dict):
        return value[span(need(value, list, str), key)]
    return value[key] if -len(need(value, list)) <= key < len(value) else None


def get_path(value: Any, path: list) -> Any:
    for key in path:
        value = get(value, key)
    return value


def set_path(value: Any, path: list, new: Any) -> Any:
    if not path:
        return new
    key = path[0]
    new = set_path(get(value, key), path[1:], new)
    if isinstance(key, str):
        return (value or {}) | {key: new}
    items = list(need(value, list, type(None)) or [])
    if isinstance(key, dict):
        items[span(items, key)] = need(new, list)
    elif key < -len(items):
        raise FilterError
    else:
        items += [None] * (key + 1 - len(items))
        items[key] = new
    return items


def delete_keys(value: Any, keys: list) -> Any:
    if value is None or not keys:
        return value
    if isinstance(value, dict):
        names = [need(key, str) for key in keys]
        return {name: item for name, item in value.items() if name not in names}
    places, doomed = list(range(len(need(value, list)))), []
    for key in keys:
        doomed += get(places, key) if isinstance(key, dict) else [get(places, key)]
    return [item for at, item in enumerate(value) if at not in doomed]


def delete_paths(value: Any, paths: list[list]) -> Any:
    if [] in paths:
        return None
    whole = []
    for group in grouped(paths, [path[0] for path in paths]):
        key, tails = group[0][0], [path[1:] for path in group]
        if [] in tails:
            whole.append(key)
        elif (child := get(value, key)) is not None:
            value = set_path(value, [key], delete_paths(child, tails))
    return delete_keys(value, whole)


def grouped(items: list, keys: list) -> list[list]:
    groups, last = [], None
    for rank, item in sorted(
        zip(map(order, keys), need(items, list), strict=True), key=operator.itemgetter(0)
    ):
        if rank != last:
            groups.append([])
        groups[-1].append(item)
        last = rank
    return groups


def add(left: Any, right: Any) -> Any:
    if left is None or right is None:
        return right if left is None else left
    need(right, type(need(left, int, str, list, dict)))
    return left | right if isinstance(left, dict) else left + right


def subtract(left: Any, right: Any) -> Any:
    need(right, type(need(left, int, list)))
    if isinstance(left, int):
        return left - right
    return [item for item in left if order(item) not in map(order, right)]


def merge(left: Any, right: Any) -> Any:
    if isinstance(left, dict) and isinstance(right, dict):
        return left | {key: merge(left.get(key), item) for key, item in right.items()}
    return right


def multiply(left: Any, right: Any) -> Any:
    types = {type(left), type(right)}
    if types == {dict}:
        return merge(left, right)
    if types == {int, str}:
        return None if (left if isinstance(left, int) else right) < 0 else left * right
    return need(left, int) * need(right, int)


def modulo(left: Any, right: Any) -> int:
    if not need(right, int):
        raise FilterError
    size = abs(need(left, int)) % abs(right)
    return -size if left < 0 else size


def length(value: Any) -> int:
    need(value, type(None), int, str, list, dict)
    return abs(value) if isinstance(value, int) else len(value or [])


def has(value: Any, key: Any) -> bool:
    if value is None:
        return False
    need(key, str if isinstance(value, dict) else int)
    return key in dict(entries(value))


def contains(whole: Any, part: Any) -> bool:
    if type(whole) is not type(part):
        return False
    if isinstance(whole, dict):
        return all(key in whole and contains(whole[key], item) for key, item in part.items())
    if isinstance(whole, list):
        return all(any(contains(member, item) for member in whole) for item in part)
    return part in whole if isinstance(whole, str) else whole == part


def checked_contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, bool) and whole is not part:
        raise FilterError
    return contains(whole, need(part, type(whole)))


def row(value: Any, separator: str, quote: Callable[[str], str], null: str) -> str:
    cells = [need(cell, str, int, bool, type(None)) for cell in need(value, list)]
    return separator.join(
        quote(cell) if isinstance(cell, str) else null if cell is None else dump(cell)
        for cell in cells
    )


def pieces(value: Any, regex: str, count: int) -> list:
    """Give each match's gap before it and its named groups, and then the text that is left."""
    found, end = [], 0
    for match in list(re.finditer(regex.replace("(?<", "(?P<"), need(value, str)))[:count]:
        found.append([value[end : match.start()], match.groupdict()])
        end = match.end()
    return [found, value[end:]]


def compare(test: Callable) -> Callable:
    return lambda left, right: test(order(left), order(right))


OPERATORS = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "%": modulo,
    "==": compare(operator.eq),
    "!=": compare(operator.ne),
    "<": compare(operator.lt),
    "<=": compare(operator.le),
    ">": compare(operator.gt),
    ">=": compare(operator.ge),
    "//": lambda left, right: left if is_true(left) else right,
}
FUNCTIONS = {
    "not": lambda value: not is_true(value),
    "type": lambda value: TYPES[type(value)],
    "length": length,
    "keys": lambda value: sorted(key for key, _ in entries(value)),
    "to_entries": lambda value: [{"key": key, "value": item} for key, item in entries(value)],
    "tojson": dump,
    "tostring": to_string,
    "has": has,
    "setpath": set_path,
    "delpaths": delete_paths,
    "_group": grouped,
    "_pieces": pieces,
    "contains": checked_contains,
    "@json": dump,
    "@csv": lambda value: row(value, ",", lambda text: '"' + text.replace('"', '""') + '"', ""),
    "@sh": lambda value: row(
        value if isinstance(value, list) else [value],
        " ",
        lambda text: "'" + text.replace("'", "'\\''") + "'",
        "null",
    ),
}
PRELUDE = """
def select(f): if f then . else empty end;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def recurse(f): ., (f | recurse(f));
def add: reduce .[] as $x (null; . + $x);
def paths: path(..) | select(. != []);
def del(f): delpaths([path(f)]);
def pick(f): . as $whole | reduce path(f) as $p (null; setpath($p; $whole | getpath($p)));
def first(f): label $done | f | ., break $done;
def limit(count; f): count as $count | select($count > 0) | label $done
    | _counted(f; $count; break $done);
def last(f): reduce f as $x (null; $x);
def isempty(f): first((f | false), true);
def any(f; test): isempty(f | select(test)) | not;
def all(f; test): isempty(f | select(test | not));
def group_by(f): _group(map([f]));
def sort_by(f): [group_by(f)[][]];
def unique_by(f): [group_by(f)[][0]];
def min_by(f): group_by(f)[0][0];
def max_by(f): group_by(f)[-1][-1];
def flatten: [.[] | if type == "array" then flatten[] else . end];
def walk(f): if type == "array" then map(walk(f)) elif type == "object" then map_values(walk(f))
    else . end | f;
def inputs: try (def more: input, more; more) catch empty;
def recurse(f; test): recurse(f | select(test));
def paths(f): path(.. | select(f)) | select(. != []);
def while(test; f): select(test) | ., (f | while(test; f));
def until(test; f): if test then . else f | until(test; f) end;
def nth($n; f): if $n < 0 then error("negative")
    else label $done | foreach f as $x (0; . + 1; select(. > $n) | $x, break $done) end;
def IN(f; g): any(f == g; .);
def INDEX(f; key): reduce f as $x ({}; .[$x | key | tostring] = $x);
def with_entries(f): to_entries | map(f) | map({(.key): .value}) | {} + add;
def join($glue): reduce .[] as $x (null; (if . == null then "" else . + $glue end)
    + ($x | if type == "number" or type == "boolean" then tojson else . end)) // "";
def transpose: [range(map(length) | max_by(.) // 0) as $at | map(.[$at])];
def combinations: if length == 0 then [] else .[0][] as $x | [$x] + (.[1:] | combinations) end;
def tostream: if isempty(.[]?) then [[], .]
    else (to_entries[] | [.key] as $p | .value | tostream | .[0] |= $p + .),
        [[to_entries[-1].key]] end;
def fromstream(f): foreach f as $event ([null, false]; if .[1] then [null] else . end
    | if $event | length == 2 then [(.[0] | setpath($event[0]; $event[1])), $event[0] == []]
      else [.[0], ($event[0] | length == 1)] end; select(.[1])[0]);
def _replace(regex; f; count): _pieces(regex; count) as [$found, $rest]
    | (reduce $found[] as [$gap, $groups] ([]; reduce ([$groups | f] | to_entries[]) as $new
        (.; .[$new.key] += $gap + $new.value)) | .[] + $rest) // .;
def sub($regex; f): _replace($regex; f; 1);
def gsub($regex; f): _replace($regex; f; null);
"""

# Syntax

LEVELS = ["|", ",", "//", "= |= += -= *= %= //=", "or", "and", "== != < <= > >=", "+ -", "* %"]
LEVEL = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}
JOINERS = {"|": "pipe", ",": "comma", "//": "alternative", "|=": "update", "=": "assign"}
TOKEN = re.compile(r"\s*([.$@]?[A-Za-z_]\w*|\d+|\.\.|\?//|//=?|[-+*%|=!<>]=|\S|$)")
CONSTANTS = ("null", "true", "false")


class Parser:
    def __init__(self, text: str) -> None:
        self.text, self.index = text, 0
        self.tokens: dict[int, str] = {}

    def peek(self) -> str:
        if self.index not in self.tokens:
            self.tokens[self.index] = TOKEN.match(self.text, self.index)[1]
        return self.tokens[self.index]

    def next(self) -> str:
        found = TOKEN.match(self.text, self.index)
        self.index = found.end()
        return found[1]

    def take(self, token: str) -> bool:
        return self.peek() == token and bool(self.next())

    def listed(self, parse: Callable, separator: str) -> list:
        """Parse items up to and including the closing bracket."""
        items = [parse()]
        while self.next() == separator:
            items.append(parse())
        return items

    def arguments(self, parse: Callable) -> list:
        return self.listed(parse, ";") if self.take("(") else []

    def enclosed(self) -> Node:
        node = self.expression()
        self.next()
        return node

    def expression(self, level: int = 0) -> Node:
        left = self.operand()
        while self.peek() in LEVEL and LEVEL[self.peek()] >= level:
            symbol = self.next()
            right = self.expression(LEVEL[symbol] + (symbol != "//"))
            if symbol in JOINERS:
                left = JOINERS[symbol], left, right
            elif symbol in OPERATORS:
                left = "binary", OPERATORS[symbol], left, right
            elif symbol.isalpha():
                left = "logic", symbol == "or", left, right
            else:
                left = "adjust", OPERATORS[symbol[:-1]], left, right
        return left

    def operand(self) -> Node:
        if self.take("def"):
            name, parameters = self.next(), self.arguments(self.next)
            self.next()
            body = self.enclosed()
            for parameter in reversed(parameters):
                if parameter[0] == "$":
                    body = "bind", ("call", parameter[1:], []), [parameter], body
            return "define", name, parameters, body, self.expression()
        if self.take("label"):
            name, _ = self.next(), self.next()
            return "label", name, self.expression()
        if self.take("try"):
            body = self.term()
            return "attempt", body, self.term() if self.take("catch") else None
        if self.take("-"):
            return "binary", subtract, ("literal", 0), self.term()
        term = self.term()
        if not self.take("as"):
            return term
        patterns, _ = self.patterns(), self.next()
        return "bind", term, patterns, self.expression()

    def patterns(self) -> list:
        pattern = self.pattern()
        return [pattern, *self.patterns()] if self.take("?//") else [pattern]

    def pattern(self) -> str | list:
        token = self.next()
        if token == "[":
            parts = enumerate(self.listed(self.pattern, ","))
            return [(("literal", at), [part]) for at, part in parts][::-1]
        return self.listed(self.field_pattern, ",") if token == "{" else token

    def field_pattern(self) -> tuple:
        """Give a key, and the patterns that its value must fit."""
        name = self.peek()
        key = self.primary() if name in '("' else ("literal", self.next().lstrip("$"))
        return key, [name] * (name[0] == "$") + ([self.pattern()] if self.take(":") else [])

    def term(self) -> Node:
        node = IDENTITY if re.match(r"\.\w", self.peek()) else self.primary()
        while True:
            if re.match(r"\.\w", self.peek()):
                node = "index", node, ("literal", self.next()[1:]), self.take("?")
            elif self.take("["):
                node = "index", node, self.subscript(), self.take("?")
            elif self.take("?"):
                node = "attempt", node, None
            else:
                return node

    def subscript(self) -> Node | None:
        if self.take("]"):
            return None
        start = NULL if self.peek() == ":" else self.expression()
        if self.next() == "]":
            return start
        end = NULL if self.take("]") else self.enclosed()
        return "construct", [(("literal", "start"), start), (("literal", "end"), end)]

    def primary(self) -> Node:
        token = self.next()
        if token == ".":
            return IDENTITY
        if token == "..":
            return "call", "recurse", [("index", IDENTITY, None, True)]
        if token == "(":
            return self.enclosed()
        if token == "[":
            return ("literal", []) if self.take("]") else ("collect", self.enclosed())
        if token == "{":
            return "construct", [] if self.take("}") else self.listed(self.field, ",")
        if token == '"':
            return self.string("tostring")
        if token[0] == "@" and self.take('"'):
            return self.string(token)
        if token == "if":
            return self.conditional()
        if token in ("reduce", "foreach"):
            source, _, pattern = self.term(), self.next(), self.patterns()
            return token, source, pattern, *self.arguments(self.expression)
        if token == "break":
            return "leave", self.next()
        if token[0] == "$":
            return "variable", token
        if token.isdigit() or token in CONSTANTS:
            return "literal", json.loads(token)
        return "call", token, self.arguments(self.expression)

    def field(self) -> tuple[Node, Node]:
        if self.peek() in '("':
            key = self.primary()
        else:
            name = self.next()
            key = "literal", name.lstrip("$")
            if self.peek() != ":":
                return key, ("variable", name) if name[0] == "$" else (
                    "index",
                    IDENTITY,
                    key,
                    False,
                )
        self.next()
        return key, self.term()

    def string(self, style: str) -> Node:
        piece = re.match(r'(.*?)("|\\\()', self.text[self.index :])
        self.index += piece.end()
        if piece[2] == '"':
            return "literal", piece[1]
        inner, rest = ("pipe", self.enclosed(), ("call", style, [])), self.string(style)
        return "binary", lambda value, tail: piece[1] + value + tail, inner, rest

    def conditional(self) -> Node:
        test, yes, word = self.enclosed(), self.expression(), self.next()
        if word == "elif":
            return "choose", test, yes, self.conditional()
        return "choose", test, yes, self.enclosed() if word == "else" else IDENTITY


# Evaluation


class Item(NamedTuple):
    """A value and, where paths are asked for, the place that was last selected."""

    value: Any
    path: tuple | None = None
    selected: Any = None  # What lies at `path`.
    astray: bool = False

    def replaced(self, value: Any) -> "Item":
        if self.path is None:
            return Item(value)
        same = value is self.selected and isinstance(value, bool | None)
        return Item(value, self.path, self.selected, not same)

    def child(self, keys: list, value: Any) -> "Item":
        if self.path is None or self.astray:
            return self.replaced(value)
        return Item(value, (*self.path, *keys), value)

    def on_path(self) -> "Item":
        if self.astray:
            raise FilterError
        return self


class Closure(NamedTuple):
    parameters: list[str]
    body: Node
    scope: Scope


Emit = Callable[[Item], None]


def variables_of(pattern: str | list) -> list[str]:
    if isinstance(pattern, str):
        return [pattern]
    return [name for _, parts in pattern for part in parts for name in variables_of(part)]


def take_input(unread: list) -> Any:
    if not unread:
        raise FilterError
    return unread.pop(0)


def stream(node: Node, item: Item, scope: Scope, emit: Emit) -> None:
    getattr(Evaluator(item, scope, emit), node[0])(*node[1:])


class Evaluator:
    """Has a method for each kind of node, which passes its outputs for one input to `emit`.

    The consumer runs inside the producer, because `?//` must see the consumer's errors.
    """

    def __init__(self, item: Item, scope: Scope, emit: Emit) -> None:
        self.item, self.scope, self.emit = item, scope, emit

    def run(self, node: Node, emit: Emit | None = None) -> None:
        stream(node, self.item, self.scope, emit or self.emit)

    def each(self, node: Node, consume: Callable[[Any], None]) -> None:
        stream(node, Item(self.item.value), self.scope, lambda item: consume(item.value))

    def each_path(self, node: Node, consume: Callable[[list], None]) -> None:
        root = Item(self.item.value, (), self.item.value)
        stream(node, root, self.scope, lambda item: consume(list(item.on_path().path)))

    def combinations(self, nodes: list[Node], consume: Callable[..., None], *chosen: Any) -> None:
        if nodes:
            self.each(nodes[0], lambda value: self.combinations(nodes[1:], consume, *chosen, value))
        else:
            consume(*chosen)

    def identity(self) -> None:
        self.emit(self.item)

    def literal(self, value: Any) -> None:
        self.emit(self.item.replaced(value))

    def variable(self, name: str) -> None:
        self.literal(self.scope[name])

    def pipe(self, left: Node, right: Node) -> None:
        self.run(left, lambda item: stream(right, item, self.scope, self.emit))

    def comma(self, left: Node, right: Node) -> None:
        self.run(left)
        self.run(right)

    def index(self, target: Node, subscript: Node | None, optional: bool) -> None:
        def descend(item: Item, key: Any) -> None:
            item.on_path()
            try:
                found = [(key, get(item.value, key))] if subscript else entries(item.value)
            except FilterError:
                if optional:
                    return
                raise
            for step, child in found:
                self.emit(item.child([step], child))

        self.each(subscript or NULL, lambda key: self.run(target, lambda item: descend(item, key)))

    def collect(self, body: Node) -> None:
        values: list = []
        self.each(body, values.append)
        self.literal(values)

    def construct(self, fields: list, *done: tuple) -> None:
        if fields:
            self.combinations(
                fields[0],
                lambda key, value: self.construct(fields[1:], *done, (need(key, str), value)),
            )
        else:
            self.literal(dict(done))

    def binary(self, operation: Callable, left: Node, right: Node) -> None:
        self.combinations(
            [right, left], lambda second, first: self.literal(operation(first, second))
        )

    def logic(self, is_or: bool, left: Node, right: Node) -> None:
        second = "choose", right, ("literal", True), ("literal", False)
        if is_or:
            self.choose(left, ("literal", True), second)
        else:
            self.choose(left, second, ("literal", False))

    def alternative(self, left: Node, right: Node) -> None:
        found = []

        def offer(item: Item) -> None:
            if is_true(item.value):
                found.append(item)
                self.emit(item)

        self.run(left, offer)
        if not found:
            self.run(right)

    def choose(self, test: Node, yes: Node, no: Node) -> None:
        self.each(test, lambda value: self.run(yes if is_true(value) else no))

    def attempt(self, body: Node, handler: Node | None) -> None:
        def forward(item: Item) -> None:
            try:
                self.emit(item)
            except FilterError as error:
                error.past += (self,)
                raise

        try:
            self.run(body, forward)
        except FilterError as error:
            if self in error.past:
                raise
            if handler:
                value = "E" if isinstance(error.value, str) else error.value
                stream(handler, self.item.replaced(value), self.scope, self.emit)

    def label(self, name: str, body: Node) -> None:
        try:
            stream(body, self.item, self.scope | {("label", name): self}, self.emit)
        except FilterError as error:
            if error.label is not self:
                raise

    def leave(self, name: str) -> None:
        raise FilterError(label=self.scope["label", name])

    def destructure(
        self, work: list[tuple], bound: Scope, consume: Callable[[Scope], None]
    ) -> None:
        """Fit each pattern of `work` to its value, in every way that the keys allow."""
        if not work:
            consume(bound)
            return
        (pattern, value), *rest = work
        if isinstance(pattern, str):
            self.destructure(rest, bound | {pattern: value}, consume)
        elif not pattern:
            self.destructure(rest, bound, consume)
        else:
            (key, parts), *others = pattern

            def descend(item: Item) -> None:
                inner = [(part, get(value, item.value)) for part in parts]
                self.destructure([*inner, (others, value), *rest], bound, consume)

            stream(key, Item(value), self.scope, descend)

    def each_scope(self, source: Node, patterns: list, consume: Callable[[Scope], None]) -> None:
        blank = self.scope | {name: None for each in patterns for name in variables_of(each)}

        def match(value: Any) -> None:
            for pattern in patterns[:-1]:
                with suppress(FilterError):
                    return self.destructure([(pattern, value)], blank, consume)
            return self.destructure([(patterns[-1], value)], blank, consume)

        self.each(source, match)

    def bind(self, source: Node, patterns: list, body: Node) -> None:
        self.each_scope(source, patterns, lambda scope: stream(body, self.item, scope, self.emit))

    def fold(self, source: Node, patterns: list, start: Item, step: Node, report: Callable) -> Item:
        states = [start]

        def advance(scope: Scope) -> None:
            def store(state: Item) -> None:
                states.append(state)
                report(state, scope)

            states.append(Item(None))
            stream(step, states[-2], scope, store)

        self.each_scope(source, patterns, advance)
        return states[-1]

    def reduce(self, source: Node, patterns: list, start: Node, step: Node) -> None:
        self.run(
            start,
            lambda first: self.emit(self.fold(source, patterns, first, step, lambda *_: None)),
        )

    def foreach(
        self, source: Node, patterns: list, start: Node, step: Node, extract: Node = IDENTITY
    ) -> None:
        def report(state: Item, scope: Scope) -> None:
            stream(extract, state, scope, self.emit)

        self.run(start, lambda first: self.fold(source, patterns, first, step, report))

    def update(self, target: Node, body: Node) -> None:
        value, doomed = self.item.value, []

        def change(path: list) -> None:
            nonlocal value
            new: list[Item] = []
            stream(("call", "first", [body]), Item(get_path(value, path)), self.scope, new.append)
            if new:
                value = set_path(value, path, new[0].value)
            else:
                doomed.append(path)

        self.each_path(target, change)
        self.literal(delete_paths(value, doomed))

    def adjust(self, operation: Callable, target: Node, source: Node) -> None:
        self.each(
            source,
            lambda new: self.update(target, ("binary", operation, IDENTITY, ("literal", new))),
        )

    def assign(self, target: Node, source: Node) -> None:
        self.adjust(lambda _, new: new, target, source)

    def define(self, name: str, parameters: list[str], body: Node, rest: Node) -> None:
        scope = dict(self.scope)
        scope[name, len(parameters)] = Closure(parameters, body, scope)
        stream(rest, self.item, scope, self.emit)

    def call(self, name: str, args: list[Node]) -> None:
        if closure := self.scope.get((name, len(args))) or BUILT_IN.get((name, len(args))):
            unread = {"unread": self.scope["unread"]}
            passed = {
                (parameter.lstrip("$"), 0): Closure([], arg, self.scope)
                for parameter, arg in zip(closure.parameters, args, strict=True)
            }
            stream(closure.body, self.item, closure.scope | passed | unread, self.emit)
        elif function := FUNCTIONS.get(name):
            self.combinations(
                args[::-1], lambda *values: self.literal(function(self.item.value, *values[::-1]))
            )
        elif name == "_counted":
            self.counted(*args)
        elif name == "path":
            self.each_path(*args, self.literal)
        elif name == "input":
            self.literal(take_input(self.scope["unread"]))
        elif name != "empty":
            self.combinations(args, getattr(self, "call_" + name))

    def counted(self, body: Node, count: Node, stop: Node) -> None:
        seen = []

        def forward(item: Item) -> None:
            seen.append(item)
            self.emit(item)
            self.choose(
                ("binary", operator.ge, ("literal", len(seen)), count), stop, ("call", "empty", [])
            )

        self.run(body, forward)

    def call_error(self, *given: Any) -> None:
        raise FilterError(given[0] if given else self.item.value)

    def call_getpath(self, path: list) -> None:
        self.emit(self.item.child(path, get_path(self.item.value, path)))

    def call_range(self, *bounds: int) -> None:
        for number in range(*bounds):
            self.literal(number)


def prelude_scope() -> Scope:
    scope, node = {}, Parser(PRELUDE + ".").expression()
    while node != IDENTITY:
        _, name, parameters, body, node = node
        scope[name, len(parameters)] = Closure(parameters, body, {})
    return scope


BUILT_IN = prelude_scope()


def run(program: str, text: str) -> list[str]:
    outputs, unread = [], [json.loads(line) for line in text.splitlines()]
    node, scope = Parser(program).expression(), {"unread": unread}
    while unread:
        try:
            stream(node, Item(unread.pop(0)), scope, lambda item: outputs.append(dump(item.value)))
        except FilterError:
            outputs.append("error")
    return outputs
