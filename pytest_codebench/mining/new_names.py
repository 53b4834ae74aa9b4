"""Find the names that a commit introduces, that its tests use, and that its message leaves out.

No model can guess that a new parameter is called `rebate`, so the task's author must be told to add
it to the spec. A parameter is written `rebate=` here, because a test needs its name only if it
passes it by keyword.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.suite.trees import Tree


def unspecified_names(before: Tree, *, code: Tree, tests: Tree, spec: str) -> list[str]:
    """`code` and `tests` hold the files that the commit changed, as they are after it."""
    needed = _introduced(before, code) & _used(before, tests)
    # Python's own names, such as `__len__`, need no telling.
    names = {name.removesuffix("=") for name in needed if not name.endswith("__")}
    return sorted(names.difference(re.findall(r"\w+", spec)))


def _introduced(before: Tree, code: Tree) -> set[str]:
    """The modules, definitions, attributes and parameters that are new."""
    names: set[str] = set()
    for path, content in code.items():
        if not path.endswith(".py"):
            continue
        old = set(_definitions(parse_or_empty(before.get(path, b""))))
        new = set(_definitions(parse_or_empty(content)))
        names.update(name for _, name in new - old)
        if path not in before:
            names.add(_module_name(PurePosixPath(path)))
    return names


def _module_name(path: PurePosixPath) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem


def _definitions(node: ast.AST, owner: str = "") -> Iterator[tuple[str, str]]:
    """Each name that code outside could use, after the class or function that it belongs to."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield owner, child.name
            yield from _definitions(child, child.name)
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _function_definitions(child, owner)
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield owner, child.id
        else:
            yield from _definitions(child, owner)


def _function_definitions(
    function: ast.FunctionDef | ast.AsyncFunctionDef, owner: str
) -> Iterator[tuple[str, str]]:
    """The function, its parameters, and the attributes that it sets. Its variables are its own."""
    yield owner, function.name

    is_private = function.name.startswith("_") and not function.name.endswith("__")
    if not is_private:
        for parameter in (*function.args.args, *function.args.kwonlyargs):
            yield f"{owner}.{function.name}", f"{parameter.arg}="

    for node in ast.walk(function):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield owner, node.attr


def _used(before: Tree, tests: Tree) -> set[str]:
    """The names, attributes, imports and keywords on the lines of tests that the commit wrote."""
    names = set()
    for path, content in tests.items():
        if not path.endswith(".py"):
            continue
        old_lines = set(before.get(path, b"").splitlines())
        lines = content.splitlines()
        for node in ast.walk(parse_or_empty(content)):
            if not isinstance(node, ast.expr | ast.alias | ast.keyword | ast.ImportFrom):
                continue
            if not old_lines.issuperset(lines[node.lineno - 1 : node.end_lineno]):
                names.update(_names_in(node))
    return names


def _names_in(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(attr=name) | ast.Name(id=name) | ast.alias(name=name):
            return name.split(".")
        case ast.ImportFrom(module=str(name)):
            return name.split(".")
        case ast.keyword(arg=str(name)):
            return [f"{name}="]
    return []
