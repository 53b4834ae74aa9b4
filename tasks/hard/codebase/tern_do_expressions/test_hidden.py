from pathlib import Path

import pytest
from tern import compile_source, format_source, run
from tern_checks import (
    START,
    check,
    check_as_quick,
    check_format,
    check_invalid,
    check_old_scripts,
    check_pairs,
    check_stopped,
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
        "let do = 1;",
        "do {}",
        "do 1;",
        "do { 1 2 };",
        "{ 1 }",
        "fn f() { 1 }",
        "do { if true { 1 } };",
        "do { { 1 } };",
        "do { {1: 2} };",
        "let a = 1; do { a = 2 };",
        "do { let a = 1 };",
        "do { return 1 };",
        "print(do { let a = 1; }, a);",
        "let a = do { a };",
        "do { break; };",
        "while do { break; } {}",
        "for x in do { continue; } {}",
        "while true { fn f() { return do { break; }; } }",
        "do { 1 } = 2;",
    )


def test_layout():
    tidy = "if do {} {\n    f(do {\n        # Last.\n        ({})\n    }[0]);\n}\n"
    assert format_source("if do{}{f((do{\n# Last.\n({})})[0]);}") == tidy


def test_the_optimiser_still_works():
    check_pairs(
        "START print(1, do { @ 2 });",
        "START if n > 0 and do { @ xs[0] } { print(0); }",
        "START print(do { print(xs[0]); 1 }); @",
        "START for v in do { @ xs } { print(v); }",
    )


GUARD = "let b = xs[1]; let a = b == 1 ? n : do { b = 2; throw b; }; print(a, b);"
GUARD_FIRST = "let b = xs[1]; let a = b != 1 ? do { b = 2; return; } : n; print(a, b);"


def test_the_optimiser_sees_through():
    for first, second in (
        ("print(do { 2 } * do { do { 3 } });", "print(6);"),
        ("print(do { print(0); n } * 1 + 0);", "print(do { print(0); n });"),
        (
            "let a = xs[0]; print(do { a = 2; xs[1] }, a * 3);",
            "let a = xs[0]; print(do { a = 2; xs[1] }, 6);",
        ),
        (GUARD + "print(a * 0, b * 3);", GUARD + "print(0, 3);"),
        (GUARD_FIRST + "print(a * 0, b * 3);", GUARD_FIRST + "print(0, 3);"),
        (
            "let a = xs[0]; print(do { if n > 1 { a = 1; print(0); } xs[1] }, a * 1); a = 0;",
            "let a = xs[0]; print(do { if n > 1 { a = 1; print(0); } xs[1] }, a * 1);",
        ),
        (
            "let a = xs[0]; print(a); a = 7; print(do { a = xs[1]; 0 }, a);",
            "let a = xs[0]; print(a); print(do { a = xs[1]; 0 }, a);",
        ),
        (
            "let a = xs[0]; print(do { print(a); a = 7; 0 }, do { a = xs[1]; 0 }, a);",
            "let a = xs[0]; print(do { print(a); 0 }, do { a = xs[1]; 0 }, a);",
        ),
    ):
        check_as_quick(START + first, START + second)


def test_functions_with_a_do_are_inlined():
    source = """
        let count = 0;
        fn sum(xs, t) { return do { for x in xs { t = t + x; } count = count + 1; t }; }
        fn safely(a) { return do { let r = nil; try { r = 6 / a; } catch e { r = e; } r }; }
        print(sum([1, sum([2], count)], count), safely(safely(2)), safely(0), count);
    """
    assert run(compile_source(source), max_depth=1).output == ["4 2 division by zero 2"]


def test_the_limits_hold():
    check_stopped("while true { print(1, do { continue; }); }", "steps")
    check_stopped("fn f() { return 1 + do { f() }; } f();", "depth")
