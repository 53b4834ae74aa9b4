"""A large part of GNU Awk 5, with limits for programs that cannot be trusted."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

Node = tuple  # A kind, which names a method of Machine, and its parts.
MAX_STEPS, MAX_SIZE, MAX_DEPTH = 50_000, 100_000, 40
NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMERIC = re.compile(rf"[ \t\n]*([-+]?{NUMBER})[ \t\n]*")


class FatalError(Exception):
    pass


class Jump(Exception):
    """Carries out `break`, `continue`, `next`, `nextfile`, `exit` or `return`."""

    def __init__(self, kind: str, value: Any = None) -> None:
        self.kind, self.value = kind, value


class Input(str):
    """Text from the input, which is a number if it looks like one."""


Value = float | str | None


def to_number(value: Value) -> float:
    if isinstance(value, str):
        found = NUMERIC.match(value)
        return float(found[1]) if found else 0.0
    return value or 0.0


def is_numeric(value: Value) -> bool:
    return not isinstance(value, str) or (type(value) is Input and bool(NUMERIC.fullmatch(value)))


def is_true(value: Value) -> bool:
    return bool(to_number(value) if is_numeric(value) else value)


def within_limit(size: int) -> int:
    if abs(size) > MAX_SIZE:
        raise FatalError
    return size


def search(regex: str, text: str, start: int = 0) -> tuple[int, int] | None:
    """Find the leftmost match, and there the longest."""
    first = re.compile(regex.replace("$", r"\Z"), re.DOTALL).search(text, start)
    if not first:
        return None
    for end in range(len(text), first.end(), -1):
        anchored = regex.replace("$", r"\Z" if end == len(text) else "(?!)")
        if re.compile(anchored, re.DOTALL).fullmatch(text, first.start(), end):
            return first.start(), end
    return first.span()


def search_separator(regex: str, text: str, start: int) -> tuple[int, int] | None:
    while start < len(text) and (found := search(regex, text, start)):
        if found[0] < found[1]:
            return found
        start = found[0] + 1
    return None


def split_at(regex: str, text: str) -> list[str]:
    parts, start = [], 0
    while found := search_separator(regex, text, start):
        parts.append(text[start : found[0]])
        start = found[1]
    return [*parts, text[start:]] if text else []


def split_fields(text: str, separator: str, paragraphs: bool = False) -> list[str]:
    if separator == " ":
        return text.split()
    if not separator:
        return list(text)
    if len(separator) == 1:
        separator = f"[{re.escape(separator)}{chr(10) * paragraphs}]"
    return split_at(separator, text)


class Reader:
    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, separator: str) -> tuple[str, str] | None:
        """Give the next record and the text that ended it."""
        text = self.text if separator else self.text.lstrip("\n")
        self.text = ""
        if not text:
            return None
        regex = re.escape(separator) if len(separator) == 1 else separator or "\n\n+|\n$"
        start, end = search_separator(regex, text, 0) or (len(text), len(text))
        self.text = text[end:]
        return text[:start], text[start:end]


# Syntax

TOKEN = re.compile(
    rf'\s*({NUMBER}|\w+\(?|"(?:\\.|[^"])*"|\+\+|--|&&|\|\||!~|[-+*/%^<>=!]=|\S|$)', re.DOTALL
)
KEYWORD_CALL = re.compile(r"(if|while|for|print|printf|return|in|else|do)\(")
LEVELS = ["?", "||", "&&", "in", "~ !~", "< <= > >= == !=", "concatenation", "+ -", "* / %"]
LEVEL = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "^=")
RECORD: Node = ("field", ("constant", 0.0))
NOTHING: Node = ("block", [])


class Function(NamedTuple):
    parameters: list[str]
    body: Node


class Parser:
    def __init__(self, text: str) -> None:
        self.text, self.end, self.token = text, 0, ""
        self.functions: dict[str, Function] = {}
        self.next()

    def next(self) -> str:
        token, found = self.token, TOKEN.match(self.text, self.end)
        cut = bool(KEYWORD_CALL.fullmatch(found[1]))
        self.token, self.end = found[1][: len(found[1]) - cut], found.end() - cut
        return token

    def take(self, token: str) -> bool:
        return self.token == token and bool(self.next())

    def listed(self) -> list[Node]:
        items = [] if self.token in (")", ";", "}") else [self.expression()]
        while self.take(","):
            items.append(self.expression())
        return items

    def enclosed(self) -> list[Node]:
        """Parse a list, and pass over the token that closes it."""
        items = self.listed()
        self.next()
        return items

    def rules(self) -> list[tuple[Any, Node]]:
        rules = []
        while self.token:
            if self.take("function"):
                name, parameters = self.next()[:-1], [node[1] for node in self.enclosed()]
                self.functions[name] = Function(parameters, self.statement())
            elif self.token in ("BEGIN", "END"):
                rules.append((self.next(), self.statement()))
            else:
                patterns = [] if self.token == "{" else self.listed()
                rules.append((patterns, self.statement() if self.token == "{" else ("print", [])))
            self.take(";")
        return rules

    def statement(self) -> Node:
        if self.take("{"):
            statements = []
            while not self.take("}"):
                statements.append(self.statement())
            return "block", statements
        if self.take("if"):
            test, yes = self.condition(), self.statement()
            return "choose", test, yes, self.statement() if self.take("else") else NOTHING
        if self.take("while"):
            return "loop", self.condition(), NOTHING, self.statement(), False
        if self.take("for"):
            return self.for_loop()
        if self.take("do"):
            body, _ = self.statement(), self.next()
            node = "loop", self.condition(), NOTHING, body, True
        elif self.token in ("print", "printf"):
            node = self.next(), self.listed()
        elif self.token in ("break", "continue", "next", "nextfile", "exit", "return"):
            node = "jump", self.next(), self.listed()
        elif self.take("delete"):
            node = "delete", self.next(), self.enclosed() if self.take("[") else None
        else:
            node = self.expression()
        self.take(";")
        return node

    def condition(self) -> Node:
        self.next()
        return self.enclosed()[0]

    def for_loop(self) -> Node:
        start = self.condition()
        if start[0] == "member":
            return "each_key", start[2][0], start[1], self.statement()
        [test], [step] = self.enclosed(), self.enclosed()
        return "block", [start, ("loop", test, step, self.statement(), False)]

    def expression(self, level: int = 0) -> Node:
        left = self.unary()
        if self.token in ASSIGNMENTS:
            return "assign", self.next()[:-1], left, self.expression()
        while True:
            joined = self.token != "in" and re.match(r'[\w"$(.]', self.token)
            symbol = "concatenation" if joined else self.token
            if LEVEL.get(symbol, -1) < level:
                return left
            if not joined:
                self.next()
            if symbol == "?":
                left = "choose", left, self.enclosed()[0], self.expression()
            elif symbol == "in":
                left = "member", self.next(), [left]
            else:
                kind = {"&&": "logic", "||": "logic", "~": "test", "!~": "test"}.get(symbol)
                left = kind or "binary", symbol, left, self.expression(LEVEL[symbol] + 1)

    def unary(self) -> Node:
        if self.token in ("-", "+", "!"):
            return "unary", self.next(), self.unary()
        if self.token in ("++", "--"):
            return "assign", self.next()[0], self.primary(), ("constant", 1.0)
        node = self.primary()
        if self.token in ("++", "--"):
            node = "step_after", self.next()[0], node
        return ("binary", "^", node, self.unary()) if self.take("^") else node

    def primary(self) -> Node:
        if self.token in ("/", "/="):
            start = self.end - len(self.token) + 1
            self.end = self.text.index("/", start) + 1
            node = "regex", self.text[start : self.end - 1]
            self.next()
            return node
        token = self.next()
        if token == "$":
            return "field", self.primary()
        if token == "(":
            items = self.enclosed()
            if not items[1:]:
                return items[0]
            self.next()
            return "member", self.next(), items
        if token == "getline":
            target = None if self.token in "<);}" else self.primary()
            return "getline", target, self.primary() if self.take("<") else None
        if token[0] == '"':
            escapes = {"n": "\n", "t": "\t"}
            return "constant", re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), token[1:-1])
        if token[0] in ".0123456789":
            return "constant", float(token)
        if token[-1] == "(":
            return "call", token[:-1], self.enclosed()
        return ("element", token, self.enclosed()) if self.take("[") else ("variable", token)


# Evaluation

ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "^": math.pow,
}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
CONVERSION = re.compile(r"%([-+0]*)(\*|\d*)(?:\.(\*|\d+))?(.)")
DEFAULTS = {"FS": " ", "OFS": " ", "RS": "\n", "ORS": "\n", "SUBSEP": "\x1c", "RT": ""}
DEFAULTS |= {"CONVFMT": "%.6g", "OFMT": "%.6g", "NR": 0.0, "FNR": 0.0, "FILENAME": ""}
DEFAULTS |= {"RSTART": 0.0, "RLENGTH": 0.0}


class Place(NamedTuple):
    get: Callable[[], Value]
    put: Callable[[Value], None]


class Machine:
    """Has a method for each kind of node. The name of an array is one capital letter."""

    def __init__(self, functions: dict[str, Function], files: list[str]) -> None:
        self.functions = functions
        self.files = {f"f{number}": text for number, text in enumerate(files, 1)}
        self.unopened, self.reader = list(self.files), Reader("")
        self.readers: dict[str, Reader] = {}
        self.globals: dict[str, Any] = dict(DEFAULTS)
        self.locals: dict[str, Any] = {}
        self.fields: list[Value] = [Input()]
        self.output = ""
        self.steps = self.depth = 0

    def run(self, node: Node) -> Any:
        return getattr(self, node[0])(*node[1:])

    def text_of(self, value: Value, style: str = "CONVFMT") -> str:
        if not isinstance(value, float):
            return str(value or "")
        return str(int(value)) if value.is_integer() else self.globals[style] % value

    def text(self, node: Node) -> str:
        return self.text_of(self.run(node))

    def setting(self, name: str) -> str:
        return self.text_of(self.globals[name])

    def pattern(self, node: Node) -> str:
        return node[1] if node[0] == "regex" else self.text(node)

    def tick(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise FatalError

    # Places

    def scope(self, name: str) -> dict[str, Any]:
        return self.locals if name in self.locals else self.globals

    def array(self, name: str) -> dict[str, Value]:
        return self.scope(name).setdefault(name, {})

    def key(self, subscripts: list[Node]) -> str:
        texts = [self.text(node) for node in subscripts]
        return self.setting("SUBSEP").join(texts)

    def place(self, node: Node) -> Place:
        if node[0] == "field":
            index = int(to_number(self.run(node[1])))
            if index < 0:
                raise FatalError
            return Place(
                lambda: self.fields[index] if index < len(self.fields) else "",
                lambda value: self.set_field(index, value),
            )
        if node == ("variable", "NF"):
            return Place(lambda: len(self.fields) - 1.0, self.set_count)
        if node[0] == "element":
            key, table = self.key(node[2]), self.array(node[1])
        else:
            key, table = node[1], self.scope(node[1])
        table.setdefault(key, None)
        return Place(lambda: table[key], lambda value: table.update({key: value}))

    def set_field(self, index: int, value: Value) -> None:
        if index:
            self.fields += [""] * within_limit(index + 1 - len(self.fields))
            self.fields[index] = value
            self.rebuild()
        else:
            parts = split_fields(self.text_of(value), self.setting("FS"), not self.setting("RS"))
            self.fields = [value, *map(Input, parts)]

    def set_count(self, value: Value) -> None:
        count = within_limit(int(to_number(value)))
        if count < 0:
            raise FatalError
        self.fields = (self.fields + [""] * count)[: count + 1]
        self.rebuild()

    def rebuild(self) -> None:
        texts, glue = [self.text_of(value) for value in self.fields[1:]], self.setting("OFS")
        within_limit(sum(len(text) + len(glue) for text in texts))
        self.fields[0] = glue.join(texts)

    def field(self, index: Node) -> Value:
        return self.place(("field", index)).get()

    def variable(self, name: str) -> Value:
        return len(self.fields) - 1.0 if name == "NF" else self.scope(name).get(name)

    def element(self, name: str, subscripts: list[Node]) -> Value:
        return self.place(("element", name, subscripts)).get()

    # Expressions

    def constant(self, value: Value) -> Value:
        return value

    def regex(self, source: str) -> float:
        return self.test("~", RECORD, ("regex", source))

    def test(self, symbol: str, subject: Node, regex: Node) -> float:
        text = self.text(subject)
        return float(bool(search(self.pattern(regex), text)) == (symbol == "~"))

    def member(self, name: str, subscripts: list[Node]) -> float:
        return float(self.key(subscripts) in self.array(name))

    def choose(self, test: Node, yes: Node, no: Node) -> Value:
        return self.run(yes if is_true(self.run(test)) else no)

    def logic(self, symbol: str, left: Node, right: Node) -> float:
        first = is_true(self.run(left))
        return float(first if first == (symbol == "||") else is_true(self.run(right)))

    def unary(self, symbol: str, operand: Node) -> float:
        value = self.run(operand)
        return float(not is_true(value)) if symbol == "!" else to_number(value) * int(symbol + "1")

    def binary(self, symbol: str, left: Node, right: Node) -> Value:
        return self.combine(symbol, self.run(left), self.run(right))

    def combine(self, symbol: str, left: Value, right: Value) -> Value:
        if symbol in ARITHMETIC:
            return ARITHMETIC[symbol](to_number(left), to_number(right))
        if symbol in COMPARISONS:
            convert = to_number if is_numeric(left) and is_numeric(right) else self.text_of
            return float(COMPARISONS[symbol](convert(left), convert(right)))
        text = self.text_of(left) + self.text_of(right)
        within_limit(len(text))
        return text

    def assign(self, symbol: str, target: Node, source: Node) -> Value:
        value, place = self.run(source), self.place(target)
        if symbol:
            value = self.combine(symbol, place.get(), value)
        place.put(value)
        return value

    def step_after(self, symbol: str, target: Node) -> float:
        place = self.place(target)
        old = to_number(place.get())
        place.put(self.combine(symbol, old, 1.0))
        return old

    def call(self, name: str, args: list[Node]) -> Value:
        if name not in self.functions:
            return getattr(self, "call_" + name)(*args)
        parameters, body = self.functions[name]
        frame = {parameter: {} if parameter.isupper() else None for parameter in parameters}
        for parameter, arg in zip(parameters, args, strict=False):
            frame[parameter] = self.array(arg[1]) if parameter.isupper() else self.run(arg)
        outer, self.locals = self.locals, frame
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise FatalError
            self.run(body)
        except Jump as jump:
            if jump.kind != "return":
                raise
            return jump.value
        finally:
            self.locals = outer
            self.depth -= 1
        return None

    def call_length(self, arg: Node = RECORD) -> float:
        is_array = arg[0] == "variable" and re.fullmatch("[A-Z]", arg[1])
        return float(len(self.array(arg[1]) if is_array else self.text(arg)))

    def call_int(self, arg: Node) -> float:
        return float(int(to_number(self.run(arg))))

    def call_toupper(self, arg: Node) -> str:
        return self.text(arg).upper()

    def call_index(self, whole: Node, part: Node) -> float:
        return self.text(whole).find(self.text(part)) + 1.0

    def call_substr(self, whole: Node, first: Node, count: Node | None = None) -> str:
        text, start = self.text(whole), max(int(to_number(self.run(first))), 1) - 1
        return text[start:][: max(int(to_number(self.run(count))), 0) if count else None]

    def call_match(self, subject: Node, regex: Node) -> float:
        text = self.text(subject)
        start, end = search(self.pattern(regex), text) or (-1, -2)
        self.globals |= {"RSTART": start + 1.0, "RLENGTH": float(end - start)}
        return start + 1.0

    def call_split(self, subject: Node, name: Node, separator: Node = ("variable", "FS")) -> float:
        text = self.text(subject)
        if separator[0] == "regex":
            parts = split_at(separator[1], text)
        else:
            parts = split_fields(text, self.text(separator))
        table = self.array(name[1])
        table.clear()
        table.update({str(number): Input(part) for number, part in enumerate(parts, 1)})
        return float(len(parts))

    def call_gsub(self, regex: Node, new: Node, target: Node = RECORD, most: int = -1) -> float:
        source, template, place = self.pattern(regex), self.text(new), self.place(target)
        text, result = self.text_of(place.get()), ""
        count, copied, start = 0, 0, 0
        while count != most and start <= len(text) and (found := search(source, text, start)):
            begin, end = found
            start = max(end, begin + 1)
            if count and end == copied:
                continue
            result += text[copied:begin]
            for token in re.findall(r"\\\\\\&|\\\\(?=&)|\\&|.", template, re.DOTALL):
                escapes = {"&": text[begin:end], r"\&": "&", r"\\\&": r"\&", "\\\\": "\\"}
                result += escapes.get(token, token)
                within_limit(len(result))
            count, copied = count + 1, end
        if count:
            place.put(result + text[copied:])
        return float(count)

    def call_sub(self, regex: Node, new: Node, target: Node = RECORD) -> float:
        return self.call_gsub(regex, new, target, 1)

    def call_sprintf(self, template: Node, *args: Node) -> str:
        text, values = self.text(template), [self.run(arg) for arg in args]
        result = CONVERSION.sub(lambda found: self.convert(*found.groups(), values), text)
        within_limit(len(result))
        return result

    def convert(self, flags: str, width: str, precision: str | None, kind: str, rest: list) -> str:
        if kind == "%":
            return "%"
        if len(rest) < 1 + (width == "*") + (precision == "*"):
            raise FatalError
        size = int(to_number(rest.pop(0))) if width == "*" else int(width or 0)
        digits = int(to_number(rest.pop(0))) if precision == "*" else int(precision or -1)
        value, flags = rest.pop(0), flags + "-" * (size < 0)
        start = f"%{flags}{within_limit(abs(size)) or ''}"
        cut = f".{within_limit(digits)}" if digits >= 0 else ""
        if kind == "s":
            return f"{start}{cut}s" % self.text_of(value)
        if kind == "d" and cut:
            number = int(to_number(value))
            sign = "-" if number < 0 else "+" * ("+" in flags)
            return f"{start}s" % (sign + str(abs(number) or "").zfill(digits))
        return f"{start}{cut}{kind}" % to_number(value)

    def call_close(self, name: Node) -> float:
        return 0.0 if self.readers.pop(self.text(name), None) else -1.0

    # Input and output

    def read(self, reader: Reader) -> Input | None:
        found = reader.read(self.setting("RS"))
        if not found:
            return None
        self.globals["RT"] = found[1]
        return Input(found[0])

    def read_main(self) -> Input | None:
        while (record := self.read(self.reader)) is None:
            if not self.unopened:
                return None
            name = self.unopened.pop(0)
            self.reader = Reader(self.files[name])
            self.globals |= {"FILENAME": name, "FNR": 0.0}
        for counter in ("NR", "FNR"):
            self.globals[counter] += 1
        return record

    def getline(self, target: Node | None, source: Node | None) -> float:
        name = source and self.text(source)
        place = self.place(target or RECORD)
        if source and name not in self.files:
            with suppress(OSError), open(name) as file:
                self.files[name] = file.read()
        if not source:
            record = self.read_main()
        elif name in self.files:
            record = self.read(self.readers.setdefault(name, Reader(self.files[name])))
        else:
            return -1.0
        if record is not None:
            place.put(record)
        return float(record is not None)

    def write(self, text: str) -> None:
        self.output += text
        within_limit(len(self.output))

    def print(self, args: list[Node]) -> None:
        values = [self.run(arg) for arg in args or [RECORD]]
        line = self.setting("OFS").join(self.text_of(value, "OFMT") for value in values)
        self.write(line + self.setting("ORS"))

    def printf(self, args: list[Node]) -> None:
        self.write(self.call_sprintf(*args))

    # Statements

    def block(self, statements: list[Node]) -> None:
        for statement in statements:
            self.tick()
            self.run(statement)

    def jump(self, kind: str, args: list[Node]) -> None:
        raise Jump(kind, *map(self.run, args))

    def delete(self, name: str, subscripts: list[Node] | None) -> None:
        if subscripts:
            self.array(name).pop(self.key(subscripts), None)
        else:
            self.array(name).clear()

    def goes_on(self, body: Node) -> bool:
        self.tick()
        try:
            self.run(body)
        except Jump as jump:
            if jump.kind not in ("break", "continue"):
                raise
            return jump.kind == "continue"
        return True

    def loop(self, test: Node, step: Node, body: Node, untested: bool) -> None:
        while (untested or is_true(self.run(test))) and self.goes_on(body):
            self.run(step)
            untested = False

    def each_key(self, variable: Node, name: str, body: Node) -> None:
        for key in sorted(self.array(name)):
            self.place(variable).put(key)
            if not self.goes_on(body):
                break

    def selects(self, patterns: list[Node], number: int, open_ranges: set[int]) -> bool:
        if patterns and number not in open_ranges and not is_true(self.run(patterns[0])):
            return False
        if patterns[1:]:
            open_ranges.add(number)
            if is_true(self.run(patterns[1])):
                open_ranges.remove(number)
        return True

    def records(self, rules: list[tuple[list, Node]]) -> None:
        open_ranges: set[int] = set()
        while (record := self.read_main()) is not None:
            self.set_field(0, record)
            try:
                for number, (patterns, action) in enumerate(rules):
                    if self.selects(patterns, number, open_ranges):
                        self.run(action)
            except Jump as jump:
                if jump.kind == "exit":
                    raise
                if jump.kind == "nextfile":
                    self.reader = Reader("")

    def program(self, rules: list[tuple[Any, Node]]) -> str:
        with suppress(Jump):
            self.block([action for when, action in rules if when == "BEGIN"])
            self.records([rule for rule in rules if isinstance(rule[0], list)])
        self.unopened, self.reader = [], Reader("")
        with suppress(Jump):
            self.block([action for when, action in rules if when == "END"])
        return self.output


def awk(program: str, files: list[str]) -> str | None:
    parser = Parser(program)
    rules = parser.rules()
    try:
        return Machine(parser.functions, files).program(rules)
    except (FatalError, ArithmeticError, ValueError, RecursionError):
        return None
