from pathlib import Path

import pytest
from tern import format_source
from tern.tools.rename import RenameError, rename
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
        "fn f(a, b) {} f(a: 1, 2);",
        "fn f(a) {} f(a: 1, a: 2);",
        "print(1: 2);",
        'print("a": 2);',
        "print((a): 2);",
        "print(a:);",
        "print(a",
        "fn f(a = a) {}",
        "fn f(a = b, b = 1) {}",
        "fn f(a = c) { let c = 1; }",
        "fn f(a =) {}",
        "fn f(a = 1, a = 2) {}",
        "fn f(a = 1) { let a = 2; }",
        "fn f(a = nowhere) {} f(1);",
        "while true { fn f(a = fn () { break; }) {} }",
    )


def test_layout():
    tidy = "fn f(a, b = fn () {\n    # Inside.\n    return;\n}, c = x ? 1 : 2) {}\n"
    tidy += "f(1, c: x ? y : 2);\n"
    assert format_source("fn f(a,b=fn(){\n# Inside.\nreturn;},c=x?1:2,){}f(1,c:x?y:2,);") == tidy


def test_the_optimiser_still_works():
    check_pairs(
        "fn g(p = [], q = len(p)) { START @ } g();", "START fn g(p, q = print(p)) { @ } g(p: 1);"
    )


def test_simple_cases_cost_nothing():
    small, large = "{ return a - b; }", "{ print(a, b * 2 + 1); return a; }"
    for body in small, large:
        for head, calls, written_out in (
            ("a, b = 1", "f(n), f(xs[1])", "f(n, 1), f(xs[1], 1)"),
            ("a, b", "f(b: n, a: k), f(b: 2, a: xs[1])", "f(k, n), f(xs[1], 2)"),
            (
                "a = 7, b = 1",
                "f(b: xs[0]), f(a: xs[1], b: xs[2]), f()",
                "f(7, xs[0]), f(xs[1], xs[2]), f(7, 1)",
            ),
        ):
            start = START + "let k = xs[2];"
            check_as_quick(
                f"{start} fn f({head}) {body} print({calls});",
                f"{start} fn f(a, b) {body} print({written_out});",
            )
    check_as_quick(
        'fn f(a, b = "s") { return a == 0 ? b : f(b: b, a: 0); } print(f(4));',
        'fn f(a, b) { return a == 0 ? b : f(0, b); } print(f(4, "s"));',
    )


def test_defaults_are_within_the_limits():
    check_stopped("fn f(a = f()) {} f();", "depth")
    check_stopped("fn f(a = 0) { return f(a: a); } [f][0]();", "steps")


def renamed(marked, new_name):
    """Rename the variable that follows the "^", or give None if that is refused."""
    try:
        return rename(marked.replace("^", ""), marked.index("^"), new_name)
    except RenameError:
        return None


def test_rename():
    """Each "@" is a mention that is renamed. It is "old" before, and "fresh" after."""
    for source in (
        "fn f(@, b = @) { return f(b: @, @: 1); } fn g(old) {} g(old: f(@: 1));",
        "let old = 1; fn f(@ = old, b = @) { return @; } f(@: old);",
        "let @ = 1; fn f(a = @, old = @) { return old; } f(old: @); [f][0](old: 1, fresh: @);",
        "fn f(@) {} f(1, @: 2); fn g(h) { h(old: 1, fresh: 2); }",
        "fn f(a, b = fn (old) { return old; }, @) { let c = @; } f(@: 1);",
        "let f = fn (@) { return @; }; f(other: 1); len(old: 1, fresh: 2);",
        "let f = fn (@) {}; fn g(old, fresh) {} g(old: 1, fresh: 2);",
        "fn @(old) {} @(old: 1);",
        "fn f(a) { let @ = a; print(@); } f(old: 1, fresh: 2);",
        "fn f(@) {} { fn f(old) {} f(old: 1); } f(@: 1);",
    ):
        parts = source.split("@")
        for count in range(1, len(parts)):
            marked = "old".join(parts[:count]) + "ol^d" + "old".join(parts[count:])
            assert renamed(marked, "fresh") == "fresh".join(parts), marked


def test_rename_refuses():
    for marked in (
        "fn f(^old) {} f(fresh: 1);",
        "fn f(^old, fresh) {} f(old: 1);",
        "let fresh = 1; fn f(^old, b = fresh) {}",
        "let ^old = 1; fn f(fresh, b = old) {}",
        "let f = fn (^old) {}; f(old: 1);",
        "let f = fn (^old) {}; fn g(h) { h(fresh: 1); }",
        "fn f(^old) {} print(f); f(old: 1);",
        "fn f(^old) {} f = 1; f(old: 1);",
        "fn f(^old) {} [f][0](old: 1);",
        "fn f(^old) {} let len = f; len(old: 1);",
        "fn f(^old) {} fn g(a = f) {} fn h(b = f(old: 1)) {}",
        "fn f(old) {} print(f); f(^old: 1);",
        "let old = 1; fn f(a) {} f(^old: old);",
        "print(^old: 1);",
    ):
        assert renamed(marked, "fresh") is None, marked


def test_rename_to_the_same_name():
    for marked in "fn f(^a) {} f(a: 1);", "let f = fn (^a) {}; f(a: 1);":
        assert renamed(marked, "a") == marked.replace("^", "")


def test_rename_past_a_later_parameter():
    assert renamed("let ^a = 1; fn f(b = a, c = 2) {}", "c") == "let c = 1; fn f(b = c, c = 2) {}"
