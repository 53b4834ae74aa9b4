"""A plain interpreter of Tern with the features of all the tasks, which says what a program does.

It shares no code with the code base, and assumes that the program is valid.
"""

import math
import operator
import re
from types import SimpleNamespace

TOKEN = re.compile(r'#.*|\n|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\w+|"(?:[^"\\]|\\.)*"|[=!<>]=|\S')
LEVELS = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
LEVELS |= dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 4)
WORDS = {"nil": None, "true": True, "false": False}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "%": operator.mod}
NUMBERS = int, float
LONGEST = 500
TRACE_LENGTH = 20


class Reader:
    """Makes a tree of tuples, each of which begins with its kind and its line."""

    def __init__(self, source):
        self.tokens, line = [], 1
        for text in TOKEN.findall(source):
            if text == "\n":
                line += 1
            elif text[0] != "#":
                self.tokens.append((text, line))
        self.tokens = [("", line), ("}", line), *reversed(self.tokens)]
        self.yields = False

    def peek(self, ahead=0):
        return self.tokens[-1 - ahead][0]

    def take(self):
        return self.tokens.pop()[0]

    def accept(self, text):
        return self.peek() == text and self.take()

    def listed(self, item, closer):
        items = []
        while not self.accept(closer):
            items.append(item())
            self.accept(",")
        return items

    def block(self):
        self.take()
        return self.listed(self.statement, "}")

    def statement(self):
        word, line = self.tokens[-1]
        if word == "{":
            return "block", line, self.block()
        if word == "fn" and self.peek(1) != "(":
            self.take()
            name = self.take()
            return "define", line, name, self.function(name)
        if self.accept("if"):
            test, then, otherwise = self.expression(), self.block(), []
            if self.accept("else"):
                otherwise = [self.statement()]
            return "if", line, test, then, otherwise
        if self.accept("while"):
            return "while", line, self.expression(), self.block()
        if self.accept("for"):
            by_ref, name, _ = self.accept("ref"), self.take(), self.take()
            return "for", line, self.expression(), self.block(), name, by_ref
        if self.accept("try"):
            body, names, handler = self.block(), [], None
            if self.accept("catch"):
                names = [self.take()] + ([self.take()] if self.accept(",") else [])
                handler = self.block()
            cleanup = self.block() if self.accept("finally") else None
            return "try", line, body, names, handler, cleanup
        if self.accept("let"):
            by_ref, name, _ = self.accept("ref"), self.take(), self.take()
            node = "alias" if by_ref else "let", line, name, self.expression()
        elif word in ("break", "continue", "return", "throw", "yield"):
            self.yields |= self.take() == "yield"
            node = word, line, ("const", line, None) if self.peek() == ";" else self.expression()
        else:
            left = self.expression()
            if self.accept("="):
                node = "assign", line, left, self.expression()
            else:
                node = "eval" if self.peek() == ";" else "value", line, left
        self.accept(";")
        return node

    def function(self, name):
        def param():
            return self.accept("ref"), self.take(), self.accept("=") and self.expression()

        outer, self.yields = self.yields, False
        self.take()
        node = "fn", 0, name, self.listed(param, ")"), self.block(), self.yields
        self.yields = outer
        return node

    def argument(self):
        label = None
        if self.peek(1) == ":":
            label, _ = self.take(), self.take()
        return label, self.accept("ref"), self.expression()

    def expression(self, lowest=0):
        word, line = self.tokens[-1]
        if word in ("not", "-"):
            self.take()
            left = (
                "not" if word == "not" else "negate",
                line,
                self.expression(3 + 4 * (word == "-")),
            )
        else:
            left = self.atom()
            while self.peek() in ("(", "["):
                word, line = self.tokens.pop()
                if word == "(":
                    left = "call", line, left, self.listed(self.argument, ")")
                else:
                    left = "index", line, left, self.listed(self.expression, "]")[0]
        while LEVELS.get(self.peek(), -1) >= lowest:
            word, line = self.tokens.pop()
            left = "binary", line, word, left, self.expression(LEVELS[word] + 1)
        if lowest == 0 and self.accept("?"):
            then, _ = self.expression(), self.take()
            return "choice", line, left, then, self.expression()
        return left

    def atom(self):
        word, line = self.tokens.pop()
        if word == "(":
            return self.listed(self.expression, ")")[0]
        if word == "[":
            return "list", line, self.listed(self.expression, "]")
        if word == "{":
            pairs = self.listed(lambda: (self.expression(), self.take(), self.expression()), "}")
            return "map", line, pairs
        if word == "fn":
            return self.function("fn")
        if word == "do":
            return "do", line, self.block()
        if word[0] == '"':
            return "const", line, word[1:-1]
        if word[0].isdigit():
            return "const", line, int(word) if word.isdigit() else float(word)
        return ("const", line, WORDS[word]) if word in WORDS else ("name", line, word)


