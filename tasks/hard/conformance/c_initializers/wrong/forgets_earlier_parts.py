"""The bytes that GCC gives a static object on x86-64."""

import operator
import re
from dataclasses import dataclass
from typing import Any, NamedTuple


class Scalar(NamedTuple):
    size: int
    signed: bool
    boolean: bool = False

    @property
    def alignment(self) -> int:
        return self.size

    def convert(self, number: int) -> int:
        if self.boolean:
            return int(number != 0)
        offset = 256**self.size // 2 if self.signed else 0
        return (number + offset) % 256**self.size - offset


class Array(NamedTuple):
    element: "Type"
    length: int | None

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def alignment(self) -> int:
        return self.element.alignment


@dataclass
class Member:
    name: str | None
    type: "Type"
    width: int | None
    packed: bool
    aligned: int
    bit: int = 0


class Record(NamedTuple):
    is_union: bool
    members: list[Member]  # Those that can be initialized.
    size: int
    alignment: int


Type = Scalar | Array | Record
INT, UNSIGNED, LONG, SIZE = Scalar(4, True), Scalar(4, False), Scalar(8, True), Scalar(8, False)
SIZES = {"_Bool": 1, "char": 1, "short": 2, "int": 4, "long": 8}
TYPE_WORDS = {*SIZES, "unsigned", "struct", "union"}


# Layout


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def place(member: Member, bit: int, packed: bool, cap: int | None) -> int:
    """Put the member at `bit` or later, and return the alignment that it asks of its record."""
    natural = member.type.alignment
    if member.width is None:
        alignment = max(1 if packed else natural, member.aligned)
        alignment = min(alignment, cap or alignment)
        member.bit = round_up(bit, 8 * alignment)
        return alignment
    boundary = round_up(bit, 8 * natural)
    straddles = bit + member.width > boundary
    member.bit = boundary if not member.width or (straddles and not packed and not cap) else bit
    if not member.name:
        return 1
    if cap:
        return min(natural, cap)
    return 1 if packed else natural


