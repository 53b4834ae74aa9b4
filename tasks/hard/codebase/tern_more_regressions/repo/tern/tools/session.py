"""An interactive session.

Scripts are deterministic, so each entry is run after all the earlier ones, from the start. An
entry that fails is forgotten, and so leaves no half-made change behind.
"""

from .. import LimitExceeded, SourceError, compile_source, run
from ..lexer import tokenize
from ..parser import parse

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")


def is_unfinished(text: str) -> bool:
    try:
        kinds = [token.kind for token in tokenize(text)]
    except SourceError:
        return False
    return sum(kind in OPENERS for kind in kinds) > sum(kind in CLOSERS for kind in kinds)


def as_statements(text: str) -> str:
    """An entry that is only an expression is printed."""
    try:
        parse(text)
    except SourceError:
        printed = f"print({text}\n);"
        try:
            parse(printed)
        except SourceError:
            return text
        return printed
    return text


class Session:
    def __init__(self, max_steps: int = 1_000_000) -> None:
        self.max_steps = max_steps
        self.entries: list[tuple[str, int]] = []  # Each with the count of lines printed so far.
        self.pending = ""

    @property
    def prompt(self) -> str:
        return "... " if self.pending else ">>> "

    def feed(self, line: str) -> list[str]:
        """Take a line of input, and give the lines to show."""
        if not self.pending and line.startswith(":"):
            return self.command(line.strip())
        self.pending += line + "\n"
        if is_unfinished(self.pending):
            return []
        text, self.pending = self.pending, ""
        return self.enter(as_statements(text))

    def command(self, name: str) -> list[str]:
        if name == ":undo":
            del self.entries[-1:]
        elif name == ":reset":
            self.entries.clear()
        elif name == ":list":
            return self.source().splitlines()
        else:
            return ["The commands are :list, :reset and :undo."]
        return []

    def source(self) -> str:
        return "".join(text for text, _ in self.entries)

    def enter(self, text: str) -> list[str]:
        try:
            outcome = run(compile_source(self.source() + text), self.max_steps)
        except SourceError as error:
            return [f"error: {error.message}"]
        except LimitExceeded as error:
            return [f"error: exceeded the limit on {error}"]
        shown = outcome.output[self.entries[-1][1] if self.entries else 0 :]
        if outcome.error is not None:
            return [*shown, f"error: {outcome.error}"]
        self.entries.append((text, len(outcome.output)))
        return shown
