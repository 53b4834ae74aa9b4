"""Deal a file's tests alternately into hidden and public, the first one hidden."""

import ast
from collections.abc import Callable

from pytest_codebench.importers.draft import Options
from pytest_codebench.importers.namespace import lines_of, parse, span

Finder = Callable[[ast.Module], list[ast.stmt]]


def tests_in(tree: ast.Module) -> list[ast.stmt]:
    """Test functions and methods. Of two with one name, Python keeps the later."""
    found: dict[tuple[str, str], ast.stmt] = {}
    for node in tree.body:
        owner, members = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        for member in members:
            if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                found[owner, member.name] = member
    return [node for (_, name), node in found.items() if name.startswith("test")]


def dealt(code: str, options: Options, find: Finder = tests_in) -> dict[str, str]:
    """The task's test files. A single test stays hidden."""
    if not options.split_tests or len(tests := find(tree := parse(code))) < 2:
        return {"test_hidden.py": code}
    return {
        "test_hidden.py": without(code, tree, tests[1::2]),
        "test_public.py": without(code, tree, tests[::2]),
    }


def without(code: str, tree: ast.Module, statements: list[ast.stmt]) -> str:
    """`code` less some statements of its module, classes or functions."""
    lines = lines_of(code)
    for parent in ast.walk(tree):
        if not isinstance(parent, ast.Module | ast.ClassDef | ast.FunctionDef):
            continue
        # An earlier definition of the same name would come back into force.
        names = {getattr(node, "name", None) for node in parent.body if node in statements} - {None}
        gone = [n for n in parent.body if n in statements or getattr(n, "name", None) in names]
        for node in gone:
            start, stop = span(node).start, span(node).stop
            while (
                start and lines[start - 1].strip()[:1] in ("", "#") and start > _above(parent, node)
            ):
                start -= 1
            lines[start:stop] = [""] * (stop - start)
        if gone and len(gone) == len(parent.body):
            lines[span(gone[0]).start] = " " * gone[0].col_offset + "pass\n"
    return "".join(lines)


def _above(parent: ast.Module | ast.ClassDef | ast.FunctionDef, node: ast.stmt) -> int:
    """The line on which the statement before `node` ends. The comments between are `node`'s."""
    index = parent.body.index(node)
    return span(parent.body[index - 1]).stop if index else getattr(parent, "lineno", 0)
