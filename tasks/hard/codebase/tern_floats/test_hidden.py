from pathlib import Path

import pytest
from tern import LoadError, compile_source, format_source, load, run, save
from tern_checks import (
    START,
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
    examples,
)

EXAMPLES = examples(Path(__file__).with_name("examples.tern"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    check(EXAMPLES[name])


def test_formatting_keeps_the_meaning():
    for name, source in EXAMPLES.items():
        if name.startswith("syntax"):
            check_format(source)


def test_old_scripts():
    check_old_scripts()


def test_invalid_programs():
    check_invalid(
        "print(1.);",
        "print(.5);",
        "print(1e);",
        "print(1e+);",
        "print(1.5.2);",
        "print(1e309);",
        "print(inf);",
        "print(nan);",
        "print(1.e3);",
    )


@pytest.mark.parametrize("start", ["", "print(0.5);"])
def test_a_rewritten_operation_fails_on_its_own_line(start):
    for expression in (
        *(f"not (n\n{op} s)" for op in ("<", "<=", ">", ">=")),
        "1\n+ s",
        "2\n* s",
        "s\n- 1",
        "s\n+ 1\n+ 2",
        "s\n* 2\n* 3",
    ):
        check(f"{start} let n = len(range(3)); let s = str(range(n));\nprint({expression});")


def test_what_is_no_saved_program_is_refused():
    saved = save(compile_source("print(0.5);"))
    for text in "", "[]", "{}", "0.5", saved[: len(saved) // 2]:
        with pytest.raises(LoadError):
            load(text)


def test_layout():
    assert format_source("f(1e16,1.0E-7,-0.0,02.50);") == "f(1e+16, 1e-07, -0.0, 2.5);\n"


def test_the_library_takes_no_floats_for_ints():
    for call in "range(2.0)", "pow(2.0, 2)", "slice([1], 0.0, 1)", "has({1: 1}, 1.0)":
        assert run(compile_source(f"{call};")).error == "type error"


def test_the_optimiser_still_works():
    check_pairs(
        "print(0.5); START @",
        "let xs = range(3); let n = int([3.5][0]); @",
        "let xs = range(3); let n = abs(-len(xs)) * len(xs) + -6; @ print(float(n));",
    )


BRANCHES = "let a = 0; if n > 1 { a = 0.5; } else { a = 0.5; } "


def test_float_constants_are_folded():
    for first, second in (
        (
            "let a = 0.5; print(a * 3 + 1, -a, a < 1, abs(-a), int(a), float(2));",
            "print(2.5, -0.5, true, 0.5, 0, 2.0);",
        ),
        (BRANCHES + "print(a * 2);", BRANCHES + "print(1.0);"),
        ("fn f(a) { print(a * 2); } f(1.5); f(1.5);", "fn f() { print(3.0); } f(); f();"),
        ("print(1e308 * 10 - 1);", "print(1e308 * 10);"),
    ):
        check_as_quick(START + first, START + second)