def lay_out(is_union: bool, members: list[Member], packed: bool, alignment: int, cap: int | None) -> Record:
    end = 0
    for member in members:
        alignment = max(alignment, place(member, 0 if is_union else end, packed or member.packed, cap))
        end = max(end, member.bit + (8 * member.type.size if member.width is None else member.width))
    usable = [member for member in members if member.name or member.width is None]
    return Record(is_union, usable, round_up(end, 8 * alignment) // 8, alignment)


def route(record: Type, name: str) -> list[int] | None:
    """Give the positions that lead to a member, through any anonymous ones."""
    for position, member in enumerate(record.members):
        if member.name == name:
            return [position]
        if not member.name and (rest := route(member.type, name)):
            return [position, *rest]
    return None


def child_type(parent: Type, position: int) -> Type:
    return parent.element if isinstance(parent, Array) else parent.members[position].type


def child_bit(parent: Type, position: int) -> int:
    return 8 * parent.element.size * position if isinstance(parent, Array) else parent.members[position].bit


def encode(kind: Type, value: Any, width: int | None = None) -> int:
    if isinstance(kind, Scalar):
        return kind.convert(value) % 2 ** (width or 8 * kind.size)
    bits = 0
    for position, child in value.items():
        width = kind.members[position].width if isinstance(kind, Record) else None
        bits |= encode(child_type(kind, position), child, width) << child_bit(kind, position)
    return bits


# Initializers. The value of an aggregate is a dict from the positions that are given to values.


class Entry(NamedTuple):
    designators: list[str | range]
    value: "int | str | list[Entry]"


@dataclass
class Level:
    """An aggregate that is being filled, and the position of the next part."""

    type: Type
    value: dict
    position: int = 0

    def is_full(self) -> bool:
        count = self.type.length if isinstance(self.type, Array) else len(self.type.members)
        return count is not None and self.position >= count

    def store(self, value: Any) -> None:
        if isinstance(self.type, Record) and self.type.is_union:
            self.value.clear()
        self.value[self.position] = value

    def advance(self) -> None:
        is_union = isinstance(self.type, Record) and self.type.is_union
        self.position = len(self.type.members) if is_union else self.position + 1

    def descend(self) -> "Level":
        inner = Level(child_type(self.type, self.position), {})
        self.store(inner.value)
        return inner


def holds_text(kind: Type) -> bool:
    return isinstance(kind, Array) and kind.element in (Scalar(1, True), Scalar(1, False))


def initialize(kind: Type, value: Any) -> Any:
    """Give the whole value of an object, from braces, a string or a number."""
    if isinstance(value, int):
        return value
    if isinstance(value, str):
        return dict(enumerate((value.encode() + b"\0")[: kind.length]))
    if isinstance(kind, Scalar) or (holds_text(kind) and value and isinstance(value[0].value, str)):
        return initialize(kind, value[0].value)
    stack = [Level(kind, {})]
    for designators, item in value:
        if designators:
            del stack[1:]
            designate(stack, designators, item)
        else:
            append(stack, item)
    return stack[0].value


def designate(stack: list[Level], designators: list[str | range], item: Any) -> None:
    first, depth = designators[0], len(stack)
    if isinstance(first, str):
        *inner, last = route(stack[-1].type, first)
        for position in inner:
            stack[-1].position = position
            stack.append(stack[-1].descend())
        first, depth = [last], len(stack)
    for position in first:
        del stack[depth:]
        stack[-1].position = position
        if designators[1:]:
            stack.append(stack[-1].descend())
            designate(stack, designators[1:], item)
        else:
            append(stack, item)


def append(stack: list[Level], item: Any) -> None:
    while stack[-1].is_full():
        if len(stack) == 1:
            return
        stack.pop()
        stack[-1].advance()
    while True:
        kind = child_type(stack[-1].type, stack[-1].position)
        if isinstance(item, list) or isinstance(kind, Scalar) or (isinstance(item, str) and holds_text(kind)):
            break
        stack.append(stack[-1].descend())
    stack[-1].store(initialize(kind, item))
    stack[-1].advance()


# Constant expressions


class Constant(NamedTuple):
    number: int
    type: Scalar


def constant(number: int, kind: Scalar) -> Constant:
    """Convert a number, and then promote it."""
    return Constant(kind.convert(number), kind if kind.size >= INT.size else INT)


def literal(text: str) -> Constant:
    digits = text.rstrip("ul")
    number = int(digits, 0)
    choices = [LONG, SIZE] if "l" in text else [INT, UNSIGNED, LONG, SIZE]
    if "u" in text or "x" not in text:
        choices = [kind for kind in choices if kind.signed != ("u" in text)]
    return Constant(number, next(kind for kind in choices if kind.convert(number) == number))


def common_type(left: Constant, right: Constant) -> Scalar:
    return max(left.type, right.type, key=lambda kind: (kind.size, not kind.signed))


def divide(left: int, right: int) -> int:
    return -(-left // right) if left * right < 0 else left // right


OPERATIONS = [
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq},
    {"<": operator.lt, ">": operator.gt},
    {"<<": operator.lshift, ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": divide, "%": lambda a, b: a - divide(a, b) * b},
]
LEVEL = {symbol: level for level, table in enumerate(OPERATIONS) for symbol in table}


def combine(symbol: str, left: Constant, right: Constant) -> Constant:
    kind = left.type if symbol in ("<<", ">>") else common_type(left, right)
    result = OPERATIONS[LEVEL[symbol]][symbol](kind.convert(left.number), kind.convert(right.number))
    return constant(result, INT if symbol in ("==", "<", ">") else kind)


class Parser:
    def __init__(self, source: str) -> None:
        self.tokens = ["", *reversed(re.findall(r'"[^"]*"|\w+|\.\.\.|<<|>>|==|\S', source))]
        self.tags: dict[str, Record] = {}
        self.cap: int | None = None

    def take(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def closed(self, result: Any) -> Any:
        self.tokens.pop()
        return result

    def name(self) -> str | None:
        return self.tokens.pop() if self.tokens[-1].isidentifier() else None

    def attributes(self) -> tuple[bool, int]:
        packed = self.take("PACKED")
        return packed, self.unary().number if self.take("ALIGN") else 1

    def base_type(self) -> Type:
        signed = not self.take("unsigned")
        word = self.tokens.pop()
        if word in SIZES:
            return Scalar(SIZES[word], signed, word == "_Bool")
        tag = self.name()
        if self.take("{"):
            members = []
            while not self.take("}"):
                members += self.members()
            self.tags[tag] = lay_out(word == "union", members, *self.attributes(), self.cap)
        return self.tags[tag]

    def dimensions(self, element: Type) -> Type:
        if not self.take("["):
            return element
        length = None if self.take("]") else self.closed(self.expression().number)
        return Array(self.dimensions(element), length)

    def members(self) -> list[Member]:
        base, members = self.base_type(), []
        while not members or self.tokens.pop() == ",":
            name, kind = self.name(), self.dimensions(base)
            width = self.expression().number if self.take(":") else None
            members.append(Member(name, kind, width, *self.attributes()))
        return members

    def expression(self) -> Constant:
        test = self.binary(0)
        if not self.take("?"):
            return test
        yes, no = self.closed(self.expression()), self.expression()
        return constant((yes if test.number else no).number, common_type(yes, no))

    def binary(self, level: int) -> Constant:
        left = self.unary()
        while self.tokens[-1] in LEVEL and LEVEL[self.tokens[-1]] >= level:
            symbol = self.tokens.pop()
            left = combine(symbol, left, self.binary(LEVEL[symbol] + 1))
        return left

    def unary(self) -> Constant:
        token = self.tokens.pop()
        if token in ("-", "~"):
            number, kind = self.unary()
            return constant(-number if token == "-" else ~number, kind)
        if token in ("sizeof", "_Alignof"):
            self.tokens.pop()
            kind = self.closed(self.dimensions(self.base_type()))
            return Constant(kind.size if token == "sizeof" else kind.alignment, SIZE)
        if token != "(":
            return literal(token)
        if self.tokens[-1] not in TYPE_WORDS:
            return self.closed(self.expression())
        kind = self.closed(self.base_type())
        return constant(self.unary().number, kind)

    def designators(self) -> list[str | range]:
        if self.take("."):
            return [self.name(), *self.designators()]
        if self.take("["):
            low = self.expression().number
            high = self.expression().number if self.take("...") else low
            return [self.closed(range(low, high + 1)), *self.designators()]
        self.take("=")
        return []

    def initializer(self) -> int | str | list[Entry]:
        if self.tokens[-1][0] == '"':
            return self.tokens.pop()[1:-1]
        if not self.take("{"):
            return self.expression().number
        entries = []
        while not self.take("}"):
            entries.append(Entry(self.designators(), self.initializer()))
            self.take(",")
        return entries

    def variable(self) -> Type:
        """Read up to the initializer of x, and return its type."""
        while True:
            if self.take("#"):
                del self.tokens[-3:]
                self.cap = None if self.take(")") else self.closed(self.expression().number)
                continue
            base = self.base_type()
            if self.tokens.pop() == "x":
                return self.closed(self.dimensions(base))


def image(source: str) -> str:
    parser = Parser(source)
    kind = parser.variable()
    value = initialize(kind, parser.initializer())
    if isinstance(kind, Array) and kind.length is None:
        kind = kind._replace(length=max(value) + 1)
    return encode(kind, value).to_bytes(kind.size, "little").hex()
