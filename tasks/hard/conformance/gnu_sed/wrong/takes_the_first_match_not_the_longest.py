"""GNU sed 4.9, with a matcher that finds the leftmost longest match."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

WORD = set(string.ascii_letters + string.digits + "_")
CLASSES = {
    "alpha": string.ascii_letters,
    "digit": string.digits,
    "space": " \t\n",
    "upper": string.ascii_uppercase,
}
EVERYTHING = set(map(chr, range(128)))
SHORTHANDS = {"w": WORD, "W": EVERYTHING - WORD, "s": set(CLASSES["space"]), "n": {"\n"}}
SHORTHANDS |= {"S": EVERYTHING - SHORTHANDS["s"], "t": {"\t"}}
VISIBLE = {"\\": r"\\", "\n": r"\n", "\t": r"\t", "\0": r"\000"}
BRACKET = r"\[\^?\]?(?:\[:\w+:\]|[^]])*\]"
Code = list[tuple]  # Instructions of the matcher. Jumps are relative.


class ScriptError(Exception):
    pass


def alternation(first: Code, second: Code) -> Code:
    return [("fork", len(first) + 2), *first, ("jump", len(second) + 1), *second]


def repetition(body: Code, low: int, high: int | None) -> Code:
    if high is None:
        return [*body * low, ("fork", len(body) + 2), *body, ("jump", -len(body) - 1)]
    optional: Code = []
    for _ in range(high - low):
        optional = alternation(optional + body, [])
    return body * low + optional


def extended_tokens(source: str) -> list[str]:
    return re.findall(BRACKET + r"|\{[\d,]+\}|\\?.", source)


def basic_tokens(source: str) -> list[str]:
    """Cut a basic expression into tokens, spelled as an extended one spells them."""
    written = re.findall(BRACKET + r"|\\\{[\d,]+\\\}|\\?.", source)
    tokens = ["("]
    for token, following in zip(written, [*written[1:], "\\)"], strict=True):
        if token[:2] in ("\\(", "\\)", "\\{", "\\|", "\\+", "\\?"):
            tokens.append(token.replace("\\", ""))
        elif (
            token in "(){}|+?"
            or (token == "*" and tokens[-1] in ("(", "|", "^"))
            or (token == "^" and tokens[-1] not in ("(", "|"))
            or (token == "$" and following not in ("\\)", "\\|"))
        ):
            tokens.append("\\" + token)
        else:
            tokens.append(token)
    return tokens[1:]


class Regex:
    def __init__(self, tokens: list[str], flags: str) -> None:
        self.fold, self.multiline = "I" in flags, "M" in flags
        self.tokens = [")", *reversed(tokens)]
        self.groups = 0
        self.code = [("save", 0), *self.alternatives(), ("save", 1), ("done", None)]
        self.recalled = [detail for kind, detail in self.code if kind == "recall"]

    def alternatives(self) -> Code:
        code = self.sequence()
        return alternation(code, self.alternatives()) if self.tokens.pop() == "|" else code

    def sequence(self) -> Code:
        code: Code = []
        while self.tokens[-1] not in ("|", ")"):
            atom = self.atom()
            if self.tokens[-1][0] in "*+?{":
                token = self.tokens.pop()
                bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(token, token[1:-1]).split(",")
                atom = repetition(
                    atom, int(bounds[0] or 0), int(bounds[-1]) if bounds[-1] else None
                )
            code += atom
        return code

    def atom(self) -> Code:
        token = self.tokens.pop()
        if token == "(":
            self.groups += 1
            slot = 2 * self.groups
            return [("save", slot), *self.alternatives(), ("save", slot + 1)]
        if token in ("^", "$", "\\b", "\\<", "\\>", "\\`", "\\'"):
            return [("assert", token[-1])]
        if token[1:].isdigit():
            return [("recall", 2 * int(token[1]))]
        if token[0] == "[":
            return [("one", self.bracket(token[1:-1]))]
        if token == ".":
            return [("one", EVERYTHING - set("\n" * self.multiline))]
        return [("one", SHORTHANDS.get(token[1:]) or self.cased(token[-1]))]

    def cased(self, letters: str) -> set[str]:
        return set(letters + letters.swapcase() if self.fold else letters)

    def bracket(self, body: str) -> set[str]:
        if body[0] == "^":
            return EVERYTHING - self.bracket(body[1:]) - set("\n" * self.multiline)
        letters = ""
        for name, low, high, single in re.findall(r"\[:(\w+):\]|(.)-(.)|(\\n|.)", body):
            if low:
                letters += "".join(map(chr, range(ord(low), ord(high) + 1)))
            letters += CLASSES.get(name, single.replace("\\n", "\n"))
        return self.cased(letters)

    def holds(self, kind: str, text: str, at: int) -> bool:
        before, after = text[:at][-1:], text[at : at + 1]
        if kind in "`'":
            return not (before if kind == "`" else after)
        if kind in "^$":
            neighbour = before if kind == "^" else after
            return not neighbour or (self.multiline and neighbour == "\n")
        return (before in WORD) != (after in WORD) and kind in ("b", "<" if after in WORD else ">")

    def match(self, text: str, start: int, seen: set) -> dict[int, int] | None:
        """Follow the paths in order of preference, and keep the first of those that go farthest."""
        best, stack = None, [(0, start, {})]
        folded = text.lower() if self.fold else text
        while stack:
            step, at, saved = stack.pop()
            kind, detail = self.code[step]
            if kind == "fork":
                state = (
                    step,
                    at,
                    *((saved.get(slot), saved.get(slot + 1)) for slot in self.recalled),
                )
                if state not in seen:
                    seen.add(state)
                    stack += [(step + detail, at, saved), (step + 1, at, saved)]
            elif kind == "jump":
                stack.append((step + detail, at, saved))
            elif kind == "save":
                stack.append((step + 1, at, saved | {detail: at}))
            elif kind == "one":
                if text[at : at + 1] in detail:
                    stack.append((step + 1, at + 1, saved))
            elif kind == "assert":
                if self.holds(detail, text, at):
                    stack.append((step + 1, at, saved))
            elif kind == "recall":
                again = folded[saved[detail] : saved[detail + 1]]
                if folded.startswith(again, at):
                    stack.append((step + 1, at + len(again), saved))
            elif not best:
                best = saved
        return best

    def search(self, text: str, start: int) -> dict[int, int] | None:
        seen: set = set()
        return next(
            filter(None, (self.match(text, at, seen) for at in range(start, len(text) + 1))), None
        )


class Address(NamedTuple):
    kind: str  # One of "/", "$", "line", "step", "+" and "~".
    value: Any = None


class Substitution(NamedTuple):
    regex: Regex | None
    replacement: str
    flags: str
    writes: bool


@dataclass
class Command:
    first: Address | None
    last: Address | None
    negated: bool
    name: str
    argument: Any = None
    active: bool = False
    closed: bool = False
    end: int = 0  # The last line of an active range that ends by a count.


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)


class Parser:
    def __init__(self, script: str, extended: bool) -> None:
        self.rest = script
        self.tokenise = extended_tokens if extended else basic_tokens

    def take(self, pattern: str) -> str:
        found = re.match(pattern, self.rest)
        if not found:
            return ""
        self.rest = self.rest[found.end() :]
        return found[0]

    def delimited(self, delimiter: str) -> str:
        text = ""
        while (token := self.take(r"\\?.")) != delimiter:
            text += delimiter if token[1:] == delimiter else token
        return text

    def regex(self, source: str, flags: str) -> Regex | None:
        return Regex(self.tokenise(source), flags) if source else None

    def address(self) -> Address | None:
        if opening := self.take(r"/|\\."):
            return Address("/", self.regex(self.delimited(opening[-1]), self.take("[IM]*")))
        if self.take(r"\$"):
            return Address("$")
        if step := self.take(r"\d+~\d+"):
            return Address("step", [int(part) for part in step.split("~")])
        if kind := self.take("[+~]"):
            return Address(kind, int(self.take(r"\d+")))
        number = self.take(r"\d+")
        return Address("line", int(number)) if number else None

    def argument(self, name: str) -> Any:
        if name in "aic":
            self.take(r" *(\\\n)?")
            return self.take(r"(\\\n|.)*").replace("\\\n", "\n")
        if name in "rRwW#":
            return self.take(".*").lstrip()
        if name == "l":
            return int(self.take(r" *\d+") or 70)
        if name in ":btT":
            return self.take("[^;\n}]*").strip()
        if name not in "sy":
            return None
        delimiter = self.take(".")
        source, target = self.delimited(delimiter), self.delimited(delimiter)
        if name == "y":
            return str.maketrans(unescape(source), unescape(target))
        flags = self.take(r"[gpIM\d]*")
        return Substitution(self.regex(source, flags), target, flags, bool(self.take("w.*")))

    def commands(self) -> list[Command]:
        commands, blocks = [], []
        while self.rest:
            first, last = self.address(), self.address() if self.take(",") else None
            negated, name = "!" in self.take(" *!? *"), self.take(".")
            command = Command(first, last, negated, name, self.argument(name))
            if name == "{":
                blocks.append(command)
            elif name == "}":
                blocks.pop().argument = len(commands)
            commands.append(command)
            self.take(r"[;\s]*")
        return commands


def build_replacement(template: str, group: Callable[[int], str]) -> str:
    result, lasting, once = "", "E", ""
    for token in re.findall(r"\\?.", template):
        if token in ("\\U", "\\L", "\\E"):
            lasting, once = token[1], ""
            continue
        if token in ("\\u", "\\l"):
            once = token[1]
            continue
        if token == "&" or token[1:].isdigit():
            piece = group(int(token[1:] or 0))
        else:
            piece = unescape(token)
        piece = {"U": piece.upper(), "L": piece.lower(), "E": piece}[lasting]
        if once and piece:
            piece, once = (piece[0].upper() if once == "u" else piece[0].lower()) + piece[1:], ""
        result += piece
    return result


def listing(text: str, width: int, terminator: str) -> str:
    rows = [""]
    for piece in (VISIBLE.get(letter, letter) for letter in text):
        if width and len(rows[-1] + piece) >= width:
            rows.append("")
        rows[-1] += piece
    return ("\\" + terminator).join(rows) + "$"


class Editor:
    def __init__(self, commands: list[Command], files: list[str], options: str) -> None:
        self.commands, self.quiet, self.separate = commands, "n" in options, "s" in options
        self.terminator = end = "\0" if "z" in options else "\n"
        self.labels = {c.argument: at for at, c in enumerate(commands) if c.name == ":"}
        self.labels[""] = len(commands)
        self.files = {
            f"f{number}": re.findall(f"[^{end}]*{end}|[^{end}]+", text)
            for number, text in enumerate(files, 1)
        }
        self.unread = [(name, line) for name, lines in self.files.items() for line in lines]
        self.file = self.space = self.output = ""
        self.space_ended = self.hold_ended = True
        self.queue: list[str] = []
        self.owing: set[str] = set()  # The channels that have left out a terminator.
        self.last_regex: Regex | None = None
        self.restart()

    def restart(self) -> None:
        self.number, self.hold = 0, ""
        self.readers = {name: iter(lines) for name, lines in self.files.items()}
        for command in self.commands:
            command.active, command.closed = command.first == Address("line", 0), False

    def at_end(self) -> bool:
        """Say whether no line is left, which may open the next files."""
        if self.separate:
            return not self.unread or self.unread[0][0] != self.file
        self.file = self.unread[0][0] if self.unread else list(self.files)[-1]
        return not self.unread

    def write(self, text: str, channel: str = "main") -> None:
        self.output += self.terminator * (channel in self.owing) + text
        self.owing.discard(channel)

    def write_line(self, text: str, ended: bool = True, channel: str = "main") -> None:
        self.write(text + self.terminator * ended, channel)
        if not ended:
            self.owing.add(channel)

    def flush(self) -> None:
        while self.queue:
            self.write(self.queue.pop(0))

    def read(self) -> str:
        self.flush()
        if self.at_end():
            self.restart()
        self.file, line = self.unread.pop(0)
        self.replaced, self.space_ended = False, line.endswith(self.terminator)
        self.number += 1
        return line.removesuffix(self.terminator)

    def autoprint(self) -> None:
        if not self.quiet:
            self.perform("p")

    def search(self, regex: Regex | None, start: int = 0) -> dict[int, int] | None:
        self.last_regex = regex or self.last_regex
        if not self.last_regex:
            raise ScriptError
        return self.last_regex.search(self.space, start)

    def matches(self, address: Address) -> bool:
        if address.kind == "/":
            return bool(self.search(address.value))
        if address.kind == "step":
            first, step = address.value
            return self.number >= first and (self.number - first) % step == 0
        return self.at_end() if address.kind == "$" else self.number == address.value

    def selects(self, command: Command) -> bool:
        first, last = command.first, command.last
        if not last:
            return not first or self.matches(first)
        opening = not command.active
        if opening:
            if first.kind == "line":
                if command.closed or self.number < first.value:
                    return False
            elif not self.matches(first):
                return False
            command.active = True
            if last.kind == "/":
                return True
            if last.kind in "+~":
                command.end = self.number + last.value
            if last.kind == "~":
                command.end -= self.number % last.value
        if last.kind == "line":
            finished = self.number >= last.value
        else:
            finished = self.number >= command.end if last.kind in "+~" else self.matches(last)
        if finished:
            command.active, command.closed = False, True
        return last.kind != "line" or self.number <= last.value or (opening and self.matches(first))

    def substitute(self, regex: Regex | None, replacement: str, flags: str, writes: bool) -> None:
        wanted = int(flags.strip("gpIM") or 1)
        text, result, copied, start, count, previous_end = self.space, "", 0, 0, 0, None
        while (count < wanted or "g" in flags) and (found := self.search(regex, start)):
            begin, end = found[0], found[1]
            start = max(end, begin + 1)
            if end == previous_end:
                continue
            count, previous_end = count + 1, end
            if count >= wanted:
                groups = {
                    slot // 2: text[found[slot - 1] : at] for slot, at in found.items() if slot % 2
                }
                result += text[copied:begin] + build_replacement(
                    replacement, lambda n, g=groups: g.get(n, "")
                )
                copied = end
        if count >= wanted:
            self.space, self.replaced = result + text[copied:], True
            if "p" in flags:
                self.perform("p")
            if writes:
                self.perform("w")

    def perform(self, name: str, argument: Any = None) -> None:
        """Run a command that does not alter the flow."""
        end = self.terminator
        space, hold = (self.space, self.space_ended), (self.hold, self.hold_ended)
        if name in "gx":
            self.space, self.space_ended = hold
        if name in "hx":
            self.hold, self.hold_ended = space
        elif name == "G":
            self.space, self.space_ended = self.space + end + self.hold, self.hold_ended
        elif name == "H":
            self.hold, self.hold_ended = self.hold + end + self.space, self.space_ended
        elif name == "z":
            self.space = ""
        elif name in "pPwW":
            text, more, _ = self.space.partition(end) if name in "PW" else (self.space, "", "")
            self.write_line(text, bool(more) or self.space_ended, "main" if name in "pP" else "w")
        elif name in "=Fi":
            self.write_line({"=": str(self.number), "F": self.file, "i": argument}[name])
        elif name == "l":
            self.write_line(listing(self.space, argument, end))
        elif name == "s":
            self.substitute(*argument)
        elif name == "y":
            self.space = self.space.translate(argument)
        elif name == "a":
            self.queue.append(argument + "\n")
        elif name == "r":
            self.queue.append("".join(self.files.get(argument, [])))
        elif name == "R" and (line := next(self.readers.get(argument, iter([])), "")):
            self.queue.append(line)
        elif name == "n":
            self.autoprint()
            self.space = self.read()
        elif name == "N":
            self.space += end + self.read()

    def cycle(self) -> str:
        """Run the script on the pattern space. Return "d", "q" or "Q" if it ends as those do."""
        index = 0
        while index < len(self.commands):
            command = self.commands[index]
            name = command.name
            index += 1
            if self.selects(command) == command.negated:
                if name == "{":
                    index = command.argument
            elif name in "btT":
                if name == "b" or self.replaced == (name == "t"):
                    index = self.labels[command.argument]
                self.replaced &= name == "b"
            elif name == "D" and self.terminator in self.space:
                self.space, index = self.space.partition(self.terminator)[2], 0
            elif name in "cdD":
                if name == "c" and not command.active:
                    self.write_line(command.argument)
                return "d"
            elif name in "qQ":
                return name
            elif name in "nN" and self.at_end():
                break
            else:
                self.perform(name, command.argument)
        return ""

    def run(self) -> str:
        while self.unread:
            self.space = self.read()
            ending = self.cycle()
            if ending == "Q":
                break
            if ending != "d":
                self.autoprint()
            self.flush()
            if ending == "q":
                self.write("")
                break
        return self.output


def sed(options: str, script: str, files: list[str]) -> str | None:
    try:
        return Editor(Parser(script, "E" in options).commands(), files, options).run()
    except ScriptError:
        return None
