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
"""

# Syntax

LEVELS = ["|", ",", "//", "= |= += -= *= //=", "or", "and", "== != < <= > >=", "+ -", "* %"]
LEVEL = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}
JOINERS = {"|": "pipe", ",": "comma", "//": "alternative", "|=": "update", "=": "assign"}
TOKEN = re.compile(r"\s*([.$]?[A-Za-z_]\w*|\d+|\.\.|\?//|//=?|[-+*|=!<>]=|\S|$)")
CONSTANTS = ("null", "true", "false")


class Parser:
    def __init__(self, text: str) -> None:
        self.text, self.index = text, 0

    def peek(self) -> str:
        return TOKEN.match(self.text, self.index)[1]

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
            return "define", name, parameters, self.enclosed(), self.expression()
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
            return list(enumerate(self.listed(self.pattern, ",")))
        return self.listed(self.field_pattern, ",") if token == "{" else token

    def field_pattern(self) -> tuple:
        name = self.next()
        return name.lstrip("$"), self.pattern() if self.take(":") else name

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
            return self.string()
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

    def string(self) -> Node:
        piece = re.match(r'(.*?)("|\\\()', self.text[self.index :])
        self.index += piece.end()
        if piece[2] == '"':
            return "literal", piece[1]
        inner, rest = self.enclosed(), self.string()
        return "binary", lambda value, tail: piece[1] + to_string(value) + tail, inner, rest

    def conditional(self) -> Node:
        test, yes, word = self.enclosed(), self.expression(), self.next()
        if word == "elif":
            return "choose", test, yes, self.conditional()
        return "choose", test, yes, self.enclosed() if word == "else" else IDENTITY


# Evaluation


class Item(NamedTuple):
    """A value, and where it lies in the input of the nearest path expression."""

    value: Any
    path: tuple = ()


class Closure(NamedTuple):
    parameters: list[str]
    body: Node
    scope: Scope


Emit = Callable[[Item], None]


def destructure(pattern: str | list, value: Any) -> Scope:
    if isinstance(pattern, str):
        return {pattern: value}
    return {
        name: bound
        for key, part in pattern
        for name, bound in destructure(part, get(value, key)).items()
    }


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
        self.run(node, lambda item: consume(item.value))

    def each_path(self, node: Node, consume: Callable[[list], None]) -> None:
        stream(node, Item(self.item.value), self.scope, lambda item: consume(list(item.path)))

    def combinations(self, nodes: list[Node], consume: Callable[..., None], *chosen: Any) -> None:
        if nodes:
            self.each(nodes[0], lambda value: self.combinations(nodes[1:], consume, *chosen, value))
        else:
            consume(*chosen)

    def identity(self) -> None:
        self.emit(self.item)

    def literal(self, value: Any) -> None:
        self.emit(Item(value))

    def variable(self, name: str) -> None:
        self.literal(self.scope[name])

    def pipe(self, left: Node, right: Node) -> None:
        self.run(left, lambda item: stream(right, item, self.scope, self.emit))

    def comma(self, left: Node, right: Node) -> None:
        self.run(left)
        self.run(right)

    def index(self, target: Node, subscript: Node | None, optional: bool) -> None:
        def descend(item: Item, key: Any) -> None:
            try:
                found = [(key, get(item.value, key))] if subscript else entries(item.value)
            except FilterError:
                if optional:
                    return
                raise
            for step, child in found:
                self.emit(Item(child, (*item.path, step)))

        self.each(subscript or NULL, lambda key: self.run(target, lambda item: descend(item, key)))

    def collect(self, body: Node) -> None:
        values: list = []
        self.each(body, values.append)
        self.literal(values)

    def construct(self, fields: list, *done: tuple) -> None:
        if fields:
            self.combinations(
                fields[0], lambda key, value: self.construct(fields[1:], *done, (key, value))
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
                stream(handler, Item(value), self.scope, self.emit)

    def label(self, name: str, body: Node) -> None:
        try:
            stream(body, self.item, self.scope | {("label", name): self}, self.emit)
        except FilterError as error:
            if error.label is not self:
                raise

    def leave(self, name: str) -> None:
        raise FilterError(label=self.scope["label", name])

    def each_scope(self, source: Node, patterns: list, consume: Callable[[Scope], None]) -> None:
        blank = dict.fromkeys(name for pattern in patterns for name in destructure(pattern, None))

        def match(value: Any) -> None:
            for pattern in patterns[:-1]:
                with suppress(FilterError):
                    return consume(self.scope | blank | destructure(pattern, value))
            return consume(self.scope | blank | destructure(patterns[-1], value))

        self.each(source, match)

    def bind(self, source: Node, patterns: list, body: Node) -> None:
        self.each_scope(source, patterns, lambda scope: stream(body, self.item, scope, self.emit))

    def fold(self, source: Node, patterns: list, start: Node, step: Node, report: Callable) -> Item:
        states: list[Item] = []
        self.run(start, states.append)

        def advance(scope: Scope) -> None:
            def store(state: Item) -> None:
                states.append(state)
                report(state, scope)

            states.append(Item(None))
            stream(step, states[-2], scope, store)

        self.each_scope(source, patterns, advance)
        return states[-1]

    def reduce(self, *parts: Any) -> None:
        self.emit(self.fold(*parts, lambda state, scope: None))

    def foreach(
        self, source: Node, patterns: list, start: Node, step: Node, extract: Node = IDENTITY
    ) -> None:
        self.fold(
            source,
            patterns,
            start,
            step,
            lambda state, scope: stream(extract, state, scope, self.emit),
        )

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
        for parameter in reversed(parameters):
            if parameter[0] == "$":
                body = "bind", ("call", parameter[1:], []), [parameter], body
        scope = dict(self.scope)
        scope[name, len(parameters)] = Closure(parameters, body, scope)
        stream(rest, self.item, scope, self.emit)

    def call(self, name: str, args: list[Node]) -> None:
        if closure := self.scope.get((name, len(args))):
            passed = {
                (parameter.lstrip("$"), 0): Closure([], arg, self.scope)
                for parameter, arg in zip(closure.parameters, args, strict=True)
            }
            stream(closure.body, self.item, closure.scope | passed, self.emit)
        elif function := FUNCTIONS.get(name):
            self.combinations(
                args[::-1], lambda *values: self.literal(function(self.item.value, *values[::-1]))
            )
        elif name == "_counted":
            self.counted(*args)
        elif name == "path":
            self.each_path(*args, self.literal)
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
        self.emit(Item(get_path(self.item.value, path), (*self.item.path, *path)))

    def call_range(self, *bounds: int) -> None:
        for number in range(*bounds):
            self.literal(number)


def prelude_scope() -> Scope:
    scope, node = {}, Parser(PRELUDE + ".").expression()
    while node != IDENTITY:
        _, name, parameters, body, node = node
        scope[name, len(parameters)] = Closure(parameters, body, scope)
    return scope


BUILT_IN = prelude_scope()


def run(program: str, text: str) -> list[str]:
    outputs = []
    try:
        node = Parser(program).expression()
        stream(
            node, Item(json.loads(text)), BUILT_IN, lambda item: outputs.append(dump(item.value))
        )
    except FilterError:
        outputs.append("error")
    return outputs
