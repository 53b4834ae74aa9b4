"""Programs that tempt the optimiser to a rewrite that would change their behaviour."""

from tern import compile_source
from tern.tools.reduce import behaviour


def check(*sources):
    for source in sources:
        assert behaviour(source, True) == behaviour(source, False), source


def test_a_call_may_change_a_variable():
    check(
        "let x = 1; fn f() { x = 2; } let y = x; f(); print(x, y);",
        "let x = 1; fn f() { x = 2; } fn g(a) { return [f(), a]; } print(g(x));",
    )


def test_a_handler_sees_the_last_store():
    check("let x = 1; try { x = 2; x = 1 / 0; } catch e { print(x); }")


def test_a_copy_does_not_outlive_its_source():
    check("let y = 0; { let x = [1]; y = x; } let z = [2]; print(y, z);")


def test_only_what_is_steady_leaves_a_loop():
    check(
        "let a = [0]; while len(a) < 3 { push(a, 0); } print(a);",
        "let s = str([]); for i in range(0) { print(s - 1, s * 2); }",
    )


def test_an_error_keeps_its_line():
    check("fn f(a) { return a + 1; }\nprint(f(nil) + 2);")


def test_a_wrong_call_is_still_compiled():
    assert compile_source("fn f(a) { return a; } f(1, 2);").functions
