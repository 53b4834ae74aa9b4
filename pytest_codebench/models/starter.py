"""Join a reply's code to the starter that it leans on."""

import ast
import builtins
import re
from collections.abc import Collection

from pytest_codebench.models.blocks import indentation, reindent
from pytest_codebench.models.outline import (
    Function,
    Outline,
    bound,
    is_stub,
    parse,
    span,
    top_level,
    used,
)

_RETURNS = re.compile(r"(?:^|:)[ \t]*+(?:return|yield)\b", re.MULTILINE)


def read_starter(text: str) -> Outline:
    """A starter may end at a signature, with the body left to the model."""
    outline = Outline(text.rstrip() + "\n")
    return outline if outline.tree else Outline(text.rstrip() + "\n    pass\n")


def with_context(code: str, starter: Outline, entry_points: Collection[str]) -> str:
    """Add the imports, helpers and untouched entry points that `code` leaves to the starter."""
    reply = Outline(code)
    if reply.tree is None:
        return code
    wanted = set(reply.uses)
    # Code that changes nothing of the starter must not pass on the starter's merits.
    if reply.binds & (starter.binds | set(entry_points)) - _imported(reply):
        wanted |= starter.definitions.intersection(entry_points)
    kept = _providers(starter, wanted, reply.binds)
    if not kept:
        return code
    late: list[ast.stmt] = []
    waiting = reply.binds - _imported(starter)
    for node in kept:
        if not isinstance(node, Function) and used([node]) & waiting:
            late.append(node)
            waiting |= bound([node])
    early = [node for node in kept if node not in late]
    return joined([starter.source(early), code, starter.source(late)])


def joined(parts: list[str]) -> str:
    """One program. Python takes `__future__` imports only at the top."""
    parts = [part.strip("\n") + "\n" for part in parts if part.strip()]
    program = "\n\n".join(parts)
    if len(parts) < 2 or "__future__" not in program:
        return program
    outline = Outline(program)
    futures = [node for node in outline.statements if _is_future(node)]
    moved = {number for node in futures for number in span(node)}
    rest = (line for number, line in enumerate(outline.lines) if number not in moved)
    return outline.source(futures) + "".join(rest)


def as_body(code: str, starter: Outline, entry_points: Collection[str]) -> str | None:
    """The starter with `code` as its unfinished function's body, if that is what `code` is."""
    stubs = [node for node in starter.statements if isinstance(node, Function) and is_stub(node)]
    stubs = [node for node in stubs if node.name in entry_points] or stubs
    if not stubs or not _is_body(code):
        return None
    function = stubs[-1]
    first = function.body[0]
    if first.lineno == function.lineno:
        return None
    documented = ast.get_docstring(function) is not None
    head = "".join(starter.lines[: span(first).stop if documented else span(first).start])
    tail = "".join(starter.lines[span(function).stop :])
    margin = indentation(starter.lines[first.lineno - 1])
    # The second is a body whose first line alone lost its margin, when the reply was stripped.
    bodies = [reindent(code, margin), margin + code.lstrip()]
    return head + next((body for body in bodies if parse(head + body)), bodies[0]) + tail


def as_methods(code: str, starter: Outline) -> str | None:
    """The starter with methods of its class replaced, if `code` is only such methods."""
    reply = Outline(reindent(code, ""))
    methods = {n.name: n for n in reply.statements if isinstance(n, Function)}
    others = [n for n in reply.statements if not isinstance(n, Function)]
    if not methods or methods.keys() & starter.binds or bound(others) - _imported(reply):
        return None
    classes = [node for node in starter.statements if isinstance(node, ast.ClassDef)]
    owners = [node for node in classes if methods.keys() & bound(node.body)]
    if len(owners) != 1:
        return None
    owner, lines = owners[0], list(starter.lines)
    margin = indentation(lines[owner.body[0].lineno - 1])
    for old in owner.body:
        if isinstance(old, Function) and old.name in methods:
            lines[span(old).start : span(old).stop] = [""] * len(span(old))
    new = (n for n in reply.statements if isinstance(n, Function))
    lines.insert(span(owner).stop, "\n" + reindent(reply.source(new), margin))
    imports = (n for n in others if isinstance(n, ast.Import | ast.ImportFrom))
    return joined([reply.source(imports), "".join(lines)])


def _is_body(code: str) -> bool:
    tree = parse(reindent(code, ""))
    if tree is None:
        opens_program = re.match(r"(?:async +)?def |class ", code.lstrip("\n"))
        return bool(_RETURNS.search(code)) and not opens_program
    leaves = ast.Return | ast.Yield | ast.YieldFrom
    if any(isinstance(node, leaves) for node in top_level(tree.body)):
        return True
    return bool(indentation(code)) and not any(isinstance(n, Function) for n in tree.body)


def _providers(starter: Outline, wanted: set[str], replaced: set[str]) -> list[ast.stmt]:
    """The starter's statements that `wanted` needs, directly or not."""
    offers = {node: _offers(node, starter) for node in starter.statements}
    kept: set[ast.stmt] = set()
    while fresh := [
        node for node in offers if node not in kept and offers[node] & (wanted - replaced)
    ]:
        kept.update(fresh)
        wanted = wanted | used(fresh)
    if wanted - replaced - starter.binds - vars(builtins).keys():
        kept.update(node for node in offers if "*" in offers[node])
    if kept:
        kept.update(filter(_is_future, offers))
    return [node for node in offers if node in kept]


def _offers(node: ast.stmt, starter: Outline) -> set[str]:
    """The names that a statement binds or, like `TABLE["a"] = 1`, fills in."""
    if isinstance(node, Function) and is_stub(node):
        return set()
    if isinstance(node, ast.If) and "__name__" in used([node]):
        return set()
    parts = (n.value for n in top_level([node]) if isinstance(n, ast.Attribute | ast.Subscript))
    changed = {part.id for part in parts if isinstance(part, ast.Name)} - _imported(starter)
    names = bound([node])
    return names if names and not isinstance(node, ast.For) else names | changed


def _imported(outline: Outline) -> set[str]:
    return bound(n for n in outline.statements if isinstance(n, ast.Import | ast.ImportFrom))


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"
