"""The C preprocessor, with GCC's choices where the standard leaves any."""

import bisect
import itertools
import operator
import re
from dataclasses import dataclass, field
from typing import NamedTuple

TOKEN = re.compile(
    r"""[A-Za-z_]\w*|\.?\d(?:[eEpP][-+]|[\w.])*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%<>=!&^|]=|\S"
)
PIECE = re.compile(r"(?P<blank>[ \t]+|/\*(?s:.*?)\*/|//.*)|\n|" + TOKEN.pattern)


class SourceError(Exception):
    pass


class Token(NamedTuple):
    """A token, or a mark if it has no text. A closing mark is neither spaced nor unspaced."""

    text: str
    spaced: bool | None = False
    painted: bool = False
    line: int = 0


CLOSING = Token("", None)
PLACEHOLDER = Token("", None, True)  # What is left of a join of two empty sides.


class Macro(NamedTuple):
    parameters: list[str] | None
    variadic: bool
    body: list[Token]


class Macros(dict[str, Macro]):
    def __init__(self) -> None:
        self.counter = itertools.count()


def split_lines(source: str) -> list[list[Token]]:
    lines: list[list[Token]] = [[]]
    spaced = True
    rows = re.findall(r".*\n", source)
    starts = list(itertools.accumulate((len(row.removesuffix("\\\n")) for row in rows), initial=0))
    for piece in PIECE.finditer(source.replace("\\\n", "")):
        if piece[0] == "\n":
            lines.append([])
        elif not piece["blank"]:
            lines[-1].append(Token(piece[0], spaced, False, bisect.bisect(starts, piece.start())))
        spaced = piece[0] == "\n" or bool(piece["blank"])
    return [line for line in lines if line]


def without_marks(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens if token.text]


def trim(tokens: list[Token]) -> list[Token]:
    real = [index for index, token in enumerate(tokens) if token.text]
    return tokens[real[0] : real[-1] + 1] if real else []


def stringify(tokens: list[Token]) -> Token:
    text, decision = "", None
    for token in tokens:
        if decision is None or (not decision and token == CLOSING):
            decision = token.spaced
        if token.text:
            if text and decision:
                text += " "
            text += token.text.replace("\\", "\\\\").replace('"', '\\"')
            decision = None
    return Token(f'"{text}"')


def join(left: list[Token], right: list[Token]) -> list[Token]:
    left, right = left or [PLACEHOLDER], right or [PLACEHOLDER]
    if left[-1] is PLACEHOLDER:
        return left[:-1] + right
    if right[0] is PLACEHOLDER:
        return left + right[1:]
    text = left[-1].text + right[0].text
    if not TOKEN.fullmatch(text):
        raise SourceError
    return [*left[:-1], Token(text, left[-1].spaced), *right[1:]]


class Expander:
    """Expands one input. Those of arguments share `busy` with the one that made them."""

    def __init__(
        self, macros: Macros, busy: set[str], tokens: list[Token], source: "Source | None" = None
    ) -> None:
        self.macros, self.busy, self.source = macros, busy, source
        self.pending: list[Token | str] = [
            *reversed(tokens)
        ]  # A str ends that macro's replacement.

    def more(self, purpose: str) -> bool:
        if not self.pending and self.source:
            self.pending += reversed(self.source.next_line(purpose))
        return bool(self.pending)

    def read(self) -> Token:
        if not self.more("arguments"):
            raise SourceError
        item = self.pending.pop()
        if isinstance(item, str):
            self.busy.remove(item)
            return CLOSING
        return item

    def read_text(self) -> str:
        return self.read().text or self.read_text()

    def defined(self) -> bool:
        name = self.read_text()
        if name == "(":
            name, _ = self.read_text(), self.read_text()
        return name in self.macros

    def expand(self, condition: bool = False) -> list[Token]:
        output = []
        while self.more("text"):
            token = self.read()
            macro = self.macros.get(token.text)
            if condition and token.text == "defined":
                output.append(Token(str(int(self.defined()))))
                continue
            if token.text in ("__COUNTER__", "__LINE__"):
                number = token.line if token.text == "__LINE__" else next(self.macros.counter)
                output += [Token("", token.spaced), Token(str(number)), CLOSING]
                continue
            if (
                macro is None
                or token.text in self.busy
                or (macro.parameters is not None and not self.opens_call())
            ):
                output.append(token)
                continue
            call = Call(self, macro, [] if macro.parameters is None else self.collect(macro))
            replacement = [
                Token(*item[:3], token.line) if item.text else item
                for item in call.substitute(macro.body)
                if item is not PLACEHOLDER
            ]
            self.busy.add(token.text)
            self.pending += [token.text, *reversed(replacement)]
            output.append(Token("", token.spaced))
        return output

    def opens_call(self) -> bool:
        seen = []
        while self.more("parenthesis"):
            token = self.read()
            if token.text == "(":
                return True
            seen.append(token)
            if token.text:
                break
        if seen[1:]:
            seen.insert(-1, CLOSING)
        self.pending += reversed(seen)
        return False

    def collect(self, macro: Macro) -> list[list[Token]]:
        wanted = len(macro.parameters)
        arguments: list[list[Token]] = [[]]
        depth = 0
        while (token := self.read()).text != ")" or depth:
            depth += (token.text == "(") - (token.text == ")")
            if (
                token.text == ","
                and not depth
                and not (macro.variadic and len(arguments) == wanted)
            ):
                arguments.append([])
            else:
                arguments[-1].append(token)
        arguments = [trim(argument) for argument in arguments]
        if arguments == [[]] and wanted == macro.variadic:
            return []
        if not wanted - macro.variadic <= len(arguments) <= wanted:
            raise SourceError
        return arguments


class Call:
    """One use of a macro, with its arguments."""

    def __init__(self, expander: Expander, macro: Macro, arguments: list[list[Token]]) -> None:
        names = macro.parameters or []
        self.expander = expander
        self.cache: dict[str, list[Token]] = {}
        self.raw = dict(zip(names, [*arguments, []], strict=False))
        self.rest = names[-1] if macro.variadic else None
        self.absent = len(arguments) < len(names)
        texts = ["", *without_marks(macro.body), ""]
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False):
            if text in self.raw and before not in ("#", "##") and after != "##":
                self.expanded(text)

    def expanded(self, name: str) -> list[Token]:
        if name not in self.cache:
            self.cache[name] = Expander(
                self.expander.macros, self.expander.busy, self.raw[name]
            ).expand()
        return self.cache[name]

    def substitute(self, body: list[Token]) -> list[Token]:
        texts = without_marks(body)
        output: list[Token] = []
        index = 0
        while index < len(body):
            if texts[index : index + 3] == [",", "##", self.rest]:
                if not self.absent:
                    output += [body[index], *self.raw[self.rest]]
                output.append(CLOSING)
                index += 3
            else:
                tokens, index = self.chain(body, index)
                output += tokens
        return output

    def chain(self, body: list[Token], start: int) -> tuple[list[Token], int]:
        """Substitute one operand and all that `##` joins to it."""
        first = body[start]
        tokens, index = self.operand(body, start)
        if first.text in self.raw and without_marks(body[index : index + 1]) != ["##"]:
            tokens = self.expanded(first.text)
        while without_marks(body[index : index + 1]) == ["##"]:
            right, index = self.operand(body, index + 1)
            tokens = join(tokens, right)
        if start and (first.text in self.raw or first.text in ("#", "__VA_OPT__")):
            tokens = [Token("", first.spaced), *tokens]
        if body[index - 1].text in self.raw or (body[index - 1].text == ")" and index > start + 1):
            tokens = [*tokens, CLOSING]
        return tokens, index

    def operand(self, body: list[Token], index: int) -> tuple[list[Token], int]:
        if body[index].text == "__VA_OPT__":
            end = closing_parenthesis(without_marks(body), index + 1)
            present = without_marks(self.expanded(self.rest))
            inner = body[index + 2 : end] if present else []
            tokens = self.substitute(inner)
            if "##" in without_marks(body[max(index - 1, 0) : end + 2]):
                return [token for token in tokens if token.text or token is PLACEHOLDER], end + 1
            if index and inner and inner[0].text in self.raw:
                marks = itertools.takewhile(
                    lambda token: not token.text, self.expanded(inner[0].text)
                )
                tokens = tokens[len(list(marks)) :]
            return tokens, end + 1
        if body[index].text == "#" and self.raw:
            tokens, end = self.operand(body, index + 1)
            return [stringify([token for token in tokens if token is not PLACEHOLDER])], end
        return self.raw.get(body[index].text, [body[index]]), index + 1


def closing_parenthesis(texts: list[str], index: int) -> int:
    depth = 1
    while depth:
        index += 1
        depth += (texts[index] == "(") - (texts[index] == ")")
    return index


class Value(NamedTuple):
    number: int
    unsigned: bool = False


LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {symbol: level for level, symbols in enumerate(LEVELS) for symbol in symbols.split()}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
ARITHMETIC = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
UNARY = {"+": operator.pos, "-": operator.neg, "~": operator.invert}


def wrap(number: int, unsigned: bool) -> Value:
    offset = 0 if unsigned else 2**63
    return Value((number + offset) % 2**64 - offset, unsigned)


def literal(text: str) -> Value:
    if text[0] == "'":
        return Value(ord(text[1]))
    if not text[0].isdigit():
        return Value(0)
    digits = text.rstrip("ul")
    number = int(digits, 16 if "x" in digits else 8 if digits[0] == "0" else 10)
    return Value(number, "u" in text or number >= 2**63)


def combine(symbol: str, left: Value, right: Value, live: bool) -> Value:
    if symbol == "&&":
        return Value(bool(left.number and right.number))
    if symbol == "||":
        return Value(bool(left.number or right.number))
    if symbol in ("<<", ">>"):
        count = min(abs(right.number), 64)
        leftwards = (symbol == "<<") != (right.number < 0)
        return wrap(left.number << count if leftwards else left.number >> count, left.unsigned)
    unsigned = left.unsigned or right.unsigned
    a, b = wrap(left.number, unsigned).number, wrap(right.number, unsigned).number
    if symbol in COMPARISONS:
        return Value(COMPARISONS[symbol](a, b))
    if symbol in ARITHMETIC:
        return wrap(ARITHMETIC[symbol](a, b), unsigned)
    if not b:
        if live:
            raise SourceError
        return left
    quotient = abs(a) // abs(b) if a * b > 0 else -(abs(a) // abs(b))
    return wrap(quotient if symbol == "/" else a - quotient * b, unsigned)


class Condition:
    def __init__(self, texts: list[str]) -> None:
        self.texts = ["", *reversed(texts)]

    def ternary(self, live: bool) -> Value:
        test = self.binary(0, live)
        if self.texts[-1] != "?":
            return test
        self.texts.pop()
        yes = self.ternary(live and bool(test.number))
        self.texts.pop()
        no = self.ternary(live and not test.number)
        return wrap((yes if test.number else no).number, yes.unsigned or no.unsigned)

    def binary(self, level: int, live: bool) -> Value:
        left = self.unary(live)
        while self.texts[-1] in PRECEDENCE and PRECEDENCE[self.texts[-1]] >= level:
            symbol = self.texts.pop()
            settled = symbol == ("||" if left.number else "&&")
            left = combine(
                symbol, left, self.binary(PRECEDENCE[symbol] + 1, live and not settled), live
            )
        return left

    def unary(self, live: bool) -> Value:
        text = self.texts.pop()
        if text == "(":
            value = self.ternary(live)
            self.texts.pop()
            return value
        if text == "!":
            return Value(not self.unary(live).number)
        if text in UNARY:
            value = self.unary(live)
            return wrap(UNARY[text](value.number), value.unsigned)
        return literal(text)


def holds(directive: str, tokens: list[Token], macros: Macros) -> bool:
    if directive == "else":
        return True
    if directive.endswith("def"):
        return (tokens[0].text in macros) != directive.endswith("ndef")
    texts = without_marks(Expander(macros, set(), tokens).expand(condition=True))
    return bool(Condition(texts).ternary(True).number)


def parse_macro(body: list[Token]) -> Macro:
    parameters, variadic = None, False
    if body and body[0][:2] == ("(", False):
        end = without_marks(body).index(")")
        listed = "".join(without_marks(body[1:end]))
        variadic = listed.endswith("...")
        parameters = [name.rstrip(".") or "__VA_ARGS__" for name in listed.split(",") if name]
        body = body[end + 1 :]
    return Macro(parameters, variadic, [Token(token.text) for token in body[:1]] + body[1:])


@dataclass
class File:
    name: str
    lines: list[list[Token]]
    shift: int = 0  # What `#line` adds to the numbers of its lines.
    groups: list[str] = field(default_factory=list)  # Each is "waiting", "taken" or "done".


class Source:
    """Hands out lines of text, and obeys the directives on the way to them."""

    def __init__(self, text: str, headers: dict[str, str]) -> None:
        self.files, self.headers = [File("", split_lines(text))], dict(headers)
        self.macros = Macros()
        self.saved: dict[str, list[Macro | None]] = {}

    def next_line(self, purpose: str) -> list[Token]:
        while self.files:
            file = self.files[-1]
            if not file.lines:
                if purpose != "text":
                    break
                self.files.pop()
                continue
            is_directive = file.lines[0][0].text == "#"
            if is_directive and purpose == "parenthesis":
                break
            line = [Token(*token[:3], token.line + file.shift) for token in file.lines.pop(0)]
            active = set(file.groups) <= {"taken"}
            if not is_directive:
                if active:
                    return line
            elif line[1].text.startswith(("if", "el", "endif")):
                self.conditional(file.groups, line[1].text, line[2:], active)
            elif active:
                self.obey(file, line[1].text, line[2:])
        return []

    def conditional(self, groups: list[str], name: str, tokens: list[Token], active: bool) -> None:
        if name.startswith("if"):
            groups.append("waiting" if active else "done")
        if name == "endif":
            groups.pop()
        elif groups[-1] != "waiting":
            groups[-1] = "done"
        elif holds(name, tokens, self.macros):
            groups[-1] = "taken"

    def obey(self, file: File, name: str, tokens: list[Token]) -> None:
        if name == "define":
            self.macros[tokens[0].text] = parse_macro(tokens[1:])
        elif name == "undef":
            self.macros.pop(tokens[0].text, None)
        elif name == "pragma":
            self.pragma(file, without_marks(tokens))
        elif name == "error":
            raise SourceError
        else:
            [operand] = without_marks(Expander(self.macros, set(), tokens).expand())
            if name == "line":
                file.shift += int(operand) - tokens[-1].line - 1
            elif operand[1:-1] in self.headers:
                self.files.append(File(operand[1:-1], split_lines(self.headers[operand[1:-1]])))
            else:
                raise SourceError

    def pragma(self, file: File, texts: list[str]) -> None:
        if texts == ["once"]:
            self.headers[file.name] = ""
            return
        name = texts[2][1:-1]
        stack = self.saved.setdefault(name, [])
        if texts[0] == "push_macro":
            stack.append(self.macros.get(name))
        elif stack:
            self.macros.pop(name, None)
            if macro := stack.pop():
                self.macros[name] = macro


def preprocess(source: str, headers: dict[str, str]) -> list[str] | None:
    lines = Source(source, headers)
    try:
        return without_marks(Expander(lines.macros, set(), [], lines).expand())
    except SourceError:
        return None
