"""The word expansions of GNU Bash 5.2."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

CLASSES = {"alpha": "a-zA-Z", "upper": "A-Z", "digit": "0-9"}
# How a character came about. BREAK parts the items of a list, and has no text.
QUOTED, LITERAL, EXPANDED, BREAK = "quoted", "literal", "expanded", "break"


class ExpansionError(Exception):
    pass


class Variables:
    """Every variable is an array here. A plain one has only the element 0."""

    def __init__(self, given: dict[str, str | list[str | None]], strict: bool) -> None:
        self.strict = strict
        self.arrays = {
            name: {
                index: item
                for index, item in enumerate([value] if isinstance(value, str) else value)
                if item is not None
            }
            for name, value in given.items()
        }

    def elements(self, name: str) -> dict[int, str]:
        return dict(sorted(self.arrays.get(name, {}).items()))

    def locate(self, name: str, subscript: str) -> int:
        index = evaluate(subscript, self)
        return index + max(self.elements(name)) + 1 if index < 0 else index

    def assign(self, name: str, index: int, value: str) -> None:
        self.arrays.setdefault(name, {})[index] = value


class Char(NamedTuple):
    """One character, or with no text the trace of quotes."""

    text: str
    kind: str


def chars(text: str, kind: str) -> list[Char]:
    return [Char(letter, kind) for letter in text]


def plain(word: list[Char]) -> str:
    return "".join(char.text for char in word)


def skip(text: str, index: int, in_quotes: bool = False) -> int:
    """Return the index after the character, quotation or expansion that starts at `index`."""
    if text[index] == "\\":
        return index + 2
    if text[index] == "'" and not in_quotes:
        return text.index("'", index + 1) + 1
    if text.startswith("$'", index) and not in_quotes:
        return index + re.match(r"..(\\.|[^'])*'", text[index:]).end()
    if text[index] == '"':
        return find(text, '"', index + 1, True) + 1
    if text.startswith("${", index):
        return find(text, "}", index + 2) + 1
    if text.startswith("$((", index):
        return closing(text, index + 1, "()") + 1
    return index + 1


def find(text: str, stops: str, index: int = 0, in_quotes: bool = False) -> int:
    while index < len(text) and text[index] not in stops:
        index = skip(text, index, in_quotes)
    return index


def closing(text: str, index: int, pair: str) -> int:
    index = find(text, pair, index + 1)
    while text[index] == pair[0]:
        index = find(text, pair, closing(text, index, pair) + 1)
    return index


def sequence(text: str) -> list[str] | None:
    found = re.fullmatch(r"(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.(-?\d+))?", text)
    if not found:
        return None
    ends = found[1], found[2]
    first, last = map(ord if ends[0].isalpha() else int, ends)
    direction = 1 if first < last else -1
    numbers = range(first, last + direction, direction * (abs(int(found[3] or 0)) or 1))
    if ends[0].isalpha():
        return [chr(number) for number in numbers]
    if any(re.match(r"-?0\d", end) for end in ends):
        return [str(number).zfill(max(map(len, ends))) for number in numbers]
    return [str(number) for number in numbers]


def expand_braces(text: str) -> list[str]:
    start = find(text, "{")
    if start == len(text):
        return [text]
    end = closing(text, start, "{}")
    parts, begin, index = [], start + 1, start
    while index < end:
        index = find(text, ",{}", index + 1)
        if text[index] == "{":
            index = closing(text, index, "{}")
        else:
            parts.append(text[begin:index])
            begin = index + 1
    middles = [word for part in parts for word in expand_braces(part)]
    if len(parts) == 1:
        middles = sequence(parts[0]) or ["{" + word + "}" for word in middles]
    tails = expand_braces(text[end + 1 :])
    return [text[:start] + middle + tail for middle in middles for tail in tails]


class Pattern:
    """A glob pattern. Each step maps a position in the subject to those that it can reach."""

    def __init__(self, word: list[Char], fold: bool = False) -> None:
        self.flags = "(?si)" if fold else "(?s)"
        word = [char for char in word if char.text]
        self.text = plain(word)
        self.active = "".join("\0" if char.kind == QUOTED else char.text for char in word)
        self.index = 0
        self.steps = self.parse("")

    def parse(self, stops: str) -> list[tuple]:
        steps: list[tuple] = []
        while self.index < len(self.text) and self.active[self.index] not in stops:
            start, rest = self.index, self.active[self.index :]
            self.index += 1
            if re.match(r"[?*+@!]\(", rest):
                options = []
                while self.active[self.index] != ")":
                    self.index += 1
                    options.append(self.parse("|)"))
                self.index += 1
                steps.append((rest[0], options))
            elif found := re.match(r"\[([!^]?+)(]?+(?:\[:\w+:]|[^]])*+)]", rest):
                self.index = start + found.end()
                steps.append(("one", self.bracket(start + found.start(2), found[1])))
            elif rest[0] == "*":
                steps.append(("*", [[("one", "(?s).")]]))
            else:
                steps.append(
                    ("one", self.flags + ("." if rest[0] == "?" else re.escape(self.text[start])))
                )
        return steps

    def bracket(self, start: int, negation: str) -> str:
        members = [
            "-" if self.active[index] == "-" else re.escape(self.text[index])
            for index in range(start, self.index - 1)
        ]
        body = "".join(members)
        classes = "".join(CLASSES[name] for name in re.findall(r":(\w+):\\]", body))
        listed = re.sub(r"\\\[:\w+:\\]", "", body)
        # Classes keep to their case.
        choices = [f"(?-i:[{classes}])"] * bool(classes) + [f"[{listed}]"] * bool(listed)
        return self.flags + ("(?!" if negation else "(?=") + "|".join(choices) + ")."

    def ends(self, subject: str, start: int) -> set[int]:
        return follow(self.steps, subject, {start})


def follow(steps: list[tuple], subject: str, places: set[int]) -> set[int]:
    for kind, detail in steps:
        if kind == "one":
            places = {at + 1 for at in places if re.match(detail, subject[at:])}
        elif kind == "!":
            places = {
                end
                for at in places
                for end in set(range(at, len(subject) + 1)) - follow([("@", detail)], subject, {at})
            }
        else:
            reached = set(places) if kind in "?*" else set()
            while places:
                places = set().union(*(follow(option, subject, places) for option in detail))
                places -= reached
                reached |= places
                if kind in "?@":
                    break
            places = reached
    return places


def remove(symbol: str, pattern: Pattern, value: str) -> str:
    if symbol[0] == "#":
        return value[(min if symbol == "#" else max)(pattern.ends(value, 0), default=0) :]
    starts = [at for at in range(len(value)) if len(value) in pattern.ends(value, at)]
    if symbol == "%" and pattern.ends("", 0):
        return value
    return value[: (max if symbol == "%" else min)(starts, default=None)]


def replace(symbol: str, pattern: Pattern, replacement: list[Char], value: str) -> str:
    if not pattern.text and symbol in ("/", "//"):
        return value
    for start in [0] if symbol == "/#" else range(len(value) + 1):
        ends = pattern.ends(value, start)
        if ends and (symbol != "/%" or len(value) in ends):
            end = max(ends)
            new = "".join(
                value[start:end] if char.text == "&" and char.kind != QUOTED else char.text
                for char in replacement
            )
            rest = value[end:]
            if symbol == "//" and rest:
                rest = replace(symbol, pattern, replacement, rest)
            return value[:start] + new + rest
    return value


def change_case(symbol: str, pattern: Pattern, value: str) -> str:
    change = str.upper if symbol[0] == "^" else str.lower
    count = 1 if len(symbol) == 1 else len(value)
    letters = [
        change(c) if not pattern.text or 1 in pattern.ends(c, 0) else c for c in value[:count]
    ]
    return "".join(letters) + value[count:]


def divide(left: int, right: int) -> int:
    if not right:
        raise ExpansionError
    return -(-left // right) if left * right < 0 else left // right


OPERATIONS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": divide, "%": lambda a, b: a - divide(a, b) * b},
    {"**": operator.pow},
]
LEVEL = {symbol: level for level, table in enumerate(OPERATIONS) for symbol in table}
UNARY = {"+": operator.pos, "-": operator.neg, "~": operator.invert, "!": operator.not_}
ARITHMETIC_TOKEN = re.compile(
    r"[a-z]+(?:\[.*?])?(?:\+\+|--)?|(?:\+\+|--)[a-z]+(?:\[.*?])?"
    r"|\d[\w#]*|\*\*|&&|\|\||(?:<<|>>|[-+*/%&^|<>=!])=?|\S"
)


def wrap(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def constant(text: str) -> int:
    base, _, digits = text.rpartition("#")
    return int(digits, int(base or (16 if "x" in text else 8 if text[0] == "0" else 10)))


def evaluate(text: str, variables: Variables) -> int:
    return Arithmetic(text, variables).comma(True) if text else 0


class Arithmetic:
    """Evaluates as it parses. Where `live` is false it only parses."""

    def __init__(self, text: str, variables: Variables) -> None:
        self.tokens = ["", *reversed(ARITHMETIC_TOKEN.findall(text))]
        self.variables = variables

    def take(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def place(self, text: str, live: bool) -> tuple[str, int] | None:
        name, _, subscript = text.rstrip("]").partition("[")
        return (name, self.variables.locate(name, subscript)) if live else None

    def load(self, place: tuple[str, int] | None) -> int:
        if not place:
            return 0
        elements = self.variables.elements(place[0])
        if self.variables.strict and not elements:
            raise ExpansionError
        return evaluate(elements.get(place[1], ""), self.variables)

    def store(self, place: tuple[str, int] | None, value: int) -> int:
        if place:
            self.variables.assign(*place, str(value))
        return value

    def apply(self, symbol: str, left: int, right: int, live: bool) -> int:
        return wrap(OPERATIONS[LEVEL[symbol]][symbol](left, right)) if live else 0

    def comma(self, live: bool) -> int:
        value = self.assignment(live)
        return self.comma(live) if self.take(",") else value

    def assignment(self, live: bool) -> int:
        if (
            not (self.tokens[-1][0].isalpha() and self.tokens[-2].endswith("="))
            or self.tokens[-2] in LEVEL
        ):
            return self.ternary(live)
        name, symbol = self.tokens.pop(), self.tokens.pop()[:-1]
        if not symbol:
            value = self.assignment(live)
            return self.store(self.place(name, live), value)
        place = self.place(name, live)
        return self.store(place, self.apply(symbol, self.load(place), self.assignment(live), live))

    def ternary(self, live: bool) -> int:
        test = self.binary(0, live)
        if not self.take("?"):
            return test
        yes = self.comma(live and bool(test))
        self.take(":")
        no = self.ternary(live and not test)
        return yes if test else no

    def binary(self, level: int, live: bool) -> int:
        left = self.unary(live)
        while self.tokens[-1] in LEVEL and LEVEL[self.tokens[-1]] >= level:
            symbol = self.tokens.pop()
            settled = symbol == ("||" if left else "&&")
            right = self.binary(LEVEL[symbol] + (symbol != "**"), live and not settled)
            left = self.apply(symbol, left, right, live)
        return left

    def unary(self, live: bool) -> int:
        token = self.tokens.pop()
        if token in UNARY:
            return wrap(UNARY[token](self.unary(live)))
        if token == "(":
            value = self.comma(live)
            self.take(")")
            return value
        if token[0].isdigit():
            return constant(token)
        name = token.strip("+-")
        place = self.place(name, live)
        value = self.load(place)
        if name == token:
            return value
        changed = self.store(place, wrap(value + (1 if "+" in token[0] + token[-1] else -1)))
        return changed if token.endswith(name) else value


PARAMETER = re.compile(
    r"([#!](?=[\w@*]))?([A-Za-z]\w*|\d+|[@*#])(?:\[(.*?)])?"
    r"(:?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|:|@|$)(.*)"
)


TRANSFORMS: dict[str, Callable[[str], str]] = {
    "U": str.upper,
    "L": str.lower,
    "u": lambda value: value[:1].upper() + value[1:],
}


def unescape(found: re.Match) -> str:
    return chr(int(found[1][1:], 16)) if found[1][1:] else found[1].replace("t", "\t")


class Shell:
    def __init__(self, variables: dict, arguments: list[str], options: list[str]) -> None:
        self.variables = Variables(variables, "nounset" in options)
        self.arguments, self.fold = arguments, "nocasematch" in options
        self.separators = variables.get("IFS", " \t\n")
        self.met_empty_list = False

    def word(self, text: str, kind: str) -> list[Char]:
        """Expand `text`, whose own characters are of `kind`."""
        output: list[Char] = []
        index, quoted = 0, kind == QUOTED
        while index < len(text):
            part = text[index : skip(text, index, quoted)]
            if found := re.match(r"\$([A-Za-z_]\w*|[\d@*#])", text[index:]):
                part = found[0]
                output += self.parameter(found[1], quoted)
            elif part.startswith("${"):
                output += self.parameter(part[2:-1], quoted)
            elif part.startswith("$(("):
                output += chars(str(self.number(part[3:-2])), QUOTED if quoted else EXPANDED)
            elif part.startswith("$'"):
                text_of = re.sub(r"\\(x..|.)", unescape, part[2:-1])
                output += [Char("", QUOTED), *chars(text_of, QUOTED)]
            elif part[0] == '"':
                output += self.double_quotes(part[1:-1])
            elif part[0] == "'" and not quoted:
                output += [Char("", QUOTED), *chars(part[1:-1], QUOTED)]
            elif part[0] == "\\":
                output += chars(part if quoted and part[1] not in '$"\\' else part[1], QUOTED)
            else:
                output.append(Char(part, kind))
            index += len(part)
        return output

    def double_quotes(self, text: str) -> list[Char]:
        self.met_empty_list = False
        inner = self.word(text, QUOTED)
        return [] if self.met_empty_list and not inner else [Char("", QUOTED), *inner]

    def number(self, text: str) -> int:
        return evaluate(plain(self.word(text, QUOTED)), self.variables)

    def elements(self, name: str) -> dict[int, str]:
        if name in "@*":
            return dict(enumerate(self.arguments, 1))
        if name == "#":
            return {0: str(len(self.arguments))}
        if name.isdigit():
            return dict(enumerate(self.arguments[int(name) - 1 :][:1]))
        return self.variables.elements(name)

    def parameter(self, text: str, quoted: bool) -> list[Char]:
        prefix, name, subscript, symbol, operand = PARAMETER.fullmatch(text).groups()
        if prefix == "!" and not subscript:
            _, name, subscript, _, _ = PARAMETER.fullmatch(self.elements(name)[0]).groups()
            prefix = None
        style = subscript or name
        many, index = style in "@*", 0
        if not many:
            index = self.variables.locate(name, plain(self.word(subscript or "", QUOTED)))
        elements = {at: item for at, item in self.elements(name).items() if many or at == index}
        values = list(map(str, elements) if prefix == "!" else elements.values())
        tests = symbol.endswith(("-", "=", "+", "?"))
        if self.variables.strict and not (values or many or tests or (prefix and subscript)):
            raise ExpansionError
        if prefix == "#":
            values, many = [str(len(values if many else "".join(values)))], False
        if tests:
            glue = self.separators[:1] if style == "*" else " "
            missing = not values or (symbol[0] == ":" and not glue.join(values))
            if missing != symbol.endswith("+"):
                return self.alternative(name, index, symbol[-1], operand, quoted)
        elif symbol == ":" and many:
            values = self.sublist({0: "sh"} | elements if name in "@*" else elements, operand, name)
        elif symbol == ":" and values:
            values = self.substring(values[0], operand)
        elif symbol and values:
            values = self.edit(values, symbol, operand)
        return self.emit(values, many and (style == "@" or not quoted), quoted)

    def emit(self, values: list[str], apart: bool, quoted: bool) -> list[Char]:
        kind = QUOTED if quoted else EXPANDED
        if not apart or (self.separators and not quoted):
            return chars(self.separators[:1].join(values), kind)
        self.met_empty_list |= not values
        output = []
        for value in values:
            output += [Char("", BREAK), Char("", kind), *chars(value, kind)]
        return output[1:]

    def alternative(
        self, name: str, index: int, symbol: str, operand: str, quoted: bool
    ) -> list[Char]:
        if symbol == "?":
            raise ExpansionError
        while quoted and (at := find(operand, '"', 0, True)) < len(operand):
            operand = operand[:at] + operand[at + 1 :]
        word = self.word(operand, QUOTED if quoted else EXPANDED)
        if symbol != "=":
            return word
        self.variables.assign(name, index, plain(word))
        return self.emit([plain(word)], False, quoted)

    def sublist(self, elements: dict[int, str], operand: str, name: str) -> list[str]:
        if not elements:
            return []
        first, colon, second = operand.partition(":")
        start, size = self.number(first), max(elements) + 1
        if start < 0:
            start += size
        if not 0 <= start < size + (name in "@*"):
            return []
        count = self.number(second) if colon else size
        if count < 0:
            raise ExpansionError
        return [item for at, item in elements.items() if at >= start][:count]

    def substring(self, value: str, operand: str) -> list[str]:
        first, colon, second = operand.partition(":")
        start = self.number(first)
        if start < 0:
            start += len(value)
        if not 0 <= start <= len(value):
            return []
        length = self.number(second) if colon else len(value)
        end = length + (len(value) if length < 0 else start)
        if end < start:
            raise ExpansionError
        return [value[start:end]]

    def edit(self, values: list[str], symbol: str, operand: str) -> list[str]:
        if symbol == "@":
            return [TRANSFORMS[operand](value) for value in values]
        if symbol[0] in "#%" and values == [""]:
            return values
        slash = find(operand, "/")
        pattern = Pattern(self.word(operand[:slash], LITERAL), self.fold and symbol[0] == "/")
        if symbol[0] == "/":
            replacement = self.word(operand[slash + 1 :], LITERAL)
            return [replace(symbol, pattern, replacement, value) for value in values]
        change = remove if symbol[0] in "#%" else change_case
        return [change(symbol, pattern, value) for value in values]

    def split(self, word: list[Char]) -> list[list[Char]]:
        word = [char for char in word if char.text or char.kind != EXPANDED]
        shape = "".join(self.role(char) for char in word)
        start = len(shape) - len(shape.lstrip())
        fields = re.finditer(r"(?=.)(x*) *:? *", shape[start:])
        return [word[start + field.start() : start + field.end(1)] for field in fields]

    def role(self, char: Char) -> str:
        """Give a blank for a soft separator, a colon for a hard one, and otherwise an x."""
        if char.kind == BREAK:
            return " "
        if char.kind != QUOTED and char.text in self.separators:
            return " " if char.text.isspace() else ":"
        return "x"


def match_files(field: list[Char], files: list[str], options: list[str]) -> list[str]:
    pattern = Pattern(field, "nocaseglob" in options)
    if not re.search(r"[*?]|\[.*]", pattern.active):
        return [pattern.text]
    hidden_too = "dotglob" in options or pattern.text.startswith(".")
    visible = [name for name in files if name[0] != "." or hidden_too]
    found = sorted(name for name in visible if len(name) in pattern.ends(name, 0))
    return found if found or "nullglob" in options else [pattern.text]


def expand(
    line: str,
    variables: dict[str, str | list[str | None]],
    arguments: list[str],
    files: list[str],
    options: list[str],
) -> list[str] | None:
    shell, fields, index = Shell(variables, arguments, options), [], 0
    try:
        while index < len(line):
            end = find(line, " ", index)
            for word in expand_braces(line[index:end]):
                fields += shell.split(shell.word(word, LITERAL))
            index = end + 1
    except ExpansionError:
        return None
    return [name for field in fields for name in match_files(field, files, options)]
