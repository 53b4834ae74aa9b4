"""What a piece of Python defines and uses, read without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_FILE = "<reply>"
_HEADER = re.compile(r"^(?:(?:async +)?def|class) +(\w+)", re.MULTILINE)


def parse(code: str) -> ast.Module | None:
    # Under `-W error`, a warning about an escape sequence would read as a syntax error.
    warnings.filterwarnings("ignore", module=_FILE)
    try:
        return ast.parse(code, _FILE)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Outline:
    def __init__(self, code: str) -> None:
        self.code = code
        self.tree = parse(code)
        self.statements = self.tree.body if self.tree else []

    @cached_property
    def lines(self) -> list[str]:
        # As the parser counts them: `splitlines` also breaks at form feeds and the like.
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.code)

    @cached_property
    def definitions(self) -> set[str]:
        """The functions and classes that it writes out, as opposed to merely naming."""
        if self.tree is None:
            has_body = re.search(r"^[ \t]+[^\s.#]", self.code, re.MULTILINE)
            one_line = re.search(r"\) *: *\w", self.code)
            return set(_HEADER.findall(self.code)) if has_body or one_line else set()
        nodes = (n for n in top_level(self.statements) if isinstance(n, Definition))
        return {node.name for node in nodes if not is_stub(node)}

    @cached_property
    def binds(self) -> set[str]:
        return bound(self.statements) | self.definitions

    @cached_property
    def uses(self) -> set[str]:
        return used(self.statements)

    def source(self, statements: Iterable[ast.stmt]) -> str:
        numbers = sorted({n for node in statements for n in span(node)})
        return "".join(self.lines[number] for number in numbers)


def span(node: ast.stmt) -> range:
    """The indexes of a statement's lines, its decorators included."""
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
    return range(first - 1, node.end_lineno or first)


def top_level(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node in the statements' own scope."""
    stack = list(statements)
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, Definition | ast.Lambda | ast.comprehension):
            stack.extend(ast.iter_child_nodes(node))


def bound(statements: Iterable[ast.stmt]) -> set[str]:
    names = set()
    for node in top_level(statements):
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def used(statements: Iterable[ast.stmt]) -> set[str]:
    """The names that the statements read from the module."""
    names: set[str] = set()
    for statement in statements:
        nodes = list(ast.walk(statement))
        read = {n.id for n in nodes if isinstance(n, ast.Name)}
        if isinstance(statement, Function):
            shared = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
            arguments = {n.arg for n in ast.walk(statement.args) if isinstance(n, ast.arg)}
            defaults = {n.id for n in ast.walk(statement.args) if isinstance(n, ast.Name)}
            read -= (bound(statement.body) | arguments) - shared - defaults
        names |= read
    return names


def is_stub(node: ast.stmt) -> bool:
    """A docstring, `pass`, `...` or `raise NotImplementedError`, or a definition of only those."""
    if isinstance(node, ast.ClassDef):
        methods = any(isinstance(child, Function) for child in node.body)
        return methods and all(map(is_stub, node.body))
    if isinstance(node, Function):
        return all(not isinstance(child, Definition) and is_stub(child) for child in node.body)
    if isinstance(node, ast.Raise):
        return "NotImplementedError" in used([node])
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant or isinstance(node, ast.Pass)
