"""Tell a test that its author has switched off from one that only this machine skips.

The first is no part of any grade. The second checks nothing here, so its check cannot be measured.
Once a file is imported the two look alike: `unittest.skipIf(True, ...)` is `unittest.skip(...)`,
and a mark may have been chosen by an `if`. So this reads the source as well.
"""

import ast
import warnings
from functools import lru_cache
from pathlib import Path

import pytest

from pytest_codebench.syntax import last_name

_CONDITIONAL = (ast.If, ast.IfExp, ast.BoolOp, ast.Try, ast.Match)
# A file with none of these words switches nothing off, and is not parsed.
_WORDS = (b"skip", b"xfail", b"expectedFailure")
# By one of unittest's decorators, or by a call that opens a test, the mark that it amounts to.
_DECORATORS = {"skip": "skip", "expectedFailure": "xfail"}
_CALLS = {"skip": "skip", "skipTest": "skip", "xfail": "xfail"}

_Definition = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def switched_off(item: pytest.Item) -> str | None:
    """Why the test is no part of any grade, if its author has said so with no condition."""
    if why := _switched_off_by_mark(item):
        return why
    if mark := _switched_off_in_source(item):
        return f"marked {mark}"
    return None


def _switched_off_by_mark(item: pytest.Item) -> str | None:
    for mark in item.iter_markers():
        has_condition = mark.args or "condition" in mark.kwargs
        is_unconditional = mark.name == "skip" or (mark.name == "xfail" and not has_condition)
        if not is_unconditional:
            continue
        reason = str(mark.kwargs.get("reason") or "".join(map(str, mark.args)))
        # pytest itself marks a test whose list of parameters came out empty on this machine.
        if reason.startswith("got empty parameter set"):
            continue
        if _is_written_outright(_parsed(item.path), mark.name):
            return f"marked {mark.name}: {reason}".removesuffix(": ")
    return None


def _switched_off_in_source(item: pytest.Item) -> str | None:
    """The mark that the test's own definition amounts to, or that of its class or a base."""
    switches = _switches(item.path)
    # A plugin's item need not be a function.
    cls = getattr(item, "cls", None)
    function = getattr(item, "originalname", item.name)
    classes = [base.__name__ for base in getattr(cls, "__mro__", ())]
    own_class = classes[0] if classes else ""
    if mark := switches.get((own_class, function)):
        return mark
    for name in classes:
        if mark := switches.get((name, "")):
            return mark
    return None


@lru_cache(maxsize=4)
def _parsed(path: Path) -> ast.Module:
    """The file's tree, or an empty one if the file cannot switch a test off."""
    source = path.read_bytes() if path.suffix == ".py" else b""
    if not any(word in source for word in _WORDS):
        source = b""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@lru_cache(maxsize=4)
def _is_written_outright(tree: ast.Module, mark: str) -> bool:
    """Whether the file writes `mark.NAME`, and never under a condition."""
    conditions = (node for node in ast.walk(tree) if isinstance(node, _CONDITIONAL))
    return _mentions(tree, mark) and not any(_mentions(node, mark) for node in conditions)


def _mentions(tree: ast.AST, mark: str) -> bool:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr == mark and _name(node.value) == "mark":
            return True
    return False


@lru_cache(maxsize=4)
def _switches(path: Path) -> dict[tuple[str, str], str | None]:
    """By the names of a class and a function, either of which may be empty, their `_switch`."""
    found = {}
    for node in _parsed(path).body:
        if isinstance(node, ast.ClassDef):
            found[node.name, ""] = _switch(node)
            for member in node.body:
                if isinstance(member, _Definition):
                    found[node.name, member.name] = _switch(member)
        elif isinstance(node, _Definition):
            found["", node.name] = _switch(node)
    return found


def _switch(definition: _Definition) -> str | None:
    """The mark that a decorator amounts to, or a first statement such as `pytest.skip()`."""
    for decorator in definition.decorator_list:
        if mark := _DECORATORS.get(_name(decorator)):
            return mark
    body = definition.body[1:] if ast.get_docstring(definition) else definition.body
    match body:
        case [ast.Expr(ast.Call(ast.Attribute(owner, method))), *_]:
            if _name(owner) in ("pytest", "self"):
                return _CALLS.get(method)
    return None


def _name(node: ast.AST) -> str:
    """`skip`, of `unittest.skip` and of `unittest.skip("why")` alike."""
    return last_name(node.func if isinstance(node, ast.Call) else node)
