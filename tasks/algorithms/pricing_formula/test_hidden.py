from decimal import Decimal
from fractions import Fraction

import pytest

VARIABLES = {"class": 2, "min": Decimal("0.1"), "_X1": Fraction(1, 3), "é": 1, "None": 7}


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("0.1 + 0.2", "3/10"),
        ("007.50", "15/2"),
        (" 8 - 3\n\t- 2 ", "3"),
        ("8 / 4 / 2", "1"),
        ("1 + 2 * 3", "7"),
        ("(1 + 2) * 3", "9"),
        ("2 * --3", "6"),
        ("2 / -3", "-2/3"),
        ("50% - 3", "-5/2"),
        ("1 / 50%", "2"),
        ("(2)%%", "1/5000"),
        ("class + None", "9"),
        ("min (min, _X1, 4)", "1/10"),
        ("max(_X1)", "1/3"),
        ("max(1, 3, 2)", "3"),
        ("round(2.5)", "3"),
        ("round(-2.5)", "-3"),
        ("round(0.5)", "1"),
        ("round(0.49999999999999999999)", "0"),
        ("round(-1.4)", "-1"),
        ("round(1) / round(3)", "1/3"),
    ],
)
def test_values(solution, formula, value):
    result = solution.evaluate(formula, VARIABLES)
    assert isinstance(result, Fraction)
    assert result == Fraction(value)


@pytest.mark.parametrize(
    "formula",
    [
        "",
        "1 +",
        "+1",
        "(1",
        "1)",
        "()",
        "(1, 2)",
        "1 2",
        "1.",
        ".5",
        "1e3",
        "1_000",
        "2 ** 3",
        "7 // 2",
        "7 % 2",
        "٣",
        "é",
        "other",
        "abs(1)",
        "class(1)",
        "min()",
        "min(1,)",
        "min(1",
        "round(1, 2)",
        "1 / (2 - 2)",
        "1 # note",
    ],
)
def test_errors(solution, formula):
    with pytest.raises(solution.FormulaError) as caught:
        solution.evaluate(formula, VARIABLES)
    assert isinstance(caught.value, ValueError)


def test_long_chain(solution):
    assert solution.evaluate(" + ".join(["1"] * 4000), {}) == 4000


def test_nesting(solution):
    assert solution.evaluate("(" * 50 + "1" + ")" * 50, {}) == 1
