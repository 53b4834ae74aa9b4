"""Join a reply's code to the starter that it leans on."""

import ast
from collections import defaultdict
from collections.abc import Collection

from pytest_codebench.answers.extraction.lines import indentation
from pytest_codebench.answers.extraction.outline import (
    BUILTINS,
    Function,
    Outline,
    bound,
    imported,
    is_stub,
    span,
    top_level,
    used,
)


def read_starter(text: str) -> Outline:
    """A starter's outline. One that ends at a signature gets a `pass`, so that it parses."""
    outline = Outline(text.rstrip() + "\n")
    if outline.tree:
        return outline
    margin = indentation(text.rstrip().rpartition("\n")[2])
    return Outline(f"{text.rstrip()}\n{margin}    pass\n")


def with_context(code: str, starter: Outline, entry_points: Collection[str]) -> str:
    """Add the imports, helpers and untouched entry points that `code` leaves to the starter."""
    reply = Outline(code)
    if reply.tree is None:
        return code
    wanted = set(reply.uses)
    # Code that changes nothing of the starter must not pass on the starter's merits.
    replaced = reply.binds & (starter.binds | set(entry_points))
    if replaced - imported(reply):
        wanted |= starter.definitions.intersection(entry_points)
    kept = _providers(starter, wanted, reply.binds)
    if not kept:
        return code

    # A statement that runs at once and reads one of the reply's names must come after the reply.
    late: list[ast.stmt] = []
    waiting = reply.binds - imported(starter)
    for node in kept:
        if not isinstance(node, Function) and used([node]) & waiting:
            late.append(node)
            waiting |= bound([node])
    early = set(kept) - set(late)
    return joined([starter.source(early), code, starter.source(late)])


def joined(parts: list[str]) -> str:
    """The parts as one program, with any `__future__` imports moved to the top."""
    parts = [part.strip("\n") + "\n" for part in parts if part.strip()]
    program = "\n\n".join(parts)
    if len(parts) < 2 or "__future__" not in program:
        return program
    outline = Outline(program)
    futures = [node for node in outline.statements if _is_future(node)]
    moved = {number for node in futures for number in span(node)}
    rest = (line for number, line in enumerate(outline.lines) if number not in moved)
    return outline.source(futures) + "".join(rest)


def _providers(starter: Outline, wanted: set[str], replaced: set[str]) -> list[ast.stmt]:
    """The starter's statements that `wanted` needs, directly or not."""
    modules = imported(starter)
    offers = {node: _offers(node, modules) for node in starter.statements}
    by_name: dict[str, list[ast.stmt]] = defaultdict(list)
    for node, names in offers.items():
        for name in names - replaced:
            by_name[name].append(node)
    kept: set[ast.stmt] = set()
    wanted, waiting = set(wanted), list(wanted)
    while waiting:
        for node in set(by_name.pop(waiting.pop(), [])) - kept:
            kept.add(node)
            waiting += used([node])
            wanted |= used([node])
    # A name that nothing binds may come from a star import.
    if wanted - replaced - starter.binds - BUILTINS:
        kept.update(node for node in offers if "*" in offers[node])
    if kept:
        kept.update(filter(_is_future, offers))
    return [node for node in offers if node in kept]


def _offers(node: ast.stmt, modules: set[str]) -> set[str]:
    """The names that a statement binds or, like `TABLE["a"] = 1`, fills in."""
    if isinstance(node, Function) and is_stub(node):
        return set()
    if isinstance(node, ast.If) and "__name__" in used([node]):
        return set()
    parts = (n.value for n in top_level([node]) if isinstance(n, ast.Attribute | ast.Subscript))
    changed = {part.id for part in parts if isinstance(part, ast.Name)} - modules
    names = bound([node])
    return names if names and not isinstance(node, ast.For) else names | changed


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"
