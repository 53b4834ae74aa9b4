"""More mutation operators, for `harden` alone: the cases and steps that programs leave out.

They are no part of the mutation score, which stays comparable with mutmut's.
"""

from collections.abc import Iterator

import libcst as cst

from pytest_codebench.audit.mutants import Operator

_OPPOSITES = {
    "min": "max",
    "max": "min",
    "any": "all",
    "all": "any",
    "int": "round",
    "round": "int",
}
_OTHER_COMPARISONS: dict[type[cst.BaseCompOp], list[type[cst.BaseCompOp]]] = {
    cst.Equal: [cst.LessThanEqual, cst.GreaterThanEqual],
    cst.NotEqual: [cst.LessThan, cst.GreaterThan],
    cst.LessThan: [cst.NotEqual],
    cst.GreaterThan: [cst.NotEqual],
    cst.LessThanEqual: [cst.Equal],
    cst.GreaterThanEqual: [cst.Equal],
}


def _condition(node: cst.If | cst.CompIf) -> Iterator[cst.CSTNode]:
    """A case that is always taken, or never."""
    for value in "True", "False":
        yield node.with_changes(test=_bracketed(cst.Name(value)))


def _statement(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield cst.Pass()


def _operand(node: cst.BooleanOperation | cst.BinaryOperation) -> Iterator[cst.CSTNode]:
    """Only one side of `a + b` or `a and b`."""
    yield _bracketed(node.left)
    yield _bracketed(node.right)


def _call(node: cst.Call) -> Iterator[cst.CSTNode]:
    """A call left out, as `x` for `f(x)` or for `x.strip()`, or a builtin's opposite."""
    for argument in node.args:
        if not argument.keyword:
            yield _bracketed(argument.value)
    if isinstance(node.func, cst.Attribute):
        yield node.func.value
    elif isinstance(node.func, cst.Name) and node.func.value in _OPPOSITES:
        yield node.with_changes(func=cst.Name(_OPPOSITES[node.func.value]))


def _less(node: cst.Integer) -> Iterator[cst.CSTNode]:
    """One less. mutmut only adds one."""
    if node.evaluated_value:
        yield node.with_changes(value=str(node.evaluated_value - 1))


def _comparison(node: cst.ComparisonTarget) -> Iterator[cst.CSTNode]:
    for other in _OTHER_COMPARISONS.get(type(node.operator), ()):
        yield node.with_changes(operator=other())


def _bracketed(node: cst.BaseExpression) -> cst.BaseExpression:
    """In brackets, an expression can stand in any other's place."""
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


OMISSIONS = (
    Operator(cst.If, "condition", _condition),
    Operator(cst.CompIf, "condition", _condition),
    Operator(cst.Expr, "statement", _statement),
    Operator(cst.Assign, "statement", _statement),
    Operator(cst.AugAssign, "statement", _statement),
    Operator(cst.Break, "statement", _statement),
    Operator(cst.Continue, "statement", _statement),
    Operator(cst.BooleanOperation, "operand", _operand),
    Operator(cst.BinaryOperation, "operand", _operand),
    Operator(cst.Call, "call", _call),
    Operator(cst.Integer, "less", _less),
    Operator(cst.ComparisonTarget, "comparison", _comparison),
)
