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
EVERYTHING = set(string.printable)
SHORTHANDS = {"w": WORD, "W": EVERYTHING - WORD, "s": set(CLASSES["space"]), "n": {"\n"}}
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


class Regex:
    def __init__(self, source: str, flags: str) -> None:
        self.fold, self.multiline = "I" in flags, "M" in flags
        tokens = re.findall(BRACKET + r"|\\?\{[\d,]+\\?\}|\\?.", source)
        self.tokens = [")", *(self.normalise(token) for token in reversed(tokens))]
        self.groups = 0
        self.code = [("save", 0), *self.alternatives(), ("save", 1), ("done", None)]
        self.recalled = [detail for kind, detail in self.code if kind == "recall"]

    def normalise(self, token: str) -> str:
        """Spell a token of a basic expression as an extended one does."""
        if token[:2] in ("\\(", "\\)", "\\{", "\\|", "\\+", "\\?"):
            return token.replace("\\", "")
        return token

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
                atom = repetition(atom, int(bounds[0]), int(bounds[-1]) if bounds[-1] else None)
            code += atom
        return code

    def atom(self) -> Code:
        token = self.tokens.pop()
        if token == "(":
            self.groups += 1
            slot = 2 * self.groups
            return [("save", slot), *self.alternatives(), ("save", slot + 1)]
        if token in ("^", "$", "\\b", "\\<", "\\>"):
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
            elif not best or at > best[1]:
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


class Parser:
    def __init__(self, script: str) -> None:
        self.rest = script

    def take(self, pattern: str) -> str:
        found = re.match(pattern, self.rest)
        if not found:
            return ""
        self.rest = self.rest[found.end() :]
        return found[0]

    def delimited(self) -> str:
        return self.take("[^/]*/")[:-1]

    def regex(self, source: str, flags: str) -> Regex | None:
        return Regex(source, flags) if source else None

    def address(self) -> Address | None:
        if self.take("/"):
            return Address("/", self.regex(self.delimited(), self.take("[IM]*")))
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
            return self.take(".*").lstrip() + "\n"
        if name in ":btT":
            return self.take("[^;\n}]*").strip()
        if name not in "sy":
            return None
        self.take("/")
        source, target = self.delimited(), self.delimited()
        if name == "y":
            return str.maketrans(source.replace("\\n", "\n"), target.replace("\\n", "\n"))
        flags = self.take(r"[gpIM\d]*")
        return Substitution(self.regex(source, flags), target, flags)

    def commands(self) -> list[Command]:
        commands, blocks = [], []
        while self.rest:
            first, last = self.address(), self.address() if self.take(",") else None
            negated, name = bool(self.take("!")), self.take(".")
            command = Command(first, last, negated, name, self.argument(name))
            command.active = first == Address("line", 0)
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
            piece = "\n" if token == "\\n" else token[-1]
        piece = {"U": piece.upper(), "L": piece.lower(), "E": piece}[lasting]
        if once and piece:
            piece, once = (piece[0].upper() if once == "u" else piece[0].lower()) + piece[1:], ""
        result += piece
    return result


class Editor:
    def __init__(self, commands: list[Command], text: str, quiet: bool) -> None:
        self.commands, self.quiet = commands, quiet
        self.labels = {c.argument: at for at, c in enumerate(commands) if c.name == ":"} | {
            "": len(commands)
        }
        self.lines, self.number = text.splitlines(), 0
        self.space = self.hold = self.output = self.appended = ""
        self.replaced = False
        self.last_regex: Regex | None = None

    def at_end(self) -> bool:
        return self.number == len(self.lines)

    def flush(self) -> None:
        self.output += self.appended
        self.appended = ""

    def read(self) -> str:
        self.flush()
        self.replaced = False
        self.number += 1
        return self.lines[self.number - 1]

    def autoprint(self) -> None:
        if not self.quiet:
            self.output += self.space + "\n"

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

    def substitute(self, regex: Regex | None, replacement: str, flags: str) -> None:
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
                self.output += self.space + "\n"

    def perform(self, name: str, argument: Any) -> None:
        """Run a command that does not alter the flow."""
        printed = {"p": self.space, "P": self.space.partition("\n")[0], "=": str(self.number)}
        spaces = {"g": self.hold, "G": f"{self.space}\n{self.hold}", "x": self.hold, "z": ""}
        holds = {"h": self.space, "H": f"{self.hold}\n{self.space}", "x": self.space}
        self.space, self.hold = spaces.get(name, self.space), holds.get(name, self.hold)
        if name in printed:
            self.output += printed[name] + "\n"
        elif name == "s":
            self.substitute(*argument)
        elif name == "y":
            self.space = self.space.translate(argument)
        elif name == "a":
            self.appended += argument
        elif name == "i":
            self.output += argument
        elif name == "n":
            self.autoprint()
            self.space = self.read()
        elif name == "N":
            self.space += "\n" + self.read()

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
            elif name == "D" and "\n" in self.space:
                self.space, index = self.space.partition("\n")[2], 0
            elif name in "cdD":
                if name == "c" and not command.active:
                    self.output += command.argument
                return "d"
            elif name in "qQ":
                return name
            elif name in "nN" and self.at_end():
                break
            else:
                self.perform(name, command.argument)
        return ""

    def run(self) -> str:
        while not self.at_end():
            self.space = self.read()
            ending = self.cycle()
            if ending == "Q":
                break
            if ending != "d":
                self.autoprint()
            self.flush()
            if ending == "q":
                break
        return self.output


def sed(options: str, script: str, text: str) -> str | None:
    try:
        return Editor(Parser(script).commands(), text, "n" in options).run()
    except ScriptError:
        return None
