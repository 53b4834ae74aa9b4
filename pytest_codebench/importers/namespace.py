"""Find the names that a benchmark's code defines and uses, and edit it without running it.

Most benchmarks paste their tests below the program, so the tests may use any of its names. An
importer has to find out which. Edits work on the text, so that comments and layout stay as the
benchmark published them.
"""

import ast
import keyword
import re
import symtable
import warnings
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from typing import NamedTuple

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
# What `without` can remove statements from.
_Parent = ast.Module | ast.ClassDef | ast.FunctionDef


def parse(code: str | bytes) -> ast.Module:
    # Published code is full of invalid escapes, which are not the user's to mend.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def identifier(name: str) -> str:
    """`name`, checked before it is written into code."""
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{name!r} is not the name of a function or class")
    return name


def bound_names(code: str) -> set[str]:
    """The names that `code` defines, assigns or imports at its top level."""
    symbols = _symbol_table(code).get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


def used_names(code: str) -> set[str]:
    """The global names that `code` reads, at any depth."""
    names = set()
    for scope in _scopes(_symbol_table(code)):
        for symbol in scope.get_symbols():
            if symbol.is_referenced() and symbol.is_global():
                names.add(symbol.get_name())
    return names


def free_names(code: str) -> set[str]:
    """The global names that `code` reads and does not bind. Built-in names are among them."""
    return used_names(code) - bound_names(code)


def imported_from(code: str, module: str) -> list[str]:
    """The names in each `from MODULE import ...` of `code`, once each."""
    names = []
    for node in ast.walk(parse(code)):
        if isinstance(node, ast.ImportFrom) and node.module == module:
            names += [alias.name for alias in node.names if alias.name != "*"]
    return list(dict.fromkeys(names))


def statements_for(program: str, names: set[str], *, but: Collection[str] = ()) -> list[ast.stmt]:
    """The top-level statements of `program` that bind `names`, and those that they need in turn.

    For `import math; TAU = 2 * math.pi; E = math.e`, the name `TAU` takes the first two. No
    statement is taken for the sake of a name in `but`.
    """
    texts = {node: ast.unparse(node) for node in parse(program).body}
    binds = {node: bound_names(text).difference(but) for node, text in texts.items()}
    needed = set(names)
    taken: set[ast.stmt] = set()
    while True:
        more = [node for node in texts if node not in taken and binds[node] & needed]
        if not more:
            return [node for node in texts if node in taken]
        taken.update(more)
        for node in more:
            needed |= used_names(texts[node])


def _symbol_table(code: str) -> symtable.SymbolTable:
    with warnings.catch_warnings(action="ignore"):
        return symtable.symtable(code, "<task>", "exec")


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def joined(*parts: str) -> str:
    """A module of the parts that are not blank, with two empty lines between them."""
    return "\n\n\n".join(part.strip("\n").rstrip() for part in parts if part.strip()) + "\n"


def source_of(code: str, statements: Collection[ast.stmt]) -> str:
    """The lines of `code` on which these statements stand."""
    lines = _lines_of(code)
    # Statements that share a line, as in `import a; import b`, must give it only once.
    spans = dict.fromkeys(map(_span, statements))
    texts = ["".join(lines[span.start : span.stop]) for span in spans]
    return "".join(text.rstrip() + "\n" for text in texts)


def without(code: str, tree: ast.Module, statements: list[ast.stmt]) -> str:
    """`code` less some statements of its module, classes or functions, and their comments.

    `tree` is `code` parsed, and holds the statements. A body that is left empty gets a `pass`.
    """
    # Removed lines become empty strings, so that the tree's line numbers stay right.
    lines = _lines_of(code)
    for parent in ast.walk(tree):
        if not isinstance(parent, _Parent):
            continue
        removed = _with_namesakes(parent, statements)
        for node in removed:
            for index in range(_start_with_comments(lines, parent, node), _span(node).stop):
                lines[index] = ""
        if removed and len(removed) == len(parent.body):
            first = removed[0]
            lines[_span(first).start] = " " * first.col_offset + "pass\n"
    return "".join(lines)


def _with_namesakes(parent: _Parent, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those of `statements` that are in `parent`, and its other definitions of the same names.

    If only the later of two definitions were removed, the earlier would come back into force.
    """
    chosen = [node for node in parent.body if node in statements]
    names = {node.name for node in chosen if isinstance(node, Definition)}
    return [
        node
        for node in parent.body
        if node in chosen or (isinstance(node, Definition) and node.name in names)
    ]


def _start_with_comments(lines: list[str], parent: _Parent, node: ast.stmt) -> int:
    """The index of the first of the comments and blank lines right above a statement."""
    position = parent.body.index(node)
    if position > 0:
        earliest = _span(parent.body[position - 1]).stop
    elif isinstance(parent, ast.Module):
        earliest = 0
    else:
        earliest = parent.lineno

    start = _span(node).start
    while start > earliest:
        above = lines[start - 1].strip()
        if above and not above.startswith("#"):
            break
        start -= 1
    return start


class _Edit(NamedTuple):
    # In bytes of UTF-8, as the syntax tree counts columns.
    start: int
    stop: int
    text: str


def rewritten(code: str, change: Callable[[ast.expr, str], str | None]) -> str:
    """`code` with some expressions replaced.

    `change` gets an expression and its text. It returns the new text, or None to be asked about
    the expression's parts instead.
    """
    lines = [line.encode() for line in _lines_of(code)]
    line_starts = [0, *accumulate(map(len, lines))]
    source = b"".join(lines)

    edits = []
    waiting: list[ast.AST] = [parse(code)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.expr) and node.end_lineno and node.end_col_offset:
            start = line_starts[node.lineno - 1] + node.col_offset
            stop = line_starts[node.end_lineno - 1] + node.end_col_offset
            new_text = change(node, source[start:stop].decode())
            if new_text is not None:
                edits.append(_Edit(start, stop, new_text))
                continue
        # Before Python 3.12 the parts of an f-string have no place of their own.
        if not isinstance(node, ast.JoinedStr):
            waiting.extend(ast.iter_child_nodes(node))

    # From the end, so that an edit does not move the places of those still to come.
    for edit in sorted(edits, reverse=True):
        source = source[: edit.start] + edit.text.encode() + source[edit.stop :]
    return source.decode()


def _lines_of(code: str) -> list[str]:
    """The lines as Python counts them: `splitlines` also breaks at form feeds and the like."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", code)


def _span(statement: ast.stmt) -> range:
    """The indexes in `_lines_of` of a statement's lines, with its decorators."""
    first_line = statement.lineno
    if isinstance(statement, Definition) and statement.decorator_list:
        first_line = statement.decorator_list[0].lineno
    assert statement.end_lineno is not None
    return range(first_line - 1, statement.end_lineno)
