"""Most benchmarks paste their tests below the program. Find what such tests take from it."""

import ast
import keyword
import re
import symtable
import warnings
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom


def parse(code: str | bytes) -> ast.Module:
    # Published code is full of invalid escapes, which are not the user's to mend.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def lines_of(code: str) -> list[str]:
    """The lines as Python counts them: `splitlines` also breaks at form feeds and the like."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", code)


def span(node: ast.stmt) -> slice:
    """A statement's place in `lines_of`, with its decorators."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return slice(first - 1, node.end_lineno)


def source_of(code: str, nodes: Collection[ast.stmt]) -> str:
    lines = lines_of(code)
    places = dict.fromkeys((span(node).start, span(node).stop) for node in nodes)
    return "".join("".join(lines[start:stop]).rstrip() + "\n" for start, stop in places)


def identifier(name: str) -> str:
    """`name`, checked before it is written into code."""
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{name!r} is not the name of a function or class")
    return name


def bound(code: str) -> set[str]:
    """The names that `code` binds at its top level."""
    symbols = _table(code).get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


def used(code: str) -> set[str]:
    """The global names that `code` reads."""
    symbols = (symbol for table in _scopes(_table(code)) for symbol in table.get_symbols())
    return {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}


def free(code: str) -> set[str]:
    return used(code) - bound(code)


def imported_from(code: str, module: str) -> list[str]:
    imports = (node for node in ast.walk(parse(code)) if isinstance(node, ast.ImportFrom))
    names = (alias.name for node in imports if node.module == module for alias in node.names)
    return [name for name in dict.fromkeys(names) if name != "*"]


def providers(program: str, names: set[str], *, but: Collection[str] = ()) -> list[ast.stmt]:
    """The top-level statements of `program` that `names` need, directly or not."""
    texts = {node: ast.unparse(node) for node in parse(program).body}
    offers = {node: bound(text).difference(but) for node, text in texts.items()}
    kept: set[ast.stmt] = set()
    while fresh := [node for node in texts if node not in kept and offers[node] & names]:
        kept.update(fresh)
        names = names.union(*(used(texts[node]) for node in fresh))
    return [node for node in texts if node in kept]


def rewritten(code: str, change: Callable[[ast.expr, str], str | None]) -> str:
    """`code` with each outermost expression replaced for which `change` returns new text."""
    lines = [line.encode() for line in lines_of(code)]
    starts, whole = [0, *accumulate(map(len, lines))], b"".join(lines)
    edits: list[tuple[int, int, str]] = []
    waiting: list[ast.AST] = [parse(code)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.expr) and node.end_lineno and node.end_col_offset:
            start = starts[node.lineno - 1] + node.col_offset
            stop = starts[node.end_lineno - 1] + node.end_col_offset
            if (new := change(node, whole[start:stop].decode())) is not None:
                edits.append((start, stop, new))
                continue
        # Before Python 3.12 the parts of an f-string have no place of their own.
        if not isinstance(node, ast.JoinedStr):
            waiting.extend(ast.iter_child_nodes(node))
    for start, stop, new in sorted(edits, reverse=True):
        whole = whole[:start] + new.encode() + whole[stop:]
    return whole.decode()


def joined(*parts: str) -> str:
    return "\n\n\n".join(part.strip("\n").rstrip() for part in parts if part.strip()) + "\n"


def _table(code: str) -> symtable.SymbolTable:
    with warnings.catch_warnings(action="ignore"):
        return symtable.symtable(code, "<task>", "exec")


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)
