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
_LOOSER: dict[type[cst.BaseCompOp], list[type[cst.BaseCompOp]]] = {
    cst.Equal: [cst.LessThanEqual, cst.GreaterThanEqual],
    cst.NotEqual: [cst.LessThan, cst.GreaterThan],
    cst.LessThan: [cst.NotEqual],
    cst.GreaterThan: [cst.NotEqual],
    cst.LessThanEqual: [cst.Equal],
    cst.GreaterThanEqual: [cst.Equal],
}


def _condition(node: cst.If | cst.CompIf) -> Iterator[cst.CSTNode]:
    for value in "True", "False":
        yield node.with_changes(test=cst.Name(value, [cst.LeftParen()], [cst.RightParen()]))


def _statement(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield cst.Pass()


def _operand(node: cst.BooleanOperation | cst.BinaryOperation) -> Iterator[cst.CSTNode]:
    yield from map(_bracketed, (node.left, node.right))


def _call(node: cst.Call) -> Iterator[cst.CSTNode]:
    yield from (_bracketed(argument.value) for argument in node.args if not argument.keyword)
    if isinstance(node.func, cst.Attribute):
        yield node.func.value
    elif isinstance(node.func, cst.Name) and node.func.value in _OPPOSITES:
        yield node.with_changes(func=cst.Name(_OPPOSITES[node.func.value]))


def _less(node: cst.Integer) -> Iterator[cst.CSTNode]:
    if node.evaluated_value:
        yield node.with_changes(value=str(node.evaluated_value - 1))


def _comparison(node: cst.ComparisonTarget) -> Iterator[cst.CSTNode]:
    for other in _LOOSER.get(type(node.operator), ()):
        yield node.with_changes(operator=other())


def _bracketed(node: cst.BaseExpression) -> cst.BaseExpression:
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


OMISSIONS: tuple[Operator, ...] = (
    *((kind, "condition", _condition) for kind in (cst.If, cst.CompIf)),
    *((kind, "statement", _statement) for kind in (cst.Expr, cst.Assign, cst.AugAssign)),
    *((kind, "statement", _statement) for kind in (cst.Break, cst.Continue)),
    *((kind, "operand", _operand) for kind in (cst.BooleanOperation, cst.BinaryOperation)),
    (cst.Call, "call", _call),
    (cst.Integer, "less", _less),
    (cst.ComparisonTarget, "comparison", _comparison),
)
