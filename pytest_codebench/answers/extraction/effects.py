"""What a statement calls, changes and shows when it runs, as far as its syntax tells."""

import ast
import re
from collections.abc import Iterable

# The names that a demonstration calls or reads, and that code which sets an answer up does not.
_SHOWS = re.compile(
    r"print|input|exit|quit|help|breakpoint|sys\.(exit|stdin|stdout\.write|argv).*"
    r"|(pprint|unittest|doctest|pytest|timeit|cProfile)\..+|.*\.(parse_args|mainloop|show)"
)
_MOST_DOTS = 10


def shows(nodes: Iterable[ast.AST], full_names: dict[str, str]) -> bool:
    """Whether the nodes assert, print, read input, exit or run tests."""
    for node in nodes:
        if isinstance(node, ast.Assert):
            return True
        if isinstance(node, ast.Call | ast.Attribute):
            name = _dotted(node.func if isinstance(node, ast.Call) else node)
            first, dot, rest = name.partition(".")
            if _SHOWS.fullmatch(full_names.get(first, first) + dot + rest):
                return True
    return False


def full_names(statements: Iterable[ast.stmt]) -> dict[str, str]:
    """What each imported name stands for: `unittest.main` after `from unittest import main`."""
    names: dict[str, str] = {}
    for node in statements:
        if isinstance(node, ast.ImportFrom):
            names |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, ast.Import):
            names |= {alias.asname: alias.name for alias in node.names if alias.asname}
    return names


def called(nodes: Iterable[ast.AST]) -> set[str]:
    """The names at the start of what is called: `f` in `f(1)`, and `C` in `C.make(1)`."""
    return {_root(node.func) for node in nodes if isinstance(node, ast.Call)}


def bare_calls(nodes: Iterable[ast.AST]) -> list[ast.Call]:
    """The calls whose result is not used, so that they can only be made for their effect."""
    values = (node.value for node in nodes if isinstance(node, ast.Expr))
    return [value for value in values if isinstance(value, ast.Call)]


def assigned_into(nodes: Iterable[ast.AST]) -> set[str]:
    """The names whose objects are changed as by `a[0] = 1` or `del a.b`."""
    parts = (node for node in nodes if isinstance(node, ast.Attribute | ast.Subscript))
    return {_root(part) for part in parts if not isinstance(part.ctx, ast.Load)}


def handed_to(call: ast.Call) -> set[str]:
    """The names whose objects a call may change: `a` in `a.append(1)` and in `fill(a)`."""
    names = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
    if isinstance(call.func, ast.Attribute):
        names.add(_root(call.func))
    return names


def is_inert(node: ast.stmt) -> bool:
    """Whether a statement is a bare value or a label, as in an example's output or `Output: 3`."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    if not isinstance(node, ast.Expr):
        return False
    is_docstring = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    return not is_docstring and not any(isinstance(child, ast.Call) for child in ast.walk(node))


def _root(node: ast.AST) -> str:
    return _dotted(node).partition(".")[0]


def _dotted(node: ast.AST) -> str:
    """`a.b.c` for that expression or for `a.b[0].c`. It starts with a dot if no name begins it."""
    parts = []
    for _ in range(_MOST_DOTS):
        if not isinstance(node, ast.Attribute | ast.Subscript):
            break
        if isinstance(node, ast.Attribute):
            parts.append(node.attr)
        node = node.value
    parts.append(node.id if isinstance(node, ast.Name) else "")
    return ".".join(reversed(parts))