class TooBig(Exception):
    """The program runs for too long, or builds too much, to be a test."""


class Failure(Exception):
    """An operation failed, and its line is not yet known."""


class Thrown(Exception):
    pass


class Jump(Exception):
    pass


class Function(SimpleNamespace):
    pass


class Generator(SimpleNamespace):
    pass


def require(condition, error="type error"):
    if not condition:
        raise Failure(error)


def truthy(value):
    return value is not None and value is not False


def wrap(number):
    return number if type(number) is float else (number + 2**63) % 2**64 - 2**63


def type_name(value):
    names = {type(None): "nil", dict: "map", Function: "fn", Generator: "generator"}
    return names.get(type(value), type(value).__name__)


def show(value, depth=0):
    if type(value) is str:
        return f'"{value}"' if depth else value
    if type(value) in (Function, Generator):
        return f"<{type_name(value)}>"
    if type(value) not in (list, dict):
        return "nil" if value is None else repr(value).lower()
    if depth == 4:
        return "..."
    if type(value) is list:
        return small("[" + ", ".join(show(item, depth + 1) for item in value) + "]")
    pairs = [f"{show(key, 1)}: {show(item, depth + 1)}" for key, item in value.items()]
    return small("{" + ", ".join(pairs) + "}")


def small(value):
    if len(value) > LONGEST:
        raise TooBig
    return value


def equal(a, b):
    if (type(a) in NUMBERS and type(b) in NUMBERS) or type(a) is type(b) is str:
        return a == b
    return a is b


