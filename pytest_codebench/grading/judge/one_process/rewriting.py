"""Rewrite a shared check's tests, so that the guard sees every comparison that they make.

At line 7 of `test_hidden.py`, `got == want` becomes

    guard.compare("test_hidden.py:7", "eq", got, want)

which gives the same answer. The methods that are called are those of `ComparisonWatch`.
"""

import ast

from pytest_codebench.syntax import last_name

# The guard's name among the built-in names. No source could spell it, so none can hide it.
GUARD = "@guard"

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
# By a function that compares its first two arguments, the comparison that it makes.
_CHECKERS = {
    "assertIn": "in",
    "assertLess": "lt",
    "assertLessEqual": "le",
    "assertGreater": "gt",
    "assertGreaterEqual": "ge",
    "assertAlmostEqual": "close",
    "isclose": "eq",
    "allclose": "eq",
    "array_equal": "eq",
}
# Any other assertion tests equality if its name has one of these words, as `assertListEqual`,
# `assert_allclose` and `assert_called_with` have.
_EQUALITY_WORDS = ("equal", "close", "with", "call")
_COMPARING_METHODS = {"startswith", "endswith", "issubset", "issuperset"}


def watch_comparisons(tree: ast.Module, file: str) -> None:
    """Rewrite `tree` in place. `file` is its name in messages."""
    _Rewriter(file).visit(tree)


def guard_call(method: str, *arguments: ast.expr) -> ast.Call:
    """The code that calls a method of the check's `OneProcessGuard`."""
    function = ast.Attribute(ast.Name(GUARD, ast.Load()), method, ast.Load())
    return ast.Call(function, args=list(arguments), keywords=[])


class _Rewriter(ast.NodeTransformer):
    """Replaces each node of one file that compares, or expects an exception, by a guard's call."""

    def __init__(self, file: str) -> None:
        self._file = file

    def _guarded(self, node: ast.expr | ast.stmt, method: str, *arguments: ast.expr) -> ast.Call:
        """A call of the guard at the position of `node`, with that place as its first argument."""
        place = ast.Constant(f"{self._file}:{node.lineno}")
        call = ast.copy_location(guard_call(method, place, *arguments), node)
        return ast.fix_missing_locations(call)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        comparison = _COMPARISONS.get(type(node.ops[0]))
        is_chain = len(node.ops) > 1
        if comparison is None or is_chain:
            return node
        (right,) = node.comparators
        return self._guarded(node, "compare", ast.Constant(comparison), node.left, right)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        """A subtraction is a comparison in `abs(got - want) < 1e-9`."""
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
        # Read first, since the visit may replace the function.
        name = last_name(node.func)
        self.generic_visit(node)
        if _expects_exception(name) and len(node.args) > 1:
            node.func = self._guarded(node, "raising_call", node.func)
        elif comparison := _comparison_made_by(name):
            node.func = self._guarded(node, "checker", ast.Constant(comparison), node.func)
        return node

    def visit_With(self, node: ast.With) -> ast.stmt:
        managers = [item.context_expr for item in node.items]
        names = [last_name(manager.func) for manager in managers if isinstance(manager, ast.Call)]
        self.generic_visit(node)
        if any(map(_expects_exception, names)):
            # Innermost, so that it sees the exception before `pytest.raises` swallows it.
            node.items.append(ast.withitem(self._guarded(node, "raised")))
        return node


def _expects_exception(function: str) -> bool:
    """Whether it is `pytest.raises`, `assertRaises` or the like."""
    return "raises" in function.lower()


def _comparison_made_by(function: str) -> str | None:
    """The comparison that a function of this name asserts of its first two arguments, if any."""
    if function in _CHECKERS:
        return _CHECKERS[function]
    name = function.lower()
    if "assert" in name and "not" not in name and any(word in name for word in _EQUALITY_WORDS):
        return "eq"
    return None
