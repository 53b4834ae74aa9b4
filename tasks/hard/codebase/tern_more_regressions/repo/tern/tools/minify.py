"""The shortest text of a script, for hosts that limit its size."""

import itertools
import string
from collections import Counter
from collections.abc import Iterator

from .. import nodes as n
from ..errors import SourceError
from ..lexer import KEYWORDS, Token, tokenize
from ..parser import parse
from ..resolver import resolve


def minify(source: str, keep_lines: bool = False) -> str:
    """With `keep_lines`, each token stays on its line, so errors name the lines of the source."""
    names = short_names(source)
    text, line, last = "", 1, ""
    for token in tokenize(source)[:-1]:
        if token.kind == "comment":
            continue
        word = names.get(token.offset, token.text)
        if keep_lines and token.line > line:
            text += "\n" * (token.line - line)
            line = token.line
        elif last and not stay_apart(last, word):
            text += " "
        text += word
        last = word
    return text


def stay_apart(first: str, second: str) -> bool:
    """Whether two tokens are still two when nothing stands between them."""
    try:
        return [token.text for token in tokenize(first + second)] == [first, second, ""]
    except SourceError:
        return False


def short_names(source: str) -> dict[int, str]:
    """A new name for each offset at which a local variable is mentioned.

    Functions, their parameters and the outermost variables keep their names, which hosts know.
    """
    tree = resolve(parse(source))
    nodes = list(n.walk(tree, deep=True))
    kept = {node.target.var for node in tree.body.statements if isinstance(node, n.Let)}
    kept |= {node.target.var for node in nodes if isinstance(node, n.Define)}
    kept |= {param.var for node in nodes if isinstance(node, n.Function) for param in node.params}
    mentions = [x for x in nodes if isinstance(x, n.Name | n.Target) and x.var]
    counts = Counter(x.var for x in mentions if x.var not in kept)
    supply = fresh_names(tokenize(source))
    renamed = {var: next(supply) for var, _ in counts.most_common()}
    return {x.offset: min(x.name, renamed[x.var], key=len) for x in mentions if x.var in renamed}


def fresh_names(tokens: list[Token]) -> Iterator[str]:
    taken = KEYWORDS | {token.text for token in tokens}
    for length in itertools.count(1):
        for letters in itertools.product(string.ascii_letters, repeat=length):
            if "".join(letters) not in taken:
                yield "".join(letters)
