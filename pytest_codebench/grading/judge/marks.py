"""Tell a test that its author has switched off from one that only this machine skips.

Once a file is imported the two look alike: `unittest.skipIf(True, ...)` is `unittest.skip(...)`,
and a mark may have been chosen by an `if`. So this reads the source as well.
"""

import ast
import warnings
from functools import lru_cache
from pathlib import Path

import pytest

_CONDITIONAL = (ast.If, ast.IfExp, ast.BoolOp, ast.Try, ast.Match)
_DECORATORS = {"skip": "skip", "expectedFailure": "xfail"}
_CALLS = {"skip": "skip", "skipTest": "skip", "xfail": "xfail"}


def switched_off(item: pytest.Item) -> str | None:
    """Why the test is no part of any grade, if its author has said so with no condition."""
    for mark in item.iter_markers():
        has_condition = mark.args or "condition" in mark.kwargs
        if mark.name != "skip" and (mark.name != "xfail" or has_condition):
            continue
        reason = str(mark.kwargs.get("reason") or "".join(map(str, mark.args)))
        # pytest itself marks a test whose list of parameters came out empty here.
        is_empty = reason.startswith("got empty parameter set")
        if not is_empty and _is_written_outright(_parsed(item.path), mark.name):
            return f"marked {mark.name}: {reason}".removesuffix(": ")
    owners = getattr(getattr(item, "cls", None), "__mro__", ())
    name = getattr(item, "originalname", item.name)
    kind = _switches(item.path).get((owners[0].__name__ if owners else "", name))
    for owner in owners:
        kind = kind or _switches(item.path).get((owner.__name__, ""))
    return kind and f"marked {kind}"


@lru_cache(maxsize=4)
def _parsed(path: Path) -> ast.Module:
    source = path.read_bytes() if path.suffix == ".py" else b""
    if b"skip" not in source and b"xfail" not in source and b"expectedFailure" not in source:
        source = b""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@lru_cache(maxsize=4)
def _is_written_outright(tree: ast.Module, mark: str) -> bool:
    def mentions(node: ast.AST) -> bool:
        found = (n for n in ast.walk(node) if isinstance(n, ast.Attribute) and n.attr == mark)
        return any(_last_name(attribute.value) == "mark" for attribute in found)

    conditions = (node for node in ast.walk(tree) if isinstance(node, _CONDITIONAL))
    return mentions(tree) and not any(map(mentions, conditions))


@lru_cache(maxsize=4)
def _switches(path: Path) -> dict[tuple[str, str], str | None]:
    """By class and function, how unittest's decorators or a first statement switch it off."""
    found = {}
    for node in _parsed(path).body:
        if isinstance(node, ast.ClassDef):
            found[node.name, ""] = _switch(node)
            found |= {(node.name, getattr(n, "name", "-")): _switch(n) for n in node.body}
        else:
            found["", getattr(node, "name", "-")] = _switch(node)
    return found


def _switch(node: ast.stmt) -> str | None:
    if not isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        return None
    for decorator in node.decorator_list:
        if kind := _DECORATORS.get(_last_name(decorator)):
            return kind
    body = node.body[1:] if ast.get_docstring(node) else node.body
    if not body or not isinstance(body[0], ast.Expr) or not isinstance(body[0].value, ast.Call):
        return None
    call = body[0].value
    is_runners = _last_name(getattr(call.func, "value", call)) in ("pytest", "self")
    return _CALLS.get(_last_name(call)) if is_runners else None


def _last_name(node: ast.AST) -> str:
    named = node.func if isinstance(node, ast.Call) else node
    return str(getattr(named, "attr", None) or getattr(named, "id", ""))
