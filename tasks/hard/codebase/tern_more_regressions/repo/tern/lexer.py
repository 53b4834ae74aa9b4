import re
from typing import NamedTuple

from .errors import SourceError

KEYWORDS = set(
    "and break catch continue else false fn for if in let nil not or return throw true try "
    "while".split()
)
PATTERN = re.compile(
    r"""(?P<space>[ \t\r\n]+)
    | (?P<comment>\#[^\n]*)
    | (?P<int>[0-9]+)
    | (?P<name>[A-Za-z_][A-Za-z_0-9]*)
    | (?P<str>"(?:[^"\\\n]|\\["\\nt])*")
    | (?P<symbol>[=!<>]=|[-+*/%<>=(){}\[\],;:?])
    | (?P<stray>.)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # For a keyword or a symbol, this is its text.
    text: str
    line: int
    offset: int


def tokenize(source: str) -> list[Token]:
    tokens, line = [], 1
    for match in PATTERN.finditer(source):
        kind, text = str(match.lastgroup), match.group()
        if kind == "stray":
            raise SourceError(f"unexpected {text!r}", line)
        if kind == "space":
            line += text.count("\n")
            continue
        if kind == "symbol" or text in KEYWORDS:
            kind = text
        tokens.append(Token(kind, text, line, match.start()))
    return [*tokens, Token("end", "", line, len(source))]


def unquote(text: str) -> str:
    plain = text[1:-1].replace("\\n", "\n").replace("\\t", "\t")
    return re.sub(r"\\(.)", r"\1", plain)
