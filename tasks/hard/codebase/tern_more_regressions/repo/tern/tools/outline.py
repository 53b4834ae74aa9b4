"""The named functions of a program: their comments, their sizes, and who uses whom."""

from dataclasses import dataclass

from .. import nodes as n
from ..lexer import tokenize
from ..parser import parse
from ..resolver import resolve

DECISIONS = n.If, n.Choice, n.Logical, n.Loop, n.Try


@dataclass
class Entry:
    name: str  # With the names of the functions around it, such as "outer.inner".
    line: int
    params: list[str]
    comment: str
    decisions: int
    uses: list[str]


def outline(source: str) -> list[Entry]:
    found = definitions(resolve(parse(source)), "")
    names = {node.target.var: name for name, node in found}
    comments = whole_line_comments(source)
    entries = []
    for name, node in found:
        inside = list(n.walk(node.value, deep=True))
        used = {names[x.var] for x in inside if isinstance(x, n.Name) and x.var in names}
        entries.append(
            Entry(
                name,
                node.line,
                [param.name for param in node.value.params],
                comment_above(node.line, comments),
                sum(isinstance(part, DECISIONS) for part in n.walk(node.value.body)),
                sorted(used),
            )
        )
    return entries


def definitions(root: n.Node, prefix: str) -> list[tuple[str, n.Define]]:
    found = []
    for child in n.children(root):
        if isinstance(child, n.Define):
            name = prefix + child.target.name
            found += [(name, child), *definitions(child.value, name + ".")]
        else:
            found += definitions(child, prefix)
    return found


def whole_line_comments(source: str) -> dict[int, str]:
    comments, last_line = {}, 0
    for token in tokenize(source):
        if token.kind == "comment" and token.line != last_line:
            comments[token.line] = token.text[1:].strip()
        last_line = token.line
    return comments


def comment_above(line: int, comments: dict[int, str]) -> str:
    first = line
    while first - 1 in comments:
        first -= 1
    return " ".join(comments[number] for number in range(first, line))


def recursive(entries: list[Entry]) -> list[str]:
    """The functions that use themselves, directly or through others."""
    uses = {entry.name: entry.uses for entry in entries}
    found = []
    for entry in entries:
        reached, pending = set(), list(entry.uses)
        while pending:
            name = pending.pop()
            if name not in reached:
                reached.add(name)
                pending += uses[name]
        if entry.name in reached:
            found.append(entry.name)
    return found


def to_markdown(source: str) -> str:
    """A page about the outermost functions, apart from those whose name begins with "_"."""
    sections = []
    for entry in outline(source):
        if "." not in entry.name and not entry.name.startswith("_"):
            heading = f"## `{entry.name}({', '.join(entry.params)})`"
            sections.append(f"{heading}\n\n{entry.comment}".rstrip() + "\n")
    return "\n".join(sections)