def binary(op, a, b):
    if op in ("==", "!="):
        return equal(a, b) == (op == "==")
    numbers = type(a) in NUMBERS and type(b) in NUMBERS
    if op in ORDERS:
        require(numbers or type(a) is type(b) is str)
        return ORDERS[op](a, b)
    if op == "+" and type(a) is type(b) and type(a) in (str, list):
        return small(a + b)
    require(numbers)
    require(op not in "/%" or b != 0, "division by zero")
    if op == "/":
        return wrap(a // b) if type(a) is type(b) is int else float(a) / float(b)
    return wrap(SUMS[op](a, b))


class Element:
    """A place in a list or a map. A variable is the only place in a list of its own."""

    def __init__(self, container, key):
        self.container, self.key = container, key

    def check(self):
        if type(self.container) is dict:
            require(type(self.key) in (int, str))
        else:
            require(type(self.container) in (list, str) and type(self.key) is int)
            require(0 <= self.key < len(self.container), "index error")

    def get(self):
        self.check()
        container = self.container
        return container.get(self.key) if type(container) is dict else container[self.key]

    def set(self, value):
        require(type(self.container) is not str)
        self.check()
        self.container[self.key] = value


def variable(value):
    return Element([value], 0)


def to_int(number):
    require(math.isfinite(number) and -(2**63) <= int(number) < 2**63, "value error")
    return int(number)


def pop(items):
    require(items, "index error")
    return items.pop()


class Model:
    def __init__(self, fuel, readings):
        unread = iter(readings)
        self.fuel, self.output, self.depth = fuel, [], 1
        self.frames = [SimpleNamespace(name="main", line=0, left=False)]
        builtins = {
            "print": (None, lambda *values: self.output.append(" ".join(map(show, values)))),
            "len": ([(str, list, dict)], len),
            "str": ([None], show),
            "type": ([None], type_name),
            "abs": ([NUMBERS], lambda number: wrap(abs(number))),
            "range": ([(int,)], lambda count: list(small(range(max(0, min(count, 999)))))),
            "push": ([(list,), None], lambda items, item: small(items).append(item)),
            "pop": ([(list,)], pop),
            "contains": ([(list,), None], lambda items, x: any(equal(y, x) for y in items)),
            "float": ([NUMBERS], float),
            "int": ([NUMBERS], to_int),
            "reading": ([], lambda: next(unread, 0)),
            "trace": ([], self.trace),
            "next": ([(Generator,), None], self.resume),
            "close": ([(Generator,), None], lambda *args: self.resume(*args, closes=True)),
        }
        self.globals = {
            name: variable(Function(node=None, types=types, action=action))
            for name, (types, action) in builtins.items()
        }

    def throw(self, value, line):
        self.frames[-1].line = line
        trace = [(frame.name, frame.line) for frame in reversed(self.frames) if not frame.left]
        return Thrown(value, trace[:TRACE_LENGTH])

    def trace(self):
        return [list(entry) for entry in self.throw(None, self.frames[-1].line).args[1]]

    def at(self, line, action, *args):
        try:
            return action(*args)
        except Failure as failure:
            raise self.throw(failure.args[0], line) from None

    def framed(self, name, action):
        self.frames.append(SimpleNamespace(name=name, line=0, left=False))
        self.depth = max(self.depth, sum(not frame.left for frame in self.frames))
        if len(self.frames) > 30:
            raise TooBig
        try:
            return action()
        finally:
            self.frames.pop()

    def resume(self, generator, default, closes=False):
        require(not generator.running, "generator running")
        generator.running = True
        try:
            if closes:
                return self.framed(
                    generator.name, lambda: generator.body.throw(Jump("return", None))
                )
            return self.framed(generator.name, lambda: next(generator.body, default))
        except (Jump, StopIteration):
            return default
        finally:
            generator.running = False

    def call(self, callee, args, tail):
        require(type(callee) is Function)
        values = [value for _, _, value in args]
        if not callee.node:
            require(not any(label for label, _, _ in args), "arity error")
            require(callee.types is None or len(args) == len(callee.types), "arity error")
            require(not any(by_ref for _, by_ref, _ in args), "ref error")
            for value, types in zip(values, callee.types or [], strict=False):
                require(not types or type(value) in types)
            return callee.action(*values)
        _, _, name, params, body, yields = callee.node
        names, given = [param[1] for param in params], {}
        require(len(args) <= len(params), "arity error")
        for position, (label, by_ref, value) in enumerate(args):
            label = label or names[position]
            require(label in names and label not in given, "arity error")
            given[label] = value if by_ref else variable(value)
        require(all(param in given or default for _, param, default in params), "arity error")
        wanted = {param: by_ref for by_ref, param, _ in params}
        fitting = [wanted[param] == arg[1] for param, arg in zip(given, args, strict=True)]
        require(all(fitting), "ref error")
        if yields:
            steps = self.block(body, callee.env | given, False)
            return Generator(name=name, body=steps, running=False)

        def enter():
            env = callee.env
            for by_ref, param, default in params:
                env = env | {param: given.get(param) or self.default(default, env, by_ref)}
            return self.finish(body, env)

        self.frames[-1].left = tail
        return self.framed(name, enter)

    def default(self, node, env, by_ref):
        try:
            next((self.place if by_ref else self.value)(node, env, True))
        except StopIteration as stop:
            return stop.value if by_ref else variable(stop.value)

    def finish(self, body, env):
        try:
            list(self.block(body, env, True))
        except Jump as jump:
            return jump.args[1]
        return None

    def place(self, node, env, may_leave):
        if node[0] == "name":
            return env[node[2]]
        container = yield from self.value(node[2], env, may_leave)
        return Element(container, (yield from self.value(node[3], env, may_leave)))

    def value(self, node, env, may_leave, tail=False):
        """Yields what a `do` in it yields. `may_leave` is whether a `return` may be a tail call."""
        kind, line, first = node[:3]

        def value(inner, tail=False):
            return self.value(inner, env, may_leave, tail)

        if kind == "const":
            return first
        if kind in ("name", "index"):
            return self.at(line, (yield from self.place(node, env, may_leave)).get)
        if kind == "binary":
            left = yield from value(node[3])
            if first in ("and", "or"):
                return left if truthy(left) == (first == "or") else (yield from value(node[4]))
            return self.at(line, binary, first, left, (yield from value(node[4])))
        if kind == "call":
            callee, args = (yield from value(first)), []
            for label, by_ref, arg in node[3]:
                given = yield from (self.place if by_ref else self.value)(arg, env, may_leave)
                args.append((label, by_ref, given))
            self.frames[-1].line = line
            return self.at(line, self.call, callee, args, tail)
        if kind == "not":
            return not truthy((yield from value(first)))
        if kind == "negate":
            return self.at(line, binary, "*", (yield from value(first)), -1)
        if kind == "choice":
            return (
                yield from value(node[3] if truthy((yield from value(first))) else node[4], tail)
            )
        if kind == "list":
            items = []
            for item in first:
                items.append((yield from value(item)))
            return items
        if kind == "map":
            made, items = {}, [item for key, _, entry in first for item in (key, entry)]
            items = yield from value(("list", line, items))
            for key, item in zip(items[::2], items[1::2], strict=True):
                self.at(line, Element(made, key).set, item)
            return made
        if kind == "do":
            return (yield from self.block(first, env, may_leave, tail))
        return Function(node=node, env=env)

    def block(self, statements, env, may_leave, tail=False):
        """Yields what the statements yield, and gives the last expression of a `do`."""
        self.fuel -= 1 + len(statements)
        if self.fuel < 0:
            raise TooBig
        for node in statements:
            kind, line, first = node[:3]
            if kind == "let":
                env = env | {first: variable((yield from self.value(node[3], env, may_leave)))}
            elif kind == "alias":
                env = env | {first: (yield from self.place(node[3], env, may_leave))}
            elif kind == "define":
                env = env | {first: variable(None)}
                env[first].set(Function(node=node[3], env=env))
            elif kind == "assign":
                place = yield from self.place(first, env, may_leave)
                self.at(line, place.set, (yield from self.value(node[3], env, may_leave)))
            elif kind == "block":
                yield from self.block(first, env, may_leave)
            elif kind == "try":
                yield from self.attempt(node, env, may_leave)
            elif kind in ("while", "for"):
                yield from self.loop(node, env, may_leave)
            else:
                is_tail = may_leave if kind == "return" else tail and kind == "value"
                value = yield from self.value(first, env, may_leave, is_tail)
                if kind == "if":
                    yield from self.block(node[3] if truthy(value) else node[4], env, may_leave)
                elif kind == "value":
                    return value
                elif kind == "yield":
                    yield value
                elif kind == "throw":
                    raise self.throw(value, line)
                elif kind != "eval":
                    raise Jump(kind, value)
        return None

    def items(self, source, line, by_ref):
        """The variable of each round of a `for` loop."""
        if by_ref:
            self.at(line, require, type(source) in (list, dict))
            for key in list(source) if type(source) is dict else range(len(source)):
                yield Element(source, key)
        elif type(source) is Generator:
            self.frames[-1].line = line
            while (item := self.at(line, self.resume, source, self)) is not self:
                yield variable(item)
                self.frames[-1].line = line
        else:
            self.at(line, require, type(source) in (list, str, dict))
            yield from map(variable, list(source))

    def loop(self, node, env, may_leave):
        kind, line, first = node[:3]
        if kind == "while":
            while truthy((yield from self.value(first, env, may_leave))):
                if not (yield from self.round(node[3], env, may_leave)):
                    break
            return
        for item in self.items((yield from self.value(first, env, may_leave)), line, node[5]):
            if not (yield from self.round(node[3], env | {node[4]: item}, may_leave)):
                break

    def round(self, body, env, may_leave):
        """Gives whether the loop goes on."""
        try:
            yield from self.block(body, env, may_leave)
        except Jump as jump:
            if jump.args[0] == "return":
                raise
            return jump.args[0] == "continue"
        return True

    def attempt(self, node, env, may_leave):
        _, _, body, names, handler, cleanup = node
        try:
            try:
                yield from self.block(body, env, False)
            except Thrown as thrown:
                if handler is None:
                    raise
                value, trace = thrown.args
                caught = map(variable, [value, [list(entry) for entry in trace]])
                inner = env | dict(zip(names, caught, strict=False))
                yield from self.block(handler, inner, may_leave and cleanup is None)
        except (Thrown, Jump):
            yield from self.block(cleanup or [], env, may_leave)
            raise
        yield from self.block(cleanup or [], env, may_leave)


def predict(source, fuel=3000, readings=()):
    """The program's output, error, line and trace, and the depth that it needs."""
    model, error, trace = Model(fuel, readings), None, []
    reader = Reader(source)
    try:
        model.finish(reader.listed(reader.statement, "}"), model.globals)
    except Thrown as thrown:
        error, trace = show(thrown.args[0]), thrown.args[1]
    line = trace[0][1] if trace else None
    return SimpleNamespace(
        output=model.output, error=error, line=line, trace=trace, depth=model.depth
    )
