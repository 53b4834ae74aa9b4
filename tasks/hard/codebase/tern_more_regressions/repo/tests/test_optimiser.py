"""The optimiser makes the first program of each pair as quick as the second."""

from tern import compile_source, run

# The optimiser knows the types of these, and not their values.
START = "let xs = range(3); let n = len(xs);\n"


def check(*pairs):
    for pair in pairs:
        first, second = (run(compile_source(START + source)) for source in pair)
        assert first.output == second.output, pair
        assert first.steps <= second.steps, pair


def test_folding():
    check(
        ("print(2 * 3 + 1);", "print(7);"),
        ('print(len("ab" + "c"), not nil);', "print(3, true);"),
        ("print(true ? n : 0, nil or n);", "print(n, n);"),
    )


def test_algebra():
    check(
        ("print(n + 1 + 2 - 4);", "print(n + -1);"),
        ("print(n * 1 + 0, n - n, n * 0);", "print(n, 0, 0);"),
        ("print(not (n < 2));", "print(n >= 2);"),
    )


def test_propagation():
    check(
        ("let a = 2; let b = a * a; print(b + a);", "print(6);"),
        ("let m = n; print(m, m);", "print(n, n);"),
        ("if n == 3 { print(n * 2); }", "if n == 3 { print(6); }"),
        ("let a = 1; for x in xs { print(a + a); }", "for x in xs { print(2); }"),
    )


def test_dead_code():
    check(
        ("let a = n * 2; a = n + 1; print(n);", "print(n);"),
        ("if 1 > 2 { print(0); } print(n);", "print(n);"),
        ("try { let a = n; } catch e { print(e); }", ""),
    )


def test_inlining():
    check(
        ("fn twice(a) { return a + a; } print(twice(n));", "print(n + n);"),
        ("fn sub(a, b) { return a - b; } print(sub(xs[2], xs[1]));", "print(xs[2] - xs[1]);"),
    )


def test_specialising():
    check(
        (
            "fn f(a, b) { print(a * 2); } f(2, n); f(2, xs);",
            "fn f() { print(4); } f(); f();",
        )
    )


def test_hoisting():
    check(
        (
            "for x in xs { print(n * n + len(xs)); }",
            "let k = n * n + len(xs); for x in xs { print(k); }",
        )
    )


def test_what_may_fail_is_kept():
    for source in "let a = n / 0;", "xs[7];", "let a = xs * 0;", "for x in n {}":
        assert run(compile_source(START + source)).line == 2
