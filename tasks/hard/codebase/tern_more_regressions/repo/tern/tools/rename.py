"""Renames a variable wherever it is used, and leaves the rest of the text alone."""

import re

from .. import nodes as n
from ..errors import SourceError
from ..lexer import KEYWORDS
from ..parser import parse
from ..resolver import resolve


class RenameError(Exception):
    """The rename is not possible, or might change what the program does."""


def mentions(tree: n.Function) -> list[n.Name | n.Target]:
    found = [node for node in n.walk(tree, deep=True) if isinstance(node, n.Name | n.Target)]
    return sorted(found, key=lambda node: node.offset)


def links(tree: n.Function) -> list[int | None]:
    """For each mention, the number of the first mention of its variable."""
    first: dict[n.Variable, int] = {}
    return [node.var and first.setdefault(node.var, i) for i, node in enumerate(mentions(tree))]


def rename(source: str, offset: int, new_name: str) -> str:
    """Rename the variable one of whose mentions covers `source[offset]`."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z_0-9]*", new_name) or new_name in KEYWORDS:
        raise RenameError("not a name")
    tree = resolve(parse(source))
    found = mentions(tree)
    var = next((x.var for x in found if x.offset <= offset < x.offset + len(x.name)), None)
    if not var:
        raise RenameError("no variable there")
    for start in reversed([node.offset for node in found if node.var is var]):
        source = source[:start] + new_name + source[start + len(var.name) :]
    try:
        same = links(resolve(parse(source))) == links(tree)
    except SourceError:
        same = False
    if not same:
        raise RenameError("the name is taken")
    return source
