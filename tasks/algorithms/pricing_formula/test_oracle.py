from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

VARIABLES = {
    "x": 3,
    "X": Decimal("-2.50"),
    "zero": 0,
    "e3": Decimal("1E+3"),
    "_": Fraction(-1, 3),
    "round": 2**53 + 1,
    "max": Decimal("0." + "142857" * 7),
    "min_2": Fraction(7, 2),
    "True": 5,
    "__class__": 6,
    "nan": 7,
    "xé": 8,
    "x٣": 9,
}
ATOMS = [*list(VARIABLES)[:-2], "0", "1", "2", "010", "0.5", "1.50", "0.1", "9" * 30 + ".5"]
FAULTS = [*"+-*/%(),.^=;'[\\$\0\f\x0b\xa0\u2028٣²é\u212a−", "x", "1", "min", "y", "()", "1.2.3"]
FAULTS += [
    "MIN(1)",
    "x(1)",
    "max()",
    "round()",
    "round(1,0)",
    "max(,1)",
    "0x1",
    "1j",
    "1 .5",
    "1. 5",
]


def tokens(rng, depth=0):
    parts = []
    for _ in range(rng.choice([1, 1, 2, 3])):
        parts += [rng.choice("+-*/"), *"-" * rng.choice([0, 0, 0, 1, 2, 3])]
        if depth < 2 and rng.random() < 0.35:
            function = rng.choice(["", "min", "max", "round"])
            parts += [function, "(", *tokens(rng, depth + 1)]
            for _ in range(rng.randint(0, 3) if function in ("min", "max") else 0):
                parts += [",", *tokens(rng, depth + 1)]
            parts.append(")")
        else:
            parts.append(rng.choice(ATOMS))
        parts += "%" * rng.choice([0, 0, 0, 0, 1, 2, 3])
    return parts[1:]


def outcome(module, formula, variables):
    try:
        result = module.evaluate(formula, variables)
    except module.FormulaError:
        return "FormulaError"
    assert isinstance(result, Fraction), formula
    return result


def check(solution, reference, formulas):
    given = dict(VARIABLES)
    for formula in formulas:
        assert outcome(solution, formula, given) == outcome(reference, formula, VARIABLES), formula
    assert repr(given) == repr(VARIABLES)


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    formulas = []
    for _ in range(40):
        parts = tokens(rng)
        if rng.random() < 0.3:
            at = rng.randint(0, len(parts))
            parts[at : at + rng.randint(0, 1)] = [rng.choice(FAULTS)]
        spaces = rng.choice([[""], ["", " ", "\t", "\n", " \n "]])
        formulas.append("".join(part + rng.choice(spaces) for part in ["", *parts]))
    check(solution, reference, formulas)


def test_each_fault_in_each_place(solution, reference):
    forms = ["{}", "1{}", "x{}", "{}1", "1+{}1", "0*{}", "(1){}"]
    formulas = [form.format(fault) for form in forms for fault in FAULTS]
    check(
        solution, reference, [*formulas, " \n", "1\r", "1\r+1", "0/0", "0*(1/0)", "min(0,1/zero)"]
    )


def test_rounding_near_halves(solution, reference):
    rests = ["0", "5", "4" + "9" * 35, "51"]
    numbers = [f"{whole}.{rest}" for whole in ("0", "1", "2", "9" * 30) for rest in rests]
    check(
        solution, reference, [f"round({sign}{number})" for sign in ("", "-") for number in numbers]
    )


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1" + "*x/x" * 1100, 1),
        ("0" + "-(-1)" * 1100, 1100),
        ("0" + "+min(100%)" * 1100, 1100),
        ("max(" + "1," * 1100 + "2)", 2),
        ("min(9,1+" * 50 + "0" + ")" * 50, 9),
        ("-" * 49 + "1", -1),
        ("1" + "%" * 49, Fraction(1, 100**49)),
    ],
    ids=range(7),
)
def test_long_and_deep(solution, formula, value):
    assert solution.evaluate(formula, {"x": 3}) == value


def test_each_call_has_its_own_variables(solution):
    results = [outcome(solution, "x + 1", variables) for variables in ({"x": 1}, {"x": 2}, {})]
    assert results == [2, 3, "FormulaError"]


@pytest.mark.parametrize("digits", [250, 2000])
def test_long_numbers_are_exact(solution, reference, digits):
    ones = "1" * digits
    formulas = [ones, f"0.{ones}", f"{ones}.{ones}%", f"round({ones}.5)", f"1/{ones}*{ones}"]
    formulas += [f"round(0.4{'9' * digits})", f"max({ones}1,{ones}2)-min({ones}2,{ones}1)"]
    check(solution, reference, formulas)


def test_values_of_any_size_are_exact(solution):
    big = 10**5000
    decimals = [Decimal("0." + "7" * 1000), Decimal("1E+5000"), Decimal("-1E-5000")]
    for value in big + 1, Fraction(big + 1, big - 1), *decimals:
        is_right = solution.evaluate("-x + 1", {"x": value}) == 1 - Fraction(value)
        assert is_right, type(value)


def test_long_names_and_formulas(solution):
    name = "x" * 100_000
    assert solution.evaluate(f"{name}a - {name}b", {name + "a": 3, name + "b": 1}) == 2
    assert solution.evaluate("1" + " " * 100_000 + "+1" * 4200, {}) == 4201
    assert outcome(solution, "1+\ud800", {"\ud800": 1}) == "FormulaError"


@pytest.mark.parametrize("form", ["1.{}", "1.5{}", "1.{}5", "{}.5", "1{}.5", "x1{}", "_{}x"])
def test_only_ascii_in_each_part_of_a_token(solution, form):
    for char in "٥５²\U0001d7d3é\u212a":
        formula = form.format(char)
        assert outcome(solution, formula, {formula: 1}) == "FormulaError", formula


def test_a_number_has_no_other_spelling(solution):
    for formula in "1_0", "1.0_0", "1.5e3", "1.5E-3", "1.", ".5", "1..5", "1.-5", "1,5":
        assert outcome(solution, formula, VARIABLES) == "FormulaError", formula
