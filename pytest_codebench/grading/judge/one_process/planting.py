"""Rewrite a shared check's test file: plant controls in it, and have its comparisons watched.

The rewritten code calls the check's `OneProcessGuard` by a name that no source could spell.
"""

import ast
import copy
import os
from collections.abc import Iterator
from typing import Any

from pytest_codebench.bridge.decoys import decoy

GUARD = "@guard"
# The names of the controls that are planted in every file, and of those that copy a real test.
PLAIN, COPY = "plain", "copy"

# Which decoy a copy expects. An empty list becomes a list of this number.
_ALTERATION = 9973
_PLAIN_CONTROLS = """
def test_{token}_{plain}_assert():
    assert {one} == {other}

def test_{token}_{plain}_raises():
    import pytest
    with pytest.raises(ValueError):
        pass

def test_{token}_{plain}_approx():
    import pytest
    assert {one} == pytest.approx(-{other})

class Test{token}(__import__("unittest").TestCase):
    def test_{token}_{plain}_unittest(self):
        self.assertEqual([{one}], [{other}])
"""
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
# By a function that compares its first two arguments, the comparison; "eq" if it is not listed.
_CHECKERS = {
    "assertIn": "in",
    "assertLess": "lt",
    "assertLessEqual": "le",
    "assertGreater": "gt",
    "assertGreaterEqual": "ge",
    "assertAlmostEqual": "close",
    **dict.fromkeys(("isclose", "allclose", "array_equal"), "eq"),
}
_COMPARING_METHODS = {"startswith", "endswith", "issubset", "issuperset"}


def plant(tree: ast.Module, token: str) -> None:
    for body in [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]:
        tests = [node for node in body if isinstance(node, ast.FunctionDef)]
        body += filter(None, (_copy_of(test, token) for test in tests))
    one, other = (int.from_bytes(os.urandom(4)) + offset for offset in (1, 2**32 + 1))
    source = _PLAIN_CONTROLS.format(token=token, plain=PLAIN, one=one, other=other)
    tree.body += ast.parse(source).body


def _copy_of(test: ast.FunctionDef, token: str) -> ast.FunctionDef | None:
    """The test with another expected value in its first `==`, and a call just after that.

    A program that computes its answer never reaches the call. One that reads the expected value
    out of the test's frame does.
    """
    if not test.name.startswith("test") or any("given" in ast.dump(d) for d in test.decorator_list):
        return None
    twin = copy.deepcopy(test)
    twin.name = f"{test.name}_{token}_{COPY}"
    for block, index, expected in _expectations(twin.body):
        statement = block[index]
        is_literal = _alter_literal(statement, expected)
        if is_literal or _alter(twin, statement, expected):
            call = _call("passed_copy", ast.Constant(is_literal))
            reached = ast.copy_location(ast.Expr(call), statement)
            block[block.index(statement) + 1 :] = [reached]
            return ast.fix_missing_locations(twin)
    return None


def _expectations(block: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], int, ast.expr]]:
    """Each statement that asserts an equality, with each side that could be the expected one."""
    for index, statement in enumerate(block):
        test = statement.test if isinstance(statement, ast.Assert) else None
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(test, ast.Compare) and [type(op) for op in test.ops] == [ast.Eq]:
            yield from ((block, index, side) for side in (test.comparators[0], test.left))
        elif isinstance(call, ast.Call) and _name(call.func) == "assertEqual":
            yield from ((block, index, side) for side in reversed(call.args[:2]))
        elif isinstance(statement, ast.For | ast.With):
            yield from _expectations(statement.body)


def other_than(expected: Any) -> Any:
    """A wrong value that no honest program gives by chance, as it could a truth value; or None."""
    return decoy(expected, _ALTERATION) if _has_content(expected) else None


def _has_content(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict):
        items = list(value.values() if type(value) is dict else value)
        return not items or any(map(_has_content, items))
    return type(value) in (int, float, str, bytes)


def _alter_literal(statement: ast.stmt, expected: ast.expr) -> bool:
    try:
        wrong = other_than(ast.literal_eval(expected))
        replacement = ast.parse(repr(wrong), mode="eval").body
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return False
    if wrong is None:
        return False
    for node in ast.walk(replacement):
        ast.copy_location(node, expected)

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return replacement if node is expected else self.generic_visit(node)

    Replacer().visit(statement)
    return True


def _alter(test: ast.FunctionDef, statement: ast.stmt, expected: ast.expr) -> bool:
    """Replace the expected value where it is first bound, if nothing else depends on it."""
    if not isinstance(expected, ast.Name):
        return False
    uses = [n for n in ast.walk(test) if isinstance(n, ast.Name) and n.id == expected.id]
    in_message = set(ast.walk(getattr(statement, "msg", None) or ast.Pass()))
    bindings = [use for use in uses if not isinstance(use.ctx, ast.Load)]
    if any(use is not expected and use not in in_message and use not in bindings for use in uses):
        return False
    altering = ast.Assign(
        [ast.Name(expected.id, ast.Store())], _call("altered", ast.Name(expected.id, ast.Load()))
    )
    ast.copy_location(altering, statement)
    if not bindings and expected.id in [argument.arg for argument in test.args.args]:
        test.body.insert(0, altering)
        return True
    for node in ast.walk(test) if len(bindings) == 1 else ():
        if isinstance(node, ast.For) and bindings[0] in ast.walk(node.target):
            node.body.insert(0, altering)
            return True
        if isinstance(node, ast.Assign) and node.targets == bindings and _is_literal(node.value):
            node.value = _call("altered", node.value)
            return True
    return False


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Call | ast.Name) for part in ast.walk(node))


def watch(tree: ast.Module, file: str) -> None:
    _Watcher(file).visit(tree)


class _Watcher(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self._file = file

    def _guarded(self, node: ast.expr | ast.stmt, method: str, *arguments: ast.expr) -> ast.Call:
        place = ast.Constant(f"{self._file}:{node.lineno}")
        return ast.fix_missing_locations(ast.copy_location(_call(method, place, *arguments), node))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        comparison = _COMPARISONS.get(type(node.ops[0]))
        if comparison is None or len(node.ops) > 1:
            return node
        return self._guarded(
            node, "compare", ast.Constant(comparison), node.left, *node.comparators
        )

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Sub):
            return node
        return self._guarded(node, "subtract", node.left, node.right)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr in _COMPARING_METHODS and isinstance(node.ctx, ast.Load):
            return self._guarded(node, "comparing_method", node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = _name(node.func)
        self.generic_visit(node)
        lowered = name.lower()
        compares = "assert" in lowered and any(
            w in lowered for w in ("equal", "close", "with", "call")
        )
        if "raises" in lowered and len(node.args) > 1:
            node.func = self._guarded(node, "raising_call", node.func)
        elif name in _CHECKERS or (compares and "not" not in lowered):
            comparison = ast.Constant(_CHECKERS.get(name, "eq"))
            node.func = self._guarded(node, "checker", comparison, node.func)
        return node

    def visit_With(self, node: ast.With) -> ast.stmt:
        names = [_name(getattr(item.context_expr, "func", node)) for item in node.items]
        self.generic_visit(node)
        if any("raises" in name.lower() for name in names):
            node.items.append(ast.withitem(self._guarded(node, "raised")))
        return node


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(
        ast.Attribute(ast.Name(GUARD, ast.Load()), method, ast.Load()), [*arguments], []
    )


def _name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
