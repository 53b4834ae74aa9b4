"""Find the names that a commit introduces and that its tests use.

No model can guess that a new parameter is called `rebate`, so the spec must say so.
A parameter is written `rebate=` here, because a test needs its name only if it
passes it by keyword.
"""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath

from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.suite.trees import Tree


def needed_names(before: Tree, *, code: Tree, tests: Tree) -> list[str]:
    """A phrase for each, with its place. `code` and `tests` hold the changed files."""
    used = _used(before, tests)
    phrases = []
    for path, content in code.items():
        if not path.endswith(".py"):
            continue
        if path not in before and _module_name(PurePosixPath(path)) in used:
            phrases.append(f"the module `{path}`")
        module = parse_or_empty(content)
        old = set(_definitions(parse_or_empty(before.get(path, b""))))
        new = [each for each in dict.fromkeys(_definitions(module)) if each not in old]
        signatures = dict(_signatures(module))
        for owner, name in new:
            # Python's own names, such as `__len__`, need no telling.
            if name not in used or name.endswith("__"):
                continue
            if not name.endswith("="):
                shown = f"{owner}.{name}{signatures.get((owner, name), '')}".lstrip(".")
                phrases.append(f"`{shown}`, in `{path}`")
                continue
            kind, _, function = owner.partition(".")
            # The signature of a new function has its parameters already.
            if (kind, function) in old or function not in used:
                phrases.append(f"the parameter `{name[:-1]}` of `{owner.lstrip('.')}`, in `{path}`")
    return phrases


def _signatures(module: ast.Module) -> Iterator[tuple[tuple[str, str], str]]:
    """By its class and name, each function's parameters in brackets."""
    for node in module.body:
        owner, members = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        for member in members:
            if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                is_property = any("property" in ast.unparse(each) for each in member.decorator_list)
                yield (owner, member.name), "" if is_property else f"({ast.unparse(member.args)})"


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
